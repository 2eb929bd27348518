"""What each part of the combiner is worth, by cross-validation on the score table."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from math import inf
from typing import Any

import numpy as np
import pandas as pd

from ...data.errors import ArglinkError
from ...data.files import digest
from ...ensemble.table import submodel_columns
from ...submodels.protocol import Submodel
from ..evaluation.bootstrap import assign_units, draw
from ..evaluation.outcomes import decision_outcomes
from ..evaluation.scoring import SETTINGS, compare, score
from ..evaluation.uncertainty import mean_interval, q_values, resampled_mean
from ..sources import ModelName, Source, check_names, labelled_table
from .constructions import Overrides, override
from .held_out import Variant, held_out
from .selection import labellers, select

PRESETS = (
    "leave-one-out",
    "one-alone",
    "all-subsets",
    "no-construction-weights",
    "no-corpus-weights",
    "shuffled-constructions",
    "priors",
)
PRIORS = (0, 0.05, 0.1, 0.2, 0.5, inf)
METHODS = ("refitted", "zeroed")
COLUMNS = (
    *("variant", "method", "submodels", "seed", "setting", "measure", "value", "low", "high"),
    *("difference", "difference_low", "difference_high", "p", "q", "signature", "labels"),
)


def ablate(
    corpus: Source,
    model: ModelName = "default",
    *,
    presets: Sequence[str] = (),
    subsets: Sequence[Sequence[str]] = (),
    methods: Sequence[str] = METHODS,
    submodels: Sequence[Submodel] = (),
    constructions: Overrides = None,
    also_train: Source | None = None,
    folds: int = 5,
    seeds: Sequence[int] = (0,),
    prior: float | None = None,
    labels: str | None = None,
    genre: str | None = None,
) -> pd.DataFrame:
    """Measure what each part of the combiner is worth, by cross-validation with a paired test against the full model.

    Args:
        corpus: Corpus folders, stored score tables, or a score table.
        model: The model whose submodels give the scores.
        presets: Families of variants: "leave-one-out", "one-alone", "all-subsets", "no-construction-weights",
            "no-corpus-weights", "shuffled-constructions" or "priors". With no preset and no subset, the first.
        subsets: More variants, each given as the names of the submodels to keep.
        methods: "refitted" fits each variant anew; "zeroed" sets what it lacks to 0 in the full model.
        submodels: Your own submodels, to add to the model's.
        constructions: Your own constructions: a taxonomy, or edited rows of `arglink.constructions`.
        also_train: Corpora that are in every training set, and are not scored.
        folds: How many folds the documents are dealt into. With 1, `corpus` is scored by fits to `also_train`.
        seeds: Each decides the folds, the shuffle and the resamples of one run.
        prior: The full model's, as for `fit`.
        labels: "people" or "model", to use only the part of `corpus` that was labelled so.
        genre: To use only the documents of `corpus` that are of this genre.

    Returns:
        A row for each variant, method, seed, setting and measure: its `value`, its `difference` from the full
        model, their 95% intervals, `p` and `q`. People's `labels` and a model's are scored apart.

    Example:
        table = arglink.ablate("examples/corpus/data/train/tales", subsets=[["salience"]])
    """
    presets, methods = ([given] if isinstance(given, str) else given for given in (presets, methods))
    check_names(presets, PRESETS, "preset")
    check_names(methods, METHODS, "method")
    if not methods or not seeds or min(seeds) < 0:
        raise ArglinkError("an ablation needs at least one method and one seed, and no seed below 0")
    table = select(labelled_table(corpus, model, submodels), labels, genre)
    name, size = "+".join([table.attrs.get("model", "unknown"), *(own.name for own in submodels)]), len(table)
    if also_train is not None:
        table = pd.concat([table, labelled_table(also_train, model, submodels)], ignore_index=True)
    table = override(table, constructions)
    if constructions is not None:
        name += f",constructions {digest(table['construction'].tolist())[:8]}"
    if also_train is not None:
        name += f",also trained on {'+'.join(table['corpus'].iloc[size:].unique())}"
    name += (
        f",{folds}-fold"
        + f",genre {genre}" * (genre is not None)
        + f",{prior_name(prior)}" * (prior is not None)
    )
    table, extra = table.iloc[:size], None if also_train is None else table.iloc[size:]
    full = Variant(tuple(submodel_columns(table)), prior)
    named = dict(_variants(full, presets if presets or subsets else PRESETS[:1], subsets))
    variants = {
        variant._replace(
            zeroed=method == "zeroed" and not variant.shuffled and variant.prior in (prior, 0)
        ): label
        for label, variant in named.items()
        for method in methods
        if variant != full
    }
    rows = []
    for seed in dict.fromkeys(seeds):
        decisions = held_out(table, full, list(variants), folds=folds, seed=seed, also_train=extra)
        kinds = decisions[full].groupby(labellers(decisions[full]["corpus"])).indices
        for variant, label in {full: "full", **variants}.items():
            head = (label, METHODS[variant.zeroed], "+".join(variant.submodels), seed)
            signed = name if variant == full else f"{name},{label},{head[1]}"
            for kind, places in kinds.items():
                pair = decisions[variant].iloc[places], decisions[full].iloc[places]
                rows += [(*head, *row, kind) for row in _measures(*pair, seed, signed)]
    result = pd.DataFrame(rows, columns=[name for name in COLUMNS if name != "q"])
    result.loc[result["variant"] == "full", "p"] = np.nan
    families = result.groupby(["method", "seed", "setting", "measure", "labels"])["p"]
    return result.assign(q=families.transform(q_values))[list(COLUMNS)]


def _variants(
    full: Variant, presets: Sequence[str], subsets: Sequence[Sequence[str]]
) -> Iterator[tuple[str, Variant]]:
    names = full.submodels
    kept = [[subset] if isinstance(subset, str) else list(subset) for subset in subsets]
    sizes = {"leave-one-out": [len(names) - 1], "one-alone": [1], "all-subsets": range(len(names) - 1, 0, -1)}
    for preset in presets:
        kept += [list(subset) for size in sizes.get(preset, ()) for subset in combinations(names, size)][::-1]
    for subset in kept:
        check_names(subset, names, "submodel")
        if not subset:
            raise ArglinkError("a subset must keep at least one submodel")
        inside, outside = ([name for name in names if (name in subset) == side] for side in (True, False))
        label = f"without {'+'.join(outside)}" if len(outside) <= len(inside) else f"only {'+'.join(inside)}"
        yield label, full._replace(submodels=tuple(inside))
    others = {
        "no-construction-weights": full._replace(prior=0),
        "no-corpus-weights": full._replace(by_corpus=False),
        "shuffled-constructions": full._replace(shuffled=True),
    }
    yield from ((name.replace("-", " "), variant) for name, variant in others.items() if name in presets)
    for prior in PRIORS if "priors" in presets else ():
        yield prior_name(prior), full._replace(prior=prior)


def prior_name(prior: float | None) -> str:
    special = {None: "learned prior", 0: "no construction weights", inf: "no pooling"}
    return special.get(prior, f"prior {prior}")


def _measures(decisions: pd.DataFrame, full: pd.DataFrame, seed: int, name: str) -> Iterator[tuple[Any, ...]]:
    for setting in SETTINGS:
        own = score(decision_outcomes(decisions, setting), setting=setting, seed=seed, model=name)
        test = compare(
            decision_outcomes(decisions, setting),
            decision_outcomes(full, setting),
            setting=setting,
            seed=seed,
        )
        tested = (test.difference, test.low, test.high, test.p)
        yield setting, "f1", own.f1, own.low, own.high, *tested, str(own.signature)
        if setting == "full":
            signature = str(own.signature)
    units, _ = assign_units(decisions)
    draws, loss = draw(units, seed), decisions["loss"].to_numpy()
    change = loss - full["loss"].to_numpy()
    as_extreme = np.abs(resampled_mean(change, units, draws) - change.mean()) >= abs(change.mean()) - 1e-12
    p = (1 + as_extreme.sum()) / (1 + len(draws))
    measured = (*mean_interval(loss, units, draws), *mean_interval(change, units, draws))
    yield "full", "log loss", *measured, p, signature
