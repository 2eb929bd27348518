"""Rates of omission, over all the uses of a predicate."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd
from scipy.special import betaincinv, stdtrit

from ...ensemble.findings import Findings
from .fields import OF_OMISSIONS, Where, chosen, table_of

COUNTS = ["uses", "omitting", "omissions"]
COLUMNS = [*COUNTS, "rate", "low", "high", "documents"]


def count_omissions(documents: Iterable[Findings], by: Sequence[str], where: Where) -> pd.DataFrame:
    """A row for each cell. A field that only omissions have splits a cell's omissions, and not its uses."""
    keys = [f"key{number}" for number in range(len(by))]  # metadata can have any name
    of_uses = [key for key, field in zip(keys, by) if field not in OF_OMISSIONS]
    of_omissions = [key for key in keys if key not in of_uses]
    tables = [_roles(found, number, by, keys, where) for number, found in enumerate(documents)]
    if not sum(map(len, tables)):
        return pd.DataFrame(columns=[*by, *COLUMNS])
    roles = pd.concat(tables, ignore_index=True)
    omitted = roles[roles["counted"]]
    cells = roles.groupby([*of_uses, "document"])["use"].nunique().reset_index(name="uses")
    if of_omissions:
        cells = cells.merge(omitted[of_omissions].drop_duplicates(), how="cross")
    tallies = omitted.groupby([*keys, "document"])["use"].agg(omitting="nunique", omissions="size")
    cells = cells.merge(tallies.reset_index(), how="left", on=[*keys, "document"])
    cells[COUNTS] = cells[COUNTS].fillna(0).astype(int)
    groups = cells.assign(all=0).groupby(keys or ["all"])
    table = groups[COUNTS].sum().assign(documents=groups.size())
    table["rate"] = table["omitting"] / table["uses"]
    table["low"], table["high"] = rate_intervals(
        groups.ngroup().to_numpy(), cells["omitting"].to_numpy(), cells["uses"].to_numpy()
    )
    return table.reset_index()[[*keys, *COLUMNS]].set_axis([*by, *COLUMNS], axis=1)


def _roles(found: Findings, number: int, by: Sequence[str], keys: list[str], where: Where) -> pd.DataFrame:
    """One document's roles that are among the uses, and whether each is among the omissions."""
    counted = chosen(found, where, [field for field in where if field in OF_OMISSIONS])
    table = table_of(found, by).set_axis(keys, axis=1)
    table = table.assign(
        document=number,
        use=found.roles.groupby(["predicate_from", "roleset"]).ngroup().to_numpy(),
        counted=counted & (found.roles["gap"].to_numpy() >= 0),
    )
    return table[chosen(found, where, [field for field in where if field not in OF_OMISSIONS])]


def rate_intervals(cells: np.ndarray, hits: np.ndarray, sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The 95% interval of each cell's rate, from a count of hits and of trials for each of its documents.

    Uses in one document are alike, so this is Clopper and Pearson's interval for as many independent trials as
    would vary as much as the documents do. Where none or all are hits, the documents show no spread, and each is
    one trial at most. One document says nothing of others, and gets NaN.
    """
    documents, total = np.bincount(cells), np.bincount(cells, sizes)
    rate = np.bincount(cells, hits) / total
    squares = np.bincount(cells, (hits - rate[cells] * sizes) ** 2)
    with np.errstate(divide="ignore", invalid="ignore"):
        variance = squares / total**2 * documents / (documents - 1)
        trials = np.minimum(rate * (1 - rate) / variance, total)
    doubt = stdtrit(documents - 1, 0.975) / stdtrit(total - 1, 0.975)  # of a variance from few documents
    trials = np.where(rate * (1 - rate) > 0, trials / doubt**2, total**2 / np.bincount(cells, sizes**2))
    trials[documents < 2] = np.nan
    yes, no = trials * rate, trials * (1 - rate)
    low, high = betaincinv(yes, no + 1, 0.025), betaincinv(yes + 1, no, 0.975)
    return np.where(yes == 0, 0, low), np.where(no == 0, 1, high)
