"""ImPar, by Laparra and Rigau (2013): a role keeps its last filler, or takes the most salient candidate."""

from bisect import bisect_right
from collections.abc import Sequence

from ...annotate.syntax.tree import base_relation, subtree
from ...data.formats.frames import roleset_key
from ...submodels.gap import Gap
from .indexed import IndexedDiscourse
from .protocol import OUT, Ranking, rule

RECENCY, NON_ADVERBIAL, HEAD = 100, 50, 80
FUNCTIONS = {"nsubj": 80, "csubj": 80, "obj": 50, "iobj": 40}
DAMPING = 0.5
"""Of recency, for each sentence."""
DEFAULT = 1000
"""The score of a role's last explicit filler, above any salience."""
CATEGORY = 0.03
"""A role's semantic category is the supersenses that have at least this share of its explicit fillers."""


def rank(indexed: IndexedDiscourse, gaps: Sequence[Gap]) -> list[Ranking]:
    rankings = {}
    chosen: dict[tuple[str, str], tuple[int, int]] = {}  # the pseudo-defaults, as entity and head
    for number, gap in sorted(enumerate(gaps), key=lambda item: item[1].token):
        key = roleset_key(gap.role.roleset), gap.role.name
        places = {found.entity: place for place, found in enumerate(gap.candidates)}
        heads = [*_admitted(indexed, gap), *([chosen[key]] if key in chosen else [])]
        scores = [OUT] * len(places)
        for entity, head in heads:
            if entity in places:
                scores[places[entity]] = max(scores[places[entity]], salience(indexed, gap, head))
        stated = indexed.statements(gap)
        earlier = bisect_right(stated, gap.token, key=lambda statement: statement[0])
        if earlier and stated[earlier - 1][1] in places:
            scores[places[stated[earlier - 1][1]]] = DEFAULT
        elif usable := [(entity, head) for entity, head in heads if entity in places]:
            chosen[key] = max(usable, key=lambda pair: salience(indexed, gap, pair[1]))
        rankings[number] = Ranking(scores, DEFAULT in scores or indexed.expected(gap))
    return [rankings[number] for number in range(len(gaps))]


def salience(indexed: IndexedDiscourse, gap: Gap, head: int) -> float:
    """Lappin and Leass's weights. A filler chosen earlier is scored again from here, so its recency fades."""
    relation = base_relation(indexed.document, head)
    return (
        RECENCY * DAMPING ** indexed.back(gap, head)
        + FUNCTIONS.get(relation, 0)
        + NON_ADVERBIAL * (relation not in ("obl", "advmod", "advcl"))
        + HEAD * (relation not in ("nmod", "compound", "appos", "nummod", "amod"))
    )


def _admitted(indexed: IndexedDiscourse, gap: Gap) -> list[tuple[int, int]]:
    """The entity and head of each mention in the window that suits the role and does not depend on the predicate."""
    shares = indexed.knowledge.type_shares(gap.role.roleset, gap.role.name)
    below = set(subtree(indexed.document, gap.token))
    return [
        (found.entity, mention.head)
        for found, near in zip(gap.candidates, indexed.free_window(gap))
        for mention in near
        if mention.head not in below and shares.get(indexed.supersense[mention.head], 0) >= CATEGORY
    ]


BASELINE = rule("impar", rank)
