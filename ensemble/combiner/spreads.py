"""The standard deviations of normal priors, learned from a likelihood that is itself taken as normal.

That likelihood of the terms x is `exp(pull @ x - x @ curvature @ x / 2)`.
"""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from math import exp

import numpy as np
from scipy.linalg import cho_solve, cholesky, lapack, solve_triangular
from scipy.optimize import minimize

WARM_UP, STRIDE = 60, 3
"""The sweeps of the sampler before its first draw, and from each draw to the next."""


class Spreads:
    """`log(spread) = log(usual) + loadings @ effects`, where the effects are standard normal.

    Args:
        usual: Each term's spread when all effects are 0.
        groups: For each term, its group at each level that it takes part in. A group has one effect.
        levels: How far an effect of 1 moves the log of a spread, at each level.
    """

    def __init__(
        self, usual: Sequence[float], groups: Sequence[Mapping[str, Hashable]], levels: Mapping[str, float]
    ) -> None:
        self._logs = np.log(usual)
        numbers: dict[tuple[str, Hashable], int] = {}
        places = [
            (term, numbers.setdefault(group, len(numbers)))
            for term, own in enumerate(groups)
            for group in own.items()
        ]
        self._loadings = np.zeros((len(usual), len(numbers)))
        scales = [levels[level] for level, _ in numbers]
        for term, number in places:
            self._loadings[term, number] = scales[number]
        self._levels = []
        for name, scale in levels.items():
            if inside := [number for (level, _), number in numbers.items() if level == name]:
                self._levels.append((np.array(inside), self._loadings[:, inside] / scale, scale))
        self.wide = np.array([float(level == "all submodels") for level, _ in numbers])
        """Effects for a search to start from. From narrow spreads it could miss a term that stands far out."""

    def __call__(self, effects: np.ndarray) -> np.ndarray:
        return np.exp((self._logs + self._loadings @ effects).clip(-12, 4))

    def likeliest(self, curvature: np.ndarray, pull: np.ndarray, effects: np.ndarray) -> np.ndarray:
        """The mode of the effects' posterior, with the terms integrated out. The search starts at `effects`."""

        def loss(effects: np.ndarray) -> tuple[float, np.ndarray]:
            spreads = self(effects)
            root = _root(curvature, spreads)
            inverse = lapack.dtrtri(root, lower=True)[0]
            half = inverse @ (spreads * pull)
            squares = (half @ inverse) ** 2 + np.einsum("ij,ij->j", inverse, inverse)
            value = np.log(root.diagonal()).sum() + (effects @ effects - half @ half) / 2
            return value, effects + (1 - squares) @ self._loadings

        options = {"maxiter": 25, "gtol": 0.02, "ftol": 0}
        return minimize(loss, effects, (), "L-BFGS-B", True, options=options).x if len(effects) else effects

    def sample(
        self, curvature: np.ndarray, pull: np.ndarray, effects: np.ndarray, chance: np.random.Generator
    ) -> Iterator[np.ndarray]:
        """Spreads from their posterior, without end, by Gibbs sampling.

        Effects are moved in two ways. With the terms held still, they mix well where the data is strong.
        With the terms stretched along, they mix well where it is weak.
        """
        effects, sweeps = effects.copy(), WARM_UP
        while True:
            for _ in range(sweeps if len(effects) else 0):
                spreads = self(effects)
                root = _root(curvature, spreads)
                half = solve_triangular(root, spreads * pull, lower=True, check_finite=False)
                half += chance.standard_normal(len(half))
                standard = solve_triangular(root, half, trans=1, lower=True, check_finite=False)
                terms = standard * spreads
                for numbers, members, scale in self._levels:
                    moves = _held_moves(effects[numbers], standard, members, scale, chance)
                    effects[numbers] += moves
                    standard *= np.exp(-scale * members @ moves)
                    if members.sum(0).max() > 1:
                        parts = members * terms[:, None]
                        slopes, products = (pull - curvature @ terms) @ parts, parts.T @ curvature @ parts
                        moves = _stretching_moves(effects[numbers], slopes, products, scale, chance)
                        effects[numbers] += moves
                        terms *= np.exp(scale * members @ moves)
            sweeps = STRIDE
            yield self(effects)


def solve(curvature: np.ndarray, spreads: np.ndarray, pull: np.ndarray) -> np.ndarray:
    """The mean of the terms' posterior, given their spreads."""
    return spreads * cho_solve((_root(curvature, spreads), True), spreads * pull, check_finite=False)


def _root(curvature: np.ndarray, spreads: np.ndarray) -> np.ndarray:
    """Cholesky's factor of the posterior's precision, with each term in units of its spread."""
    precision = curvature * spreads * spreads[:, None]
    precision.flat[:: len(spreads) + 1] += 1
    return cholesky(precision.T, lower=True, overwrite_a=True, check_finite=False)


def _held_moves(
    effects: np.ndarray, standard: np.ndarray, members: np.ndarray, scale: float, chance: np.random.Generator
) -> np.ndarray:
    """A Metropolis step for each effect of one level. `standard` is each term in units of its spread."""
    sizes, squares = members.sum(0), standard**2 @ members
    moves = chance.standard_normal(len(effects)) * 2 / np.sqrt(1 + 2 * sizes * scale**2)
    costs = sizes * scale * moves + squares * np.expm1(-2 * scale * moves) / 2 + moves * (effects + moves / 2)
    return moves * (costs < chance.standard_exponential(len(effects)))


def _stretching_moves(
    effects: np.ndarray, slopes: np.ndarray, products: np.ndarray, scale: float, chance: np.random.Generator
) -> np.ndarray:
    """The same, one effect after another. The log likelihood is quadratic in how far each group is stretched."""
    moves, allowances = chance.standard_normal(len(effects)), chance.standard_exponential(len(effects))
    for n, move in enumerate(moves.tolist()):
        growth = exp(scale * move) - 1
        if (
            growth * (growth * products[n, n] / 2 - slopes[n]) + move * (effects[n] + move / 2)
            < allowances[n]
        ):
            slopes -= growth * products[n]
        else:
            moves[n] = 0
    return moves
