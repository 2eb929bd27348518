"""Fitting a combiner to a score table that has gold labels."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.optimize import minimize

from ...data.errors import ArglinkError
from ..table import role_starts, submodel_columns
from .combiner import Combiner, against_none, best_rows, raw_scores
from .curves import PIECES, Curves, pieces

SHARED_PRIOR, CONSTRUCTION_PRIOR, CORPUS_PRIOR, CURVE_PRIOR = 2.0, 0.05, 0.2, 0.5
"""The standard deviations of Gaussian priors, all centred on 0. The last is on the log of a curve's slopes."""
BIAS_PRIOR = 4
"""A bias may stray this many times as far as a weight."""
SHARPNESS = 2
"""Among a role's candidates, one is right in proportion to this power of its credit."""


def fit(
    table: pd.DataFrame,
    submodels: Sequence[str] | None = None,
    *,
    by_construction: bool = True,
    by_corpus: bool = True,
) -> Combiner:
    """Maximise the marginal likelihood of the right entities, or of no link. Nothing in it is random."""
    return Problem(table, submodels, by_construction=by_construction, by_corpus=by_corpus).solve()


class Problem:
    """A table laid out for fitting. A bootstrap solves one problem many times, with other counts of its roles.

    A role counts as linked as far as its best candidate has credit, and as unlinked for the rest, even if
    it is recoverable. So a probability is the credit that a link can expect.
    """

    def __init__(
        self,
        table: pd.DataFrame,
        submodels: Sequence[str] | None = None,
        *,
        by_construction: bool = True,
        by_corpus: bool = True,
    ) -> None:
        if "credit" not in table or not (table["credit"] > 0).any():
            raise ArglinkError(
                "there is nothing to learn from: no role has a gold filler among its candidates"
            )
        self.submodels = tuple(submodel_columns(table) if submodels is None else submodels)
        starts = role_starts(table)
        self.roles = table.iloc[starts]
        """Each role's first row."""
        cells, self._cells = pd.MultiIndex.from_frame(self.roles[["construction", "corpus"]]).factorize()
        self._order = np.argsort(cells, kind="stable")
        sizes = np.diff(starts, append=len(table))
        rows = np.argsort(cells.repeat(sizes), kind="stable")  # each cell's rows become one block
        self._sizes = sizes[self._order]
        self._starts = np.cumsum(self._sizes) - self._sizes
        self._blocks = np.cumsum(np.bincount(cells, sizes).astype(int))[:-1]
        self._credit = table["credit"].to_numpy(float)[rows]
        self._right = np.flatnonzero(self._credit)
        self._owners = np.searchsorted(self._starts, self._right, "right") - 1
        self._empty = np.flatnonzero(table["candidate"].to_numpy()[rows] < 0)
        self._lay_out(raw_scores(table, self.submodels)[rows])
        self._constructions = sorted(set(self.roles["construction"])) if by_construction else []
        self._corpora = sorted(set(self.roles["corpus"]) - {""}) if by_corpus else []
        self._membership = np.array(
            [
                [1, *(c == name for name in self._constructions), *(d == name for name in self._corpora)]
                for c, d in self._cells
            ]
        )
        priors = [
            SHARED_PRIOR,
            *[CONSTRUCTION_PRIOR] * len(self._constructions),
            *[CORPUS_PRIOR] * len(self._corpora),
        ]
        self._priors = np.outer(priors, [*[1] * len(self.submodels), BIAS_PRIOR])
        # The search runs along the loss's rough axes, in steps of like effect. Directions that only the prior
        # decides, such as the shared against the corpus term, are axes of their own, and stay at its optimum.
        evidence = np.bincount(cells, self.roles["recoverable"]) + 1
        _, strengths, axes = np.linalg.svd(np.sqrt(evidence)[:, None] * self._membership * priors)
        strengths = np.pad(strengths, (0, len(axes) - len(strengths)))
        self._axes = np.diag(priors) @ axes.T / np.hypot(strengths, 1)
        self._curve_step = CURVE_PRIOR / np.sqrt(1 + evidence.sum() / 500)
        self._start = np.zeros(self._priors.size + len(self.submodels) * PIECES)

    def _lay_out(self, scores: np.ndarray) -> None:
        real = np.delete(scores, self._empty, 0).astype(float)
        self._centre, self._spread = real.mean(0), np.where(real.std(0) > 1e-9, real.std(0), 1)
        basis = pieces(((scores - self._centre) / self._spread).astype(np.float32))
        self._means = np.delete(basis, self._empty, 0).mean(0, float)
        basis -= self._means
        basis[self._empty] = 0
        columns = basis.transpose(1, 0, 2)
        self._covariance = (
            np.reshape([part.T @ part / len(real) for part in columns], (-1, PIECES, PIECES)) + 1e-9
        )
        self._basis = np.split(
            np.hstack([basis.reshape(len(basis), -1), np.ones((len(basis), 1), np.float32)]), self._blocks
        )

    def solve(self, counts: np.ndarray | None = None) -> Combiner:
        """`counts` says how often each of `roles` is taken. Such a refit starts from the last plain solution."""
        taken = np.ones(len(self.roles)) if counts is None else np.asarray(counts, float)
        options = {"maxiter": 500, "ftol": 1e-7, "maxcor": 30}
        solution = minimize(
            self._loss, self._start, (taken[self._order],), "L-BFGS-B", True, options=options
        ).x
        if counts is None:
            self._start = solution
        weights, _, slopes = self._unpack(solution)
        tallies = self.roles.groupby("construction")["recoverable"].agg(["size", "sum"])
        combiner = Combiner(
            self.submodels,
            Curves(self._centre, self._spread, slopes, -(slopes * self._means).sum(1)),
            weights[0],
            dict(zip(self._constructions, weights[1:])),
            dict(zip(self._corpora, weights[1 + len(self._constructions) :])),
            {},
            {str(name): (int(roles), int(recoverable)) for name, roles, recoverable in tallies.itertuples()},
        )
        return replace(combiner, thresholds=self._thresholds(weights, slopes, taken[self._order]))

    def _unpack(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The weights, the logs of the curves' raw slopes, and the slopes that give variance 1."""
        logs = values[self._priors.size :].reshape(-1, PIECES) * self._curve_step
        raw = np.exp(logs.clip(-8, 8))
        slopes = raw / np.sqrt(np.einsum("ki,kij,kj->k", raw, self._covariance, raw))[:, None]
        return self._axes @ values[: self._priors.size].reshape(self._priors.shape), logs, slopes

    def _scores(self, cells: np.ndarray, slopes: np.ndarray) -> np.ndarray:
        vectors = np.hstack([(cells[:, :-1, None] * slopes).reshape(len(cells), -1), cells[:, -1:]])
        scores = np.concatenate(
            [block @ vector for block, vector in zip(self._basis, vectors.astype(np.float32))]
        )
        scores[self._empty] = -np.inf
        return scores

    def _loss(self, values: np.ndarray, taken: np.ndarray) -> tuple[float, np.ndarray]:
        weights, logs, slopes = self._unpack(values)
        cells = self._membership @ weights
        scores = self._scores(cells, slopes)
        shares, totals = against_none(scores, self._starts)
        right = scores[self._right] + SHARPNESS * np.log(self._credit[self._right])
        linked, firsts, places = np.unique(self._owners, return_index=True, return_inverse=True)
        found = np.logaddexp.reduceat(right, firsts)
        best = np.maximum.reduceat(self._credit[self._right], firsts)
        loss = taken @ totals - (taken[linked] * best) @ found + ((weights / self._priors) ** 2).sum() / 2
        shares[self._right] -= best[places] * np.exp(right - found[places])
        shares *= taken.astype(np.float32).repeat(self._sizes)
        pulls = np.array(
            [part @ block for part, block in zip(np.split(shares, self._blocks), self._basis)], float
        )
        by_piece = pulls[:, :-1].reshape(len(cells), -1, PIECES)
        by_cell = np.hstack([(by_piece * slopes).sum(2), pulls[:, -1:]])
        by_weight = self._membership.T @ by_cell + weights / self._priors**2
        by_slope = (by_piece * cells[:, :-1, None]).sum(0)
        by_slope -= (by_slope * slopes).sum(1, keepdims=True) * np.einsum(
            "kij,kj->ki", self._covariance, slopes
        )
        by_log = by_slope * slopes + logs / CURVE_PRIOR**2
        gradient = np.concatenate([(self._axes.T @ by_weight).ravel(), (by_log * self._curve_step).ravel()])
        return loss + ((logs / CURVE_PRIOR) ** 2).sum() / 2, gradient

    def _thresholds(self, weights: np.ndarray, slopes: np.ndarray, taken: np.ndarray) -> dict[str, float]:
        corpora = self.roles["corpus"].to_numpy()[self._order]
        recoverable = self.roles["recoverable"].to_numpy()[self._order] * taken
        general, thresholds = 1 + len(self._constructions), {}
        for corpus in ("", *sorted(set(corpora) - {""})):
            used = slice(None) if corpus else slice(general)
            shares = against_none(
                self._scores(self._membership[:, used] @ weights[used], slopes), self._starts
            )[0]
            inside = (corpora == corpus) | (not corpus)
            best = shares[best_rows(shares, self._starts)]
            thresholds[corpus] = best_threshold(best[inside], taken[inside], recoverable[inside].sum())
        return thresholds


def best_threshold(probabilities: np.ndarray, counts: np.ndarray, recoverable: float) -> float:
    """The cut that gives the highest expected F1. It is steadier than the cut that happens to do best."""
    order = np.argsort(-probabilities)
    expected = np.cumsum((probabilities * counts)[order]) / (np.cumsum(counts[order]) + max(recoverable, 1))
    return float(expected.max())  # a link raises expected F1 just when its probability is above half of it
