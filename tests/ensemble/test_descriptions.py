"""What tables and links say about a role, beyond the decision."""

import json
from dataclasses import replace
from pathlib import Path

import pytest
from handmade import parsed
from synthetic import make_table

import arglink
from arglink.ensemble.description import predicate_syntax
from arglink.ensemble.findings import Findings
from arglink.ensemble.links import label_of
from arglink.ensemble.reasons import BY_LABEL, why_unlinked
from arglink.ensemble.settings import Settings
from arglink.ensemble.table import optional_columns, submodel_columns
from arglink.ensemble.training.corpora import join_tables
from arglink.submodels.tuned.status import OUTCOMES

TEXT = "Marta sold the boat to Rui.  The sale was quick.\r\nShe had eaten."


@pytest.mark.parametrize(
    "sentence, token, expected",
    [
        (
            "Do/AUX/3/aux/do/Mood=Imp|VerbForm=Fin not/PART/3/advmod stir/VERB/0/root/stir/VerbForm=Inf",
            2,
            {"mood": "Imp", "verb_form": "Fin", "voice": "Act", "dependents": "advmod aux", "definiteness": ""},
        ),
        (
            "It/PRON/3/nsubj:pass was/AUX/3/aux:pass/be/Mood=Ind|Tense=Past|VerbForm=Fin sold/VERB/0/root/sell",
            2,
            {"mood": "Ind", "tense": "Past", "voice": "Pass", "lemma": "sell", "relation": "root"},
        ),
        (
            "all/DET/3/det:predet the/DET/3/det sales/NOUN/0/root/sale/Number=Plur",
            2,
            {"determiner": "the", "definiteness": "Def", "number": "Plur", "voice": ""},
        ),
        ("her/PRON/2/nmod:poss sale/NOUN/0/root", 1, {"determiner": "possessor", "definiteness": "Def"}),
        ("an/DET/2/det/a offer/NOUN/0/root", 1, {"determiner": "a", "definiteness": "Ind"}),
        ("sales/NOUN/0/root ./PUNCT/1/punct", 0, {"determiner": "", "definiteness": "Bare", "dependents": ""}),
    ],
)  # fmt: skip
def test_the_syntax_of_a_predicate(sentence, token, expected):
    assert expected.items() <= predicate_syntax(parsed(sentence), token).items()


def test_a_reason_gives_the_best_cause_that_the_model_has():
    assert set(BY_LABEL) == set(OUTCOMES)
    assert "generic" in why_unlinked(3, 0.95, "G", "DNI")
    assert "indefinite" in why_unlinked(3, 0.95, None, "INI")
    assert why_unlinked(3, 0.95, None, None) == "unlikely to be recoverable"
    assert why_unlinked(3, 0.6, "G", "INI") == "no candidate is likely enough"


@pytest.mark.parametrize(
    "name, description, label",
    [
        ("source", "start point -- also rare)", "start point"),
        ("agent", "agent, hitter - animate only!", "hitter"),
        ("extent", "EXT, amount fallen", "amount fallen"),
        ("goal", "Benefactive", "benefactive"),
        ("theme", "thing(s) being stacked (if any)", "thing being stacked"),
        ("goal", "destination, if separate from arg1", "destination"),
        ("instrument", "Instrument, if separate from arg0", "instrument"),
        ("agent", "X-ray technician", "X-ray technician"),
        ("agent", None, "agent"),
    ],
)
def test_a_label_is_the_telling_phrase_of_a_description(name, description, label):
    assert (label_of(name, None, description), label_of(name, "seller", description)) == (label, "seller")


def test_probabilities_are_no_submodels_and_a_submodel_may_be_named_like_the_syntax():
    table = make_table(2, 2).assign(p_dni=0.5, mood="Imp", definiteness=0.25)
    assert submodel_columns(table) == ["salience", "narrative", "deixis", "definiteness"]
    assert optional_columns(table) == ["mood", "p_dni"]


def test_a_table_without_the_syntax_joins_a_newer_one_and_says_what_a_taxonomy_misses():
    joined = join_tables([make_table(2, 2), make_table(2, 2, corpus="new").assign(mood="Imp", p_dni=0.5)])
    assert optional_columns(joined) == []
    with pytest.raises(arglink.ArglinkError, match="reads `mood`, which this score table lacks"):
        arglink.with_constructions(joined, lambda role: role.mood)


@pytest.fixture(scope="module")
def document(model):
    return replace(model.read(TEXT), meta={"genre": "note"})


def test_a_link_has_its_sentence_element_interpretation_and_metadata(model, document):
    links = model.decide(document)
    (seller,) = [link for link in links if (link.predicate.text, link.role) == ("sale", "arg0")]
    assert (seller.frame, seller.element, seller.role_label) == ("commerce_sell", "seller", "seller")
    assert (seller.sentence, seller.sentence_start) == ("The sale was quick.", TEXT.index("The"))
    (meal,) = [link for link in links if (link.predicate.text, link.role) == ("eaten", "arg1")]
    assert meal.interpretation == "INI"
    for row in (json.loads(json.dumps(link.to_json())) for link in links):
        assert row["meta"] == {"genre": "note"}
        for name, size in (("interpretation", 3), ("omission_type", 6)):
            shares = row[f"{name}_probabilities"]
            assert (len(shares), sum(shares.values())) == (size, pytest.approx(1))
            assert shares[row[name]] == max(shares.values())


def test_descriptions_come_once_the_frames_are_fetched(model, document, tmp_path, monkeypatch):
    monkeypatch.setenv("ARGLINK_DATA", str(tmp_path))
    assert {link.description for link in model.decide(document)} == {None}
    (frames := tmp_path / "propbank-frames" / "frames").mkdir(parents=True)
    (frames / "eat.xml").write_text('<f><roleset id="eat.01"><role n="1" descr="the food"/></roleset></f>')
    assert {link.description for link in model.decide(document)} == {None, "the food"}


def test_findings_have_the_stated_roles_too_and_are_the_same_when_stored(model, document, monkeypatch):
    monkeypatch.setenv("ARGLINK_DATA", "nowhere")
    (found,) = model.examine_each([document], Settings(all=True))
    assert found.links == model.decide(document)
    sold = found.roles.query("predicate == 'sold' and role <= 'arg2'")
    assert sorted(zip(sold["element"], sold["gap"])) == [("buyer", -1), ("goods", -1), ("seller", -1)]
    again = Findings.from_bytes(found.to_bytes(), Path("stored"))
    assert (again.links, again.sentences, again.document.text) == (found.links, found.sentences, TEXT)
    assert again.roles.equals(found.roles)
