"""The tuned submodels that rank a role's candidates, with the evidence that each may read, and referential status."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ..discourse import Discourse, Event
from ..features.realisation import Edit
from ..gap import Gap
from ..markings import Markings
from .gathering import Evidence, evidence_for
from .network import Committee, Inputs, Recipe, log_shares
from .offsets import Terms, adjusted
from .status import Status

HABITS = {"form": [0], "person": [2], "place": [16, 17], "stated": [0]}
"""By their places: the mention's kind, who calls it what, its distance, its mentions in the sentence, and its role."""
START = "base_cloze"
PAIR_NAMES = ("place", "form", "kind", "person", "history", "echo", "stated")
NEIGHBOURS = 3
"""The events on each side of a gap that are shown as evidence."""
RECIPES = {
    "selectional_preference": Recipe(
        ["lexical"], {"verb": 48}, ["kind"], {"noun_vector": 96, "pretrained_selectional_preference": 0}, 32
    ),
    "narrative": Recipe(["lexical"], {}, ["history", "echo"], {"likeness": 0}, 16),
    "deixis": Recipe(["lexical", "context"], {}, ["person"], {}, 16),
    "referentiality": Recipe(["corpus"], {}, ["form"], {"pretrained_referentiality": 0}, 16),
    "salience": Recipe(["context", "corpus"], {}, ["place"], {}, 32),
}


CLOZE = Recipe(
    ["lexical", "context", "corpus"],
    {"predicate": 64, "mask0": 128, "pronouns0": 0},
    PAIR_NAMES,
    {key: 0 for recipe in RECIPES.values() for key in recipe.pair_values}
    | {"noun_vector": 32, "head_vector": 96, "attention0": 0, "words0": 0},
    64,
)
"""The cloze reads the masks, and beside them all that the five others read."""
LARGE_CLOZE = Recipe(["context"], {"pronouns1": 0}, [], {START: 0, "attention1": 0, "words1": 0}, 32)
"""It reads only what is new. Given the rest again, it learned its few documents by heart."""


def starting_shares(evidence: Evidence, recipe: Recipe) -> Tensor:
    """What a ranker's outputs are added to: the base cloze's log shares, which become evidence too, or else 0."""
    if START not in recipe.pair_values:
        return torch.zeros(evidence["present"].shape)
    shares = evidence.discourse.toolkit.part(MaskRanker, "tuned_cloze").shares(evidence).clamp(min=-15)
    evidence.scores[START] = shares[..., None]
    return shares


def habit_terms(evidence: Evidence, shares: Tensor) -> Terms:
    names = torch.cat([evidence[key][..., places] for key, places in HABITS.items()], -1)
    return Terms(shares, names, torch.zeros(*shares.shape, 0))


def evidence_with(discourse: Any, gap: Gap) -> tuple[Evidence, int]:
    """The evidence of the last call if it has the gap, and else that of the gap alone; and the gap's row in it."""
    if discourse.evidence is not None:
        for row, asked in enumerate(discourse.evidence.asked):
            if asked.token == gap.token and asked == gap:
                return discourse.evidence, row
    return evidence_for(discourse, [gap]), 0


class Ranker(Committee):
    """It gives log probabilities over a gap's candidates."""

    def shares(self, evidence: Evidence) -> Tensor:
        if self.name not in evidence.scores:
            start = starting_shares(evidence, self.recipe)
            outputs = self(self.inputs(evidence), evidence["fold"])
            evidence.scores[self.name] = log_shares(start + outputs[..., 0], evidence["present"])
        return evidence.scores[self.name]

    def score(self, discourse: Discourse, gaps: Sequence[Gap]) -> list[np.ndarray]:
        evidence = evidence_for(discourse, gaps)
        return evidence.split(self.shares(evidence))

    def prepare(self, discourse: Discourse, gaps: Sequence[Gap]) -> None:
        """Questions about each of these gaps will follow, so gather their evidence in one go."""
        evidence_for(discourse, gaps)

    def events(self, discourse: Discourse, gap: Gap, place: int) -> list[Event] | None:
        """The candidate's nearest roles on both sides of the gap, if this ranker reads them."""
        if "history" not in self.recipe.pair_names:
            return None
        events = discourse.events(gap.candidates[place].entity, gap)
        earlier = [event for event in events if event.token < gap.token]
        return earlier[-NEIGHBOURS:] + [event for event in events if event.token > gap.token][:NEIGHBOURS]


