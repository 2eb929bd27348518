"""Referentiality: would this span be mentioned again?"""

from collections.abc import Sequence
from itertools import compress
from typing import Any

import numpy as np
from torch import Tensor, nn

from ..annotate.part import Features, Part
from ..annotate.syntax.tree import marker
from ..data.document import Mention
from .discourse import Discourse
from .gap import Gap


def describe(discourse: Discourse, mention: Mention) -> list[str]:
    document, head = discourse.document, mention.head
    word = document.parse[head]
    below = [document.parse[token] for token in document.children[head]]
    return [
        f"kind={discourse.kinds[mention]}",
        f"lemma={word.lemma.lower()}",
        f"morphology={word.tag},{word.features}",
        f"relation={word.relation}",
        f"governor={document.parse[word.head].lemma if word.head >= 0 else ''}",
        f"marker={marker(document, head)}",
        f"length={(mention.end - mention.start).bit_length()}",
        *dict.fromkeys(f"dependent={other.relation}" for other in below),
        *dict.fromkeys(f"dependent={other.relation},{other.lemma.lower()}" for other in below),
    ]


class Referentiality(Part):
    """A feed-forward network on a mention's syntax. It gives the log odds of being in some chain."""

    name = "referentiality"

    def __init__(self, settings: dict[str, Any]) -> None:
        super().__init__(settings)
        self.table = Features(settings["features"], 32, 0.15)
        self.output = nn.Sequential(nn.GELU(), nn.Linear(32, 32), nn.GELU(), nn.Linear(32, 1))

    def forward(self, rows: Sequence[Sequence[str]]) -> Tensor:
        return self.output(self.table.of(rows))[:, 0]

    def score(self, discourse: Discourse, gaps: Sequence[Gap]) -> list[np.ndarray]:
        mentions = list(dict.fromkeys(found.mention for gap in gaps for found in gap.candidates))
        odds = dict(zip(mentions, self([describe(discourse, mention) for mention in mentions]).tolist()))
        return [np.array([odds[found.mention] for found in gap.candidates]) for gap in gaps]

    def features(self, discourse: Discourse, gap: Gap, place: int) -> list[str]:
        return describe(discourse, gap.candidates[place].mention)

    def score_features(self, discourse: Discourse, gap: Gap, place: int, kept: np.ndarray) -> np.ndarray:
        """The score with only some of `features`, for each row of `kept`."""
        names = self.features(discourse, gap, place)
        return self([list(compress(names, row)) for row in kept.tolist()]).numpy()
