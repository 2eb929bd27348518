"""Counts and concordances, on documents whose roles are set by hand."""

from dataclasses import replace

import numpy as np
import pytest
from handmade import parsed

import arglink
from arglink.analysis.output.export import to_csv, to_latex
from arglink.analysis.study.counting import count_omissions, rate_intervals
from arglink.analysis.study.examples import find_examples
from arglink.analysis.study.fields import check_fields, renamed
from arglink.data.document import Predicate, Role, Span
from arglink.ensemble.links import Link, Phrase
from arglink.ensemble.plugins import load_plugins
from arglink.ensemble.rolesets import shipped_lexicon
from arglink.ensemble.uses import findings_of
from arglink.submodels.discourse import Discourse

SENTENCES = {
    "full": ("We/PRON/2/nsubj ate/VERB/0/root/eat {}/NOUN/2/obj", 1, (("arg0", 0), ("arg1", 2))),
    "no object": ("We/PRON/2/nsubj ate/VERB/0/root/eat", 1, (("arg0", 0),)),
    "imperative": ("Eat/VERB/0/root/eat/Mood=Imp|VerbForm=Fin", 0, ()),
}


def findings(id, kinds, meta=None, food="fish", roles=None):
    """Each sentence is a use of `eat`. A missing arg1 is the first sentence's object, if that has one."""
    document = parsed(*(SENTENCES[kind][0].format(food) for kind in kinds), id=id, meta=meta or {})
    predicates = tuple(
        Predicate(
            first + SENTENCES[kind][1], "eat.01", tuple((name, first + n) for name, n in SENTENCES[kind][2])
        )
        for first, kind in zip(document.sentence_starts, kinds)
    )
    given = replace(document, predicates=predicates, roles=roles)
    discourse = Discourse(given, None, shipped_lexicon(), None)

    def phrase(span):
        start, end = document.characters(span)
        return Phrase(document.text[start:end], start, end, span)

    links = []
    for role in discourse.roles:
        filler = phrase(Span(0, 2, 3)) if (role.name, kinds[0]) == ("arg1", "full") else None
        reading = {"CNI" if role.name == "arg0" else "DNI" if filler else "INI": 1.0}
        link = Link(id, phrase(role.predicate), *role[1:], "", "", 0.5, filler, (), None)
        links.append(replace(link, interpretation_probabilities=reading))
    return findings_of(given, discourse, links, None)


@pytest.fixture(scope="module")
def documents():
    return [
        findings("a/1", ["full", "full", "no object"], {"genre": "diary", "year": 1990}),
        findings("a/2", ["no object", "imperative"], {"genre": "diary", "role": "host"}),
        findings("b/1", ["full"], {"genre": "news", "year": "1990"}),
    ]


def cells(documents, by, **where):
    table = count_omissions(documents, by, where)
    return [list(row) for row in table[[*by, "uses", "omitting", "omissions"]].itertuples(index=False)]


def test_a_rate_is_over_all_uses_even_those_that_miss_nothing(documents):
    assert cells(documents, ["element"]) == [["ingestibles", 6, 3, 3], ["ingestor", 6, 1, 1]]
    assert cells(documents, ["roleset"]) == [["eat.01", 6, 3, 4]]
    assert count_omissions(documents, [], {})[["rate", "documents"]].values.tolist() == [[0.5, 3]]


def test_an_interpretation_splits_the_omissions_and_not_the_uses(documents):
    assert cells(documents, ["interpretation", "genre"], role="ARG1") == [
        ["DNI", "diary", 5, 1, 1], ["DNI", "news", 1, 0, 0], ["INI", "diary", 5, 2, 2], ["INI", "news", 1, 0, 0],
    ]  # fmt: skip
    assert cells(documents, ["folder"], linked=True) == [["a", 5, 1, 1], ["b", 1, 0, 0]]


def test_a_condition_on_the_syntax_chooses_the_uses(documents):
    assert cells(documents, ["role"], dependents="nsubj", role="arg1") == [["arg1", 5, 2, 2]]
    assert cells(documents, ["role"], lemma="drink") == []


