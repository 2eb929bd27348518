"""The submodels that were trained on real gaps."""

from dataclasses import replace

import numpy as np
import pytest
import torch

from arglink import Document, read_corpus
from arglink.data.corpora.splits import open_corpus
from arglink.data.document import Analysis, Mention
from arglink.data.passages import UNKNOWN
from arglink.ensemble.settings import Settings
from arglink.submodels.catalogue import TUNED_LARGE, tuned_parts
from arglink.submodels.tuned.discourse import merge_twins
from arglink.submodels.tuned.folds import Folds
from arglink.submodels.tuned.network import FOLDS, Committee, vote


def test_a_fold_is_scored_by_its_own_member_and_new_text_by_their_mean():
    folds = torch.tensor([3, UNKNOWN, 0])
    scores = vote(folds, lambda member, rows: torch.full((3, 1), float(member))[rows])
    assert scores[:, 0].tolist() == pytest.approx([3, (FOLDS - 1) / 2, 0])


def test_a_member_learns_nothing_from_its_fold():
    """Each fold has a word of its own, and the word alone tells the answer."""
    from arglink.submodels.evidence.arrays import hashed
    from arglink.submodels.training.tuned.committee import Rows, Schedule, train_committee
    from arglink.submodels.tuned.network import Recipe

    def rows(fold):
        names = hashed([[f"word {fold}"], ["other"]] * 20, 1)
        evidence = {"word": names, "present": torch.ones(40, 1, dtype=torch.bool)}
        return Rows(
            evidence, torch.arange(40), torch.full((40,), fold), {"y": torch.tensor([1.0, -1.0] * 20)}
        )

    torch.manual_seed(0)
    documents = [rows(fold) for fold in range(FOLDS)]
    part = train_committee(
        Committee,
        "toy",
        Recipe(["word"], {}, [], {}, 8),
        documents,
        lambda outputs, _, targets: ((outputs[:, 0, 0] - targets["y"]) ** 2).mean(),
        Schedule(10, 16, 0.0, 3e-2, least=1),
    )
    inputs = part.inputs(documents[2].evidence).rows(slice(1))
    errors = [abs(float(part(inputs, torch.tensor([fold]))) - 1) for fold in range(FOLDS)]
    assert np.argmax(errors) == 2 and max(np.delete(errors, 2)) < 0.05


def test_training_texts_are_known_by_their_words_and_held_out_ones_are_not(model, data, openroles):
    folds = Folds.load(model.parts.folder)
    for split in ("dev", "test"):
        assert all((folds.of(d.words) == UNKNOWN).all() for d in read_corpus(open_corpus(openroles, split)))
    for corpus in ("isrl/data/test/semeval", "msamr-open/data/test/msamr"):
        assert all((folds.of(d.words) == UNKNOWN).all() for d in read_corpus(data / corpus))
    (whole,) = read_corpus(data / "isrl/data/train/semeval-longdocs")
    assert (folds.of([word.upper() for word in whole.words]) != UNKNOWN).all()


def test_chains_with_the_same_name_are_one_candidate():
    tags = ["PROPN", "PROPN", "PROPN", "PRON"]
    document = Document.from_sentences(
        "twins",
        [["Paulo", "Marta", "Paulo", "he"]],
        syntax=tuple(Analysis("", tag, "", -1, "root") for tag in tags),
        entities=tuple(tuple(Mention(n, n + 1, n) for n in chain) for chain in ([0], [1], [2, 3])),
    )
    assert [[m.head for m in chain] for chain in merge_twins(document).entities] == [[0, 2, 3], [1]]


def test_one_entity_does_not_fill_two_roles_of_a_predicate(model):
    for text in ("Bill left for Paris. He arrived at noon.", "Marta had a boat. The sale was on Monday."):
        filled = [(link.predicate.start, link.referent or link.filler.text) for link in model.link(text)]
        assert filled and len(filled) == len(set(filled))


def test_the_role_that_gives_way_says_so_whichever_roles_are_asked_for(model):
    document = model.read("Bill was in Paris. He left.")
    left = [link for link in model.decide(document, threshold=0.1) if link.predicate.text == "left"]
    (loser,) = [link for link in left if not link.filler]
    assert loser.candidates[0].text == "Paris" and "fills another role" in loser.reason
    asked = Settings(threshold=0.1, predicates=("leave",), roles=(loser.role,))
    assert model.decide_each([document], asked) == [[]]


def test_the_subject_of_an_imperative_is_the_addressee(model):
    links = model.link("You will need two eggs and a bowl. Crack the eggs, and stir them well.")
    subjects = {link.predicate.text: link.filler.text for link in links if link.role == "arg0"}
    assert subjects == {"Crack": "You", "stir": "You"}


def test_a_discourse_marker_lists_no_role(model):
    links = model.link("It was, you know, a very long day.", all=True)
    assert not [link for link in links if link.predicate.text == "know"]


@pytest.mark.parametrize("corpus", ["", "msamr", "semeval"])
def test_no_score_depends_on_what_else_a_corpus_lists(model, corpus):
    """Neither on a predicate's other roles, nor on how often the list has a roleset."""
    text = "Marta had a boat. The sale failed. A second sale failed. A third sale brought her little."
    found = model.scorer.discourse(model.read(text, corpus=corpus))
    sales = tuple(role for role in found.missing_roles if role.roleset == "sell.01")
    assert len({role.predicate for role in sales}) == 3
    full, one = (model.table(replace(found.document, roles=roles)) for roles in (sales, sales[:1]))
    columns = list(model.combiner.submodels)
    np.testing.assert_allclose(full[columns][: len(one)], one[columns], atol=0.05)


@pytest.mark.parametrize(
    "name", sorted({*tuned_parts(""), *tuned_parts(TUNED_LARGE.size)} - {"folds", "tuned_status"})
)
def test_each_stored_dev_measure_beats_its_baseline(model, name):
    own, baseline, *_ = Committee.load(model.parts.folder, name).measures.values()
    assert own > baseline
