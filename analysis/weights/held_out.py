"""Variants of the combiner, each deciding on documents that it was not fitted to."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from ...data.errors import ArglinkError
from ...data.progress import track
from ...ensemble.combiner.combiner import Combiner
from ...ensemble.combiner.fitting import NEEDED_TO_DECIDE, Fit
from ...ensemble.table import role_starts
from ...ensemble.training.folds import Fold, check_apart, cross_validate

KEPT = ["corpus", "document", "sentence", "candidate", "recoverable", "linked", "credit"]


class Variant(NamedTuple):
    submodels: tuple[str, ...]
    prior: float | None = None
    by_corpus: bool = True
    shuffled: bool = False
    """A role takes the weights of a construction dealt at random, and the bias of its own."""
    zeroed: bool = False
    """The full model is fitted, and then what the variant lacks is set to 0. The thresholds stay."""


def held_out(
    table: pd.DataFrame,
    full: Variant,
    variants: Sequence[Variant],
    *,
    folds: int,
    seed: int,
    also_train: pd.DataFrame | None = None,
) -> dict[Variant, pd.DataFrame]:
    """Each variant's decision on each role, with its `loss`. All have the same folds and the same order.

    With one fold, all of `table` is scored by fits to `also_train`.
    """
    if folds == 1 and also_train is None:
        raise ArglinkError("one fold scores the whole corpus, so it needs other corpora to train on")
    rows = pd.concat([table, also_train], ignore_index=True)[[*NEEDED_TO_DECIDE, *full.submodels]]
    shuffled, parents = _crossed(rows, seed) if any(variant.shuffled for variant in variants) else (rows, {})
    whole: dict[int, Combiner] = {}

    def decide(variant: Variant, fold: Fold) -> pd.DataFrame:
        if variant.zeroed:
            combiner = zero(whole[fold.number], variant)
        else:
            combiner = Fit(
                fold.train,
                variant.submodels,
                varying=(True, variant.by_corpus),
                prior=variant.prior,
                parents=parents if variant.shuffled else None,
            ).combiner
            whole.setdefault(fold.number, combiner)  # the full variant comes first
        return combiner.decide(fold.test)[KEPT].assign(loss=log_loss(combiner, fold.test))

    decisions = {}
    for variant in track(dict.fromkeys((full, *variants)), "variants"):
        used = shuffled if variant.shuffled else rows
        scored, extra = used.iloc[: len(table)], used.iloc[len(table) :]
        if folds == 1:
            check_apart(extra, scored)
            decisions[variant] = decide(variant, Fold(0, extra, scored)).reset_index(drop=True)
        else:
            decisions[variant] = cross_validate(
                scored, partial(decide, variant), folds=folds, seed=seed, also_train=extra
            )
    return decisions


def zero(combiner: Combiner, variant: Variant) -> Combiner:
    """The combiner with 0 for the weights that the variant lacks."""
    kept = np.array([*(name in variant.submodels for name in combiner.submodels), True])
    varied = np.append(kept[:-1] & (variant.prior != 0), True)
    combiner = replace(
        combiner,
        shared=combiner.shared * kept,
        by_construction={name: row * varied for name, row in combiner.by_construction.items()},
        by_corpus={name: row * kept for name, row in combiner.by_corpus.items()},
    )
    return combiner if variant.by_corpus else replace(combiner, by_corpus={}, corpus_biases={})


def _crossed(table: pd.DataFrame, seed: int) -> tuple[pd.DataFrame, dict[str, tuple[str, str]]]:
    """The table with a construction for each pair of a shuffled and a true one, and the pair of each name."""
    (dealt, names), (own, own_names) = (
        rows["construction"].factorize() for rows in (shuffle_constructions(table, seed), table)
    )
    numbers, pairs = pd.factorize(dealt * len(own_names) + own)
    parents = {str(n): (names[n // len(own_names)], own_names[n % len(own_names)]) for n in pairs}
    return table.assign(construction=pd.Index(list(parents)).take(numbers)), parents


def shuffle_constructions(table: pd.DataFrame, seed: int) -> pd.DataFrame:
    """Roles swap constructions within their corpus, so each corpus keeps its mixture of them."""
    starts, chance = role_starts(table), np.random.default_rng(seed)
    names, corpora = (table[column].iloc[starts].to_numpy(copy=True) for column in ("construction", "corpus"))
    for corpus in sorted(set(corpora)):
        names[corpora == corpus] = chance.permutation(names[corpora == corpus])
    return table.assign(construction=names.repeat(np.diff(starts, append=len(table))))


def log_loss(combiner: Combiner, table: pd.DataFrame) -> np.ndarray:
    """For each role, minus the log probability of the right answer. Each candidate counts by its credit."""
    starts, shares, credit = role_starts(table), combiner.probabilities(table), table["credit"].to_numpy()
    right, linked, findable = (np.add.reduceat(part, starts) for part in (shares * credit, shares, credit))
    return -np.log(np.where(findable > 0, right, 1 - linked).clip(1e-12))
