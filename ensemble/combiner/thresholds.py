"""The probability above which a link raises F1."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit

from .threads import one_thread

DOUBT = np.array([0.3, 0.2])
"""The prior's standard deviations for how far the log odds of credit are shifted and stretched."""


@one_thread()
def best_threshold(probabilities: np.ndarray, credit: np.ndarray, recoverable: float) -> float:
    """The cut that gives the highest F1 when each role's best candidate earns the credit usual for its probability.

    That credit is read from a logistic curve, so the cut is steadier than the one that happens to do best.
    """
    if not len(probabilities):
        return 0.5
    pivot = _half_best_f1(probabilities, recoverable)
    distances = logit(probabilities.clip(1e-9, 1 - 1e-9)) - logit(pivot)
    near = distances > -2
    inputs = np.column_stack([np.ones(len(distances)), distances])

    def loss(change: np.ndarray) -> tuple[float, np.ndarray]:
        odds = logit(pivot) + distances[near] + inputs[near] @ change
        value = (np.logaddexp(0, odds) - credit[near] * odds).sum() + ((change / DOUBT) ** 2).sum() / 2
        return value, (expit(odds) - credit[near]) @ inputs[near] + change / DOUBT**2

    shift, stretch = minimize(loss, np.zeros(2), (), "L-BFGS-B", True, bounds=[(-9, 9), (-0.8, 9)]).x
    needed = _half_best_f1(expit(logit(pivot) + shift + (1 + stretch) * distances), recoverable)
    return float(expit(logit(pivot) + (logit(needed) - logit(pivot) - shift) / (1 + stretch)))


def _half_best_f1(expected: np.ndarray, recoverable: float) -> float:
    """A link raises F1 just when its expected credit is above half of the best F1."""
    halves = np.cumsum(-np.sort(-expected)) / (np.arange(1, len(expected) + 1) + max(recoverable, 1))
    return max(float(halves.max()), 1e-9)
