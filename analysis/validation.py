"""Cross-validated scores."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pandas as pd

from ..ensemble.fitting import fit
from ..ensemble.folds import held_out_decisions, outcomes
from ..ensemble.model import Model, load_model
from ..ensemble.training import Corpora, score_table
from ..submodels.protocol import Submodel
from .scoring import SETTINGS, Score, score


@dataclass(frozen=True)
class Validation:
    scores: dict[str, Score]
    """By setting: `full` and `link-only`."""
    decisions: pd.DataFrame
    """Each role's held-out decision, with its gold labels and its `fold`."""


def crossval(
    corpora: Corpora,
    model: str | Path | Model = "default",
    *,
    also_train: Corpora = (),
    submodels: Sequence[Submodel] = (),
    folds: int = 5,
    seed: int = 0,
) -> Validation:
    """Refit the combiner of `model` without each fold of documents in turn, and score that fold.

    `also_train` is in every training set, and is not scored.
    """
    base = model if isinstance(model, Model) else load_model(model)
    table = score_table(corpora, base, submodels=submodels)
    extra = score_table(also_train, base, submodels=submodels) if also_train else None
    learner = partial(fit, submodels=[*base.combiner.submodels, *(submodel.name for submodel in submodels)])
    decisions = held_out_decisions(table, learner, folds=folds, seed=seed, also_train=extra)
    name = f"{base.signature},{folds}-fold"
    scores = {s: score(outcomes(decisions, s), setting=s, seed=seed, model=name) for s in SETTINGS}
    return Validation(scores, decisions)
