"""Cross-validated scores."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from ...ensemble.training.corpora import Corpora
from ...ensemble.training.folds import held_out_decisions, outcomes
from ...submodels.protocol import Submodel
from ..systems import System, labelled_tables, learner, load
from .scoring import SETTINGS, Score, score


@dataclass(frozen=True)
class Validation:
    scores: dict[str, Score]
    """By setting: `full` and `link-only`."""
    decisions: pd.DataFrame
    """Each role's held-out decision, with its gold labels and its `fold`."""


def crossval(
    corpora: Corpora,
    model: System = "default",
    *,
    also_train: Corpora = (),
    submodels: Sequence[Submodel] = (),
    folds: int = 5,
    seed: int = 0,
) -> Validation:
    """Refit the combiner of `model`, or a baseline, without each fold of documents in turn, and score that fold.

    `also_train` is in every training set, and is not scored.
    """
    base = load(model)
    (table,) = labelled_tables(corpora, [base], submodels)
    extra = labelled_tables(also_train, [base], submodels)[0] if also_train else None
    decisions = held_out_decisions(table, learner(base, submodels), folds=folds, seed=seed, also_train=extra)
    name = f"{base.signature},{folds}-fold"
    scores = {s: score(outcomes(decisions, s), setting=s, seed=seed, model=name) for s in SETTINGS}
    return Validation(scores, decisions)
