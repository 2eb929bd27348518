"""Laparra and Rigau (2012): the head whose semantic type and part of speech are likeliest for the role."""

from collections.abc import Sequence

from ...submodels.gap import Gap
from .indexed import IndexedDiscourse
from .protocol import OUT, Ranking, rule


def rank(indexed: IndexedDiscourse, gaps: Sequence[Gap]) -> list[Ranking]:
    """A role is linked if it is in the commonest pattern of roles that agrees with the stated ones."""
    rankings = []
    for gap in gaps:
        shares, parse = indexed.knowledge.type_shares(gap.role.roleset, gap.role.name), indexed.document.parse
        scores = [
            max(
                (shares.get(f"{indexed.supersense[m.head]} {parse[m.head].tag}", 0) for m in near),
                default=OUT,
            )
            for near in indexed.free_window(gap)
        ]
        pattern = indexed.knowledge.pattern(gap.role.roleset, indexed.arguments(gap))
        rankings.append(Ranking(scores, gap.role.name in pattern))
    return rankings


BASELINE = rule("semantic-type", rank)
