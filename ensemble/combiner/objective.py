"""The loss as a function of a fit's parameters, and the search for its minimum.

The parameters are the terms of a `Hierarchy`, and then the logs of the curves' slopes.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.linalg import block_diag
from scipy.sparse import csr_array

from .curves import PIECES
from .likelihood import Likelihood
from .spreads import Spreads, solve
from .threads import one_thread

STEPS = 40
CLOSE = 0.25
"""The search ends when a step promises to gain less log posterior than this."""
ROUGH = 150_000
"""In a larger table, the first steps are taken on about so many rows."""


@dataclass(frozen=True, eq=False)
class Objective:
    likelihood: Likelihood
    design: np.ndarray
    origin: np.ndarray
    """Each cell's weights and bias are `origin + design @ terms`."""
    corpora: np.ndarray
    """The number of each cell's corpus."""
    documents: np.ndarray
    """The number of each role's document."""

    def split(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The terms, and the log slopes with a row for each submodel."""
        return values[: self.design.shape[2]], values[self.design.shape[2] :].reshape(-1, PIECES)


class Point:
    """The loss and its derivatives at some values of the parameters."""

    def __init__(self, objective: Objective, values: np.ndarray, likelihood: Likelihood) -> None:
        self.objective, self.values, self.likelihood = objective, values, likelihood
        terms, logs = objective.split(values)
        weights = objective.origin + objective.design @ terms
        slopes, derivatives = likelihood.family.slopes(logs)
        self.by_weight = by_weight(slopes)
        bends = np.pad(block_diag(*derivatives), ((0, 1), (0, 0)))
        self._by_log = bends * weights[:, None, :-1].repeat(PIECES, 2)
        self.found = likelihood.evaluate(weights @ self.by_weight.T)

    def loss(self, trust: np.ndarray, spreads: np.ndarray) -> float:
        return self.found.losses @ trust + ((self.values / spreads) ** 2).sum() / 2

    def gather(self, gradients: np.ndarray) -> np.ndarray:
        """Gradients by each cell's coefficients, on the last two axes, as gradients by the parameters."""
        by_term = np.tensordot(gradients @ self.by_weight, self.objective.design, 2)
        return np.concatenate([by_term, np.tensordot(gradients, self._by_log, 2)], -1)

    def normal(self, trust: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The curvature and the pull of the normal likelihood that matches here, with each cell times its `trust`."""
        curvatures, design = self.found.curvatures * trust[:, None, None], self.objective.design
        curved, over_cells = curvatures @ self._by_log, ((0, 1), (0, 1))
        terms = np.tensordot(design, self.by_weight.T @ curvatures @ self.by_weight @ design, over_cells)
        across = np.tensordot(design, self.by_weight.T @ curved, over_cells)
        curvature = np.block([[terms, across], [across.T, np.tensordot(self._by_log, curved, over_cells)]])
        curvature[np.diag_indices_from(curvature)] *= 1 + 1e-6  # rounding must not make it indefinite
        gradients = totals(self.found.gradients, self.likelihood.cells, len(trust)) * trust[:, None]
        return curvature, curvature @ self.values - self.gather(gradients)

    @cached_property
    def looseness(self) -> float:
        """How many times as far an estimate moves as it would if no role had two right candidates."""
        return 1 / (1 - min(self._ratio(self.found.ties.sum(0), self.found.curvatures.sum(0)), 0.5))

    def trust(self) -> np.ndarray:
        """For each cell, what one of its corpus's roles is worth, where an independent one is worth 1.

        Roles of one document share entities and a labeller, so their gradients add up to more than chance gives.
        """
        cells, corpora = self.likelihood.cells, self.objective.corpora
        means = totals(self.found.gradients, cells, len(corpora)) / np.bincount(cells)[:, None]
        groups, keys = pd.factorize(self.objective.documents * len(corpora) + cells)
        sums = totals(self.found.gradients - means[cells], groups, len(keys)) * self.looseness
        trust = np.ones(len(corpora))
        for corpus in np.unique(corpora):
            inside, curvature = sums[corpora[keys % len(corpora)] == corpus], self.found.curvatures
            trust[corpora == corpus] /= max(
                self._ratio(inside.T @ inside, curvature[corpora == corpus].sum(0)), 1
            )
        return trust

    def _ratio(self, matrix: np.ndarray, curvature: np.ndarray) -> float:
        """The one as a multiple of the other, on average over the directions of the weights that the data informs."""
        matrix, curvature = (self.by_weight.T @ part @ self.by_weight for part in (matrix, curvature))
        inverse = np.linalg.inv(curvature + np.eye(len(curvature)))
        return float((inverse * matrix).sum() / max((inverse * curvature).sum(), 1))


@dataclass(frozen=True, eq=False)
class Optimum:
    values: np.ndarray
    point: Point
    """It is one short step from `values`."""
    trust: np.ndarray
    effects: np.ndarray
    """Those of the spreads."""


@one_thread()
def search(objective: Objective, spreads: Spreads, values: np.ndarray) -> Optimum:
    """Newton's method, first with wide spreads, and then with the likeliest spreads at each step."""
    whole, trust, effects = objective.likelihood, np.ones(len(objective.corpora)), spreads.wide
    thinning = len(whole.credit) // ROUGH
    point = Point(objective, values, whole.thinned(thinning) if thinning > 1 else whole)
    for _ in range(STEPS):
        values, better = _step(point, trust, spreads(effects), *point.normal(trust), 10 * CLOSE)
        if better is None:
            break
        point = better
    if point.likelihood is not whole:
        point = Point(objective, values, whole)
    last = np.zeros(len(values))
    for _ in range(STEPS):
        trust = point.trust()
        normal = point.normal(trust)
        effects = spreads.likeliest(*normal, effects)
        values, better = _step(point, trust, spreads(effects), *normal, CLOSE, last)
        if better is None:
            break
        point, last = better, values - point.values
    return Optimum(values, point, trust, effects)


def by_weight(slopes: np.ndarray) -> np.ndarray:
    """The matrix that takes a cell's weights and bias to its coefficients."""
    return block_diag(*slopes[:, :, None], 1)


def totals(rows: np.ndarray, groups: np.ndarray, count: int) -> np.ndarray:
    """The sum of each group's rows."""
    return csr_array((np.ones(len(groups)), (groups, np.arange(len(groups)))), (count, len(groups))) @ rows


def _step(
    point: Point,
    trust: np.ndarray,
    spreads: np.ndarray,
    curvature: np.ndarray,
    pull: np.ndarray,
    close: float,
    last: np.ndarray | None = None,
) -> tuple[np.ndarray, Point | None]:
    """Better values, and their point. A step that promises less than `close` is taken untested, and has none.

    The curve of a submodel whose weight is near 0 and the spreads of its terms can chase each other for ever.
    So a step that undoes a share of the `last` one is shortened, to the place that such swings would close in on.
    """
    precision = curvature + np.diag(spreads**-2)
    step = solve(curvature, spreads, pull) - point.values
    if last is not None and (undone := -step @ precision @ last) > 0:
        step /= 1 + undone / (last @ precision @ last)
    promise = step @ precision @ step / 2
    while promise > close:
        trial = Point(point.objective, point.values + step, point.likelihood)
        if trial.loss(trust, spreads) < point.loss(trust, spreads) - promise / 10:
            return trial.values, trial
        step, promise = step / 2, promise / 2
    return point.values + step, None
