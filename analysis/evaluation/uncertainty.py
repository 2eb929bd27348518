"""Intervals and tests that several analyses share."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtr, stdtrit

from .bootstrap import interval


def margin(refits: np.ndarray, units: int) -> np.ndarray:
    """Half the width of a 95% interval, from the standard error over the first axis.

    Refits are too dear to have enough of them for percentiles, or for p-values as small as many tests need.
    """
    return stdtrit(min(units, len(refits)) - 1, 0.975) * refits.std(0, ddof=1)


def p_values(estimates: np.ndarray, refits: np.ndarray, units: int) -> np.ndarray:
    """Two-sided p-values against 0. One is below 0.05 exactly when the interval of `margin` excludes 0."""
    ratios = np.abs(estimates) / refits.std(0, ddof=1).clip(1e-12)
    return 2 * stdtr(min(units, len(refits)) - 1, -ratios)


def q_values(p: ArrayLike) -> np.ndarray:
    """Adjust p-values by Benjamini and Hochberg's method. A NaN is no test, and stays NaN."""
    from scipy.stats import false_discovery_control  # scipy.stats is slow to import

    q = np.array(p, float)
    tested = ~np.isnan(q)
    q[tested] = false_discovery_control(q[tested])
    return q


def resampled_mean(values: np.ndarray, units: np.ndarray, draws: np.ndarray) -> np.ndarray:
    """The mean in each resample; NaN in one that takes none of the values."""
    totals, sizes = (draws @ np.bincount(units, part, draws.shape[1]) for part in (values, None))
    return np.divide(totals, sizes, out=np.full(len(draws), np.nan), where=sizes > 0)


def mean_interval(values: np.ndarray, units: np.ndarray, draws: np.ndarray) -> tuple[float, float, float]:
    """The mean and its 95% interval, which is NaN if the values come from one unit."""
    return float(values.mean()), *interval(resampled_mean(values, units, draws), units, (np.nan, np.nan))
