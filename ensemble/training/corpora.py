"""Labelled corpora: their documents, and their tables as one."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import pandas as pd

from ...data.corpora.names import STAND_IN
from ...data.corpora.splits import open_corpus, people_corpora
from ...data.document import Document
from ...data.errors import ArglinkError
from ...data.formats.isrl import Answers, label_files, read_answers, read_corpus
from ...data.progress import track
from ..rolesets import warn_of_rolesets
from ..table import optional_columns, origin

Corpora = str | Path | Sequence[str | Path]


def paths_of(corpora: Corpora) -> list[Path]:
    return [Path(corpora)] if isinstance(corpora, str | Path) else [Path(corpus) for corpus in corpora]


def training_corpora(data: Path) -> list[Path]:
    """What the shipped combiners are fitted to."""
    return [open_corpus(data, "train"), open_corpus(data, "train", STAND_IN), *people_corpora(data)]


def labelled_documents(corpora: Corpora) -> Iterator[tuple[Document, Answers]]:
    """Each document with its gold answers. All the labels are checked before the first is given.

    One warning counts the rolesets that PropBank lacks.
    """
    paths = paths_of(corpora)
    documents = [document for path in paths for document in read_corpus(path)]
    answers = [read_answers(file) for path in paths for file in label_files(path)]
    warn_of_rolesets(Counter(role.roleset for document in documents for role in document.roles or ()))
    yield from track(zip(documents, answers), "documents", len(documents))


def join_tables(tables: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """The tables one after another. `attrs["model"]` keeps the origin of each, if any has one."""
    if not tables:
        raise ArglinkError("no corpus was given")
    optional = [set(optional_columns(part)) for part in tables]
    partial = sorted(set.union(*optional) - set.intersection(*optional))  # an older table lacks them
    table = pd.concat(tables, ignore_index=True).drop(columns=partial)
    if "genre" in table:  # a table stored without genres may be among them
        table["genre"] = table["genre"].fillna("")
    if any("model" in part.attrs for part in tables):
        table.attrs = table.attrs | {"model": "&".join(dict.fromkeys(map(origin, tables)))}
    again = table[table.duplicated(["corpus", "document", "gap", "candidate"])]
    if len(again):
        raise ArglinkError(f"{again['corpus'].iloc[0]}/{again['document'].iloc[0]} is given twice")
    if {"semeval", "semeval-longdocs"} <= set(table["corpus"].unique()):
        raise ArglinkError("semeval-longdocs is the same text as semeval: use one of them")
    return table
