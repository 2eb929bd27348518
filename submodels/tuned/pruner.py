"""The pruner: which entities are a predicate's candidates, and by which mention each would answer."""

from collections.abc import Sequence

import numpy as np
from torch import Tensor

from ..evidence.arrays import Values
from ..evidence.mentions import MentionPool
from ..evidence.pairs import CANDIDATES
from ..gap import Candidate
from .network import Committee, Recipe, log_shares
from .offsets import Terms, adjusted

RECIPE = Recipe(["predicate_names"], {}, ["mention_names"], {}, hidden=16, outputs=2)
BLOCK = 256
ANSWER_PLACES = [0, 1, 2, 7, 9]
"""Among a mention's features: its kind, length, relation, place among its like in the sentence, and distance."""


class Pruner(Committee):
    """It gives each mention a share of being the filler, and a score for being a good answer for its entity.

    The entities with the largest summed shares are the candidates, for all the predicate's roles alike. Corpora
    list other mentions of a chain: MS-AMR has only the first in each sentence, and hardly ever a name. So the
    choice of answer has `settings["offsets"]` for each.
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
            shares, terms = self.judge(arrays, folds[block])
            qualities = adjusted(self.settings["offsets"].get(pool.corpus), terms, folds[block])
            columns = (arrays["present"], arrays["mention"], shares.exp(), qualities)
            for present, *row in zip(*(column.numpy() for column in columns)):
                found.append(_best(pool, *(column[present] for column in row)))
        return found

    def judge(self, arrays: Values, folds: Tensor) -> tuple[Tensor, Terms]:
        """Each mention's log share, and the terms of how good an answer it is. A likely filler is a safer one."""
        outputs = self(self.inputs(arrays), folds)
        shares = log_shares(outputs[..., 0], arrays["present"])
        names = arrays["mention_names"][..., ANSWER_PLACES]
        return shares, Terms(outputs[..., 1] + shares / 2, names, shares[..., None] / 2)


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
