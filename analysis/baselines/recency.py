"""The nearest earlier subject."""

from collections.abc import Sequence

from ...submodels.protocol import Gap
from .protocol import OUT, Ranking, rule
from .scene import Scene


def rank(scene: Scene, gaps: Sequence[Gap]) -> list[Ranking]:
    return [
        Ranking([_nearness(scene, found.entity, gap.token) for found in gap.candidates], scene.expected(gap))
        for gap in gaps
    ]


def _nearness(scene: Scene, entity: int, token: int) -> float:
    mentions = scene.discourse.mentions(entity, token)
    return max((m.head - token for m in mentions if m.head < token and scene.is_subject(m)), default=OUT)


BASELINE = rule("recency", rank)
