"""Scoring corpora, and training models on them."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import pandas as pd

from ...data.document import Document
from ...data.errors import ArglinkError
from ...data.formats.isrl import Answers, label_files, read_answers, read_corpus
from ...data.location import locate
from ...data.progress import track
from ...submodels.protocol import Submodel
from ..combiner.fitting import fit
from ..constructions import Taxonomy
from ..model import Model, load_model
from ..table import read_table, with_answers, with_constructions

Corpora = str | Path | Sequence[str | Path]


def paths_of(corpora: Corpora) -> list[Path]:
    return [Path(corpora)] if isinstance(corpora, str | Path) else [Path(corpus) for corpus in corpora]


def training_corpora(data: Path) -> list[Path]:
    """What the shipped combiners are fitted to."""
    isrl, msamr = locate(data, "isrl") / "data", locate(data, "msamr-open") / "data"
    return [isrl / "train" / "semeval", msamr / "train" / "msamr", msamr / "validation" / "msamr"]


def labelled_documents(corpora: Corpora) -> Iterator[tuple[Document, Answers]]:
    """Every file's labels are checked before the first document is given."""
    paths = paths_of(corpora)
    documents = [document for path in paths for document in read_corpus(path)]
    answers = [read_answers(file) for path in paths for file in label_files(path)]
    yield from track(zip(documents, answers), "documents", len(documents))


def score_table(
    corpora: Corpora, model: str | Path | Model = "default", *, submodels: Sequence[Submodel] = ()
) -> pd.DataFrame:
    """The score table of corpora, with gold labels. A path may also be a table that `write_table` stored.

    `submodels` are your own, and add a column each. Those of the model are cached on disk.
    """
    model = model if isinstance(model, Model) else load_model(model)
    paths = paths_of(corpora)
    stored = [path for path in paths if path.suffix == ".parquet"]
    if stored and submodels:
        raise ArglinkError(
            f"{stored[0]}: a stored table has no text for your submodels to read; give the corpus"
        )
    tables = [read_table(path) for path in stored]
    for document, answers in labelled_documents([path for path in paths if path not in stored]):
        table = model.scorer.table(document, [*model.submodels, *submodels], cache=True)
        tables.append(with_answers(table, answers))
    table = join_tables(tables)
    table.attrs = {"model": model.signature}
    return with_constructions(table, model.taxonomy) if model.taxonomy else table


def join_tables(tables: Sequence[pd.DataFrame]) -> pd.DataFrame:
    if not tables:
        raise ArglinkError("no corpus was given")
    table = pd.concat(tables, ignore_index=True)
    again = table[table.duplicated(["corpus", "document", "gap", "candidate"])]
    if len(again):
        raise ArglinkError(f"{again['corpus'].iloc[0]}/{again['document'].iloc[0]} is given twice")
    if {"semeval", "semeval-longdocs"} <= set(table["corpus"].unique()):
        raise ArglinkError("semeval-longdocs is the same text as semeval: use one of them")
    return table


def train(
    corpora: Corpora,
    model: str | Path | Model = "default",
    *,
    name: str = "custom",
    submodels: Sequence[Submodel] = (),
    taxonomy: Taxonomy | None = None,
) -> Model:
    """A new combiner over the parts and submodels of `model`, and over your own `submodels`."""
    base = model if isinstance(model, Model) else load_model(model)
    table = score_table(corpora, base, submodels=submodels)
    table = with_constructions(table, taxonomy) if taxonomy else table
    own = [*(submodel for submodel in base.submodels if not isinstance(submodel, str)), *submodels]
    combiner = fit(table, [*base.combiner.submodels, *(submodel.name for submodel in submodels)])
    return Model(
        name, combiner, base.parts, device=base.device, submodels=own, taxonomy=taxonomy or base.taxonomy
    )
