"""The nearest earlier subject."""

from collections.abc import Sequence

from ...submodels.gap import Gap
from .indexed import IndexedDiscourse
from .protocol import OUT, Ranking, rule


def rank(indexed: IndexedDiscourse, gaps: Sequence[Gap]) -> list[Ranking]:
    return [
        Ranking(
            [_nearness(indexed, found.entity, gap.token) for found in gap.candidates], indexed.expected(gap)
        )
        for gap in gaps
    ]


def _nearness(indexed: IndexedDiscourse, entity: int, token: int) -> float:
    mentions = indexed.discourse.mentions(entity, token)
    return max((m.head - token for m in mentions if m.head < token and indexed.is_subject(m)), default=OUT)


BASELINE = rule("recency", rank)
