"""Variants of the combiner, each deciding on documents that it was not fitted to."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from ...data.progress import track
from ...ensemble.combiner.combiner import Combiner
from ...ensemble.combiner.fitting import fit
from ...ensemble.table import role_starts
from ...ensemble.training.folds import Fold, cross_validate

KEPT = ["corpus", "document", "sentence", "candidate", "recoverable", "linked", "credit"]


class Variant(NamedTuple):
    submodels: tuple[str, ...]
    by_construction: bool = True
    by_corpus: bool = True
    shuffled: bool = False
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
    """Each variant's decision on each role, with its `loss`. All have the same folds and the same order."""
    plain = shuffled = (table, also_train)
    if any(variant.shuffled for variant in variants):
        rows = shuffle_constructions(pd.concat(plain, ignore_index=True), seed)
        shuffled = rows.iloc[: len(table)], None if also_train is None else rows.iloc[len(table) :]
    whole: dict[int, Combiner] = {}

    def decide(variant: Variant, fold: Fold) -> pd.DataFrame:
        if variant == full:  # it comes first, so that the zeroed variants find its fits
            combiner = whole[fold.number] = fit(fold.train, full.submodels)
        elif variant.zeroed:
            combiner = zero(whole[fold.number], variant)
        else:
            terms = {"by_construction": variant.by_construction, "by_corpus": variant.by_corpus}
            combiner = fit(fold.train, variant.submodels, **terms)
        return combiner.decide(fold.test)[KEPT].assign(loss=log_loss(combiner, fold.test))

    decisions = {}
    for variant in track(dict.fromkeys((full, *variants)), "variants"):
        scored, extra = shuffled if variant.shuffled else plain
        decisions[variant] = cross_validate(
            scored, partial(decide, variant), folds=folds, seed=seed, also_train=extra
        )
    return decisions


def zero(combiner: Combiner, variant: Variant) -> Combiner:
    kept = np.array([*(name in variant.submodels for name in combiner.submodels), True])
    constructions = combiner.by_construction if variant.by_construction else {}
    corpora = combiner.by_corpus if variant.by_corpus else {}
    return replace(
        combiner,
        shared=combiner.shared * kept,
        by_construction={name: row * kept for name, row in constructions.items()},
        by_corpus={name: row * kept for name, row in corpora.items()},
    )


def shuffle_constructions(table: pd.DataFrame, seed: int) -> pd.DataFrame:
    """Roles swap constructions within their corpus, so each corpus keeps its mixture of them."""
    starts, chance = role_starts(table), np.random.default_rng(seed)
    names, corpora = (table[column].iloc[starts].to_numpy(copy=True) for column in ("construction", "corpus"))
    for corpus in sorted(set(corpora)):
        names[corpora == corpus] = chance.permutation(names[corpora == corpus])
    return table.assign(construction=names.repeat(np.diff(starts, append=len(table))))


def log_loss(combiner: Combiner, table: pd.DataFrame) -> np.ndarray:
    """For each role, minus the log probability of the right answer. A candidate is right as far as it has credit."""
    starts, shares, credit = role_starts(table), combiner.probabilities(table), table["credit"].to_numpy()
    right, linked, findable = (np.add.reduceat(part, starts) for part in (shares * credit, shares, credit))
    return -np.log(np.where(findable > 0, right, 1 - linked).clip(1e-12))
