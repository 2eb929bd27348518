"""A baseline with its weights and thresholds: what makes the decisions."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial

import numpy as np
import pandas as pd

from ...data.corpora.names import OPEN
from ...data.errors import ArglinkError
from ...data.files import digest
from ...data.formats.isrl import twin
from ...ensemble.combiner.combiner import best_rows
from ...ensemble.table import role_starts
from ...ensemble.training.folds import assign_folds
from .features import RIGHT, searched
from .protocol import Baseline, Weights

INNER_FOLDS = 3
HELD_OUT = 8
"""Of the model-labelled documents, one in so many is kept out of the weights, for the threshold."""
OWN_COLUMNS = ["features", "passage", "score", "wanted"]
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


class BaselineLearner:
    """Fits a baseline to tables. One that can adapt learns from the model-labelled corpus first, and then the others.

    The last such pretraining is kept, so that the folds of a cross-validation share it.
    """

    def __init__(self, baseline: Baseline) -> None:
        self.baseline = baseline
        self._pretrained: dict[str, Fitted] = {}

    def __call__(self, table: pd.DataFrame) -> Fitted:
        baseline = self.baseline
        if baseline.learn is None:
            return Fitted(baseline)
        table = table.filter([*FITTING_COLUMNS, *OWN_COLUMNS])
        first = (table["corpus"] == OPEN).to_numpy()
        if baseline.adapt is None or not first.any() or not _right(table[first]).any():
            return _fit(baseline, baseline.learn, table)
        start, rest = self._pretrain(baseline.learn, table[first]), table[~first]
        if not _right(rest).any():
            general = dict.fromkeys(rest["corpus"].unique(), start.thresholds[""])
            return Fitted(baseline, start.weights, {**general, **start.thresholds})
        tuned = _fit(baseline, partial(baseline.adapt, start.weights), rest, general=False)
        return Fitted(baseline, tuned.weights, {**tuned.thresholds, **start.thresholds})

    def _pretrain(self, learn: Callable[[pd.DataFrame], Weights], table: pd.DataFrame) -> Fitted:
        """One fit, without the documents that then give the threshold."""
        labels = table[["document", "gap", "candidate", "credit"]]
        key = digest(pd.util.hash_pandas_object(labels, index=False).to_numpy().tobytes())
        if key not in self._pretrained:
            folds = _inner_folds(table, HELD_OUT)
            seen, unseen = (table[~folds[0]], table[folds[0]]) if folds else (table, table)
            weights = learn(seen)
            cut = best_cut(Fitted(self.baseline, weights).decide(unseen))
            self._pretrained = {key: Fitted(self.baseline, weights, {"": cut, OPEN: cut})}
        return self._pretrained[key]


def _fit(
    baseline: Baseline, learn: Callable[[pd.DataFrame], Weights], table: pd.DataFrame, *, general: bool = True
) -> Fitted:
    """Weights from the whole table, and for each corpus the threshold with the best F1 over inner folds.

    Without `general`, the threshold for other text is not worth a run of the weights that serve such text.
    """
    whole, own, others = Fitted(baseline, learn(table)), [], []
    folds = _inner_folds(table, INNER_FOLDS)
    for held_out in folds or [np.ones(len(table), bool)]:
        system = Fitted(baseline, learn(table[~held_out])) if folds else whole
        own.append(system.decide(table[held_out]))
        adapted = any(name.partition("/")[0] for name in system.weights if "/" in name)
        others.append(system.decide(pooled(table[held_out])) if adapted and general else own[-1])
    by_corpus = {
        str(corpus): best_cut(rows)
        for corpus, rows in pd.concat(own).groupby("corpus")
        if (rows["credit"] * rows["probability"]).any()
    }
    overall = best_cut(pd.concat(others))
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


def _inner_folds(table: pd.DataFrame, folds: int) -> list[np.ndarray]:
    """Each fold's rows; no folds if there is one document, or if a fold would leave nothing to learn from."""
    documents = {
        (corpus, twin(name)) for corpus, name in table[["corpus", "document"]].drop_duplicates().to_numpy()
    }
    if len(documents) < 2:
        return []
    numbers, right = assign_folds(table, min(folds, len(documents))), _right(table)
    return [numbers == fold for fold in np.unique(numbers)] if len(np.unique(numbers[right])) > 1 else []


def _right(table: pd.DataFrame) -> np.ndarray:
    """The right candidates that the baseline considers."""
    right = table["credit"].to_numpy() >= RIGHT
    return right & searched(table) if "features" in table else right
