"""Where a model goes wrong, and whether its probabilities can be believed."""

import logging
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import betaincinv

from ...data.errors import ArglinkError
from ...ensemble.combiner.combiner import Combiner
from ...ensemble.table import origin, signature_on
from ...ensemble.training.folds import held_out_decisions
from ..evaluation.bootstrap import assign_units, draw
from ..evaluation.outcomes import decision_outcomes
from ..evaluation.scoring import Score, breakdown, score
from ..evaluation.uncertainty import mean_interval
from ..evaluation.verdicts import ERRORS, VERDICTS, verdicts
from ..sources import ModelName, Source, as_model, check_names, labelled_table
from ..weights.study import read_study, trained_on
from ..weights.tables import fitted_signature

log = logging.getLogger("arglink")
GROUPS = {
    "construction": "construction",
    "role": "role",
    "pos": "tag",
    "predicate": "roleset",
    "corpus": "corpus",
    "distance": "distance",
}
"""Each breakdown, with the column of the score table that it reads."""
BINS = (0, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 1)
"""Narrow where the probabilities crowd."""


@dataclass(frozen=True, eq=False, repr=False)
class Diagnosis:
    """The result of `arglink.diagnose`."""

    decisions: pd.DataFrame
    """Each role's best row of the score table, with its `verdict`."""
    score: Score

    @property
    def errors(self) -> pd.DataFrame:
        """How many roles have each verdict, and each error's share of all errors, with a 95% interval."""
        units, _ = assign_units(self.decisions)
        draws, found = draw(units, self.score.signature.seed), self.decisions["verdict"].to_numpy()
        wrong, rows = np.isin(found, ERRORS), []
        for verdict in VERDICTS:
            shared = verdict in ERRORS and wrong.any()
            share = mean_interval(found[wrong] == verdict, units[wrong], draws) if shared else (np.nan,) * 3
            rows.append((verdict, int((found == verdict).sum()), *share))
        return self._signed(pd.DataFrame(rows, columns=["verdict", "n", "share", "low", "high"]))

    @property
    def calibration(self) -> pd.DataFrame:
        """Best candidates by their probability, linked or not: its mean, and their mean credit.

        The interval is Jeffreys's. It takes roles as independent, but unlike a bootstrap it holds in a bin with no hit.
        In link-only, the probability is the best candidate's share among the candidates.
        """
        rows = self.decisions[self.decisions["candidate"] >= 0]
        predicted = rows["probability"]
        if self.score.signature.setting == "link-only":
            predicted = (predicted / (1 - rows["no_link"]).clip(lower=1e-12)).clip(upper=1)
        bins = rows.assign(predicted=predicted).groupby(np.digitize(predicted, BINS[1:-1]))
        table = bins.agg(n=("credit", "size"), predicted=("predicted", "mean"), observed=("credit", "mean"))
        table.insert(0, "bin", [f"{BINS[number]} to {BINS[number + 1]}" for number in table.index])
        hits, misses = table["n"] * table["observed"], table["n"] * (1 - table["observed"])
        table["low"] = np.minimum(betaincinv(hits + 0.5, misses + 0.5, 0.025), table["observed"])
        table["high"] = np.maximum(betaincinv(hits + 0.5, misses + 0.5, 0.975), table["observed"])
        return self._signed(table.reset_index(drop=True))

    def by(self, *groups: str) -> pd.DataFrame:
        """Break the score down.

        Args:
            groups: One or more of "construction", "role", "pos", "predicate", "corpus" and "distance".

        Returns:
            A row for each group, with its counts, precision, recall, and F1 with a 95% interval.

        Example:
            print(arglink.diagnose("examples/corpus/data/train/tales").by("role", "distance"))
        """
        check_names(groups or [""], list(GROUPS), "breakdown")
        signature, keys = self.score.signature, list(dict.fromkeys(groups))
        rows = decision_outcomes(self.decisions, signature.setting)
        rows = rows.assign(**{group: rows[GROUPS[group]] for group in keys})
        return self._signed(breakdown(rows, keys, setting=signature.setting, seed=signature.seed))

    def __repr__(self) -> str:
        return f"<Diagnosis {self.score.signature}>"

    def _repr_html_(self) -> str:
        return self.errors.to_html(index=False, float_format="{:.3f}".format, na_rep="")

    def _signed(self, table: pd.DataFrame) -> pd.DataFrame:
        return table.assign(signature=str(self.score.signature))


def diagnose(
    corpus: Source,
    model: ModelName | Combiner = "default",
    *,
    setting: str = "full",
    folds: int | None = None,
    also_train: Source | None = None,
    seed: int = 0,
) -> Diagnosis:
    """Find where a model goes wrong, and whether its probabilities can be believed.

    Args:
        corpus: Corpus folders, stored score tables, or a score table.
        model: A model or, for a score table, a combiner from `arglink.fit`.
        setting: "full", or "link-only" to score just the recoverable roles, all linked.
        folds: Cross-validate the combiner in so many folds, as is right for a corpus that the model was trained
            on. By default, the model decides as it is.
        also_train: With `folds`, corpora that are in every training set, and are not scored.
        seed: Decides the folds and the bootstrap's resamples.

    Returns:
        The decisions and their score, with tables of errors, calibration and breakdowns.

    Example:
        print(arglink.diagnose("examples/corpus/data/train/tales").errors)
    """
    if isinstance(model, Combiner) and not isinstance(corpus, pd.DataFrame):
        raise ArglinkError("a bare combiner can decide only on a score table; give a model")
    if also_train is not None and folds is None:
        raise ArglinkError("a corpus to train on is of use only with folds")
    scorer = "default" if isinstance(model, Combiner) else model
    table = labelled_table(corpus, scorer)
    if folds is not None:
        extra = None if also_train is None else labelled_table(also_train, scorer)
        decisions = held_out_decisions(table, folds=folds, seed=seed, also_train=extra)
        name = f"{origin(table)},{folds}-fold"
    elif isinstance(model, Combiner):
        decisions, name = model.decide(table), signature_on(table, fitted_signature(model))
    else:
        base = as_model(model)
        decisions, name = base.combiner.decide(table), signature_on(table, base.weights_signature)
        if seen := trained_on(read_study(base), table):
            log.warning("%s was trained on %d of these documents; folds give held-out errors", name, seen)
    if setting == "link-only":
        decisions = decisions.assign(linked=decisions["candidate"] >= 0)
    decisions = decisions.assign(verdict=verdicts(decisions, table))
    total = score(decision_outcomes(decisions, setting), setting=setting, seed=seed, model=name)
    scored = decisions[decisions["recoverable"]] if setting == "link-only" else decisions
    return Diagnosis(scored.reset_index(drop=True), total)
