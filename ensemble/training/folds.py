"""Cross-validation by document."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from ...data.errors import ArglinkError
from ...data.formats.isrl import twin
from ...data.progress import track
from ..combiner.combiner import Decider
from ..combiner.fitting import fit

Learner = Callable[[pd.DataFrame], Decider]


def assign_folds(table: pd.DataFrame, folds: int = 5, seed: int = 0) -> np.ndarray:
    """Each row's fold. Each corpus is spread evenly over the folds, and annotations of one text share a fold."""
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


class Fold(NamedTuple):
    number: int
    train: pd.DataFrame
    test: pd.DataFrame


def split(
    table: pd.DataFrame, *, folds: int = 5, seed: int = 0, also_train: pd.DataFrame | None = None
) -> Iterator[Fold]:
    """Each fold's rows to train on and to score. The latter are indexed by their positions in the table."""
    if also_train is not None:
        check_apart(also_train, table)
    table = table.reset_index(drop=True)
    numbers = assign_folds(table, folds, seed)
    for fold in range(folds):
        yield Fold(
            fold, pd.concat([table[numbers != fold], also_train], ignore_index=True), table[numbers == fold]
        )


def cross_validate(
    table: pd.DataFrame,
    decide: Callable[[Fold], pd.DataFrame],
    *,
    folds: int = 5,
    seed: int = 0,
    also_train: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """The rows that `decide` gives for each fold, with their `fold`, in the table's order.

    `decide` fits to the fold's `train`, and returns rows of its `test` with their index.
    """
    each = track(split(table, folds=folds, seed=seed, also_train=also_train), "folds", folds)
    decisions = [decide(fold).assign(fold=fold.number) for fold in each]
    return pd.concat(decisions).sort_index().reset_index(drop=True)


def held_out_decisions(
    table: pd.DataFrame,
    learner: Learner = fit,
    *,
    folds: int = 5,
    seed: int = 0,
    also_train: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """Each role's decision by a system that was fitted, thresholds too, without the role's fold.

    The rows are those of `Decider.decide`. Their `credit` is that of the best candidate, linked or not, so that
    they serve both the full and the link-only setting.
    """
    return cross_validate(
        table,
        lambda fold: learner(fold.train).decide(fold.test),
        folds=folds,
        seed=seed,
        also_train=also_train,
    )


def check_apart(training: pd.DataFrame, scored: pd.DataFrame) -> None:
    """Refuse a document, or a second annotation of it, that would be both trained on and scored."""
    names = [
        {(c, twin(d)) for c, d in t[["corpus", "document"]].drop_duplicates().to_numpy()}
        for t in (training, scored)
    ]
    if shared := names[0] & names[1]:
        raise ArglinkError(f"{'/'.join(min(shared))} would be both trained on and scored")
