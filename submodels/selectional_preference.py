"""Selectional preference: does this head word suit this predicate's role?"""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from torch import Tensor, nn

from ..annotate.coreference.antecedents import PRONOUNS
from ..annotate.coreference.speakers import PERSONS
from ..annotate.encoder.roberta import Encoder
from ..annotate.part import Features, Part, Projection
from ..data.document import Document
from ..data.lexicon import Lexicon
from .discourse import Discourse
from .gap import Gap

SIZE = 128
Triple = tuple[str, str, str]
"""Roleset, role and head word."""
CLAUSE = "happen"
"""The head word of every clause: that a role takes clauses matters more than which."""


def head_word(document: Document, token: int) -> str:
    """Pronouns lose their case, which tells of the position that they stood in and not of their referent."""
    word, lower = document.parse[token], document.words[token].lower()
    if word.tag == "PRON":
        return PERSONS.get(lower) or PRONOUNS.get(lower, lower)
    return CLAUSE if word.tag in ("VERB", "AUX", "ADJ") else word.lemma


def centred(scores: np.ndarray) -> np.ndarray:
    """A ranking loss leaves each role's level free, and that level would pass for a sign of being recoverable."""
    return scores - scores.mean()


def predicate_word(roleset: str) -> str:
    return roleset.rpartition(".")[0].replace("_", " ") or roleset


class SelectionalPreference(Part):
    """A feed-forward network for the role and one for the word, joined by a dot product."""

    name = "selectional_preference"

    def __init__(self, settings: dict[str, Any]) -> None:
        super().__init__(settings)
        self.predicate, self.word = Projection(SIZE, 0.2), Projection(SIZE, 0.2)
        self.features = Features(settings["features"], SIZE, 0.25)
        self.role_tower, self.word_tower = (
            nn.Sequential(nn.GELU(), nn.Linear(SIZE, SIZE), nn.GELU(), nn.Linear(SIZE, 64)) for _ in range(2)
        )

    def forward(
        self, predicates: Tensor, features: Sequence[Sequence[int]], words: Tensor
    ) -> tuple[Tensor, Tensor]:
        return self.role_tower(self.predicate(predicates) + self.features(features)), self.word_tower(
            self.word(words)
        )

    def embed(
        self, roles: Sequence[tuple[str, str]], words: Sequence[str], lexicon: Lexicon, encoder: Encoder
    ) -> tuple[np.ndarray, np.ndarray]:
        """Vectors for roles and for words, whose dot product is the preference."""
        predicates = encoder.embeddings([predicate_word(roleset) for roleset, _ in roles])
        features = [self.features.numbers(lexicon.features(*role)) for role in roles]
        role_vectors, word_vectors = self(predicates, features, encoder.embeddings(words))
        return role_vectors.numpy(), word_vectors.numpy()

    def score(self, discourse: Discourse, gaps: Sequence[Gap]) -> list[np.ndarray]:
        """The mean over the head words of the entity's nearby mentions."""
        numbers: dict[str, int] = {}
        number = cache(lambda head: numbers.setdefault(head_word(discourse.document, head), len(numbers)))
        heads = {
            key: [
                frozenset([number(m.head) for m in discourse.mentions(found.entity, gap.token, gap.hidden)])
                for found in gap.candidates
            ]
            for key, gap in {gap[1:]: gap for gap in gaps}.items()
        }
        roles = [(gap.role.roleset, gap.role.name) for gap in gaps]
        role_vectors, word_vectors = self.embed(roles, list(numbers), discourse.lexicon, discourse.encoder)
        mean = cache(lambda words: word_vectors[sorted(words)].mean(0))
        means = {key: np.array(list(map(mean, row))) for key, row in heads.items()}
        return [centred(means[gap[1:]] @ vector) for gap, vector in zip(gaps, role_vectors)]
