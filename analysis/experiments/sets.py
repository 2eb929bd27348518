"""The sets of a comparison, read as one table for each system."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd

from ...data.corpora.names import OPEN
from ...data.document import Document
from ...data.errors import ArglinkError
from ...data.formats.isrl import Answer, Answers, corpus_name, label_files, read_answers, twin
from ...ensemble.linker import Linker, labelled_tables
from ...ensemble.model import Model, has_combiner
from ...ensemble.table import LABELS, read_table, with_answers
from ...ensemble.training.corpora import Corpora, join_tables, labelled_documents, paths_of
from ...submodels.training.tuned.lessons import as_new_text, is_taught
from ..baselines.model import BaselineModel
from ..baselines.tables import document_tables
from ..sources import check_columns, check_names

Use = Literal["scored", "training", "raw"]
ROLE = ["corpus", "document", "sentence", "start", "end", "roleset", "role"]


class Sets:
    """Reads each corpus once for all the systems that will need it. Call `want` for every set, and then `table`.

    Args:
        models: All the systems.
        sample: Train on so many documents of openroles, and not on all.
        seed: Decides which.
        scores: By a model's name, stored score tables whose documents it need not score again.
    """

    def __init__(
        self, models: Sequence[Linker], sample: int | None, seed: int, scores: Mapping[str, Corpora]
    ) -> None:
        if sample is not None and sample < 1:
            raise ArglinkError(f"the sample is a number of documents, at least 1, and not {sample}")
        check_names(list(scores), [m.name for m in models if has_combiner(m)], "model with a combiner named")
        self.sample, self.seed = sample, seed
        self._stored = {
            name: join_tables([read_table(path) for path in paths_of(given)])
            for name, given in scores.items()
        }
        for table in self._stored.values():
            check_columns(table, LABELS)
        self._wanted: dict[tuple[Path, Use], dict[Linker, None]] = defaultdict(dict)
        self._tables: dict[tuple[Path, Use], dict[Linker, pd.DataFrame]] = {}

    def want(self, corpora: Corpora, use: Use, models: Iterable[Linker]) -> None:
        for path, kind in _keys(corpora, use):
            label_files(path)  # a wrong path is named before minutes of work
            if kind == "raw" and path.suffix == ".parquet":
                raise ArglinkError(f"{path}: a stored table has no text to read as raw text; give the corpus")
            self._wanted[path, kind] |= dict.fromkeys(models)

    def table(self, corpora: Corpora, use: Use, model: Linker) -> pd.DataFrame:
        for key in _keys(corpora, use):
            if key not in self._tables:
                self._tables[key] = self._read(*key, list(self._wanted[key]))
            if self._tables[key][model].empty:
                raise ArglinkError(f"{key[0]}: lists no roles")
        return join_tables([self._tables[key][model] for key in _keys(corpora, use)])

    def _read(self, path: Path, use: Use, models: Sequence[Linker]) -> dict[Linker, pd.DataFrame]:
        if path.suffix == ".parquet":
            return dict(zip(models, labelled_tables(path, models)))
        names = [file.stem for file in label_files(path)]
        chosen = sampled(names, self.sample if use == "training" else None, self.seed)
        found: dict[Linker, pd.DataFrame] = {}
        groups = defaultdict(list)
        for model in models:
            if has_combiner(model):
                found[model] = self._scored(model, path, chosen, use)
            elif isinstance(model, BaselineModel):
                groups[model.scorer].append(model)
        for scorer, group in groups.items():
            documents = _prepared(path, chosen, use, group[0])
            found |= zip(group, document_tables(documents, scorer, [model.baseline for model in group]))
        return {m: table.assign(corpus=corpus_name(path)) for m, table in found.items()}

    def _scored(self, model: Model, path: Path, chosen: set[str], use: Use) -> pd.DataFrame:
        tables, stored = [], self._stored.get(model.name)
        if stored is not None and use != "raw":
            rows = stored[(stored["corpus"] == corpus_name(path)) & stored["document"].isin(chosen)]
            tables, chosen = [rows] if len(rows) else [], chosen - set(rows["document"].unique())
        for document, answers in _prepared(path, chosen, use, model):
            tables.append(with_answers(model.table(document, cache=True), answers))
            tables[-1].attrs = {"model": model.signature}
        return join_tables(tables)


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


def _keys(corpora: Corpora, use: Use) -> list[tuple[Path, Use]]:
    """Only openroles is read in another way for training than for scoring."""
    paths = [Path(os.path.abspath(path)) for path in paths_of(corpora)] if corpora else []
    return [(p, "scored" if use == "training" and corpus_name(p) != OPEN else use) for p in paths]


def _prepared(path: Path, chosen: set[str], use: Use, model: Linker) -> Iterator[tuple[Document, Answers]]:
    """For training, openroles is read as the model's submodels read it. Raw text has no roles and no corpus."""
    for document, answers in labelled_documents(path) if chosen else ():
        if document.id not in chosen:
            continue
        if use == "raw":
            yield replace(document, roles=None, corpus=""), defaultdict(lambda: Answer(False), answers)
        elif use == "training" and model.parts.design.tuned:
            if is_taught(document, model.parts.design):
                yield as_new_text(model.scorer.toolkit, document), answers
        else:
            yield document, answers
