"""The table of roles and candidates, with each baseline's own columns in place of the submodels'."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from ...data.document import Document
from ...data.errors import ArglinkError
from ...data.formats.isrl import Answers
from ...ensemble.description import describe
from ...ensemble.table import with_answers
from ...ensemble.table_maker import TableMaker
from ...ensemble.training.corpora import Corpora, join_tables, labelled_documents, paths_of
from ...submodels.discourse import Discourse
from .indexed import IndexedDiscourse
from .knowledge import shipped_knowledge
from .protocol import Baseline


def document_table(discourse: Discourse, baseline: Baseline) -> pd.DataFrame:
    gaps = discourse.gaps()
    return describe(discourse, gaps).assign(
        **baseline.columns(IndexedDiscourse(discourse, shipped_knowledge()), gaps)
    )


def corpus_tables(corpora: Corpora, scorer: TableMaker, baselines: Sequence[Baseline]) -> list[pd.DataFrame]:
    """Each baseline's table, with gold labels, from one reading of the corpora. Annotations are cached on disk."""
    for path in paths_of(corpora):
        if path.suffix == ".parquet":
            raise ArglinkError(f"{path}: a stored table has no text for a baseline to read; give the corpus")
    return document_tables(labelled_documents(corpora), scorer, baselines)


def document_tables(
    documents: Iterable[tuple[Document, Answers]], scorer: TableMaker, baselines: Sequence[Baseline]
) -> list[pd.DataFrame]:
    shared, own = [], []
    for document, answers in documents:
        discourse = scorer.discourse(document, cache=True)
        indexed, gaps = IndexedDiscourse(discourse, shipped_knowledge()), discourse.gaps()
        shared.append(with_answers(describe(discourse, gaps), answers))
        own.append([baseline.columns(indexed, gaps) for baseline in baselines])
    table = join_tables(shared)
    return [
        table.assign(**{name: np.concatenate([part[name] for part in parts]) for name in parts[0]})
        for parts in zip(*own)
    ]
