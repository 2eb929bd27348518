"""Referential status, learned from real gaps: does this role have a filler and, if not, why not?"""

from typing import Any

import torch
from torch import Tensor

from ...annotate.devices import on_device
from ...data.corpora.names import OWN_HABITS
from ..evidence.arrays import Lookup, Values
from .network import FOLDS, Committee, Recipe, vote

OUTCOMES = ("L", "S", "X", "G", "E", "U", "N")
"""The labels of docs/labelling-guide.md, with `M` counted as `L`."""
RECIPE = Recipe(
    ["lexical", "rates"], {}, ["context_of_one", "clause_of_one"],
    {"predicate_of_one": 160, "doubts_of_one": 0}, hidden=40, outputs=len(OUTCOMES),
)  # fmt: skip
CORPORA = ("", *sorted(set(OWN_HABITS.values())))
HOPELESS = 0.03
"""A role that is less likely than this to have a filler makes no claim on a candidate."""


class Status(Committee):
    """It reads the role and its clause, and nothing about candidates.

    Corpora that people labelled each mark other roles recoverable. For those, the log odds are a blend with
    those of pretrained referential status, which has learned from 40,000 of their labels that have no text.
    """

    name = "tuned_status"
    blend: Tensor

    def __init__(self, settings: dict[str, Any]) -> None:
        super().__init__(settings)
        self.register_buffer("blend", torch.tensor([1.0, 0, 0]).repeat(FOLDS, len(CORPORA), 1))

    def outcomes(self, roles: Values, folds: Tensor) -> Tensor:
        """Each role's log probabilities of `OUTCOMES`."""
        return self(self.inputs(as_one_candidate(roles)), folds)[:, 0].log_softmax(1)

    @on_device
    def odds(self, outcomes: Tensor, pretrained: Tensor, corpus: str, folds: Tensor) -> Tensor:
        """Each role's log odds of being recoverable by the rules of a corpus."""
        terms = blend_terms(outcomes, pretrained)
        return vote(folds, lambda fold, rows: terms[rows] @ self.blend[fold, CORPORA.index(corpus)])


def as_one_candidate(roles: Values) -> Values:
    """The clause takes the network's place for a candidate, so that the role gates what is read of it."""
    predicate = roles["predicate"]
    return {
        **roles,
        **{f"{key}_of_one": roles[key][:, None] for key in ("context", "clause", "doubts")},
        "predicate_of_one": Lookup(predicate.table, predicate.rows[:, None]),
        "present": torch.ones(len(predicate.rows), 1, dtype=torch.bool),
    }


def link_odds(outcomes: Tensor) -> Tensor:
    return outcomes[:, 0] - outcomes[:, 1:].logsumexp(1)


def blend_terms(outcomes: Tensor, pretrained: Tensor) -> Tensor:
    return torch.stack([link_odds(outcomes), pretrained, torch.ones(len(outcomes))], 1)


def is_gap(outcomes: Tensor) -> Tensor:
    """False for a role that is likelier to be stated, or on no predicate, than to have a filler elsewhere.

    A little of that doubt is enough if the role is otherwise not applicable. On the development split, these cuts
    drop half of the roles labelled `S` or `X`, and a twentieth of the links.
    """
    shares = dict(zip(OUTCOMES, outcomes.exp().T))
    doubt = shares["S"] + shares["X"]
    return (doubt <= 1.5 * shares["L"]) | (doubt < torch.where(doubt + shares["N"] >= 0.85, 0.05, 0.2))


def is_hopeful(outcomes: Tensor) -> Tensor:
    return outcomes[:, 0].exp() >= HOPELESS
