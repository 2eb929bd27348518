"""Shapley values: exact over submodels, and sampled where a submodel has too many features."""

from collections.abc import Callable
from math import comb

import numpy as np

from ...data.errors import ArglinkError
from ...ensemble.combiner.combiner import Combiner

MOST_PLAYERS = 14
ENUMERATED = 9
"""Up to so many features, taking every coalition costs about as much as sampling."""
ORDERS = 12
CELLS = 2_000_000
"""Scores held at a time, over rows and coalitions."""


def coalitions(players: int) -> tuple[np.ndarray, np.ndarray]:
    """Who is in each coalition, from none to all, and the matrix that takes their outputs to Shapley values."""
    if players > MOST_PLAYERS:
        raise ArglinkError(
            f"exact probabilities take at most {MOST_PLAYERS} submodels, and there are {players}"
        )
    members = (np.arange(2**players)[:, None] >> np.arange(players) & 1).astype(bool)
    shares = np.array([1 / (players * comb(players - 1, others)) for others in range(players)])
    return members, np.where(members, 1, -1) * shares[members.sum(1, keepdims=True) - members]


def probability_values(terms: np.ndarray, starts: np.ndarray, real: np.ndarray) -> np.ndarray:
    """Each row's probability split as `terms` splits its score: a value for each submodel, and then the base.

    A submodel that is outside a coalition adds nothing to any of the role's candidates. Rows that are not
    `real` stand for a role with no candidates.
    """
    members, matrix = coalitions(terms.shape[1] - 1)
    present = np.column_stack([members, np.ones(len(members))]).T
    bounds, result = np.append(starts, len(terms)), np.zeros(terms.shape)
    step = max(CELLS // (len(members) * int(np.diff(bounds).max(initial=1))), 1)
    for first in range(0, len(starts), step):
        edges = bounds[first : first + step + 1]
        rows, firsts, sizes = slice(edges[0], edges[-1]), edges[:-1] - edges[0], np.diff(edges)
        scores = np.where(real[rows, None], terms[rows] @ present, -np.inf)
        top = np.maximum(np.maximum.reduceat(scores, firsts), 0)
        powers = np.exp(scores - top.repeat(sizes, 0))
        shares = powers / (np.add.reduceat(powers, firsts) + np.exp(-top)).repeat(sizes, 0)
        result[rows] = np.column_stack([shares @ matrix, shares[:, 0]])
    return result


def neutral_scores(combiner: Combiner) -> np.ndarray:
    """The raw score that each curve takes to 0, which is the curve's mean over the training candidates."""
    curves = combiner.curves
    low, high = curves.centre - 1e4 * curves.spread, curves.centre + 1e4 * curves.spread
    for _ in range(70):
        middle = (low + high) / 2
        above = curves(middle[None])[0] > 0
        low, high = np.where(above, low, middle), np.where(above, middle, high)
    return low


def feature_values(output: Callable[[np.ndarray], np.ndarray], count: int) -> tuple[float, np.ndarray, bool]:
    """The output with no feature kept, each feature's value, and whether the values are exact.

    Sampled values come from seeded orders, each taken forwards and backwards. They too sum to the output.
    """
    if count <= ENUMERATED:
        members, matrix = coalitions(count)
        outputs = np.asarray(output(members), float)
        return float(outputs[0]), outputs @ matrix, True
    ranks = np.random.default_rng(0).permuted(np.tile(np.arange(count), (ORDERS, 1)), axis=1)
    ranks = np.vstack([ranks, count - 1 - ranks])
    kept = ranks[:, None, :] < np.arange(count + 1)[:, None]
    outputs = np.asarray(output(kept.reshape(-1, count)), float).reshape(len(ranks), count + 1)
    return float(outputs[0, 0]), np.take_along_axis(np.diff(outputs), ranks, 1).mean(0), False
