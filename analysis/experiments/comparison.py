"""Every system on the same footing: one table of scores, paired tests and times."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from time import process_time
from typing import Any

import pandas as pd

from ...data.document import Document
from ...data.errors import ArglinkError
from ...data.formats.isrl import read_corpus
from ...data.progress import track
from ...ensemble.combiner.combiner import Decider
from ...ensemble.linker import Linker
from ...ensemble.table import signature_on, submodel_columns
from ...ensemble.training.corpora import Corpora, paths_of
from ...ensemble.training.folds import check_apart, held_out_decisions
from ..baselines.fitted import OWN_COLUMNS, Fitted, pooled
from ..baselines.model import BaselineModel
from ..evaluation.outcomes import decision_outcomes
from ..evaluation.scoring import SETTINGS, compare, score
from .sets import Sets, with_unlisted

RAW = "raw text"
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
    raw: Corpora,
    train: Corpora,
    crossval: Corpora,
    also_train: Corpora,
    sample: int | None,
    scores: Mapping[str, Corpora],
    folds: int,
    seed: int,
    timing: bool,
) -> Results:
    """The work of `arglink.compare_systems`."""
    if not (test or raw or crossval):
        raise ArglinkError(
            "there is nothing to score: give a corpus to test on, or one to cross-validate over"
        )
    _share_annotators(models)
    untrained = [model for model in models if model.decider is None] if test or raw else []
    if untrained and not train:
        raise ArglinkError(f"{untrained[0].name} has no weights: give the corpora to train it on")
    learning = [model for model in models if _learns(model)] if crossval else []
    sets = Sets(models, sample, seed, scores)
    sets.want(test, "scored", models)
    sets.want(raw, "raw", models)
    sets.want(crossval, "scored", models)
    sets.want(train, "training", untrained)
    sets.want(also_train, "training", learning)
    documents = [d for path in paths_of(crossval or test or raw) for d in read_corpus(path)] if timing else []
    found, ready = [], []
    for model in track(models, "systems"):
        system, learn = model.decider, model.learner()
        held_out = {"test": _lean(sets.table(test, "scored", model))} if test else {}
        held_out |= {RAW: _lean(sets.table(raw, "raw", model))} if raw else {}
        if model in untrained:
            training = _lean(sets.table(train, "training", model))
            for table in held_out.values():
                check_apart(training, table)
            system = learn(training)
        for protocol, table in held_out.items():
            assert system is not None
            rows = system.decide(table) if protocol == "test" else _decide_raw(system, table, raw)
            found.append((model, protocol, signature_on(table, model.signature), rows.assign(fold=-1)))
        if crossval:
            table = _lean(sets.table(crossval, "scored", model))
            extra = (
                _lean(sets.table(also_train, "training", model)) if also_train and model in learning else None
            )
            rows = held_out_decisions(table, learn, folds=folds, seed=seed, also_train=extra)
            found.append((model, f"{folds}-fold", signature_on(table, model.signature), rows))
            if timing and system is None:
                system = learn(table)
        if isinstance(model, BaselineModel) and isinstance(system, Fitted):
            model = model.with_weights(system, model.name)
        ready.append(model)
    measured = pd.DataFrame(_score_rows(found, seed))
    if timing:
        measured["time"] = measured["system"].map(time_ratios(ready, documents))
    decisions = [
        rows[DECISION_COLUMNS].assign(system=m.name, protocol=protocol) for m, protocol, _, rows in found
    ]
    return Results(
        measured, pd.concat(decisions, ignore_index=True)[["system", "protocol", *DECISION_COLUMNS]]
    )


def _learns(model: Linker) -> bool:
    return not isinstance(model, BaselineModel) or model.baseline.learn is not None


def _lean(table: pd.DataFrame) -> pd.DataFrame:
    """Without the columns that nothing here reads, which every fold would copy."""
    kept = {*DECISION_COLUMNS, "gap", *OWN_COLUMNS, *submodel_columns(table)}
    return table[[name for name in table if name in kept]]


def _decide_raw(system: Decider, table: pd.DataFrame, corpora: Corpora) -> pd.DataFrame:
    """As `arglink.evaluate_raw` does: by the weights for text of no corpus. A role that is not listed is missed."""
    rows = system.decide(pooled(table))
    return with_unlisted(rows.assign(**table.loc[rows.index, ["corpus", "document"]]), corpora)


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
            (model.parts.folder.resolve(), model.parts.design, model.device, model.asked_precision), model
        ).scorer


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
