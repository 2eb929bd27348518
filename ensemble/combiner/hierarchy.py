"""The terms that a fit adds up to each weight, and their priors.

    weight = shared + context + role class + construction + corpus

A bias also has a term for each construction in each corpus. Every term is normal about 0, and the data decides
its standard deviation, or spread: the log of a spread is a usual value plus normal effects that related terms
share. So one submodel may vary much where the others hardly do, and one construction may stand far from the rest.
"""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from math import inf
from typing import NamedTuple

import numpy as np

from ..constructions import CONSTRUCTIONS
from .combiner import Combiner, Terms
from .spreads import Spreads

FREE_WEIGHT, FREE_BIAS = 3.0, 10.0
"""Spreads so wide that they only keep an estimate finite."""
USUAL = {
    "context": 0.04,
    "role class": 0.04,
    "construction": 0.09,
    "corpus": 0.3,
    "start": 0.25,
    "bias": 0.4,
}
"""The usual spread of each kind of term. "start" is a weight's change from the combiner that a fit starts at."""
CORPUS_BIAS = 3.0
CURVE = 0.5
"""The spread of the log of a curve's slopes."""
LEVELS = {"kind": 0.8, "all submodels": 1.5, "submodel": 0.6, "factor": 0.7, "term": 0.65}
"""The standard deviations of the effects on the log of a spread."""

Parents = Mapping[str, tuple[str, str]]
"""For constructions that are made up for a control: the one whose weights each takes, and the one whose bias."""


class Term(NamedTuple):
    column: int
    cells: np.ndarray
    """Where it applies, in the grid of constructions by corpora."""
    spread: float
    groups: Mapping[str, Hashable]
    """At each of the `LEVELS` that it has, the terms with which it shares an effect."""


class Hierarchy:
    """The map from a fit's terms to the weights of every construction in every corpus.

    Args:
        varying: Whether weights and biases may differ by construction, and whether by corpus.
        prior, start: As for `fit`.
    """

    def __init__(
        self,
        submodels: Sequence[str],
        constructions: Sequence[str],
        corpora: Sequence[str],
        varying: tuple[bool, bool],
        prior: float | None,
        start: Combiner | None,
        parents: Parents,
    ) -> None:
        self.submodels, self.constructions, self.corpora = submodels, constructions, corpora
        self.varying, self.prior, self.start, self.parents = varying, prior, start, parents
        self._grid = np.zeros((len(constructions), len(corpora)), bool)
        terms = [term for column in range(len(submodels)) for term in self._weight_terms(column)]
        terms += self._bias_terms()
        self.design = np.zeros((*self._grid.shape, len(submodels) + 1, len(terms)))
        for number, term in enumerate(terms):
            self.design[:, :, term.column, number] = term.cells
        self.origin = np.array([[self._start(name, corpus) for corpus in corpora] for name in constructions])
        self.terms = terms

    def spreads(self, slopes: int) -> Spreads:
        """Of the terms, and then of so many log slopes."""
        groups = [term.groups for term in self.terms] + [{}] * slopes
        return Spreads([term.spread for term in self.terms] + [CURVE] * slopes, groups, LEVELS)

    def named(self, values: np.ndarray, links: np.ndarray, new_text: str) -> Terms:
        """Values of the terms, or rows of them, as a combiner keeps them.

        `shared` is the average over the corpora, and over the constructions in proportion to their `links`.
        """
        grid = np.moveaxis(np.tensordot(values, self.design, (-1, -1)) + self.origin, (-3, -2), (0, 1))
        usual = grid[:, self.corpora.index("")] if "" in self.corpora else grid.mean(1)
        shared = np.average(usual, 0, links)
        by_corpus = np.average(grid, 0, links) - shared
        rest = (grid - usual[:, None] - by_corpus)[..., -1]
        corpora = {name: n for n, name in enumerate(self.corpora) if name and self.varying[1]}
        crossed = len(self.corpora) > 1 and self.varying[0]
        return Terms(
            shared,
            dict(zip(self.constructions, usual - shared)) if self.varying[0] else {},
            {name: by_corpus[n] for name, n in corpora.items()},
            corpus_biases={
                name: dict(zip(self.constructions, rest[:, n])) for name, n in corpora.items() if crossed
            },
            new_text=new_text,
        )

    def _weight_terms(self, column: int) -> Iterator[Term]:
        if self.start and self.submodels[column] in self.start.submodels:
            groups: dict[str, Hashable] = {"kind": "start", "submodel": ("start", column)}
            yield Term(column, ~self._grid, USUAL["start"], groups)
        else:
            yield Term(column, ~self._grid, FREE_WEIGHT, {})
        for cells in self._by_corpus():
            groups = {"kind": "corpus", "submodel": ("corpus", column)}
            yield Term(column, cells, USUAL["corpus"], groups)
        for factor, name, cells in self._by_construction(0):
            if self.prior is None:
                groups = {"all submodels": 0, "submodel": column, "factor": factor}
                groups["term"] = factor, name, column
                yield Term(column, cells, USUAL[factor], groups)
            elif factor == "construction" and self.prior:
                yield Term(column, cells, FREE_WEIGHT if self.prior == inf else self.prior, {})

    def _bias_terms(self) -> Iterator[Term]:
        column = len(self.submodels)
        yield Term(column, ~self._grid, CORPUS_BIAS if self.start else FREE_BIAS, {})
        yield from (Term(column, cells, CORPUS_BIAS, {}) for cells in self._by_corpus())
        for factor, _, cells in self._by_construction(1):
            if self.prior != inf:
                yield Term(column, cells, USUAL["bias"], {"kind": "bias", "factor": ("bias", factor)})
            elif factor == "construction":
                yield Term(column, cells, FREE_BIAS, {})
            for corpus in self._by_corpus() if factor == "construction" else ():
                yield Term(column, cells & corpus, USUAL["bias"], {"kind": "corpus bias"})

    def _by_corpus(self) -> Iterator[np.ndarray]:
        for corpus in self.corpora if self.varying[1] and len(self.corpora) > 1 else ():
            yield self._grid | (np.array(self.corpora) == corpus)

    def _by_construction(self, parent: int) -> Iterator[tuple[str, str, np.ndarray]]:
        """Each factor's values. A construction of a user's own has no context or role class."""
        names = [self.parents.get(name, (name, name))[parent] for name in self.constructions]
        parts = [name.split() if name in CONSTRUCTIONS else ("", "") for name in names]
        for factor, values in zip(("context", "role class", "construction"), (*zip(*parts), names)):
            for value in sorted(set(values) - {""}) if self.varying[0] and len(set(values)) > 1 else ():
                yield factor, value, self._grid | (np.array(values) == value)[:, None]

    def _start(self, construction: str, corpus: str) -> list[float]:
        """Where the priors of a cell's weights and bias are centred."""
        known = {}
        if self.start:
            weights = self.start.weights(construction * self.varying[0], corpus * self.varying[1])
            known = dict(zip((*self.start.submodels, "bias"), weights))
        return [known.get(name, 0.0) for name in (*self.submodels, "bias")]
