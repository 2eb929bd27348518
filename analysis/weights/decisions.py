"""What a submodel does for whether a role is linked, apart from what it does for which entity wins.

The combiner uses one weight for both. With q the candidates' probabilities given that there is a link,

    log odds of a link = bias + Σ_k weight_k · (the mean of submodel k under q) + the entropy of q

So two weights can be fitted in its place, on the same scale. `which` is fitted to the choice among the candidates
of the roles that have a right one. `whether` is fitted to the equation above, with one row for each role.
"""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import entr

from ...ensemble.combiner.combiner import Combiner, raw_scores
from ...ensemble.combiner.curves import IDENTITY
from ...ensemble.combiner.fitting import NEEDED, Fit
from ...ensemble.combiner.posterior import draw
from ...ensemble.table import role_starts
from ..evaluation.uncertainty import margin
from .units import units_of

COLUMNS = ("construction", "submodel", "decision", "weight", "low", "high")


def decisions(combiner: Combiner, table: pd.DataFrame, resamples: int, seed: int) -> pd.DataFrame:
    """A row for each construction, submodel and decision. One that never tells candidates apart has no `which`."""
    rows = []
    for decision, fit in decision_fits(combiner, table).items():
        units, _ = units_of(fit.used)
        draws, _ = draw(fit, units, resamples, seed)
        for construction in fit.combiner.counts:
            values = fit.combiner.weights(construction)
            half = margin(draws.weights(construction), int(units.max()) + 1)
            cells: Any = zip(fit.submodels, values, values - half, values + half)
            rows += [
                (construction, name, decision, *cell) for name, *cell in cells if name in combiner.submodels
            ]
    return pd.DataFrame(rows, columns=list(COLUMNS))


def decision_fits(combiner: Combiner, table: pd.DataFrame) -> dict[str, Fit]:
    """The fits `whether` and, if any submodel tells candidates apart, `which`."""
    names = list(combiner.submodels)
    table = table.loc[table["candidate"] >= 0, NEEDED + names]
    starts, values = role_starts(table), combiner.curves(raw_scores(table, combiner.submodels))
    sizes, scores = np.diff(starts, append=len(table)), combiner.terms(table).sum(1)
    powers = np.exp(scores - np.maximum.reduceat(scores, starts).repeat(sizes))
    shares = powers / np.add.reduceat(powers, starts).repeat(sizes)
    best = np.maximum.reduceat(table["credit"].to_numpy(), starts)
    means = dict(zip(names, np.add.reduceat(values * shares[:, None], starts).T))
    means["the entropy"] = np.add.reduceat(entr(shares), starts)

    def fit(rows: pd.DataFrame, columns: list[str], abstain: bool) -> Fit:
        new_text = combiner.new_text if (rows["corpus"] == combiner.new_text).any() else ""
        curves = dict.fromkeys(columns, IDENTITY)
        return Fit(rows, columns, prior=combiner.prior, new_text=new_text, curves=curves, abstain=abstain)

    fits = {"whether": fit(table.iloc[starts].assign(credit=best, **means), list(means), True)}
    linked = (best > 0).repeat(sizes)
    varied = (values != values[starts].repeat(sizes, 0))[linked].any(0)
    if ranking := [name for name, varies in zip(names, varied) if varies]:
        fits["which"] = fit(table[linked].assign(**dict(zip(names, values[linked].T))), ranking, False)
    return fits
