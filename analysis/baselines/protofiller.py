"""Schenk and Chiarcos (2016): the phrase whose mean word vector is most like that of the role's explicit fillers."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache

import numpy as np

from ...data.document import Mention
from ...submodels.gap import Gap
from .indexed import IndexedDiscourse
from .knowledge import Knowledge, filler_words
from .protocol import OUT, Ranking, rule

CATEGORIES = {"NOUN": "NP", "PROPN": "NP", "PRON": "NP", "NUM": "NP", "DET": "NP", "VERB": "S", "AUX": "S"}
"""A phrase's category by its head's tag, where that is not the tag itself."""
SEEN = 0.02
"""A category with less than this share of a role's fillers counts as never filling it."""


def rank(indexed: IndexedDiscourse, gaps: Sequence[Gap]) -> list[Ranking]:
    document, knowledge = indexed.document, indexed.knowledge

    def direction(weights: Mapping[str, float]) -> np.ndarray:
        vectors = indexed.discourse.encoder.embeddings(list(weights) or ["."]).numpy()
        total = np.array(list(weights.values()) or [1], np.float32) @ vectors
        return total / max(np.linalg.norm(total), 1e-9)

    @cache
    def phrase(mention: Mention) -> np.ndarray:
        return direction(Counter(filler_words(document.words[mention.start : mention.end])))

    @cache
    def prototype(roleset: str, role: str) -> tuple[np.ndarray, set[str]]:
        return direction(knowledge.smoothed(knowledge.words, roleset, role)), _tags(knowledge, roleset, role)

    rankings = []
    for gap in gaps:
        vector, tags = prototype(gap.role.roleset, gap.role.name)
        scores = [
            max((float(phrase(m) @ vector) for m in near if document.parse[m.head].tag in tags), default=OUT)
            for near in indexed.free_window(gap)
        ]
        rankings.append(Ranking(scores, indexed.expected(gap)))
    return rankings


def _tags(knowledge: Knowledge, roleset: str, role: str) -> set[str]:
    """The tags that head the categories that fill a role."""
    shares: dict[str, float] = {}
    for name, share in knowledge.smoothed(knowledge.types, roleset, role).items():
        tag = name.split()[1]
        shares[CATEGORIES.get(tag, tag)] = shares.get(CATEGORIES.get(tag, tag), 0) + share
    return {tag for tag in (*CATEGORIES, *shares) if shares.get(CATEGORIES.get(tag, tag), 0) >= SEEN}


BASELINE = rule("protofiller", rank)
