"""How well given weights predict the gold labels of a score table, with the derivatives that a fit needs.

A role's target is spread over its candidates in the order of their scores: each gets the credit that it adds to
those above it, and no link gets what is left of 1. So the best candidate's target is its own credit, even where
a split chain gives credit to several, and its probability is the credit that a link can expect.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from .combiner import against_none, best_rows
from .curves import CurveFamily, pieces

CHUNK = 4096
"""About so many rows are worked on at a time, which keeps them in the processor's cache."""
NEVER = 60
"""Added to every score, this leaves no probability for no link."""


@dataclass(frozen=True, eq=False)
class Evaluation:
    """Derivatives are by a cell's coefficients: one for each piece of each curve, and then the bias."""

    losses: np.ndarray
    """For each cell."""
    gradients: np.ndarray
    """For each role."""
    curvatures: np.ndarray
    """For each cell, the second derivatives with the targets held still."""
    ties: np.ndarray
    """For each cell, the curvature that is lost because targets move when two right candidates change places."""


class Likelihood:
    """Roles that have candidates, sorted by cell.

    Args:
        scores: A row for each submodel, and a column for each candidate.
        credit: Each candidate's.
        sizes, cells: Each role's number of candidates, and its cell, from 0 to `count`.
        abstain: Whether no link is among the answers. If not, a role counts as far as its best credit.
    """

    def __init__(
        self,
        scores: np.ndarray,
        credit: np.ndarray,
        sizes: np.ndarray,
        cells: np.ndarray,
        count: int,
        family: CurveFamily,
        abstain: bool = True,
    ) -> None:
        self.scores, self.credit, self.sizes, self.cells = scores, credit, sizes, cells
        self.count, self.family, self.abstain = count, family, abstain
        self._bounds = np.append(0, np.cumsum(sizes))
        self.best_credit = np.maximum.reduceat(credit, self._bounds[:-1])
        self._counted = np.ones(len(sizes), np.float32) if abstain else self.best_credit.astype(np.float32)
        changes = np.flatnonzero(np.diff(cells) | np.diff(self._bounds[:-1] // CHUNK)) + 1
        self._chunks = list(zip([0, *changes], [*changes, len(sizes)]))
        self._right = np.flatnonzero(credit)
        self._owners = np.searchsorted(self._bounds, self._right, "right") - 1
        self._right_basis = self._basis(scores[:, self._right]).T

    def thinned(self, step: int) -> "Likelihood":
        """With one role in every `step`."""
        rows = rows_of(self._bounds[:-1:step], self.sizes[::step])
        kept = self.scores[:, rows], self.credit[rows], self.sizes[::step], self.cells[::step]
        return Likelihood(*kept, self.count, self.family, self.abstain)

    def evaluate(self, coefficients: np.ndarray) -> Evaluation:
        """`coefficients` has a row for each cell."""
        size = coefficients.shape[1]
        totals, gradients = np.empty(len(self.sizes)), np.empty((len(self.sizes), size))
        curvatures = np.zeros((self.count, size, size))
        for first, last in self._chunks:
            basis, starts, shares, totals[first:last] = self._shares(coefficients, first, last)
            counted = self._counted[first:last]
            weighted = basis * (shares * counted.repeat(self.sizes[first:last]))
            means = np.add.reduceat(weighted, starts, axis=1)
            curvatures[self.cells[first]] += weighted @ basis.T - (means / counted.clip(1e-9)) @ means.T
            gradients[first:last] = means.T
        owners, cells = self._owners, self.cells[self._owners]
        scores = np.einsum("ij,ij->i", self._right_basis, coefficients[cells])
        order = np.lexsort((-scores, owners))
        scores, basis, credit = scores[order], self._right_basis[order], self.credit[self._right[order]]
        targets = added_credit(credit, owners)
        linked, firsts = np.unique(owners, return_index=True)
        gradients[linked] -= np.add.reduceat(basis * targets[:, None], firsts)
        losses = np.bincount(self.cells, totals * self._counted, self.count)
        losses -= np.bincount(cells, targets * scores, self.count)
        # The two best right candidates of a role tie with a density that a logistic kernel estimates.
        top = firsts[np.diff(firsts, append=len(owners)) > 1]
        lead = expit(2 * (scores[top] - scores[top + 1]))
        density = np.minimum(credit[top], credit[top + 1]) * 2 * lead * (1 - lead)
        apart, ties = (basis[top] - basis[top + 1]) * np.sqrt(density)[:, None], np.zeros(curvatures.shape)
        for cell in np.unique(cells[top]):
            inside = apart[cells[top] == cell]
            ties[cell] = inside.T @ inside
        return Evaluation(losses, gradients, curvatures, ties)

    def best(self, coefficients: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The probability of each role's best candidate, and its credit."""
        shares = np.concatenate([self._shares(coefficients, *chunk)[2] for chunk in self._chunks])
        rows = best_rows(shares, self._bounds[:-1])
        return shares[rows].astype(float), self.credit[rows]

    def _shares(self, coefficients: np.ndarray, first: int, last: int) -> tuple[np.ndarray, ...]:
        """For the roles of one chunk: the basis, where each role starts, the probabilities and the log totals."""
        basis = self._basis(self.scores[:, self._bounds[first] : self._bounds[last]])
        starts, lift = self._bounds[first:last] - self._bounds[first], 0 if self.abstain else NEVER
        scores = coefficients[self.cells[first]].astype(np.float32) @ basis
        shares, totals = against_none(scores.astype(float) + lift, starts)
        return basis, starts, np.where(shares > 1e-20, shares, 0).astype(np.float32), totals - lift

    def _basis(self, scores: np.ndarray) -> np.ndarray:
        """A row for each piece of each curve, and one for the bias, which bears only on whether to link."""
        centre, spread, means = (
            part[..., None].astype(np.float32)
            for part in (self.family.centre, self.family.spread, self.family.means)
        )
        basis = np.empty((means.size + 1, scores.shape[1]), np.float32)
        curved = basis[:-1].reshape(*means.shape[:2], scores.shape[1])
        np.subtract(pieces((scores - centre) / spread), means, out=curved)
        basis[-1] = self.abstain
        return basis


def added_credit(credit: np.ndarray, owners: np.ndarray) -> np.ndarray:
    """What each row's credit adds to the highest among its owner's earlier rows. `owners` does not decrease."""
    highest = np.maximum.accumulate(credit + 2 * owners) - 2 * owners
    return np.where(np.diff(owners, prepend=-1) > 0, highest, np.diff(highest, prepend=0))


def rows_of(starts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """The rows of some roles, in the order of the roles."""
    return np.arange(sizes.sum()) + (starts - np.cumsum(sizes) + sizes).repeat(sizes)
