"""Silberer and Frank's (2012) baseline: the entity that the context window mentions most."""

from bisect import bisect_left
from collections.abc import Sequence

from ...submodels.gap import Gap
from .indexed import IndexedDiscourse
from .protocol import OUT, Ranking, rule

ESTABLISHED = 5
"""An entity with so many earlier mentions is considered even if the window has none: their Chain+Win."""


def rank(indexed: IndexedDiscourse, gaps: Sequence[Gap]) -> list[Ranking]:
    return [Ranking(prominence(indexed, gap), indexed.expected(gap)) for gap in gaps]


def prominence(indexed: IndexedDiscourse, gap: Gap) -> list[float]:
    """Each entity's mentions in the window, less the mean over the entities considered."""
    counts = {}
    for found, near in zip(gap.candidates, indexed.window(gap)):
        earlier = bisect_left(indexed.discourse.entities[found.entity], gap.token, key=lambda m: m.head)
        if near or earlier >= ESTABLISHED:
            counts[found.entity] = len(near)
    mean = sum(counts.values()) / max(len(counts), 1)
    return [counts.get(found.entity, OUT) - mean for found in gap.candidates]


BASELINE = rule("prominence", rank)
