"""The combiner: weights for each construction and submodel, and the decisions that follow from them.

    score(entity, role) = bias[c] + Σ_k w[c, k] · g_k(f_k(entity, role))      score(no link) = 0
    w[c, k] = shared[k] + by_construction[c, k] + by_corpus[d, k]

The bias is the last of each row of weights. A construction or corpus that training did not see adds nothing.
"""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any, Protocol

import numpy as np
import pandas as pd

from ...data.errors import ArglinkError
from ..table import role_starts
from .curves import PIECES, Curves


class Decider(Protocol):
    """What cross-validation asks of a fitted system."""

    def decide(self, table: pd.DataFrame, *, always_link: bool = False) -> pd.DataFrame:
        """Each role's best row, in the table's order, with a column `linked`."""


@dataclass(frozen=True, eq=False)
class Combiner:
    submodels: tuple[str, ...]
    curves: Curves
    shared: np.ndarray
    by_construction: Mapping[str, np.ndarray]
    by_corpus: Mapping[str, np.ndarray]
    thresholds: Mapping[str, float]
    """The least probability of a link, for each corpus, and under `""` for all other text."""
    counts: Mapping[str, tuple[int, int]]
    """For each construction, the roles that it was trained on, and how many of them are recoverable."""

    def weights(self, construction: str, corpus: str = "") -> np.ndarray:
        """One for each submodel, and then the bias."""
        return self.shared + self.by_construction.get(construction, 0) + self.by_corpus.get(corpus, 0)

    def terms(self, table: pd.DataFrame) -> np.ndarray:
        """For each row, what each submodel adds to its score, and then the bias."""
        cells, names = pd.MultiIndex.from_frame(table[["construction", "corpus"]]).factorize()
        terms = np.reshape([self.weights(*name) for name in names], (-1, len(self.shared)))[cells]
        terms[:, :-1] *= self.curves(raw_scores(table, self.submodels))
        return terms

    def probabilities(self, table: pd.DataFrame) -> np.ndarray:
        """For each row. What a role's rows leave of 1 is the probability of no link."""
        scores = np.where(table["candidate"] < 0, -np.inf, self.terms(table).sum(1))
        return against_none(scores, role_starts(table))[0]

    def threshold(self, corpus: str = "") -> float:
        return self.thresholds.get(corpus, self.thresholds[""])

    def decide(
        self, table: pd.DataFrame, *, always_link: bool = False, threshold: float | None = None
    ) -> pd.DataFrame:
        """Each role's best row, with its `probability`, that of `no_link`, and whether it is `linked`."""
        if threshold is not None and not 0 <= threshold <= 1:
            raise ArglinkError(f"the threshold is a probability, from 0 to 1, and not {threshold}")
        starts, shares = role_starts(table), self.probabilities(table)
        best = best_rows(shares, starts)
        rows = table.iloc[best].assign(probability=shares[best], no_link=1 - np.add.reduceat(shares, starts))
        least = (
            0
            if always_link
            else rows["corpus"].map(self.threshold).to_numpy(float)
            if threshold is None
            else threshold
        )
        return rows.assign(linked=(rows["candidate"] >= 0) & (rows["probability"] >= least))

    def to_json(self) -> dict[str, Any]:
        return _plain(asdict(self))

    @classmethod
    def from_json(cls, content: Mapping[str, Any]) -> "Combiner":
        """Raises `KeyError`, `TypeError`, `AttributeError` or `ValueError` if the content is not a combiner."""
        size = len(content["submodels"])
        curves = {
            name: _array(row, (size, PIECES) if name == "slopes" else (size,))
            for name, row in content["curves"].items()
        }
        return cls(
            tuple(map(str, content["submodels"])),
            Curves(**curves),
            _array(content["shared"], (size + 1,)),
            {name: _array(row, (size + 1,)) for name, row in content["by_construction"].items()},
            {name: _array(row, (size + 1,)) for name, row in content["by_corpus"].items()},
            {name: float(_array(content["thresholds"][name], ())) for name in ("", *content["thresholds"])},
            {
                name: (int(roles), int(recoverable))
                for name, (roles, recoverable) in content["counts"].items()
            },
        )


def raw_scores(table: pd.DataFrame, submodels: tuple[str, ...]) -> np.ndarray:
    for name in submodels:
        if name not in table:
            raise ArglinkError(f"the score table has no column for the submodel {name!r}")
    scores = table[list(submodels)].to_numpy(np.float32)
    for name, finite in zip(submodels, np.isfinite(scores).all(0)):
        if not finite:
            raise ArglinkError(f"the score table's column {name!r} holds a value that is not a finite number")
    return scores


def against_none(scores: np.ndarray, starts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A softmax within each role, where no link scores 0: each row's share, and each role's log total."""
    sizes = np.diff(starts, append=len(scores))
    top = np.maximum(np.maximum.reduceat(scores, starts), 0)
    powers = np.exp(scores - top.repeat(sizes))
    totals = np.add.reduceat(powers, starts) + np.exp(-top)
    return powers / totals.repeat(sizes), top + np.log(totals)


def best_rows(scores: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """The position of each role's highest score; the first, in a tie."""
    tops = np.flatnonzero(
        scores == np.maximum.reduceat(scores, starts).repeat(np.diff(starts, append=len(scores)))
    )
    return tops[np.searchsorted(tops, starts)]


def _plain(value: Any) -> Any:
    return (
        {key: _plain(item) for key, item in value.items()}
        if isinstance(value, dict)
        else np.asarray(value).tolist()
    )


def _array(values: object, shape: tuple[int, ...]) -> np.ndarray:
    array = np.array(values, float)
    if array.shape != shape or not np.isfinite(array).all():
        raise ValueError(f"expected finite numbers in the shape {shape}")
    return array
