"""All the evidence about some gaps, computed when first asked for and shared by the tuned submodels."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ...data.errors import ArglinkError
from ..discourse import Discourse
from ..evidence.arrays import Lookup, Values, by_candidate
from ..evidence.masks import mask_arrays
from ..evidence.pairs import CANDIDATES
from ..features.probes import Question, ask
from ..gap import Gap
from ..markings import Markings
from ..referentiality import Referentiality
from ..selectional_preference import SelectionalPreference, predicate_word
from .discourse import TunedDiscourse

EDITS = (2, 1)
"""The probes for a gap, in each encoder. The larger one adds to the first, and does without *the ___*."""


class Evidence(Mapping[str, Any]):
    """It has a row for each gap asked about, and then for the rivals of those gaps that were not asked about.

    The keys that come from an encoder end in its number. `scores` keeps what one submodel hands to the next.
    """

    def __init__(self, discourse: TunedDiscourse, gaps: Sequence[Gap]) -> None:
        self.discourse, self.asked = discourse, gaps
        listed = {(gap.token, *gap.role[1:]) for gap in gaps}
        rivals = [
            Gap(role, token, gap.candidates)
            for token, gap in {gap.token: gap for gap in gaps}.items()
            for role in discourse.claimants[token]
            if (token, *role[1:]) not in listed and not discourse.hopeless(role)
        ]
        self.gaps = [*gaps, *rivals]
        self.scores: dict[str, Tensor] = {}
        self._masks: dict[str, Tensor] = {}

    def __getitem__(self, key: str) -> Any:
        if key[-1].isdigit() and key not in self._masks:
            self._masks |= {f"{name}{key[-1]}": array for name, array in self._probe(int(key[-1])).items()}
        return next((found for found in (self.scores, self._masks) if key in found), self._text)[key]

    def __iter__(self) -> Iterator[str]:
        return iter((*self._text, *self._masks))

    def __len__(self) -> int:
        return len(self._text) + len(self._masks)

    def split(self, scores: Tensor) -> list[np.ndarray]:
        """Scores by row and candidate, as a submodel answers."""
        return [row[: len(gap.candidates)] for gap, row in zip(self.asked, scores.numpy())]

    @cached_property
    def _text(self) -> Values:
        discourse, rows = self.discourse, self.discourse.rows(self.gaps)
        pairs = discourse.remember(
            "pairs", ("selectional_preference", "referentiality", "markings"), self.gaps, self._pairs
        )
        roles = {key: array[rows] for key, array in discourse.role_arrays.items() if key != "predicate"}
        heads, nouns = (pairs[key].unique(return_inverse=True) for key in ("head", "noun"))
        verbs = discourse.encoder.embeddings([predicate_word(gap.role.roleset) for gap in self.gaps])
        return {
            **pairs,
            **roles,
            "outcomes": discourse.outcomes[rows],
            "predicate": discourse.vectors[[gap.token for gap in self.gaps]],
            "verb": verbs,
            "head_vector": Lookup(discourse.vectors[heads[0]], heads[1]),
            "noun_vector": Lookup(discourse.encoder.piece_embeddings(nouns[0]), nouns[1]),
        }

    def _pairs(self) -> dict[str, Tensor]:
        arrays, counts = (
            self.discourse.pair_describer.arrays(self.gaps),
            [len(gap.candidates) for gap in self.gaps],
        )
        toolkit = self.discourse.toolkit
        for part in (toolkit.part(SelectionalPreference), toolkit.part(Referentiality)):
            scores = torch.from_numpy(np.concatenate(part.score(self.discourse, self.gaps)))
            arrays[f"pretrained_{part.name}"] = by_candidate(scores.half()[:, None], counts, CANDIDATES)
        return arrays

    def _probe(self, number: int) -> dict[str, Tensor]:
        discourse = self.discourse
        encoder, markings = discourse.toolkit.encoder(number), discourse.toolkit.part(Markings)
        questions = [
            Question(gap.token, markings.edits(discourse, gap)[: EDITS[number]]) for gap in self.gaps
        ]
        heads = sorted(discourse.entity_at)
        return mask_arrays(
            encoder,
            ask(encoder, discourse.document.words, heads, questions, cache=discourse.cache),
            self._text,
        )


def evidence_for(discourse: Discourse, gaps: Sequence[Gap]) -> Evidence:
    """The evidence of the last call, if that was about the same gaps."""
    if not isinstance(discourse, TunedDiscourse):
        raise ArglinkError("a tuned submodel needs the discourse of a tuned model")
    if discourse.evidence is None or discourse.evidence.asked != gaps:
        discourse.evidence = Evidence(discourse, gaps)
    return discourse.evidence
