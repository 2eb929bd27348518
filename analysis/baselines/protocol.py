"""What a baseline is: columns for the table of roles and candidates, and a way to read them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd

from ...ensemble.combiner.combiner import best_rows
from ...ensemble.table import role_starts
from ...submodels.gap import Gap

if TYPE_CHECKING:
    from .indexed import IndexedDiscourse

Weights = dict[str, np.ndarray]
OUT = -np.inf
"""The score of a candidate that a system does not consider."""


@dataclass(frozen=True)
class Baseline:
    name: str
    columns: Callable[["IndexedDiscourse", Sequence[Gap]], dict[str, np.ndarray]]
    """All that it reads from a document, in the order of the table's rows."""
    assess: Callable[[Weights, pd.DataFrame], tuple[np.ndarray, np.ndarray]]
    """For each row, a score that ranks a role's candidates, and a probability that decides on the link."""
    learn: Callable[[pd.DataFrame], Weights] | None = None
    """From a table with gold labels. A rule has nothing to learn."""
    adapt: Callable[[Weights, pd.DataFrame], Weights] | None = None
    """Weights that `learn` gave, with further ones for each corpus of a table, which start from them."""


class Ranking(NamedTuple):
    """A rule's verdict on one role."""

    scores: Sequence[float]
    wanted: bool
    """Whether the role is to be linked, given a candidate that is not `OUT`."""


def rule(name: str, rank: Callable[["IndexedDiscourse", Sequence[Gap]], Sequence[Ranking]]) -> Baseline:
    """A baseline that learns nothing. Its probability is 1 for a link that it makes, and else 0."""

    def columns(indexed: "IndexedDiscourse", gaps: Sequence[Gap]) -> dict[str, np.ndarray]:
        rows = [(score, wanted) for scores, wanted in rank(indexed, gaps) for score in scores or [OUT]]
        scores, wanted = np.array(rows, float).reshape(-1, 2).T
        return {"score": scores, "wanted": wanted > 0}

    return Baseline(name, columns, _assess_rule)


def _assess_rule(_: Weights, table: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    scores = table["score"].to_numpy()
    starts = role_starts(table)
    chosen = np.zeros(len(table))
    chosen[best_rows(scores, starts)] = 1
    return scores, chosen * (table["wanted"].to_numpy() & (scores > OUT))
