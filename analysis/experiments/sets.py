"""The sets of a comparison, read as one table for each system."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd

from ...data.corpora.names import OPEN
from ...data.document import Document
from ...data.errors import ArglinkError
from ...data.formats.isrl import Answer, Answers, corpus_name, label_files, read_answers, twin
from ...ensemble.combiner.fitting import NEEDED_TO_DECIDE
from ...ensemble.linker import Linker
from ...ensemble.model import Model, has_combiner
from ...ensemble.table import LABELS, read_table, submodel_columns, with_answers
from ...ensemble.training.corpora import Corpora, join_tables, labelled_documents, paths_of
from ...submodels.training.tuned.lessons import as_new_text
from ..baselines.fitted import OWN_COLUMNS
from ..baselines.model import BaselineModel
from ..baselines.tables import document_tables
from ..sources import check_columns, check_names

Use = Literal["scored", "training", "raw"]
ROLE = ["corpus", "document", "sentence", "start", "end", "roleset", "role"]
DECISION_COLUMNS = [
    "corpus", "document", "sentence", "start", "end", "predicate", "tag", "roleset", "role", "construction",
    "candidate", "filler", "filler_sentence", "filler_start", "filler_end", "probability", "linked",
    "recoverable", "credit", "distance", "fold",
]  # fmt: skip


class Sets:
    """Reads each corpus once for all the baselines that will need it. Call `want` for every set, and then `table`.

    Args:
        models: All the systems.
        sample: Train on so many documents of openroles, and not on all.
        seed: Decides which.
        scores: By a model's name, stored score tables whose documents it need not score again.
        whole: Keep all the columns of a model with a combiner, and not only those that a fit or a decision reads.
    """

    def __init__(
        self,
        models: Sequence[Linker],
        sample: int | None,
        seed: int,
        scores: Mapping[str, Corpora],
        *,
        whole: bool = False,
    ) -> None:
        if sample is not None and sample < 1:
            raise ArglinkError(f"the sample is a number of documents, at least 1, and not {sample}")
        check_names(list(scores), [m.name for m in models if has_combiner(m)], "model with a combiner named")
        self.sample, self.seed, self.whole = sample, seed, whole
        self._scores = {name: paths_of(given) for name, given in scores.items()}
        for path in chain.from_iterable(self._scores.values()):
            label_files(path)  # a wrong path is named before minutes of work
        self._stored: dict[str, pd.DataFrame] = {}
        self._wanted: dict[tuple[Path, Use], dict[Linker, None]] = defaultdict(dict)
        self._tables: dict[tuple[Path, Use], dict[Linker, pd.DataFrame]] = defaultdict(dict)

    def want(self, corpora: Corpora, use: Use, models: Iterable[Linker]) -> None:
        for path, kind in _keys(corpora, use):
            label_files(path)
            if kind == "raw" and path.suffix == ".parquet":
                raise ArglinkError(f"{path}: a stored table has no text to read as raw text; give the corpus")
            self._wanted[path, kind] |= dict.fromkeys(models)

    def table(self, corpora: Corpora, use: Use, model: Linker) -> pd.DataFrame:
        for key in _keys(corpora, use):
            if model not in self._tables[key]:
                self._tables[key] |= self._read(*key, model)
            if self._tables[key][model].empty:
                raise ArglinkError(f"{key[0]}: lists no roles")
        return join_tables([self._tables[key][model] for key in _keys(corpora, use)])

    def forget(self, model: Linker) -> None:
        """Free the tables of a system that is finished."""
        self._stored.pop(model.name, None)
        for key, models in self._wanted.items():
            models.pop(model, None)
            self._tables[key].pop(model, None)

    def _read(self, path: Path, use: Use, model: Linker) -> dict[Linker, pd.DataFrame]:
        """The model's table and, for a baseline, those of the others that want it and have the same annotator."""
        if path.suffix == ".parquet":
            return {model: self._trimmed(model.labelled_table(path))}
        names = [file.stem for file in label_files(path)]
        chosen = sampled(names, self.sample if use == "training" else None, self.seed)
        if has_combiner(model):
            return {model: self._scored(model, path, chosen, use).assign(corpus=corpus_name(path))}
        group = [
            m for m in self._wanted[path, use] if isinstance(m, BaselineModel) and m.scorer is model.scorer
        ]
        tables = document_tables(
            _prepared(path, chosen, use, model), model.scorer, [m.baseline for m in group]
        )
        corpus = pd.Series(corpus_name(path), tables[0].index, "str")
        return {m: _lean(table).assign(corpus=corpus) for m, table in zip(group, tables)}

    def _scored(self, model: Model, path: Path, chosen: set[str], use: Use) -> pd.DataFrame:
        tables = []
        if model.name in self._scores and use != "raw":
            stored = self._stored_table(model.name)
            rows = stored[(stored["corpus"] == corpus_name(path)) & stored["document"].isin(chosen)]
            tables, chosen = [rows] if len(rows) else [], chosen - set(rows["document"].unique())
        for document, answers in _prepared(path, chosen, use, model):
            tables.append(self._trimmed(with_answers(model.table(document, cache=True), answers)))
            tables[-1].attrs = {"model": model.signature}
        return join_tables(tables)

    def _stored_table(self, name: str) -> pd.DataFrame:
        if name not in self._stored:
            self._stored[name] = join_tables([self._trimmed(_labelled(path)) for path in self._scores[name]])
        return self._stored[name]

    def _trimmed(self, table: pd.DataFrame) -> pd.DataFrame:
        return table if self.whole else _lean(table)


