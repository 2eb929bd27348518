"""A corpus's offsets, and the two things that the shipped models learned with them."""

import pytest
import torch

from arglink.data.passages import UNKNOWN
from arglink.submodels.training.tuned.offsets import fit_offsets
from arglink.submodels.tuned.network import FOLDS
from arglink.submodels.tuned.offsets import Terms, adjusted


def two_choices(rows):
    names = torch.tensor([[7], [9]], dtype=torch.int32).expand(rows, 2, 1)
    return Terms(torch.zeros(rows, 2), names, torch.zeros(rows, 2, 0))


def test_a_fold_is_scored_by_weights_that_never_saw_it():
    folds = torch.tensor([0] * 60 + [1] * 20)
    credits = torch.tensor([[1.0, 0]] * 60 + [[0, 1.0]] * 20)
    offsets = fit_offsets(two_choices(80), credits, torch.ones(80), folds)
    scores = adjusted(offsets, two_choices(3), torch.tensor([0, 1, 2]))
    assert scores.argmax(1).tolist() == [1, 0, 0]


def test_new_text_gets_the_mean_and_an_unknown_name_adds_nothing():
    offsets = {"names": [7, 8], "weights": [[fold, 100.0, 2.0] for fold in range(FOLDS)]}
    terms = two_choices(1)._replace(values=torch.tensor([[[0.0], [0.5]]]))
    assert adjusted(offsets, terms, torch.tensor([UNKNOWN])).tolist() == [[2, 1]]


def test_for_msamr_an_entity_answers_by_its_first_mention_in_a_sentence(model):
    text = "I sold my boat because I needed the money, and I told my sister that I was sorry. The sale was quick."
    links = model.decide(model.read(text, corpus="msamr"), always_link=True)
    (seller,) = (link for link in links if (link.predicate.text, link.role) == ("sale", "arg0"))
    assert (seller.filler.text, seller.filler.start) == ("I", 0)


@pytest.mark.parametrize("place", ["Paris", "the coast"])
def test_a_phrase_whose_preposition_marks_one_role_is_not_linked_to_another(model, place):
    links = model.link(f"Bill left for {place}. He arrived at noon.")
    filled = [(link.predicate.text, link.role) for link in links if link.filler.text == place]
    assert filled == [("arrived", "arg4")]
