"""Resampling an outcomes table. Each unit's three sums are computed once, so a resample is a dot product."""

import numpy as np
import pandas as pd

from ...data.formats.isrl import twin

RESAMPLES = 2000
ENOUGH_UNITS = 20
BLOCK = 10


def assign_units(outcomes: pd.DataFrame) -> tuple[np.ndarray, str]:
    """Each row's unit, numbered from 0, and the name of that kind of unit.

    Roles near each other share entities and so share errors, which asks for large units. But a bootstrap
    of a handful of units gives intervals that are too narrow. So the largest that gives enough is taken.
    """
    documents = [outcomes["corpus"].astype(str), outcomes["document"].astype(str).map(twin)]
    sentences = outcomes["sentence"]
    kinds = {"document": [], f"block of {BLOCK} sentences": [sentences // BLOCK], "sentence": [sentences]}
    for name, within in kinds.items():
        groups = outcomes.groupby([key.to_numpy() for key in (*documents, *within)])
        if groups.ngroups >= ENOUGH_UNITS or name == "sentence":
            break
    return groups.ngroup().to_numpy(dtype=int), name


def draw(units: np.ndarray, seed: int) -> np.ndarray:
    """How often each resample (row) takes each unit (column)."""
    count = int(units.max(initial=0)) + 1
    return np.random.default_rng(seed).multinomial(count, np.full(count, 1 / count), RESAMPLES).astype(float)


def resampled_f1(outcomes: pd.DataFrame, units: np.ndarray, draws: np.ndarray) -> np.ndarray:
    """F1 in each resample; NaN in one that has neither a link nor a recoverable role."""
    credit, linked, recoverable = (
        draws @ np.bincount(units, outcomes[column].to_numpy(dtype=float), draws.shape[1])
        for column in ("credit", "linked", "recoverable")
    )
    total = linked + recoverable
    return np.divide(2 * credit, total, out=np.full(len(draws), np.nan), where=total > 0)


def interval(values: np.ndarray, units: np.ndarray, widest: tuple[float, float]) -> tuple[float, float]:
    """The central 95% of the values. One unit says nothing about spread, and gets the `widest` interval."""
    if len(np.unique(units)) < 2 or np.isnan(values).all():
        return widest
    low, high = np.nanquantile(values, [0.025, 0.975])
    return float(low), float(high)
