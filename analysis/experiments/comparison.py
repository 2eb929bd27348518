"""Every system on the same footing: one table of scores, paired tests and times."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from time import process_time
from typing import Any

import pandas as pd

from ...data.document import Document
from ...data.errors import ArglinkError
from ...data.formats.isrl import read_corpus
from ...data.progress import track
from ...ensemble.linker import Linker, labelled_tables
from ...ensemble.table import signature_on
from ...ensemble.training.corpora import Corpora, join_tables, paths_of
from ...ensemble.training.folds import check_apart, held_out_decisions
from ..evaluation.outcomes import decision_outcomes
from ..evaluation.scoring import SETTINGS, compare, score

DECISION_COLUMNS = [
    *(
        "corpus",
        "document",
        "sentence",
        "start",
        "end",
        "predicate",
        "tag",
        "roleset",
        "role",
        "construction",
    ),
    *("candidate", "filler", "filler_sentence", "filler_start", "filler_end", "probability", "linked"),
    *("recoverable", "credit", "distance", "fold"),
]


@dataclass(frozen=True)
class Results:
    """The result of `arglink.compare_systems`."""

    scores: pd.DataFrame
    """A row for each system, benchmark and setting."""
    decisions: pd.DataFrame
    """A row for each system, benchmark and role. `credit` is that of the best candidate, linked or not."""


def run_comparison(
    models: Sequence[Linker],
    *,
    test: Corpora,
    train: Corpora,
    crossval: Corpora,
    also_train: Corpora,
    folds: int,
    seed: int,
    timing: bool,
) -> Results:
    """The work of `arglink.compare_systems`."""
    if not test and not crossval:
        raise ArglinkError(
            "there is nothing to score: give a corpus to test on, or one to cross-validate over"
        )
    _share_annotators(models)
    for model in models:
        if test and not train and model.decider is None:
            raise ArglinkError(f"{model.name} has no weights: give the corpora to train it on")
    parts = {
        "test": test,
        "train": test and train,
        "crossval": crossval,
        "also_train": crossval and also_train,
    }
    documents = [d for path in paths_of(crossval or test) for d in read_corpus(path)] if timing else []
    found, ready = [], []
    for model, tables in track(zip(models, _read(parts, models)), "systems", len(models)):
        system, learn = model.decider, model.learner()
        if test:
            if train:
                check_apart(tables["train"], tables["test"])
            system = system or learn(tables["train"])
            found.append(
                (
                    model,
                    "test",
                    signature_on(tables["test"], model.signature),
                    system.decide(tables["test"]).assign(fold=-1),
                )
            )
        if crossval:
            table, extra = tables["crossval"], tables.get("also_train")
            held_out = held_out_decisions(table, learn, folds=folds, seed=seed, also_train=extra)
            found.append((model, f"{folds}-fold", signature_on(table, model.signature), held_out))
        if timing:
            ready.append(
                model if model.decider else model.refit(tables["train" if test else "crossval"], model.name)
            )
    scores = pd.DataFrame(_score_rows(found, seed))
    if timing:
        scores["time"] = scores["system"].map(time_ratios(ready, documents))
    decisions = [
        rows[DECISION_COLUMNS].assign(system=m.name, protocol=protocol) for m, protocol, _, rows in found
    ]
    return Results(scores, pd.concat(decisions, ignore_index=True)[["system", "protocol", *DECISION_COLUMNS]])


def time_ratios(models: Sequence[Linker], documents: Sequence[Document]) -> dict[str, float]:
    """The processor time to annotate and link the document of median length, as a multiple of the first model's.

    Nothing comes from the disk cache. Each model is loaded and warmed on the shortest document first.
    """
    ordered = sorted((d for d in documents if d.roles), key=lambda document: len(document.words))
    seconds = {}
    for model in track(models, "timing"):
        model.decide(ordered[0])
        start = process_time()
        model.decide(ordered[len(ordered) // 2])
        seconds[model.name] = max(process_time() - start, 1e-6)
    return {name: time / seconds[models[0].name] for name, time in seconds.items()}


def _share_annotators(models: Sequence[Linker]) -> None:
    """Models on the same parts get one annotator."""
    firsts: dict[tuple[object, ...], Linker] = {}
    names = [model.name for model in models]
    if not names or len(set(names)) < len(names):
        raise ArglinkError(
            f"give one or more models, each with a name of its own, not: {', '.join(names) or 'none'}"
        )
    for model in models:
        model.scorer = firsts.setdefault(
            (model.parts.folder.resolve(), model.parts.design, model.device), model
        ).scorer


def _read(parts: dict[str, Corpora], models: Sequence[Linker]) -> Iterator[dict[str, pd.DataFrame]]:
    """For each model, the table of each part that is given. A folder that is in several parts is read once."""
    paths = {
        part: [Path(os.path.abspath(p)) for p in paths_of(given)] for part, given in parts.items() if given
    }
    distinct = dict.fromkeys(path for some in paths.values() for path in some)
    tables = {path: labelled_tables(path, models) for path in distinct}
    for path, (table, *_) in tables.items():
        if table.empty:
            raise ArglinkError(f"{path}: lists no roles")
    for number in range(len(models)):
        yield {part: join_tables([tables[path][number] for path in some]) for part, some in paths.items()}


def _score_rows(
    found: Sequence[tuple[Linker, str, str, pd.DataFrame]], seed: int
) -> Iterator[dict[str, Any]]:
    references: dict[str, pd.DataFrame] = {}
    for model, protocol, signature, decisions in found:
        reference = references.setdefault(protocol, decisions)
        for setting in SETTINGS:
            yield {
                "system": model.name,
                "corpus": "+".join(sorted(decisions["corpus"].unique())),
                "protocol": protocol,
                "setting": setting,
                **measures(decisions, reference, setting, seed, signature),
            }


def measures(
    decisions: pd.DataFrame, reference: pd.DataFrame, setting: str, seed: int, model: str
) -> dict[str, Any]:
    """A score and, unless the decisions are the reference itself, the paired test against it."""
    own = decision_outcomes(decisions, setting)
    total = score(own, setting=setting, seed=seed, model=model)
    fields = ("roles", "recoverable", "linked", "precision", "recall", "f1", "low", "high")
    tested = dict.fromkeys(("difference", "difference_low", "difference_high", "p"), float("nan"))
    if decisions is not reference:
        test = compare(own, decision_outcomes(reference, setting), setting=setting, seed=seed)
        tested = dict(zip(tested, (test.difference, test.low, test.high, test.p)))
    counted = {name: getattr(total, name) for name in fields}
    return {**counted, **tested, "unit": total.unit, "signature": str(total.signature)}
