"""The combiner: weights for each construction and submodel, and the decisions that follow from them.

    score(entity, role) = bias[c, d] + Σ_k w[c, d, k] · g_k(f_k(entity, role))      score(no link) = 0
    w[c, d, k] = shared[k] + by_construction[c, k] + by_corpus[d, k]

The bias is the last of each row of weights, and has one more term, `corpus_biases[d, c]`. A construction that
training did not see adds nothing. Text of no corpus, or of an unknown one, counts as the corpus `new_text`.
"""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, Protocol

import numpy as np
import pandas as pd

from ...data.corpora.names import STAND_INS
from ...data.errors import ArglinkError
from ...data.versions import check_format
from ..table import EXCLUSION, role_starts
from .curves import PIECES, Curves
from .exclusion import gives_way

FORMAT = 2
"""Format 1 has no `corpus_biases`, `new_text`, `prior` or `start`, and does not state its number."""


class Decider(Protocol):
    """What cross-validation asks of a fitted system."""

    def decide(self, table: pd.DataFrame, *, always_link: bool = False) -> pd.DataFrame:
        """Each role's best row, in the table's order, with a column `linked`."""


@dataclass(frozen=True, eq=False)
class Terms:
    """The named terms that sum to a weight. Each array may have a first axis of draws from the posterior."""

    shared: np.ndarray
    by_construction: Mapping[str, np.ndarray]
    by_corpus: Mapping[str, np.ndarray]
    corpus_biases: Mapping[str, Mapping[str, np.ndarray]] = field(default_factory=dict, kw_only=True)
    """What a corpus adds to the bias of each construction."""
    new_text: str = field(default="", kw_only=True)
    """The corpus whose terms serve all other text. If it is empty, such text gets no corpus term."""

    def weights(self, construction: str, corpus: str = "") -> np.ndarray:
        """One for each submodel, and then the bias."""
        corpus = next(
            (name for name in (corpus, STAND_INS.get(corpus, corpus)) if name in self.by_corpus),
            self.new_text,
        )
        weights = self.shared + self.by_construction.get(construction, 0) + self.by_corpus.get(corpus, 0)
        weights[..., -1] += self.corpus_biases.get(corpus, {}).get(construction, 0)
        return weights


@dataclass(frozen=True, eq=False, kw_only=True)
class Combiner(Terms):
    """Get one from `arglink.fit`, or as a model's `combiner`."""

    submodels: tuple[str, ...]
    curves: Curves
    thresholds: Mapping[str, float]
    """The least probability of a link, for each corpus, and under `""` for all other text."""
    counts: Mapping[str, tuple[int, int]]
    """For each construction, the roles that it was trained on, and how many of them are recoverable."""
    prior: float | None = None
    start: "Combiner | None" = None
    """These two are as `fit` was given them, so that the fit can be repeated."""

    @property
    def excludes(self) -> bool:
        """Whether a role gives way to a likelier one. It does just when `exclusion` has a weight."""
        return bool(dict(zip(self.submodels, self.shared)).get(EXCLUSION))

    def terms(self, table: pd.DataFrame) -> np.ndarray:
        """For each row, what each submodel adds to its score, and then the bias."""
        cells, names = cells_of(table)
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
        rows = rows.assign(linked=(rows["candidate"] >= 0) & (rows["probability"] >= least))
        if always_link or threshold == 0 or not self.excludes:
            return rows
        return rows.assign(linked=rows["linked"] & ~gives_way(rows))

    def to_json(self) -> dict[str, Any]:
        """In format 1 if that holds it all, so that a model stored in that format keeps its signature."""
        content = asdict(self)
        first = ("submodels", "curves", "shared", "by_construction", "by_corpus", "thresholds", "counts")
        later = {
            "corpus_biases": self.corpus_biases or None,
            "new_text": self.new_text or None,
            "prior": None if self.prior is None else str(self.prior),  # JSON has no infinity
            "start": self.start and self.start.to_json(),
        }
        later = {name: value for name, value in later.items() if value is not None}
        return plain({name: content[name] for name in first} | (later and {"format": FORMAT} | later))

    @classmethod
    def from_json(cls, content: Mapping[str, Any]) -> "Combiner":
        """Raises `KeyError`, `TypeError`, `AttributeError` or `ValueError` if the content is not a combiner."""
        check_format({"format": 1, **content}, FORMAT, "the combiner")
        size = len(content["submodels"])
        curves = {
            name: _array(row, (size, PIECES) if name == "slopes" else (size,))
            for name, row in content["curves"].items()
        }
        thresholds = content["thresholds"]
        return cls(
            **vars(read_terms(content, (size + 1,))),
            submodels=tuple(map(str, content["submodels"])),
            curves=Curves(**curves),
            thresholds={name: float(_array(thresholds[name], ())) for name in ("", *thresholds)},
            counts={name: (int(roles), int(found)) for name, (roles, found) in content["counts"].items()},
            prior=float(content["prior"]) if "prior" in content else None,
            start=cls.from_json(content["start"]) if "start" in content else None,
        )


def read_terms(content: Mapping[str, Any], shape: tuple[int, ...]) -> Terms:
    """From JSON. `shape` is that of `shared`."""
    return Terms(
        _array(content["shared"], shape),
        {name: _array(row, shape) for name, row in content["by_construction"].items()},
        {name: _array(row, shape) for name, row in content["by_corpus"].items()},
        corpus_biases={
            corpus: {name: _array(bias, shape[:-1]) for name, bias in biases.items()}
            for corpus, biases in content.get("corpus_biases", {}).items()
        },
        new_text=str(content.get("new_text", "")),
    )


def cells_of(table: pd.DataFrame) -> tuple[np.ndarray, list[tuple[str, str]]]:
    """A cell is a construction in a corpus. This gives each row's cell, and the two names of each cell."""
    (rows, constructions), (columns, corpora) = (
        table[name].factorize() for name in ("construction", "corpus")
    )
    cells, numbers = pd.factorize(rows * len(corpora) + columns)
    return cells, [(constructions[n // len(corpora)], corpora[n % len(corpora)]) for n in numbers]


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


def plain(value: Any, digits: int | None = None) -> Any:
    """Nested dictionaries of arrays, as JSON takes them."""
    if isinstance(value, dict):
        return {key: plain(item, digits) for key, item in value.items()}
    array = np.asarray(value)
    return (array.round(digits) if digits and array.dtype.kind == "f" else array).tolist()


def _array(values: object, shape: tuple[int, ...]) -> np.ndarray:
    array = np.array(values, float)
    if array.shape != shape or not np.isfinite(array).all():
        raise ValueError(f"expected finite numbers in the shape {shape}")
    return array
