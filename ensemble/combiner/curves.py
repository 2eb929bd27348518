"""The curve g that each submodel's score passes through: increasing, with mean 0 and variance 1.

It is a network with one layer of four rectified units, written as five straight pieces with positive
slopes. Were it free, it would trade sign and scale with its weight, and the weight would mean nothing.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

KNOTS = np.array([-np.inf, -1, 0, 1, 2, np.inf], np.float32)
"""Where the pieces meet, in standard deviations of the raw score."""
PIECES = len(KNOTS) - 1


@dataclass(frozen=True, eq=False)
class Curves:
    """Each array has a row for each submodel."""

    centre: np.ndarray
    spread: np.ndarray
    slopes: np.ndarray
    offset: np.ndarray

    def __call__(self, scores: np.ndarray) -> np.ndarray:
        """`scores` has a column for each submodel, and so has the result."""
        standard = (scores - self.centre) / self.spread
        pieces = (
            standard.clip(low, high) * slope for low, high, slope in zip(KNOTS, KNOTS[1:], self.slopes.T)
        )
        return sum(pieces, self.offset)

    def only(self, number: int) -> "Curves":
        """The curve of one submodel."""
        return Curves(*(part[[number]] for part in (self.centre, self.spread, self.slopes, self.offset)))


IDENTITY = Curves(np.zeros(1), np.ones(1), np.ones((1, PIECES)), -KNOTS[1:-1].sum(keepdims=True, dtype=float))


def pieces(standard: np.ndarray) -> np.ndarray:
    """The stretch of each piece that standardised scores cover, along a new axis before the last."""
    return standard[..., None, :].clip(KNOTS[:-1, None], KNOTS[1:, None])


@dataclass(frozen=True, eq=False)
class CurveFamily:
    """The curves that a fit may choose from. Each array has a row for each submodel."""

    centre: np.ndarray
    spread: np.ndarray
    means: np.ndarray
    """What is taken from each piece, so that any slopes give mean 0."""
    covariance: np.ndarray
    """Of the pieces."""
    given: np.ndarray
    """The slopes of a curve that is not to be learned; NaN for the others."""

    @classmethod
    def of(cls, scores: np.ndarray, given: Sequence[Curves | None]) -> "CurveFamily":
        """`scores` has a row for each submodel, and `given` its one curve, or None if that is to be learned."""
        return cls(*map(np.array, zip(*map(_family, scores, given))))

    def slopes(self, logs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Slopes in the proportions `exp(logs)` that give variance 1, and their derivatives by `logs`."""
        raw = np.exp(logs.clip(-8, 8))
        slopes = raw / np.sqrt(np.einsum("ki,kij,kj->k", raw, self.covariance, raw))[:, None]
        shares = slopes * np.einsum("kij,kj->ki", self.covariance, slopes)
        derivatives = slopes[:, :, None] * (np.eye(PIECES) - shares[:, None, :])
        free = np.isnan(self.given)
        return np.where(free, slopes, self.given), derivatives * free[:, :, None]

    def curves(self, logs: np.ndarray) -> Curves:
        slopes, _ = self.slopes(logs)
        return Curves(self.centre, self.spread, slopes, -(slopes * self.means).sum(1))


def _family(scores: np.ndarray, given: Curves | None) -> tuple[Any, ...]:
    """One submodel's row of each array of `CurveFamily`."""
    centre, spread = scores.mean(dtype=float), scores.std(dtype=float)
    if given is None and spread <= 1e-9:
        given = replace(IDENTITY, centre=np.array([centre]))
    if given is not None:
        means = np.full(PIECES, -given.offset[0] / given.slopes.sum())
        return given.centre[0], given.spread[0], means, np.eye(PIECES), given.slopes[0]
    basis = pieces((scores - np.float32(centre)) / np.float32(spread))
    means = basis.mean(1, dtype=float)
    basis -= means[:, None].astype(np.float32)
    covariance = (basis @ basis.T).astype(float) / len(scores)
    return centre, spread, means, covariance, np.full(PIECES, np.nan)
