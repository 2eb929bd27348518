"""Evidence: from submodels of any name, in words, and from the shipped models."""

import json
import re
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from workbench import explained_corpus

import arglink
from arglink.analysis.explain.evidence import Rival
from arglink.analysis.explain.feature_words import in_words
from arglink.analysis.explain.report import glossary
from arglink.ensemble.rolesets import shipped_lexicon
from arglink.ensemble.table import roles_of
from arglink.submodels.catalogue import PRETRAINED, TUNED
from arglink.submodels.discourse import Event
from arglink.submodels.features.realisation import BLANK, Edit
from arglink.submodels.gap import Gap

STORY = (Path(__file__).parents[3] / "examples" / "story.txt").read_text(encoding="utf-8")


class Wordy:
    """Its candidates have features of the same names and the same sum, with other values."""

    def features(self, discourse, gap, place):
        return ["left=1", "<right>"]

    def score_features(self, discourse, gap, place, kept):
        return kept @ np.array([place, 10.0 - place])

    def edits(self, discourse, gap):
        return [Edit(gap.token, gap.token, (BLANK,))]

    def events(self, discourse, gap, place):
        return [Event(gap.token - 6, "buy.01", "arg0", 0), Event(gap.token + 1, "sell.01", "arg0", 0)]


class Jealous:
    def rival(self, discourse, gap, place):
        return [("arg1", None), ("arg2", 0.75), None, None, None][place]


@pytest.fixture(scope="module")
def offered():
    """In decision 3, only the column `jealous` keeps the first candidate from being linked."""
    found = explained_corpus(1, 60, weights={"any role": {"wordy": 2, "jealous": 1.5, "bias": -2}})
    table = found.table.copy()
    table.loc[table["gap"] == 3, ["wordy", "jealous"]] = np.float32([[3, -30], [-1, -1], *[[-2, 0]] * 3])
    (document,) = found.documents.values()
    gaps = [Gap(role, 6 * n, (None,) * 5) for n, role in enumerate(roles_of(found.decisions))]
    discourse = SimpleNamespace(document=document, lexicon=shipped_lexicon(), gaps=lambda: gaps)
    scorer = SimpleNamespace(discourse=lambda document, cache: discourse)
    model = SimpleNamespace(
        combiner=found.combiner, submodels=[Wordy(), Jealous()], scorer=scorer, folder=None
    )
    return replace(found, table=table, model=model)


def page_data(html):
    return json.loads(re.search(r'type="application/json">(.*?)</script>', html)[1])


def test_a_submodel_of_any_name_gives_what_it_offers(offered):
    for rank, place in offered.candidates(3)["candidate"].items():
        evidence = offered.evidence(3, rank)
        assert dict(evidence.features["wordy"].values) == {"left=1": place, "<right>": 10 - place}
        assert evidence.chain == (("buy.01", "arg0"), ("sell.01", "arg0"))
        assert evidence.cloze.startswith(f"{BLANK} sale")
    assert offered.evidence(3, 1).rivals == {"jealous": Rival("arg2", "buyer", 0.75)}


def test_every_role_has_evidence_or_a_warning_counts_the_rest(offered, caplog):
    assert all("evidence" in role["candidates"][0] for role in page_data(offered.html())["roles"])
    assert not caplog.text
    assert (
        sum("evidence" in role["candidates"][0] for role in page_data(offered.html(evidence=7))["roles"]) == 7
    )
    assert "53 of the report's roles have no evidence" in caplog.text


def test_the_report_shows_the_exclusion_step_and_the_evidence(offered, page):
    first = offered.candidates(3).query("candidate == 0").iloc[0]
    free = replace(offered, table=offered.table.assign(jealous=0.0)).decisions.iloc[3]
    assert first.name == 5 and free["linked"] and free["candidate"] == 0
    page.open(offered.html(), "#decision=3")
    step = page.text("#exclusion")
    assert (
        f"“{first.filler}” is already stated in the role “goods” (arg1) of “sale”, which lowers its score"
        in step
    )
    assert "“=1+1” may fill the role “buyer” (arg2) of “sale” instead (75.0% likely)" in step
    assert step.endswith(f"would be linked to “{first.filler}”, at {free.probability:.1%}.")
    assert (
        page.text("#chain")
        .strip()
        .startswith("Its other roles. Up to here: buyer of “loan”. Later: seller of")
    )
    assert page.texts(".features .name") == ["<right>", "left=1"]


def test_every_submodel_of_arglink_is_explained():
    assert set(glossary.SUBMODELS) == {*PRETRAINED, *TUNED.submodels}


@pytest.mark.parametrize(
    "submodel, feature, words",
    [
        (
            "salience",
            "person,name,thing=True,True,False",
            "it is mentioned by a personal pronoun and by name",
        ),
        ("salience", "words since=4", "words since its last mention: 6–9"),
        ("salience", "words since=14", "words since its last mention: 645 or more"),
        ("salience", "words since=None", "no earlier mention"),
        ("salience", "role=arg0,PAG", "the role is arg0, agent (PAG)"),
        ("salience", "route=^conj nsubj", "path from the predicate: up from a conjunct, down to a subject"),
        ("salience", "participant=I,we,True", "the speaker calls it “I” and “we”, in quotation"),
        ("salience", "sentences away=-6", "it is 6 or more sentences before the predicate"),
        ("referentiality", "dependent=punct,,", "it has “,” as a punctuation mark"),
        ("referentiality", "length=3", "its length in words: 4–7"),
        ("referentiality", "lemma={0}", "its head word is “{0}”"),
        ("referential_status", "word=1,000,NUM", "the word is “1,000”, a number"),
        ("referential_status", "stated=arg0,arg1,arg2", "the clause states arg0, arg1, but not arg2"),
        ("referential_status", "next word==", "the next word is “=”"),
        ("mine", "kind=name", "kind=name"),
    ],
)
def test_a_feature_in_words(submodel, feature, words):
    assert in_words(submodel, [(feature, 1.0)]) == [(words, 1.0)]


def test_the_steps_of_one_amount_are_summed():
    values = [("stated>0", 1.0), ("stated=known", 0.5), ("sentences>8", -4.0), ("sentences>16", 1.0)]
    assert in_words("referential_status", values) == [
        ("the document has over 16 sentences", -3.0),
        ("in PropBank the role is stated rarely", 1.5),
    ]


def test_the_shipped_models_evidence_adds_up_and_is_all_in_words(model):
    found = arglink.explain(STORY, model)
    for number, row in found.decisions.iterrows():
        evidence = found.evidence(number)
        for name, split in evidence.features.items():
            phrases, values = zip(*in_words(name, split.values))
            assert split.base + sum(values) == pytest.approx(row[name], abs=1e-3)
            assert not [phrase for phrase in phrases if re.search("[=>]|True|False|None", phrase)]
        for name, rival in evidence.rivals.items():
            assert (rival is None) == (row[name] == 0) and (rival is None or rival.role != row["role"])
