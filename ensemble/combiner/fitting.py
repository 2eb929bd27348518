"""Fitting a combiner to a score table that has gold labels."""

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from ...data.corpora.names import OPEN, STAND_INS
from ...data.errors import ArglinkError
from ...data.formats.isrl import twin
from ..table import role_starts, submodel_columns
from .combiner import Combiner, Terms, cells_of, raw_scores
from .curves import CurveFamily, Curves
from .exclusion import CLASH
from .hierarchy import Hierarchy, Parents
from .likelihood import Likelihood, rows_of
from .objective import Objective, by_weight, search
from .thresholds import best_threshold

NEEDED = ["corpus", "document", "gap", "sentence", "construction", "candidate", "recoverable", "credit"]
"""All that a fit reads of a table, but for the submodels' columns."""
NEEDED_TO_DECIDE = list(dict.fromkeys([*NEEDED, *CLASH]))
"""The same for a fit and then its decisions."""


def fit(
    table: pd.DataFrame,
    submodels: Sequence[str] | None = None,
    *,
    by_construction: bool = True,
    by_corpus: bool = True,
    prior: float | None = None,
    new_text: str | None = None,
    start: Combiner | None = None,
) -> Combiner:
    """Fit the weights, curves and thresholds that merge the submodels' scores. Nothing in it is random.

    Args:
        table: A score table with gold labels, from `score_table`.
        submodels: The columns to use. By default, all.
        by_construction: Whether weights and biases may differ by construction.
        by_corpus: Whether they may differ by corpus.
        prior: The standard deviation of a submodel's weight across constructions. By default the data decides
            it. With 0, constructions differ only in their biases; with `math.inf`, there is no pooling.
        new_text: The corpus whose terms and threshold serve text of no corpus, or of an unknown one. By default
            that is "openroles", if the table has it. Otherwise, or with "", such text gets the corpora's average.
        start: A combiner whose curves are kept, and on whose weights the priors are centred.

    Returns:
        The combiner. `weights(construction)` reads it, and `decide(table)` applies it.

    Example:
        combiner = arglink.fit(arglink.score_table("examples/corpus/data/train/tales"), prior=0.2)
    """
    varying = by_construction, by_corpus
    return Fit(table, submodels, varying=varying, prior=prior, new_text=new_text, start=start).combiner


