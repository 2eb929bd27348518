"""Predicting the listed roles of a corpus."""

from collections import deque
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from .batch.formats import PREDICTIONS
from .batch.job import Job
from .batch.running import Summary, run_batch
from .data.formats.isrl import label_files, read_corpus, read_document, source_file
from .data.formats.item import Item
from .ensemble.rolesets import noting_rolesets
from .ensemble.settings import Settings, Threshold, as_threshold

if TYPE_CHECKING:
    from .ensemble.linker import Linker
    from .ensemble.plugins import PluginNames


def predict(
    corpus: str | Path,
    out: str | Path,
    *,
    model: "str | Path | Linker" = "default",
    device: str = "cpu",
    precision: str = "auto",
    always_link: bool = False,
    threshold: Threshold = None,
    weights_of: str = "",
    scheduler: str | None = None,
    workers: int | None = 1,
    plugins: "PluginNames" = (),
) -> Summary:
    """Decide on the roles that a corpus lists, and write `<doc>.predicted.json` for each document.

    A second run skips the documents that have predictions from the same model, options and input.

    Args:
        corpus: A folder `…/data/<split>/<corpus>` in O'Gorman's format.
        out: The folder of predictions.
        model: A model or a baseline: its name, its folder, or itself.
        device: Where the networks run, such as "cuda".
        precision: As for `load`.
        always_link: Link every role that has a candidate, for link-only scoring.
        threshold: The least probability of a link, or "precise". By default, the model's own.
        weights_of: The training corpus whose own weights to use. By default, the one named like `corpus`, if any.
        scheduler: The address of a Dask scheduler, whose workers then do the linking.
        workers: As for `link_files`.
        plugins: The plug-ins that the model was trained with, as for `load`.

    Returns:
        How many documents were done and skipped, and those that failed.

    Example:
        arglink.predict("examples/corpus/data/train/tales", "predictions")
    """
    settings = Settings(threshold=as_threshold(threshold), corpus=weights_of, always_link=always_link)
    job = Job(model, device, settings, plugins, precision)
    files = label_files(corpus)
    if not any(source_file(file).is_file() for file in files):
        read_corpus(corpus)  # says once, and not for each document, where the text belongs
    items = (Item.attempt(file.stem, str(file), partial(read_document, file)) for file in files)
    summary = run_batch(job, noting_rolesets(items), Path(out), PREDICTIONS, scheduler, len(files), workers)
    if not summary.failed:
        deque(read_corpus(corpus), maxlen=0)  # for its one warning, which counts the corpus's flaws
    return summary
