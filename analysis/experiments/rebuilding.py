"""Rebuilding every shipped weight from the corpora."""

import logging
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from ...annotate.encoder.precision import choose_precision
from ...data.corpora.names import OPEN
from ...data.errors import ArglinkError
from ...data.files import data_folder
from ...data.formats.isrl import label_files
from ...data.progress import track
from ...ensemble.combiner.fitting import fit
from ...ensemble.model import Model
from ...ensemble.parts import ANNOTATION, MODELS, Parts, part_file
from ...ensemble.table import with_answers
from ...ensemble.table_maker import TableMaker
from ...ensemble.training.corpora import join_tables, labelled_documents, training_corpora
from ...ensemble.training.pretraining import Trainer
from ...submodels.catalogue import PRIORS, tuned_parts
from ...submodels.training.tuned.lessons import as_new_text, is_taught
from ..weights.study import write_study

log = logging.getLogger("arglink")


def rebuild(
    out: str | Path,
    *,
    data: str | Path | None = None,
    seed: int = 0,
    device: str = "cpu",
    models: Sequence[str] = (),
    precision: str = "auto",
) -> None:
    """Train the parts and fit the combiners of the shipped models, from the corpora.

    Args:
        out: Gets the folder `parts`, and a folder for each model. Parts that are already there are kept.
        data: The folder of corpora. By default `ARGLINK_DATA`, or else `data` in the cache.
        seed: Decides all that is random in training.
        device: Where the networks run, such as "cuda".
        models: Make only these, and the parts that they need. By default all three.
        precision: That of the encoder's products when it scores candidates, as in `load`.

    Example:
        arglink.rebuild("rebuilt")
        model = arglink.load("rebuilt/default")
    """
    if unknown := [name for name in models if name not in MODELS]:
        raise ArglinkError(f"there is no shipped model named {unknown[0]!r}; there are {', '.join(MODELS)}")
    precision = choose_precision(precision, device)
    wanted = {name: found for name, found in MODELS.items() if name in models or not models}
    folder, data = Path(out) / "parts", data_folder(data)
    for corpus in training_corpora(data):
        label_files(corpus)  # a missing corpus is named now, and not after hours of training
    trainer = Trainer(data, folder, seed, device, precision)
    for design in dict.fromkeys(design for design, _ in wanted.values()):
        for name in track([*ANNOTATION, *PRIORS, "referential_status", *tuned_parts(design.size)], "parts"):
            if not part_file(folder, name).exists():
                log.info("%s: %s", name, trainer.train(name))
        trainer.forget()
        parts = Parts(folder, design)
        table = training_table(TableMaker(parts, device, precision), data)
        for name, submodels in ((name, found[1]) for name, found in wanted.items() if found[0] == design):
            model = Model(name, fit(table, submodels), parts)
            model.write_manifest(Path(out) / name, "../parts")
            write_study(model, table, Path(out) / name, seed=seed, controls=not design.size)


def training_table(maker: TableMaker, data: Path) -> pd.DataFrame:
    """What the shipped combiners are fitted to. Every score in it is by a member that never saw the document."""
    tables = []
    for document, answers in labelled_documents(training_corpora(data)):
        if not is_taught(document, maker.parts.design):
            continue
        prepared = as_new_text(maker.toolkit, document) if document.corpus == OPEN else document
        scores = maker.table(prepared, list(maker.parts.design.submodels), cache=True)
        tables.append(with_answers(scores, answers, document.meta.get("genre")))
    return join_tables(tables)
