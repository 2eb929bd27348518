"""Laparra and Rigau (2012): the head whose semantic type and part of speech are likeliest for the role."""

from collections.abc import Sequence

from ...submodels.protocol import Gap
from .protocol import OUT, Ranking, rule
from .scene import Scene


def rank(scene: Scene, gaps: Sequence[Gap]) -> list[Ranking]:
    """A role is linked if it is in the commonest pattern of roles that agrees with the stated ones."""
    rankings = []
    for gap in gaps:
        shares, parse = scene.knowledge.type_shares(gap.role.roleset, gap.role.name), scene.document.parse
        scores = [
            max((shares.get(f"{scene.supersense[m.head]} {parse[m.head].tag}", 0) for m in near), default=OUT)
            for near in scene.free_window(gap)
        ]
        pattern = scene.knowledge.pattern(gap.role.roleset, scene.arguments(gap))
        rankings.append(Ranking(scores, gap.role.name in pattern))
    return rankings


BASELINE = rule("semantic-type", rank)