class MaskRanker(Ranker):
    """The cloze. The large one learns from fewer documents, and so corrects the base one and does not replace it.

    Corpora that people labelled each prefer other fillers. `settings["offsets"]` holds, for each of them,
    what a few coarse features add.
    """

    def score(self, discourse: Discourse, gaps: Sequence[Gap]) -> list[np.ndarray]:
        evidence = evidence_for(discourse, gaps)
        offsets = self.settings["offsets"].get(evidence.discourse.habits)
        scores = adjusted(offsets, habit_terms(evidence, self.shares(evidence)), evidence["fold"])
        return evidence.split(log_shares(scores, evidence["present"]))

    def edits(self, discourse: Any, gap: Gap) -> tuple[Edit, Edit]:
        return discourse.toolkit.part(Markings).edits(discourse, gap)


class FeatureRanker(Ranker):
    """A ranker whose score can be split over the named features of a candidate."""

    def features(self, discourse: Any, gap: Gap, place: int) -> list[str]:
        (group,) = self.recipe.pair_names
        describer = discourse.pair_describer
        return describer.names(gap, group)[place][: describer.of_predicate[group][1]]

    def _inputs_of(self, evidence: Evidence, row: int) -> Inputs:
        return self.inputs({key: evidence[key][row : row + 1] for key in self.recipe.reads})

    def score_features(self, discourse: Discourse, gap: Gap, place: int, kept: np.ndarray) -> np.ndarray:
        """The score with only some of `features`, for each row of `kept`. The other candidates keep theirs."""
        evidence, row = evidence_with(discourse, gap)
        inputs, folds = self._inputs_of(evidence, row), evidence["fold"][row : row + 1]
        others = inputs.present[0] & (torch.arange(inputs.present.shape[1]) != place)
        rivals = self(inputs, folds)[0, others, 0].logsumexp(0)
        columns = torch.full((len(kept),), place)
        names, values, present = (tensor[:, columns] for tensor in inputs[2:])
        names[0, :, 1 : 1 + kept.shape[1]] *= torch.from_numpy(kept)
        own = self(inputs._replace(pair_names=names, pair_values=values, present=present), folds)[0, :, 0]
        return (own - torch.logaddexp(own, rivals)).numpy()


class StatusColumn:
    """Referential status as a column: the log odds of being recoverable, the same for all of a role's candidates."""

    name = "referential_status"
    GROUPS = ("lexical", "context", "clause")

    def __init__(self, status: Status) -> None:
        self.status, self.measures = status, status.measures

    @classmethod
    def load(cls, folder: Path, name: str, device: str) -> "StatusColumn":
        return cls(Status.load(folder, name, device))

    def score(self, discourse: Any, gaps: Sequence[Gap]) -> list[np.ndarray]:
        rows, arrays = discourse.rows(gaps), discourse.role_arrays
        odds = self.status.odds(
            discourse.outcomes[rows],
            arrays["pretrained_status"][rows],
            discourse.habits,
            arrays["fold"][rows],
        )
        return [np.full(len(gap.candidates), value) for gap, value in zip(gaps, odds.tolist())]

    def features(self, discourse: Any, gap: Gap, place: int) -> list[str]:
        names = discourse.role_describer.names(gap)
        return [
            name for group in self.GROUPS for name in names[group][: discourse.role_arrays[group].shape[1]]
        ]

    def score_features(self, discourse: Any, gap: Gap, place: int, kept: np.ndarray) -> np.ndarray:
        """The score with only some of `features`, for each row of `kept`. The encoder's vector is always kept."""
        rows, whole = torch.tensor(discourse.rows([gap])).repeat(len(kept)), discourse.role_arrays
        arrays = {key: array[rows] for key, array in whole.items() if key != "predicate"}
        arrays["predicate"] = whole["predicate"]._replace(
            table=discourse.vectors[[gap.token]], rows=torch.zeros(len(kept), dtype=torch.long)
        )
        counts = [int(arrays[group][0].count_nonzero()) for group in self.GROUPS]
        for group, keep in zip(self.GROUPS, torch.from_numpy(kept).split(counts, 1)):
            arrays[group][:, : keep.shape[1]] *= keep
        outcomes = self.status.outcomes(arrays, arrays["fold"])
        return self.status.odds(
            outcomes, arrays["pretrained_status"], discourse.habits, arrays["fold"]
        ).numpy()
