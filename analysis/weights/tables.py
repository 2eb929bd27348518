"""A combiner's weights, with their intervals and the contrasts between them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from html import escape
from itertools import combinations
from operator import methodcaller
from typing import Any

import numpy as np
import pandas as pd

from ...data.errors import ArglinkError
from ...data.files import digest
from ...ensemble.combiner.combiner import Combiner, Terms
from ...ensemble.constructions import CONSTRUCTIONS
from ..evaluation.uncertainty import margin, p_values, q_values
from ..sources import check_names
from . import paper
from .study import Study

THIN = 10
"""A cell with fewer recoverable roles than this says little of its own."""
CELL = ("submodel", "weight", "low", "high", "n", "recoverable", "thin")
TEST = ("submodel", "difference", "low", "high", "p", "detectable")
HOW = "`arglink weights CORPUS... --model FOLDER --store` computes them from the training corpora"
DETECTABLE = 2.8
"""A test at the 5% level finds a difference of so many standard errors four times in five."""


@dataclass(frozen=True, eq=False, repr=False)
class Weights:
    """A weight is what one standard deviation of a submodel's curve adds to a candidate's log odds."""

    combiner: Combiner
    study: Study | None
    signature: str

    @property
    def table(self) -> pd.DataFrame:
        """A row for each construction and submodel, as used on new text. `corpus` says whose they are."""
        return self._by_construction().query("submodel != 'bias'").reset_index(drop=True)

    @property
    def biases(self) -> pd.DataFrame:
        """For each construction, the log odds of an average candidate against no link."""
        return self._by_construction().query("submodel == 'bias'").reset_index(drop=True)

    @property
    def corpora(self) -> pd.DataFrame:
        """The shared weights, and then each corpus's. All are averages over the constructions."""
        sizes = self.counts.groupby("corpus")[["n", "recoverable"]].sum()
        rows = self._cells("(shared)", lambda terms: terms.shared, *sizes.sum())
        for corpus in self.combiner.by_corpus:
            rows += self._cells(corpus, methodcaller("weights", "", corpus), *sizes.loc[corpus].to_numpy())
        return pd.DataFrame(rows, columns=["corpus", *CELL])

    @property
    def decisions(self) -> pd.DataFrame:
        """Each weight fitted twice: for `whether` a role is linked, and for `which` entity then wins."""
        rows = self._studied("two decisions").tables["decisions"]
        if rows.empty:
            raise ArglinkError(
                f"{self.signature} is stored without its two decisions; give corpora to fit to"
            )
        keys = ["construction", "submodel"]
        return self.table[[*keys, "n", "recoverable", "thin"]].merge(rows, on=keys)[
            [*rows, "n", "recoverable", "thin"]
        ]

    @property
    def counts(self) -> pd.DataFrame:
        """The training roles of each corpus and construction."""
        return self._studied("counts").tables["counts"].copy()

    @property
    def curves(self) -> pd.DataFrame:
        """The standardised `value` that each submodel's raw `score` becomes."""
        return self._studied("curves").tables["curves"].copy()

    @property
    def correlations(self) -> pd.DataFrame:
        return self._studied("correlations").tables["correlations"].copy()

    @property
    def controls(self) -> pd.DataFrame:
        """Held-out scores, as `ablate` gives them, with shared and with shuffled weights. The biases stay."""
        controls = self._studied("controls").tables["controls"]
        if controls.empty:
            raise ArglinkError(
                "the controls were not run; they need `controls=True` and two documents or more"
            )
        return controls.copy()

    def contrasts(
        self, first: str | None = None, second: str | None = None, *, submodel: str | None = None
    ) -> pd.DataFrame:
        """Test whether two constructions weigh a submodel differently.

        Args:
            first, second: Constructions, such as "nominal agent". One left out runs over all that are not thin.
            submodel: Only this one, or "bias". By default, all submodels.

        Returns:
            A row for each pair and submodel: `difference` (first less second), its 95% interval, `p`, and `q`, which
            controls false discoveries over the rows given. `detectable` is the least true difference that one
            test without pooling would find four times in five: a null result says nothing of smaller ones.

        Example:
            table = arglink.weights().contrasts("nominal agent", "passive agent")
        """
        study, names = self._studied("contrasts"), (*self.combiner.submodels, "bias")
        named = [name for name in (first, second) if name is not None]
        check_names(named, self._constructions, "construction")
        check_names([submodel] if submodel else [], names, "submodel")
        if len(named) == 2 and first == second:
            raise ArglinkError(f"a contrast needs two constructions, and both are {first!r}")
        solid = [name for name in self._constructions if self.combiner.counts[name][1] >= THIN]
        pairs = [
            (a, b) for a in ([first] if first else solid) for b in ([second] if second else solid) if a != b
        ]
        rows = [
            (a, b, *row, a not in solid or b not in solid)
            for a, b in (pairs if named else combinations(solid, 2))
            for row in self._compare(study, a, b)
            if row[0] == submodel or (not submodel and row[0] != "bias")
        ]
        return _tested(rows, ["first", "second"])

    @property
    def departures(self) -> pd.DataFrame:
        """Each construction's weights less the average over all links, tested as in `contrasts`."""
        study, counts = self._studied("departures"), self.combiner.counts
        rows = [
            (name, *row, counts[name][1] < THIN)
            for name in self._constructions
            for row in self._compare(study, name, "")[:-1]
        ]
        return _tested(rows, ["construction"])

    @property
    def note(self) -> str:
        """What a caption should say."""
        caption = paper.caption(self.combiner, self.study)
        return f"{caption} Thin: under {THIN} recoverable roles. Model {self.signature}."

    @property
    def latex(self) -> str:
        """The grid of constructions by submodels, as a `tabular` that fits a page and needs no package."""
        return paper.grid(self.table, self.note)

    @property
    def methods(self) -> str:
        """A paragraph that says how the weights were estimated, for a paper."""
        return paper.methods(self.combiner, self._studied("methods"), self.signature)

    def __repr__(self) -> str:
        return f"<Weights of {self.signature}>"

    def _repr_html_(self) -> str:
        cells = self.table
        cells["text"] = [
            f"{weight:.2f}{f' [{low:.2f}, {high:.2f}]' if self.study else ''}{' (thin)' * thin}"
            for weight, low, high, thin in cells[["weight", "low", "high", "thin"]].itertuples(index=False)
        ]
        grid = cells.set_index(["construction", "n", "submodel"])["text"].unstack(sort=False)
        return f'<div class="tex2jax_ignore mathjax_ignore">{grid.to_html()}<p>{escape(self.note)}</p></div>'

    @property
    def _constructions(self) -> list[str]:
        known = self.combiner.counts
        return [*(name for name in CONSTRUCTIONS if name in known), *sorted(set(known) - set(CONSTRUCTIONS))]

    def _by_construction(self) -> pd.DataFrame:
        rows = []
        for name in self._constructions:
            rows += self._cells(name, methodcaller("weights", name), *self.combiner.counts[name])
        whose = self.combiner.new_text or "(shared)"
        return pd.DataFrame(rows, columns=["construction", *CELL]).assign(corpus=whose)

    def _cells(
        self, label: str, read: Callable[[Terms], np.ndarray], n: int, found: int
    ) -> list[tuple[Any, ...]]:
        values, study = read(self.combiner), self.study
        half = margin(read(study.draws), study.units) if study else np.nan
        rows = zip((*self.combiner.submodels, "bias"), values, values - half, values + half)
        return [(label, *row, n, found, found < THIN) for row in rows]

    def _compare(self, study: Study, first: str, second: str) -> list[tuple[Any, ...]]:
        """For each submodel and the bias, the values of `TEST`. The construction "" is the average."""
        found, draws = (
            terms.weights(first) - terms.weights(second) for terms in (self.combiner, study.draws)
        )
        draws = mirrored(study, found, draws)
        half, p = margin(draws, study.units), p_values(found, draws, study.units)
        errors = np.hypot(
            self._errors.get(first, np.nan * found), self._errors.get(second, np.nan) if second else 0
        )
        names = (*self.combiner.submodels, "bias")
        return list(zip(names, found, found - half, found + half, p, DETECTABLE * errors))

    @cached_property
    def _errors(self) -> dict[Any, np.ndarray]:
        stored = self._studied("errors").tables["errors"].groupby("construction")["error"]
        return {name: errors.to_numpy(float) for name, errors in stored}

    def _studied(self, wanted: str) -> Study:
        if self.study is None:
            raise ArglinkError(f"{self.signature} is stored without its {wanted}; {HOW}")
        return self.study


def _tested(rows: list[tuple[Any, ...]], labels: list[str]) -> pd.DataFrame:
    table = pd.DataFrame(rows, columns=[*labels, *TEST, "thin"])
    table = table.assign(q=q_values(table["p"]))[[*labels, *TEST[:-1], "q", "thin", "detectable"]]
    return table.sort_values("p", kind="stable", ignore_index=True)


def mirrored(study: Study, found: np.ndarray, draws: np.ndarray) -> np.ndarray:
    """The draws to test a difference by. Mirrored, they also spread as far as they disagree with the estimate."""
    draws = draws.copy()
    if not study.bootstrap:
        draws[::2] = 2 * found - draws[::2]
    return draws


def fitted_signature(combiner: Combiner) -> str:
    return f"fitted:{digest(combiner.to_json())[:12]}"
