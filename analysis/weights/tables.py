"""A combiner's weights, with their intervals and the contrasts between them."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from ...data.errors import ArglinkError
from ...data.files import digest
from ...ensemble.combiner.combiner import Combiner
from ...ensemble.constructions import CONSTRUCTIONS
from ...submodels.protocol import Submodel
from ..evaluation.uncertainty import margin, p_values, q_values
from ..sources import ModelName, Source, as_model, check_names, labelled_table
from .constructions import Overrides, override
from .study import RESAMPLES, Study, make_study, read_study

log = logging.getLogger("arglink")
THIN = 10
"""A cell with fewer recoverable roles than this mostly repeats the shared weight."""
CELL = ("submodel", "weight", "low", "high", "n", "recoverable", "thin")
HOW = "`arglink weights CORPUS... --model FOLDER --store` computes them from the training corpora"


@dataclass(frozen=True, eq=False, repr=False)
class Weights:
    """A weight is what one standard deviation of a submodel's curve adds to a candidate's log odds."""

    combiner: Combiner
    study: Study | None
    signature: str

    @property
    def table(self) -> pd.DataFrame:
        """A row for each construction and submodel, as used on new text."""
        return self._by_construction().query("submodel != 'bias'").reset_index(drop=True)

    @property
    def biases(self) -> pd.DataFrame:
        """For each construction, the log odds of an average candidate against no link."""
        return self._by_construction().query("submodel == 'bias'").reset_index(drop=True)

    @property
    def corpora(self) -> pd.DataFrame:
        """The shared weights, and then the same with each corpus's term added."""
        sizes = self.counts.groupby("corpus")[["n", "recoverable"]].sum()
        rows = self._cells("(shared)", "", "", *sizes.sum())
        for corpus in self.combiner.by_corpus:
            rows += self._cells(corpus, "", corpus, *sizes.loc[corpus].to_numpy())
        return pd.DataFrame(rows, columns=["corpus", *CELL])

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
        """Held-out scores with one shared set of weights and with shuffled constructions, as `ablate` gives them."""
        controls = self._studied("controls").tables["controls"]
        if controls.empty:
            raise ArglinkError(
                "the controls were not run; they need `controls=True` and two documents or more"
            )
        return controls.copy()

    def contrasts(
        self, first: str | None = None, second: str | None = None, *, submodel: str | None = None
    ) -> pd.DataFrame:
        """The first construction's weights less the second's. `q` controls false discoveries over the rows given.

        A construction that is not named runs over all those that are not thin.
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
        rows = []
        for a, b in pairs if named else combinations(solid, 2):
            found, refits = (
                self.combiner.weights(a) - self.combiner.weights(b),
                study.refits(a) - study.refits(b),
            )
            half, p = margin(refits, study.units), p_values(found, refits, study.units)
            for name, *numbers in zip(names, found, found - half, found + half, p):
                if name == submodel or (not submodel and name != "bias"):
                    rows.append((a, b, name, *numbers, a not in solid or b not in solid))
        table = pd.DataFrame(
            rows, columns=["first", "second", "submodel", "difference", "low", "high", "p", "thin"]
        )
        table.insert(7, "q", q_values(table["p"]))
        return table.sort_values("p", kind="stable", ignore_index=True)

    @property
    def note(self) -> str:
        """What a caption should say."""
        thin = f"Thin: under {THIN} recoverable roles. Model {self.signature}."
        if self.study is None:
            return f"Intervals are missing. {thin}"
        refits, study = len(self.study.shared), self.study
        resampled = f"resampled by {study.unit} ({study.units} in all), seed {study.seed}"
        return f"95% intervals from {refits} refits, {resampled}. {thin}"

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
        counts = self.combiner.counts
        rows = [row for name in self._constructions for row in self._cells(name, name, "", *counts[name])]
        return pd.DataFrame(rows, columns=["construction", *CELL])

    def _cells(self, label: str, construction: str, corpus: str, n: int, found: int) -> list[tuple[Any, ...]]:
        values, study = self.combiner.weights(construction, corpus), self.study
        half = margin(study.refits(construction, corpus), study.units) if study else np.nan
        rows = zip((*self.combiner.submodels, "bias"), values, values - half, values + half)
        return [(label, *row, n, found, found < THIN) for row in rows]

    def _studied(self, wanted: str) -> Study:
        if self.study is None:
            raise ArglinkError(f"{self.signature} is stored without its {wanted}; {HOW}")
        return self.study


def weights(
    corpus: Source | None = None,
    model: ModelName = "default",
    *,
    submodels: Sequence[Submodel] = (),
    constructions: Overrides = None,
    resamples: int = RESAMPLES,
    controls: bool = True,
    seed: int = 0,
) -> Weights:
    """The model's own weights or, given a corpus, those of a combiner fitted anew to its scores."""
    if corpus is None:
        if submodels or constructions is not None:
            raise ArglinkError("your submodels or constructions need a corpus to fit their weights to")
        base = as_model(model)
        if (study := read_study(base)) is None:
            log.warning("the intervals of %s are missing; %s", base.signature, HOW)
        return Weights(base.combiner, study, base.signature)
    table = override(labelled_table(corpus, model, submodels), constructions)
    combiner, study = make_study(table, resamples=resamples, seed=seed, controls=controls)
    return Weights(combiner, study, fitted_signature(combiner))


def fitted_signature(combiner: Combiner) -> str:
    return f"fitted:{digest(combiner.to_json())[:12]}"
