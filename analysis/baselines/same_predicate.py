"""Gerber and Chai's (2010) heuristic: what fills this role at another instance of the predicate, in the window."""

from collections.abc import Sequence

from ...submodels.gap import Gap
from .indexed import WINDOW, IndexedDiscourse
from .protocol import OUT, Ranking, rule


def rank(indexed: IndexedDiscourse, gaps: Sequence[Gap]) -> list[Ranking]:
    return [Ranking(nearness(indexed, gap), True) for gap in gaps]


def nearness(indexed: IndexedDiscourse, gap: Gap) -> list[float]:
    """Of several instances, the nearest wins."""
    best: dict[int, float] = {}
    for token, entity in indexed.statements(gap):
        if token != gap.token and 0 <= indexed.back(gap, token) <= WINDOW:
            best[entity] = max(best.get(entity, OUT), -abs(token - gap.token))
    return [best.get(found.entity, OUT) for found in gap.candidates]


BASELINE = rule("same-predicate", rank)
