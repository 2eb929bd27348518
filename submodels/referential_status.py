"""Referential status: is this role recoverable at all?"""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import gelu

from ..annotate.part import Features, Part, Projection
from ..data.corpora.framenet import INTERPRETATIONS
from ..data.corpora.ucca import TYPES
from .discourse import Discourse
from .features.status import Occurrence, context_features, role_features
from .gap import Gap

MEMBERS, SIZE = 5, 12
ENCODER_VIEW = "the encoder's vector"


class Case(NamedTuple):
    """One role, as the network reads it. A label without text has no context and no vector."""

    role: list[int]
    direct: list[int]
    context: list[int]
    vector: Tensor | None


class Heads(NamedTuple):
    """Each has a row for each case, and a column for each member."""

    recoverable: Tensor
    interpretation: Tensor
    type: Tensor


class ReferentialStatus(Part):
    """One hidden layer with three heads: recoverability, DNI/INI/CNI, and the fine-grained type.

    Most labels of recoverability have no text. So that head reads the role alone, and adds how far the
    context moves the second head from INI towards DNI.

    Five such networks train side by side, each without a fifth of the labelled documents. A document
    whose labels were used is scored by the one that did not see them, and any other by their mean.
    """

    name = "referential_status"

    def __init__(self, settings: dict[str, Any]) -> None:
        super().__init__(settings)
        self.role, self.direct = (
            Features(settings["roles"], MEMBERS * SIZE),
            Features(settings["direct"], MEMBERS),
        )
        self.context, self.reading = (
            Features(settings["contexts"], MEMBERS * SIZE),
            Projection(MEMBERS * SIZE, 0.3),
        )
        self.heads = nn.Parameter(0.3 * torch.randn(MEMBERS, SIZE, 1 + len(INTERPRETATIONS) + len(TYPES)))
        self.biases = nn.Parameter(torch.zeros(MEMBERS, self.heads.shape[2]))
        self.definiteness = nn.Parameter(torch.zeros(MEMBERS))

    def case(
        self, role: Sequence[str], corpus: str, context: Sequence[str] = (), vector: Tensor | None = None
    ) -> Case:
        return Case(
            self.role.numbers(role),
            self.direct.numbers(direct(role, corpus)),
            self.context.numbers(context),
            vector,
        )

    def forward(self, cases: Sequence[Case]) -> Heads:
        alone, context = (
            self.role([case.role for case in cases]),
            self.context([case.context for case in cases]),
        )
        seen = [(place, case.vector) for place, case in enumerate(cases) if case.vector is not None]
        if seen:
            places, vectors = zip(*seen)
            context = context.index_add(0, torch.tensor(places), self.reading(torch.stack(vectors)) / 8)
        hidden = gelu(torch.stack([alone, alone + context])).unflatten(-1, (MEMBERS, SIZE))
        without, within = torch.einsum("vcms,mso->vcmo", hidden, self.heads) + self.biases
        shift = (within - without)[..., 1] - (within - without)[..., 2]
        recoverable = (
            without[..., 0] + self.direct([case.direct for case in cases]) + self.definiteness * shift
        )
        return Heads(recoverable, within[..., 1:4], within[..., 4:])

    def odds(self, cases: Sequence[Case], sources: Sequence[str]) -> np.ndarray:
        """The log odds of being recoverable. `sources` names the training document that each case is in, if any."""
        members = torch.tensor([self.settings["members"].get(source, MEMBERS) for source in sources])
        odds = self(cases).recoverable
        return torch.cat([odds, odds.mean(1, keepdim=True)], 1)[range(len(cases)), members].numpy()

    def describe(self, discourse: Discourse, gaps: Sequence[Gap]) -> list[tuple[list[str], list[str]]]:
        """The features of each gap's role, and of its context."""
        document = discourse.document
        repeats = Counter(roleset for _, roleset in {role[:2] for role in discourse.roles})
        described = []
        for (_, roleset, name), token, _, _ in gaps:
            found = Occurrence(
                roleset,
                name,
                document.parse[token].tag,
                document.corpus,
                len(document.sentences),
                repeats[roleset],
            )
            described.append(
                (
                    role_features(found, discourse.lexicon, self.settings["habits"]),
                    context_features(document, token, name),
                )
            )
        return described

    def score(self, discourse: Discourse, gaps: Sequence[Gap]) -> list[np.ndarray]:
        cases = [
            self.case(role, discourse.document.corpus, context, discourse.vectors[gap.token])
            for gap, (role, context) in zip(gaps, self.describe(discourse, gaps))
        ]
        odds = self.odds(cases, [discourse.sources[gap.token] for gap in gaps])
        return [np.full(len(gap.candidates), value) for gap, value in zip(gaps, odds)]

    def features(self, discourse: Discourse, gap: Gap, place: int) -> list[str]:
        role, context = self.describe(discourse, [gap])[0]
        return [*role, *context, ENCODER_VIEW]

    def score_features(self, discourse: Discourse, gap: Gap, place: int, kept: np.ndarray) -> np.ndarray:
        """The score with only some of `features`, for each row of `kept`."""
        (role, context), vector = self.describe(discourse, [gap])[0], discourse.vectors[gap.token]
        cases = [
            self.case(
                [name for name, keep in zip(role, row) if keep],
                discourse.document.corpus,
                [name for name, keep in zip(context, row[len(role) :]) if keep],
                vector if row[-1] else None,
            )
            for row in kept.tolist()
        ]
        return self.odds(cases, [discourse.sources[gap.token]] * len(cases))


def direct(features: Sequence[str], corpus: str) -> list[str]:
    """Features that bypass the hidden layer, each again for its corpus: Daumé's augmentation."""
    return [*features, *(f"{corpus}: {name}" for name in features if corpus)]
