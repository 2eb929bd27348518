"""Rebuilding every shipped weight from the corpora."""

import logging
from pathlib import Path

from ...data.files import data_folder
from ...data.progress import track
from ...ensemble.combiner.fitting import fit
from ...ensemble.model import Model
from ...ensemble.parts import ANNOTATION, MODELS, SUBMODELS, Parts
from ...ensemble.table import with_answers
from ...ensemble.table_maker import TableMaker
from ...ensemble.training.corpora import join_tables, labelled_documents, training_corpora
from ...ensemble.training.pretraining import pretrain
from ..weights.study import write_study

log = logging.getLogger("arglink")


def rebuild(out: str | Path, *, data: str | Path | None = None, seed: int = 0, device: str = "cpu") -> None:
    """Train the parts and fit the combiners of the shipped models, from the corpora.

    Args:
        out: Gets the folder `parts`, and a folder for each model. Parts that are already there are kept.
        data: The folder of corpora. By default `ARGLINK_DATA`, or else `data` in the cache.
        seed: Decides all that is random in training.
        device: Where the networks run, such as "cuda".

    Example:
        arglink.rebuild("rebuilt")
        model = arglink.load("rebuilt/default")
    """
    parts, corpora = Parts(Path(out) / "parts"), training_corpora(data_folder(data))
    for name in track(ANNOTATION + SUBMODELS, "parts"):
        if not parts.file(name).exists():
            log.info("%s: %s", name, pretrain(name, parts.folder, data=data, seed=seed, device=device))
    scorer = TableMaker(parts, device)
    documents = labelled_documents(corpora)
    table = join_tables(
        [with_answers(scorer.table(d, SUBMODELS, cache=True), answers) for d, answers in documents]
    )
    for name, submodels in MODELS.items():
        model = Model(name, fit(table, submodels), parts)
        model.write_manifest(Path(out) / name, "../parts")
        write_study(model, table, Path(out) / name, seed=seed)
