"""Cross-validated scores."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from ...ensemble.linker import Linker
from ...ensemble.table import signature_on
from ...ensemble.training.corpora import Corpora
from ...ensemble.training.folds import held_out_decisions
from ...submodels.protocol import Submodel
from .outcomes import decision_outcomes
from .scoring import SETTINGS, Score, score


@dataclass(frozen=True)
class Validation:
    """The result of `arglink.crossval`."""

    scores: dict[str, Score]
    """By setting: `full` and `link-only`."""
    decisions: pd.DataFrame
    """Each role's held-out decision, with its gold labels and its `fold`."""


def validate(
    corpora: Corpora,
    model: Linker,
    *,
    also_train: Corpora,
    submodels: Sequence[Submodel],
    folds: int,
    seed: int,
) -> Validation:
    """The work of `arglink.crossval`."""
    table = model.labelled_table(corpora, submodels)
    extra = model.labelled_table(also_train, submodels) if also_train else None
    decisions = held_out_decisions(table, model.learner(submodels), folds=folds, seed=seed, also_train=extra)
    name = f"{signature_on(table, model.weights_signature)},{folds}-fold"
    scores = {s: score(decision_outcomes(decisions, s), setting=s, seed=seed, model=name) for s in SETTINGS}
    return Validation(scores, decisions)
