"""The pruner: which entities are a predicate's candidates, and by which mention each would answer."""

from collections.abc import Sequence

import numpy as np
from torch import Tensor

from ..evidence.mentions import MentionPool
from ..evidence.pairs import CANDIDATES
from ..gap import Candidate
from .network import Committee, Recipe, log_shares

RECIPE = Recipe(["predicate_names"], {}, ["mention_names"], {}, hidden=16, outputs=2)
BLOCK = 256


class Pruner(Committee):
    """It gives each mention a share of being the filler, and a score for being a good answer for its entity.

    The entities with the largest summed shares are the candidates, for all the predicate's roles alike.
    """

    name = "pruner"

    def candidates(
        self, pool: MentionPool, tokens: Sequence[int], folds: Tensor
    ) -> list[tuple[Candidate, ...]]:
        if not pool.mentions:
            return [()] * len(tokens)
        found = []
        for first in range(0, len(tokens), BLOCK):
            block = list(tokens[first : first + BLOCK])
            arrays = pool.arrays(block)
            outputs = self(self.inputs(arrays), folds[block])
            shares = log_shares(outputs[..., 0], arrays["present"]).exp()
            columns = (arrays["present"], arrays["mention"], shares, outputs[..., 1])
            for present, *row in zip(*(column.numpy() for column in columns)):
                found.append(_best(pool, *(column[present] for column in row)))
        return found


def _best(
    pool: MentionPool, mentions: np.ndarray, shares: np.ndarray, qualities: np.ndarray
) -> tuple[Candidate, ...]:
    order = np.argsort(-qualities, kind="stable")
    entities, firsts, places = np.unique(pool.owners[mentions[order]], return_index=True, return_inverse=True)
    kept = np.argsort(-np.bincount(places, shares[order]), kind="stable")[:CANDIDATES]
    answers = mentions[order[firsts[kept]]].tolist()
    return tuple(
        Candidate(entity, pool.mentions[answer]) for entity, answer in zip(entities[kept].tolist(), answers)
    )
