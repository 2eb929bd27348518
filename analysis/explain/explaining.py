"""From a text, a corpus or a score table to its explanations."""

import logging
from collections import Counter
from pathlib import Path

import pandas as pd

from ...data.document import Document
from ...data.errors import ArglinkError
from ...data.files import read_xml
from ...data.formats.isrl import label_files, read_answers, read_corpus
from ...data.inputs.documents import read_documents
from ...data.inputs.finding import Inputs
from ...data.inputs.language import NOT_ENGLISH, looks_english
from ...data.inputs.options import InputOptions
from ...data.progress import track
from ...ensemble.combiner.combiner import Combiner
from ...ensemble.rolesets import warn_of_rolesets
from ...ensemble.table import read_table, signature_on, with_answers
from ...ensemble.training.corpora import Corpora, join_tables, paths_of
from ..sources import ModelName, Source, as_model, check_columns
from ..weights.constructions import Overrides, override
from ..weights.tables import fitted_signature
from .explanations import Explanations
from .report.page import render

log = logging.getLogger("arglink")


def explain(
    text: str | Document | None = None,
    model: ModelName | Combiner = "default",
    *,
    corpus: Source | None = None,
    constructions: Overrides = None,
    inputs: Inputs | None = None,
    input_format: str | None = None,
    text_column: str = "",
    id_column: str = "",
    transcript: bool = False,
) -> Explanations:
    """Split every decision on a text or a corpus among the submodels, by exact Shapley values.

    Args:
        text: Raw text, or a document. Give this, `corpus` or `inputs`.
        model: A model or, for a score table, a combiner from `arglink.fit`.
        corpus: Corpus folders, stored score tables, or a score table.
        constructions: Your own constructions: a taxonomy, or edited rows of `arglink.constructions`.
        inputs: Your own files and folders.
        input_format, text_column, id_column, transcript: How to read `inputs`, as for `link_each`.

    Returns:
        The decisions, with their values, contrasts, evidence and report.

    Example:
        arglink.explain("Bill left for Paris. He arrived at noon.").html("report.html")
    """
    if sum(one is not None for one in (text, corpus, inputs)) != 1 or not isinstance(
        text, str | Document | None
    ):
        raise ArglinkError(
            "explain takes either a text, `inputs=` with your files, or `corpus=` with folders or a score table"
        )
    stored = None if corpus is None else _stored(corpus)
    if isinstance(model, Combiner):
        if stored is None:
            raise ArglinkError("a bare combiner can explain only a score table; give a model")
        return Explanations(
            model,
            _overridden(stored, constructions, model),
            signature_on(stored, fitted_signature(model)),
            render=render,
        )
    base, answers = as_model(model), {}
    if stored is not None:
        table, documents = override(stored, base.taxonomy), []
    elif inputs is not None:
        options = InputOptions(input_format, text_column, id_column, transcript)
        if not (documents := list(read_documents(inputs, base.read, options))):
            raise ArglinkError("the input holds no document")
        table = join_tables([base.table(document) for document in track(documents, "documents")])
    elif corpus is None or isinstance(corpus, pd.DataFrame):
        documents = [text if isinstance(text, Document) else base.read(str(text))]
        if isinstance(text, str) and not looks_english(text):
            log.warning("%s: %s", documents[0].id, NOT_ENGLISH)
        table = base.table(documents[0])
    else:
        documents = [document for path in paths_of(corpus) for document in read_corpus(path)]
        files = [file for path in paths_of(corpus) for file in label_files(path)]
        if any(read_xml(file).find("implicit[@recoverable]") is not None for file in files):
            answers = {(d.corpus, d.id): read_answers(file) for d, file in zip(documents, files)}
        tables = []
        for document in track(documents, "documents"):
            rows = base.table(document, cache=True)
            tables.append(with_answers(rows, answers[document.corpus, document.id]) if answers else rows)
        table = join_tables(tables)
    warn_of_rolesets(Counter(role.roleset for one in documents for role in one.roles or ()))
    return Explanations(
        base.combiner,
        _overridden(table, constructions, base.combiner),
        signature_on(table, base.signature),
        base,
        {(document.corpus, document.id): document for document in documents},
        answers,
        cache=corpus is not None,
        render=render,
    )


def _stored(corpus: Corpora | pd.DataFrame) -> pd.DataFrame | None:
    if isinstance(corpus, pd.DataFrame):
        check_columns(corpus)
        return corpus
    paths = paths_of(corpus)
    stored = [path for path in paths if Path(path).suffix == ".parquet"]
    if 0 < len(stored) < len(paths):
        raise ArglinkError(f"{stored[0]}: explain stored tables or corpora, but not both at once")
    return join_tables([read_table(path) for path in stored]) if stored else None


def _overridden(table: pd.DataFrame, constructions: Overrides, combiner: Combiner) -> pd.DataFrame:
    changed = override(table, constructions)
    new = set(changed["construction"].unique()) - set(table["construction"].unique()) - set(combiner.counts)
    if new:
        log.warning(
            "the model was not trained on these, which get its shared weights: %s", ", ".join(sorted(new))
        )
    return changed
