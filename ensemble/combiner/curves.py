"""The curve g that each submodel's score passes through: increasing, with mean 0 and variance 1.

It is a network with one layer of four rectified units, written as five straight pieces with positive
slopes. Were it free, it would trade sign and scale with its weight, and the weight would mean nothing.
"""

from dataclasses import dataclass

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


def pieces(standard: np.ndarray) -> np.ndarray:
    """The stretch of each piece that standardised scores cover, along a new last axis."""
    return standard[..., None].clip(KNOTS[:-1], KNOTS[1:])
