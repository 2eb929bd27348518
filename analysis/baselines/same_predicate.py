"""Gerber and Chai's (2010) heuristic: what fills this role at another instance of the predicate, in the window."""

from collections.abc import Sequence

from ...submodels.protocol import Gap
from .protocol import OUT, Ranking, rule
from .scene import WINDOW, Scene


def rank(scene: Scene, gaps: Sequence[Gap]) -> list[Ranking]:
    return [Ranking(nearness(scene, gap), True) for gap in gaps]


def nearness(scene: Scene, gap: Gap) -> list[float]:
    """Of several instances, the nearest wins."""
    best: dict[int, float] = {}
    for token, entity in scene.statements(gap):
        if token != gap.token and 0 <= scene.back(gap, token) <= WINDOW:
            best[entity] = max(best.get(entity, OUT), -abs(token - gap.token))
    return [best.get(found.entity, OUT) for found in gap.candidates]


BASELINE = rule("same-predicate", rank)
