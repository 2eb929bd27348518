"""Cross-validation by document."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from ...data.errors import ArglinkError
from ...data.formats.isrl import twin
from ...data.progress import track
from ..combiner.combiner import Decider
from ..combiner.fitting import fit

Learner = Callable[[pd.DataFrame], Decider]


def assign_folds(table: pd.DataFrame, folds: int = 5, seed: int = 0) -> np.ndarray:
    """Each row's fold. Each corpus is dealt out evenly, and a second annotation stays with its twin."""
    groups, names = pd.MultiIndex.from_frame(table[["corpus", "document"]]).factorize()
    units = sorted({(corpus, twin(document)) for corpus, document in names})
    if not 2 <= folds <= len(units):
        raise ArglinkError(
            f"{len(units)} documents cannot make {folds} folds: it takes two or more, each with a document"
        )
    shuffled = sorted(
        (units[n] for n in np.random.default_rng(seed).permutation(len(units))), key=lambda unit: unit[0]
    )
    fold_of = {unit: number % folds for number, unit in enumerate(shuffled)}
    return np.array([fold_of[corpus, twin(document)] for corpus, document in names])[groups]


def held_out_decisions(
    table: pd.DataFrame,
    learner: Learner = fit,
    *,
    folds: int = 5,
    seed: int = 0,
    also_train: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """Each role's decision by a system that was fitted, thresholds too, without the role's fold.

    The rows are those of `Decider.decide`, in the table's order. Their `credit` is that of the best
    candidate, linked or not, so that they serve both settings: see `outcomes`.
    """
    if also_train is not None:
        check_apart(also_train, table)
    table = table.reset_index(drop=True)
    numbers, decisions = assign_folds(table, folds, seed), []
    for fold in track(range(folds), "folds"):
        system = learner(pd.concat([table[numbers != fold], also_train], ignore_index=True))
        decisions.append(system.decide(table[numbers == fold]).assign(fold=fold))
    return pd.concat(decisions).sort_index().reset_index(drop=True)


def check_apart(training: pd.DataFrame, scored: pd.DataFrame) -> None:
    names = [
        {(c, twin(d)) for c, d in t[["corpus", "document"]].drop_duplicates().to_numpy()}
        for t in (training, scored)
    ]
    if shared := names[0] & names[1]:
        raise ArglinkError(f"{'/'.join(min(shared))} would be both trained on and scored")


def outcomes(decisions: pd.DataFrame, setting: str = "full") -> pd.DataFrame:
    """Decisions as scoring wants them. In `link-only`, just the recoverable roles count, and all are linked."""
    if setting == "link-only":
        decisions = decisions[decisions["recoverable"]].assign(linked=lambda rows: rows["candidate"] >= 0)
    return decisions.assign(credit=decisions["credit"] * decisions["linked"])
