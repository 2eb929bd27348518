"""Every system on the same footing: one table of scores, paired tests and times."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from time import process_time
from typing import Any

import pandas as pd

from ...data.document import Document
from ...data.errors import ArglinkError
from ...data.formats.isrl import read_corpus
from ...data.progress import track
from ...ensemble.combiner.combiner import Decider
from ...ensemble.linker import Linker
from ...ensemble.table import signature_on
from ...ensemble.training.corpora import Corpora, paths_of
from ...ensemble.training.folds import check_apart, held_out_decisions
from ..baselines.fitted import Fitted, pooled
from ..baselines.model import BaselineModel
from ..evaluation.outcomes import decision_outcomes
from ..evaluation.scoring import SETTINGS, compare, score
from .runs import KeptRuns, Run
from .sets import DECISION_COLUMNS, Sets, with_unlisted

RAW = "raw text"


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
    resume: str | Path | None,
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
    sets = Sets(models, sample, seed, scores)
    plan = Plan(test, raw, train, crossval, also_train, folds, seed, timing)
    kept = KeptRuns(resume, (test, raw, train, crossval, also_train), (sample, folds, seed, timing), scores)
    runs = {model: run for model in models if (run := kept.get(model))}
    waiting = [model for model in models if model not in runs]
    for model in waiting:
        plan.want(sets, model)
    for model in track(waiting, "systems"):
        runs[model] = plan.run(sets, model)
        kept.put(model, runs[model])
        sets.forget(model)
    named = {model.name: runs[model] for model in models}
    measured = pd.DataFrame(_score_rows(named, seed))
    if timing:
        seconds = measured["system"].map({name: run.seconds for name, run in named.items()})
        measured["time"] = seconds / seconds.iloc[0]
    decisions = pd.concat(
        [run.decisions.assign(system=name) for name, run in named.items()], ignore_index=True
    )
    return Results(measured, decisions[["system", "protocol", *DECISION_COLUMNS]])


@dataclass(frozen=True)
class Plan:
    """What every system is put through. The fields are arguments of `arglink.compare_systems`."""

    test: Corpora
    raw: Corpora
    train: Corpora
    crossval: Corpora
    also_train: Corpora
    folds: int
    seed: int
    timing: bool

    def want(self, sets: Sets, model: Linker) -> None:
        sets.want(self.test, "scored", [model])
        sets.want(self.raw, "raw", [model])
        sets.want(self.crossval, "scored", [model])
        sets.want(self.train, "training", [model] if self._trains(model) else [])
        sets.want(self.also_train, "training", [model] if self._adds_to_folds(model) else [])

    def run(self, sets: Sets, model: Linker) -> Run:
        """One learner serves all the protocols, so that what it learns from openroles it learns once."""
        system, learn = model.decider, model.learner()
        tables = {"test": sets.table(self.test, "scored", model)} if self.test else {}
        tables |= {RAW: sets.table(self.raw, "raw", model)} if self.raw else {}
        if self._trains(model):
            training = sets.table(self.train, "training", model)
            for table in tables.values():
                check_apart(training, table)
            system = learn(training)
        found = {}
        for protocol, table in tables.items():
            assert system is not None
            rows = system.decide(table) if protocol == "test" else _decide_raw(system, table, self.raw)
            found[protocol] = rows.assign(fold=-1)
        if self.crossval:
            table = tables[protocol := f"{self.folds}-fold"] = sets.table(self.crossval, "scored", model)
            extra = sets.table(self.also_train, "training", model) if self._adds_to_folds(model) else None
            found[protocol] = held_out_decisions(
                table, learn, folds=self.folds, seed=self.seed, also_train=extra
            )
            if self.timing and system is None:
                system = learn(table)
        signatures = {protocol: signature_on(table, model.signature) for protocol, table in tables.items()}
        if isinstance(model, BaselineModel) and isinstance(system, Fitted):
            model = model.with_weights(system, model.name)
        decisions = [rows[DECISION_COLUMNS].assign(protocol=protocol) for protocol, rows in found.items()]
        return Run(
            pd.concat(decisions, ignore_index=True), signatures, self._seconds(model) if self.timing else None
        )

    def _trains(self, model: Linker) -> bool:
        return bool(self.test or self.raw) and model.decider is None

    def _adds_to_folds(self, model: Linker) -> bool:
        learns = not isinstance(model, BaselineModel) or model.baseline.learn is not None
        return bool(self.crossval and self.also_train) and learns

    def _seconds(self, model: Linker) -> float:
        """The processor time to annotate and link the document of median length.

        Nothing comes from the disk cache. The model is loaded and warmed on the shortest document first.
        """
        model.decide(self._by_length[0])
        start = process_time()
        model.decide(self._by_length[len(self._by_length) // 2])
        return max(process_time() - start, 1e-6)

    @cached_property
    def _by_length(self) -> list[Document]:
        paths = paths_of(self.crossval or self.test or self.raw)
        documents = (document for path in paths for document in read_corpus(path) if document.roles)
        return sorted(documents, key=lambda document: len(document.words))


def _decide_raw(system: Decider, table: pd.DataFrame, corpora: Corpora) -> pd.DataFrame:
    """As `arglink.evaluate_raw` does: by the weights for text of no corpus. A role that is not listed is missed."""
    rows = system.decide(pooled(table))
    return with_unlisted(rows.assign(**table.loc[rows.index, ["corpus", "document"]]), corpora)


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


def _score_rows(runs: Mapping[str, Run], seed: int) -> Iterator[dict[str, Any]]:
    references: dict[str, pd.DataFrame] = {}
    for name, run in runs.items():
        for protocol, signature in run.signatures.items():
            decisions = run.decisions[run.decisions["protocol"] == protocol]
            reference = references.setdefault(protocol, decisions)
            for setting in SETTINGS:
                yield {
                    "system": name,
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
