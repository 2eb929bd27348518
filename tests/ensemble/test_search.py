"""Work that a search leaves out or shares, and the precision that it runs at."""

from dataclasses import replace

import pytest
import torch
from scipy.special import expit

import arglink
from arglink import ArglinkError
from arglink.annotate.encoder.roberta import END, MASK, START, Encoder, Probe, load_encoder
from arglink.data.document import Predicate
from arglink.ensemble import model as module
from arglink.ensemble.search import Sieve
from arglink.ensemble.settings import Settings, as_threshold
from arglink.submodels.tuned.gathering import Evidence

TEXTS = [
    "Paulo offered his boat to Marta. After the sale she paid in cash.",
    "Hello.",
    "Bill left for Paris. He arrived at noon.",
    "Go!",
    "I sold it and left a message.",
]


@pytest.fixture(scope="module")
def exact():
    return arglink.load(precision="float32")


def assert_alike(found, expected, within=2e-3):
    assert [(link.key, link.filler, link.sentence) for link in found] == [
        (link.key, link.filler, link.sentence) for link in expected
    ]
    assert [link.probability for link in found] == pytest.approx(
        [link.probability for link in expected], abs=within
    )


def test_a_group_gives_what_each_document_gives_alone(model):
    documents = [model.read(text) for text in TEXTS]  # all with one id
    together = model.decide_each(documents, Settings(all=True))
    assert sum(map(len, together)) > 5
    for document, links in zip(documents, together):
        assert_alike(links, model.decide(document))


def test_texts_that_share_a_pass_do_not_see_each_other():
    encoder = load_encoder()
    first, second = ([START, *encoder.split(text), END] for text in (" She paid in cash.", " He arrived."))
    alone = encoder.probe([Probe(2, (second[2], MASK))], encoder.remember(second)[1])
    probes = [Probe(1, (MASK, first[2])), Probe(len(first) + 2, (second[2], MASK))]
    both = encoder.probe(probes, encoder.remember(first + second)[1])
    assert torch.allclose(both.states[-1][1], alone.states[-1][0], atol=1e-4)
    assert torch.allclose(both.attention[1, :, len(first) :], alone.attention[0], atol=1e-4)
    assert not both.attention[1, :, : len(first)].any()


@pytest.mark.parametrize(
    "name, text, holds",
    [
        ("sell", "They SOLD it.", True),
        ("sell.01", "After the sales.", True),
        ("go", "She went home.", True),
        ("think", "I thought so.", True),
        ("give_up", "He gave it up.", True),
        ("sold", "They sold it.", True),
        ("sold", "They sell it.", False),
        ("sell", "The soldiers sailed south.", False),
    ],
)
def test_the_sieve_knows_irregular_forms_and_nouns(model, name, text, holds):
    assert Sieve(model.scorer.annotator, [name]).may_hold(model.read(text)) == holds


def test_the_sieve_passes_every_predicate_that_is_found_or_given(model):
    annotator = model.scorer.annotator
    document = model.read(" ".join(TEXTS))
    found = annotator.annotate(document)[0].predicates
    assert found and all(Sieve(annotator, [one.roleset]).may_hold(document) for one in found)
    given = replace(model.read("Hello."), predicates=(Predicate(0, "sell.01"),))
    assert Sieve(annotator, ["sell"]).may_hold(given)


def test_filters_give_the_same_links_and_spare_the_encoder(exact, monkeypatch):
    settings, documents = (
        Settings(all=True, predicates=("sell",), roles=("arg2",)),
        list(map(exact.read, TEXTS)),
    )
    expected = list(filter(settings.keeps, exact.decide(documents[0])))
    assert expected
    assert_alike(exact.decide_each(documents[:3], settings)[0], expected)
    (found,) = exact.examine_each(documents[:1], settings)
    assert found.only == ("sell", "arg2") and list(found.roles["gap"]) == list(range(len(expected)))
    monkeypatch.setattr(Encoder, "run", None)
    assert exact.decide_each(documents[1:4], settings) == [[], [], []]


@pytest.mark.parametrize("corpus", ["", "msamr"])
def test_a_role_is_skipped_by_the_status_and_threshold_of_its_corpus(exact, corpus):
    """The roles are listed, as for `predict`."""
    document = exact.read(TEXTS[0], corpus=corpus)
    document = exact.scorer.discourse(document).document
    document = replace(document, roles=tuple(exact.scorer.discourse(document).missing_roles))
    odds = exact.table(document).groupby("gap")["referential_status"].first()
    chances, own = expit(odds.to_numpy()), exact.combiner.threshold(corpus)

    def unscored(**options):
        links = exact.examine_each([document], Settings(**options))[0].links
        assert [link.key for link in links] == list(document.roles)
        for link, chance in zip(links, chances):
            if not link.candidates:
                assert link.probability == pytest.approx(1 - chance, abs=1e-4)
                assert link.reason != "the text has no candidate"
        return [not link.candidates for link in links]

    assert any(unscored())
    for threshold, least in ((None, own), ("precise", own), (own / 4, own / 4), (0, 0)):
        assert unscored(threshold=as_threshold(threshold)) == list(chances < module.SKIPS_UNDER * least)
    assert not any(unscored(all=True)) and not any(unscored(always_link=True))


def test_a_skipped_role_is_not_probed_as_a_rival(exact, monkeypatch):
    discourse = exact.scorer.discourse(exact.read(TEXTS[0]))
    role, rival, *_ = max(discourse.claimants.values(), key=len)
    gaps = discourse.gaps([role])
    assert rival in [gap.role for gap in Evidence(discourse, gaps).gaps]
    monkeypatch.setattr(discourse, "hopeless", lambda other: other == rival)
    assert rival not in [gap.role for gap in Evidence(discourse, gaps).gaps]


def test_roles_that_are_described_in_several_lots_get_the_same_status(exact, monkeypatch):
    document = exact.read(TEXTS[0])
    expected = exact.scorer.discourse(document).chances
    monkeypatch.setattr("arglink.submodels.tuned.discourse.ROLES", 2)
    assert len(expected) > 2 and exact.scorer.discourse(document).chances == pytest.approx(expected, abs=1e-5)


def test_a_document_that_is_decided_in_stretches_keeps_its_links_and_their_order(exact, monkeypatch):
    document = exact.read(TEXTS[0])
    document = replace(document, sentence_starts=(0, 7))
    document = replace(document, roles=tuple(exact.scorer.discourse(document).missing_roles)[::-1])
    monkeypatch.setattr(module, "STRETCH", 10)
    (found,) = exact.decide_each([document], Settings(all=True))
    assert len({link.predicate for link in found}) > 1
    assert_alike(found, exact.decide(document))


def test_the_signature_names_a_reduced_precision(exact):
    rough = arglink.load(precision="bfloat16")
    assert exact.signature == exact.stored_signature
    assert rough.signature == f"{exact.signature}+bfloat16" and rough.scorer.precision == "bfloat16"
    with pytest.raises(ArglinkError, match="already loaded, at bfloat16"):
        arglink.load(rough, precision="float32")