def sampled(documents: Sequence[str], size: int | None, seed: int) -> set[str]:
    """So many of the texts, drawn at random. A second annotation goes with its twin."""
    texts = sorted(set(map(twin, documents)))
    drawn = {texts[n] for n in np.random.default_rng(seed).permutation(len(texts))[:size]}
    return {name for name in documents if twin(name) in drawn}


def with_unlisted(decisions: pd.DataFrame, corpora: Corpora) -> pd.DataFrame:
    """Decisions on raw text, and a row with no link for each labelled role that the system did not list."""
    labelled = pd.DataFrame(
        [
            (corpus_name(file), file.stem, *role.predicate, role.roleset, role.name, answer.recoverable)
            for path in paths_of(corpora)
            for file in label_files(path)
            for role, answer in read_answers(file).items()
        ],
        columns=[*ROLE, "recoverable"],
    )
    listed = pd.MultiIndex.from_frame(labelled[ROLE]).isin(pd.MultiIndex.from_frame(decisions[ROLE]))
    places = dict.fromkeys(("candidate", "filler_sentence", "filler_start", "filler_end"), -1)
    missed = labelled[~listed].assign(**places, probability=0.0, linked=False, credit=0.0)
    return pd.concat([decisions, missed], ignore_index=True)


def _lean(table: pd.DataFrame) -> pd.DataFrame:
    """Without the columns that no fit and no decision reads, which every fold would copy."""
    kept = {*DECISION_COLUMNS, *NEEDED_TO_DECIDE, *OWN_COLUMNS, *submodel_columns(table)}
    return table[[name for name in table if name in kept]]


def _labelled(path: Path) -> pd.DataFrame:
    table = read_table(path)
    check_columns(table, LABELS)
    return table


def _keys(corpora: Corpora, use: Use) -> list[tuple[Path, Use]]:
    """Only openroles is read in another way for training than for scoring."""
    paths = [Path(os.path.abspath(path)) for path in paths_of(corpora)] if corpora else []
    return [(p, "scored" if use == "training" and corpus_name(p) != OPEN else use) for p in paths]


def _prepared(path: Path, chosen: set[str], use: Use, model: Linker) -> Iterator[tuple[Document, Answers]]:
    """For training, openroles is read as the model's submodels read it. Raw text has no roles and no corpus."""
    files = label_files(path)
    wanted = [file for file in files if file.stem in chosen]
    for document, answers in labelled_documents(path if wanted == files else wanted):
        if use == "raw":
            yield replace(document, roles=None, corpus=""), defaultdict(lambda: Answer(False), answers)
        elif use == "training" and model.parts.design.tuned:
            yield as_new_text(model.scorer.toolkit, document), answers
        else:
            yield document, answers
