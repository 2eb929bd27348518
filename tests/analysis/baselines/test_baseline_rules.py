import numpy as np
import pytest
from telegrams import annotate, telegram

from arglink import ArglinkError
from arglink.analysis.baselines import baseline, counting, feizabadi_pado, impar, prominence
from arglink.analysis.baselines.fitted import Fitted
from arglink.analysis.baselines.indexed import IndexedDiscourse
from arglink.analysis.baselines.knowledge import Knowledge, shipped_knowledge
from arglink.analysis.baselines.tables import document_table
from arglink.data.formats.frames import Example


def answers(name, text, *roles, always_link=False):
    table = document_table(annotate(telegram(text, *roles)), baseline(name))
    rows = Fitted(baseline(name)).decide(table, always_link=always_link)
    return [filler if linked else None for filler, linked in zip(rows["filler"], rows["linked"])]


def indexed_gaps(text, *roles):
    discourse = annotate(telegram(text, *roles))
    return IndexedDiscourse(discourse, shipped_knowledge()), discourse.gaps()


def by_word(indexed, gap, values):
    return {indexed.document.words[found.mention.head]: value for found, value in zip(gap.candidates, values)}


def test_recency_takes_the_nearest_earlier_subject():
    text = "baker see baker. baker run. judge buy bread. - eat. nurse sleep."
    assert answers("recency", text, (3, "arg0")) == ["judge"]
    assert answers("recency", "- eat. nurse sleep.", (0, "arg0")) == [None]


def test_a_role_outside_the_predominant_set_is_linked_only_on_demand():
    text = "judge buy bread. - eat."
    assert answers("recency", text, (1, "arg4")) == [None]
    assert answers("recency", text, (1, "arg4"), always_link=True) == ["judge"]


def test_prominence_is_the_count_in_the_window_less_the_mean():
    indexed, (gap,) = indexed_gaps("nurse see nurse. judge see baker. judge see judge. - eat.", (3, "arg0"))
    scores = by_word(indexed, gap, prominence.prominence(indexed, gap))
    assert scores["judge"] - scores["baker"] == 2
    assert scores["nurse"] == -np.inf
    assert sum(score for score in prominence.prominence(indexed, gap) if score > -np.inf) == pytest.approx(0)


def test_prominence_considers_an_established_entity_outside_the_window():
    indexed, (gap,) = indexed_gaps("nurse run. " * 5 + "judge run. judge run. - eat.", (7, "arg0"))
    assert np.isfinite(by_word(indexed, gap, prominence.prominence(indexed, gap))["nurse"])


def test_same_predicate_looks_only_in_the_window():
    start = "baker eat soup. judge eat cake. nurse buy bread. "
    assert answers("same-predicate", start + "sailor eat.", (3, "arg1")) == ["cake"]
    assert answers("same-predicate", start + "nurse run. sailor eat.", (4, "arg1")) == [None]
    assert answers("same-predicate", "sailor eat. judge eat cake.", (0, "arg1")) == [None]


@pytest.mark.parametrize("name", ["semantic-type", "protofiller"])
def test_what_is_eaten_is_food(name):
    assert answers(name, "judge see baker with bread. nurse see castle. sailor eat.", (2, "arg1")) == [
        "bread"
    ]


def test_semantic_type_passes_over_the_predicates_own_arguments():
    assert answers("semantic-type", "judge see castle. - tell nurse.", (1, "arg0")) == ["judge"]


def test_impar_keeps_the_last_explicit_filler_however_far_back():
    text = "baker eat soup. judge eat cake. " + "nurse buy bread. " * 4 + "sailor eat. nurse eat cheese."
    assert answers("impar", text, (6, "arg1")) == ["cake"]


def test_impar_weighs_salience_as_lappin_and_leass_do():
    indexed, (gap,) = indexed_gaps("judge see baker with nurse. - eat.", (1, "arg0"))
    assert [impar.salience(indexed, gap, head) for head in (0, 2, 4)] == [260, 230, 130]


def test_impar_filters_by_semantic_category():
    assert answers("impar", "storm see baker. - think.", (1, "arg0")) == ["baker"]


def test_impar_keeps_its_own_choice_until_a_more_salient_one_comes():
    text = "judge run. - think. - rain. - rain. - rain with nurse. - think. baker run. - think."
    assert answers("impar", text, (7, "arg0"), (1, "arg0"), (5, "arg0")) == ["baker", "judge", "judge"]


def test_feizabadi_and_pado_have_ten_features_in_three_sentences():
    text = "nurse run. judge buy bread. baker see judge. sailor eat."
    indexed, (gap,) = indexed_gaps(text, (3, "arg1"))
    rows = by_word(indexed, gap, feizabadi_pado.describe(indexed, gap))
    assert rows["nurse"] == rows["sailor"] == []
    assert len(rows["judge"]) == 10
    known = {
        "semantic type=noun.person",
        "distance=1",
        "salience=True",
        "same role=True",
        "role percentage=2",
    }
    assert known <= set(rows["judge"])


@pytest.fixture
def wordnet(tmp_path):
    (tmp_path / "lexnames").write_text("13\tnoun.food\t1\n21\tnoun.possession\t1\n34\tverb.consumption\t2\n")
    senses = ["bread%1:13:00:: 1 1 3", "bread%1:21:00:: 2 2 0", "eat%2:34:00:: 3 1 9"]
    (tmp_path / "index.sense").write_text("\n".join(senses))
    return tmp_path


def test_counting_explicit_roles(wordnet):
    document = annotate(telegram("baker eat bread. judge eat bread. nurse eat. - eat soup.")).document
    example = Example("gulp.01", ("gulp", "Tea"), 0, (("arg1", range(1, 2)),))
    knowledge = counting.count([document], [example], counting.read_supersenses(wordnet))
    assert knowledge.types["eat.01 arg1"] == {"noun.food NOUN": 2, "NOUN NOUN": 1}
    assert knowledge.words["gulp.01 arg1"] == {"tea": 1}
    assert knowledge.pattern("eat.01") == knowledge.pattern("unheard.01") == {"arg0", "arg1"}
    assert knowledge.pattern("gulp.01") == {"arg1"}
    assert knowledge.pattern("eat.01", ["arg3"]) == {"arg3"}


def test_a_broken_wordnet_is_named(wordnet):
    (wordnet / "index.sense").write_text("bread")
    with pytest.raises(ArglinkError, match="not in WordNet's format"):
        counting.read_supersenses(wordnet)


def test_a_rare_role_backs_off_to_its_number():
    counts = {"eat.01 arg1": {"food": 2}, "* arg1": {"food": 10, "idea": 30}}
    assert Knowledge.smoothed(counts, "eat.01", "arg1") == {"food": 0.625, "idea": 0.375}
    assert Knowledge.smoothed(counts, "new.01", "arg1") == {"food": 0.25, "idea": 0.75}
    assert Knowledge.smoothed(counts, "new.01", "arg9") == {}
