"""How far the submodels say the same thing."""

from itertools import combinations

import numpy as np
import pandas as pd

from ...ensemble.combiner.combiner import Combiner, raw_scores
from ...ensemble.table import role_starts
from ..evaluation.bootstrap import assign_units, draw, interval

COLUMNS = ("scope", "first", "second", "correlation", "low", "high")
SCOPES = ("all candidates", "within roles")
"""Only differences within a role can change its ranking. The rest bears on whether to link."""


def correlations(combiner: Combiner, table: pd.DataFrame, seed: int = 0) -> pd.DataFrame:
    """Pearson's, after the curves. It is NaN where a submodel does not vary."""
    table = table.loc[table["candidate"] >= 0, ["corpus", "document", "gap", "sentence", *combiner.submodels]]
    starts, values = role_starts(table), combiner.curves(raw_scores(table, combiner.submodels)).astype(float)
    sizes = np.diff(starts, append=len(table))
    within = values - (np.add.reduceat(values, starts) / sizes[:, None]).repeat(sizes, 0)
    units, _ = assign_units(table.iloc[starts])
    draws, owners = draw(units, seed), units.repeat(sizes)
    members = np.split(np.argsort(owners, kind="stable"), np.cumsum(np.bincount(owners))[:-1])
    rows = []
    for scope, scores in zip(SCOPES, (values, within)):
        padded = np.column_stack([scores, np.ones(len(scores))])
        moments = np.array([part.T @ part for part in (padded[inside] for inside in members)])
        found, resampled = _pearson(moments.sum(0)[None])[0], _pearson(np.tensordot(draws, moments, 1))
        for (a, first), (b, second) in combinations(enumerate(combiner.submodels), 2):
            bounds = interval(resampled[:, a, b], units, (np.nan, np.nan))
            rows.append((scope, first, second, found[a, b], *bounds))
    return pd.DataFrame(rows, columns=list(COLUMNS))


def _pearson(moments: np.ndarray) -> np.ndarray:
    """From a stack of sums of products, whose last variable is the constant 1."""
    moments = moments / moments[:, -1:, -1:]
    covariance = moments[:, :-1, :-1] - moments[:, :-1, -1:] * moments[:, -1:, :-1]
    variance = np.diagonal(covariance, axis1=1, axis2=2)
    spread = np.sqrt(np.where(variance > 1e-9, variance, np.nan))
    return covariance / spread[:, :, None] / spread[:, None, :]