def test_metadata_counts_as_text_and_can_have_any_name(documents):
    assert cells(documents, ["year"], role="arg1") == [["", 2, 2, 2], ["1990", 4, 1, 1]]
    assert cells(documents, ["meta.role", "role"], role="arg0") == [
        ["", "arg0", 4, 0, 0],
        ["host", "arg0", 2, 1, 1],
    ]
    with pytest.raises(arglink.ArglinkError, match=r"nearest is genre\).*has genre, meta.role"):
        check_fields(["genr"], {"genre", "role"})


def test_a_taxonomy_names_the_stated_roles_too(documents):
    finer = [renamed(found, load_plugins("finer")[0].taxonomy) for found in documents]
    assert cells(finer, ["construction"], role="arg0") == [
        ["finite agent", 5, 0, 0],
        ["imperative agent", 1, 1, 1],
    ]


def test_a_document_that_names_its_roles_has_no_other_uses():
    named = findings("c", ["full", "imperative"], roles=(Role(Span(1, 0, 1), "eat.01", "arg1"),))
    assert cells([named], ["role"]) == [["arg1", 1, 1, 1]]


def test_links_without_interpretations_cannot_be_counted_by_them(documents):
    bare = replace(documents[0], links=[replace(documents[0].links[0], interpretation_probabilities={})])
    with pytest.raises(arglink.ArglinkError, match="a/1 has no interpretation"):
        cells([bare], ["interpretation"])


def test_independent_uses_get_the_exact_interval_and_one_document_none():
    from scipy.stats import binomtest

    low, high = rate_intervals(
        np.array([0] * 400 + [1]), np.array([1] * 40 + [0] * 360 + [2]), np.array([1] * 400 + [9])
    )
    assert (low[0], high[0]) == pytest.approx(
        tuple(binomtest(40, 400).proportion_ci(method="exact")), abs=1e-4
    )
    assert np.isnan([low[1], high[1]]).all()


def test_with_no_omission_each_document_is_one_trial():
    low, high = rate_intervals(np.zeros(20, int), np.zeros(20), np.full(20, 7))
    assert (low[0], high[0]) == pytest.approx((0, 1 - 0.025 ** (1 / 20)))


@pytest.mark.parametrize("number, rate", [(5, 0.3), (30, 0.3), (30, 0.03)])
def test_intervals_cover_the_rate_when_documents_differ(number, rate):
    rng, runs = np.random.default_rng(0), 2000
    sizes = 1 + rng.poisson(rng.gamma(2, 5, runs * number))
    hits = rng.binomial(sizes, rng.beta(4 * rate, 4 * (1 - rate), runs * number))
    low, high = rate_intervals(np.arange(runs).repeat(number), hits, sizes)
    assert 0.91 < np.mean((low <= rate) & (rate <= high)) < 0.995


def test_a_concordance_has_the_omissions_of_a_cell(documents):
    rows = find_examples(documents, {"role": "arg1", "genre": "diary"}, ["year"], 0)
    assert list(rows["example"]) == ["We ate [fish] … We *ate*", "We *ate*", "*Eat*"]
    assert list(rows["year"]) == ["1990", "", ""]
    (row,) = find_examples(documents, {"linked": "yes"}, [], 1).itertuples()
    assert row.example == "We ate [fish] We ate fish We *ate*"
    assert row.excerpt[row.filler_start : row.filler_end] == row.filler == "fish"


def test_examples_are_numbered_in_latex_and_text_stays_text():
    rows = find_examples([findings("=a_b", ["full", "imperative"], food=r"5%\end{x}")], {}, [], 0)
    assert to_latex(rows).splitlines()[2:] == [
        r"\item \textbf{Eat}~$\emptyset$\textsubscript{ingestor} (=a\_b)",
        r"\item We ate {[}5\%\textbackslash{}end\{x\}{]}\textsubscript{ingestibles} \textbf{Eat} (=a\_b)",
        r"\end{enumerate}",
    ]
    assert to_csv(rows).splitlines()[1].startswith("'=a_b,")
    assert "enumerate" not in to_latex(rows.iloc[:0])


@pytest.mark.parametrize(
    "by, labels", [([], ["all (n=6)"]), (["genre", "interpretation"], ["diary (n=5)", "news (n=1)"])]
)
def test_counts_are_plotted_with_their_uses(documents, by, labels):
    figure = arglink.plot(count_omissions(documents, by, {}))
    assert [label.get_text() for label in figure.axes[0].get_yticklabels()] == labels
