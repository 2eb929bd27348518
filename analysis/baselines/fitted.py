"""A baseline with its weights and thresholds: what makes the decisions."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from ...data.errors import ArglinkError
from ...data.formats.isrl import twin
from ...ensemble.combiner.combiner import best_rows
from ...ensemble.table import role_starts
from ...ensemble.training.folds import assign_folds
from .features import RIGHT, searched
from .protocol import Baseline, Weights

INNER_FOLDS = 3
OWN_COLUMNS = ["features", "score", "wanted"]
FITTING_COLUMNS = ["corpus", "document", "gap", "candidate", "recoverable", "credit"]
EVEN = 0.5


@dataclass(frozen=True, eq=False)
class Fitted:
    baseline: Baseline
    weights: Weights = field(default_factory=dict)
    thresholds: Mapping[str, float] = field(default_factory=lambda: {"": EVEN})
    """The least probability of a link, for each corpus, and under `""` for all other text."""

    def assess(self, table: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        return self.baseline.assess(self.weights, table) if len(table) else (np.zeros(0), np.zeros(0))

    def decide(
        self, table: pd.DataFrame, *, always_link: bool = False, threshold: float | None = None
    ) -> pd.DataFrame:
        """Each role's best row, with its `probability` and whether it is `linked`. Ties go to the first."""
        if threshold is not None and not 0 <= threshold <= 1:
            raise ArglinkError(f"the threshold is a probability, from 0 to 1, and not {threshold}")
        scores, probabilities = self.assess(table)
        best = best_rows(scores, role_starts(table))
        rows = (
            table.iloc[best]
            .drop(columns=OWN_COLUMNS, errors="ignore")
            .assign(probability=probabilities[best])
        )
        own = np.array([self.thresholds.get(corpus, self.thresholds[""]) for corpus in rows["corpus"]])
        least = 0 if always_link else own if threshold is None else threshold
        return rows.assign(linked=(rows["candidate"] >= 0) & (rows["probability"] >= least))


def fit_baseline(baseline: Baseline, table: pd.DataFrame) -> Fitted:
    """Weights from the whole table, and for each corpus the threshold with the best F1 over inner folds."""
    if baseline.learn is None:
        return Fitted(baseline)
    table = table.filter([*FITTING_COLUMNS, *OWN_COLUMNS])
    whole, own, general = Fitted(baseline, baseline.learn(table)), [], []
    folds = _inner_folds(table)
    for held_out in folds or [np.ones(len(table), bool)]:
        system = Fitted(baseline, baseline.learn(table[~held_out])) if folds else whole
        own.append(system.decide(table[held_out]))
        adapted = any(name.partition("/")[0] for name in system.weights if "/" in name)
        general.append(system.decide(pooled(table[held_out])) if adapted else own[-1])
    by_corpus = {
        str(corpus): best_cut(rows)
        for corpus, rows in pd.concat(own).groupby("corpus")
        if (rows["credit"] * rows["probability"]).any()
    }
    overall = best_cut(pd.concat(general))
    thresholds = dict.fromkeys(table["corpus"].unique(), overall) | by_corpus | {"": overall}
    return Fitted(baseline, whole.weights, thresholds)


def best_cut(decisions: pd.DataFrame) -> float:
    """The probability from which linking gives the highest F1. It is never 0, which marks a role as refused."""
    sums = decisions[decisions["probability"] > 0].groupby("probability")["credit"].agg(["sum", "size"])[::-1]
    if not sums["sum"].any():
        return EVEN
    f1 = sums["sum"].cumsum() / (sums["size"].cumsum() + decisions["recoverable"].sum())
    return float(f1.idxmax())


def pooled(table: pd.DataFrame) -> pd.DataFrame:
    """The table as one corpus with no name, so that nothing can adapt to a row's corpus."""
    return table.assign(corpus="", document=table["corpus"] + "/" + table["document"])


def _inner_folds(table: pd.DataFrame) -> list[np.ndarray]:
    """Each fold's rows; no folds if there is one document, or if a fold would leave nothing to learn from."""
    documents = {
        (corpus, twin(name)) for corpus, name in table[["corpus", "document"]].drop_duplicates().to_numpy()
    }
    if len(documents) < 2:
        return []
    numbers = assign_folds(table, min(INNER_FOLDS, len(documents)))
    right = (table["credit"].to_numpy() >= RIGHT) & searched(table)
    return [numbers == fold for fold in np.unique(numbers)] if len(np.unique(numbers[right])) > 1 else []