class Fit:
    """A finished fit: its `combiner`, and what intervals need besides.

    Args:
        varying, parents: As for `Hierarchy`.
        curves: For some submodels, the one curve that each is to keep.
        abstain: Whether no link is among the answers. If not, the weights say only which candidate wins.

    The other arguments are those of `fit`.
    """

    def __init__(
        self,
        table: pd.DataFrame,
        submodels: Sequence[str] | None = None,
        *,
        varying: tuple[bool, bool] = (True, True),
        prior: float | None = None,
        new_text: str | None = None,
        start: Combiner | None = None,
        parents: Parents | None = None,
        curves: Mapping[str, Curves] | None = None,
        abstain: bool = True,
    ) -> None:
        self.submodels = tuple(submodel_columns(table) if submodels is None else submodels)
        _check(table, self.submodels, prior)
        starts = role_starts(table)
        sizes = np.diff(starts, append=len(table))
        roles = table[["corpus", "document", "sentence", "construction", "recoverable"]].iloc[starts]
        self.new_text = _new_text(new_text, sorted(roles["corpus"].unique()))
        self.roles = roles.assign(corpus=roles["corpus"].replace("", self.new_text))
        constructions = {
            *roles["construction"].unique(),
            *(parents or ()),
            *(start.by_construction if start else ()),
        }
        corpora = sorted(self.roles["corpus"].unique())
        self.hierarchy = Hierarchy(
            self.submodels, sorted(constructions), corpora, varying, prior, start, parents or {}
        )
        usable = np.flatnonzero(table["candidate"].to_numpy()[starts] >= 0)
        cells, self.cells = cells_of(self.roles.iloc[usable])
        order = usable[np.argsort(cells, kind="stable")]
        self.used = self.roles.iloc[order]
        """The roles that have candidates, in the likelihood's order."""
        rows = rows_of(starts[order], sizes[order])
        scores = raw_scores(table, self.submodels).T.take(rows, 1)
        kept = {name: start.curves.only(n) for n, name in enumerate(start.submodels)} if start else {}
        family = CurveFamily.of(scores, [(curves or kept).get(name) for name in self.submodels])
        credit = table["credit"].to_numpy(float)[rows]
        likelihood = Likelihood(
            scores, credit, sizes[order], np.sort(cells), len(self.cells), family, abstain
        )
        self.objective = self._objective(likelihood)
        self.spreads = self.hierarchy.spreads(family.means.size)
        values = np.zeros(len(self.hierarchy.terms) + family.means.size)
        if abstain and not start:  # the first of the bias's terms is the shared one
            rate = likelihood.best_credit.sum() / len(credit)
            values[[term.column for term in self.hierarchy.terms].index(len(self.submodels))] = np.log(rate)
        self.optimum = search(self.objective, self.spreads, values)

    @cached_property
    def combiner(self) -> Combiner:
        values, logs = self.objective.split(self.optimum.values)
        terms, curves = self.terms(values), self.objective.likelihood.family.curves(logs)
        return Combiner(
            **vars(terms),
            submodels=self.submodels,
            curves=curves,
            thresholds=self._thresholds(terms, curves),
            counts=self._counts,
            prior=self.hierarchy.prior,
            start=self.hierarchy.start,
        )

    def terms(self, values: np.ndarray) -> Terms:
        """Values of the hierarchy's terms, or rows of them, as a combiner keeps them."""
        links = [self._counts.get(name, (0, 0))[1] + 1e-6 for name in self.hierarchy.constructions]
        return self.hierarchy.named(values, np.array(links), self.new_text)

    @cached_property
    def _counts(self) -> dict[str, tuple[int, int]]:
        tallies = self.roles.groupby("construction")["recoverable"].agg(["size", "sum"])
        return {str(name): (int(roles), int(found)) for name, roles, found in tallies.itertuples()}

    def _objective(self, likelihood: Likelihood) -> Objective:
        hierarchy = self.hierarchy
        rows = [hierarchy.constructions.index(name) for name, _ in self.cells]
        corpora = np.array([hierarchy.corpora.index(name) for _, name in self.cells])
        numbers, names = self.used["document"].factorize()
        documents = pd.Series([twin(name) for name in names]).factorize()[0][numbers]
        design, origin = hierarchy.design[rows, corpora], hierarchy.origin[rows, corpora]
        return Objective(likelihood, design, origin, corpora, documents)

    def _thresholds(self, terms: Terms, curves: Curves) -> dict[str, float]:
        def best(weights: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
            return self.objective.likelihood.best(np.array(weights) @ by_weight(curves.slopes).T)

        probabilities, credit = best([terms.weights(*cell) for cell in self.cells])
        recoverable, thresholds = self.roles.groupby("corpus")["recoverable"].sum(), {}
        for corpus, count in recoverable.items():
            inside = (self.used["corpus"] == corpus).to_numpy()
            thresholds[str(corpus)] = best_threshold(probabilities[inside], credit[inside], count)
        thresholds = {
            name: thresholds[other] for name, other in STAND_INS.items() if other in thresholds
        } | thresholds
        if self.new_text or "" in thresholds or len(thresholds) == 1:
            return {"": thresholds.get(self.new_text, max(thresholds.values()))} | thresholds
        general = best([terms.weights(construction) for construction, _ in self.cells])
        return {"": best_threshold(*general, recoverable.sum())} | thresholds


def _check(table: pd.DataFrame, submodels: Sequence[str], prior: float | None) -> None:
    if "credit" not in table or not (table["credit"] > 0).any():
        raise ArglinkError("there is nothing to learn from: no role has a gold filler among its candidates")
    if not table["credit"].between(0, 1).all():
        raise ArglinkError("the score table's column 'credit' holds a value that is not from 0 to 1")
    if not submodels:
        raise ArglinkError("there is nothing to learn from: a combiner needs at least one submodel")
    if prior is not None and not prior >= 0:
        raise ArglinkError(f"the prior is a standard deviation, 0 or more, and not {prior}")


def _new_text(given: str | None, corpora: Sequence[str]) -> str:
    if given and given not in corpora:
        raise ArglinkError(
            f"there is no corpus {given!r} to serve new text; choose from: {', '.join(corpora)}"
        )
    return OPEN * (OPEN in corpora) if given is None else given
