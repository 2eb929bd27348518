"""Speed and memory, as ratios measured in one run."""

import sys
from collections.abc import Callable
from functools import partial
from itertools import chain, cycle, islice
from pathlib import Path
from time import perf_counter

import pandas as pd
import torch

from ...annotate.encoder.roberta import END, START, Encoder, windows
from ...data.document import Document
from ...data.progress import track
from ...ensemble.combiner.fitting import fit
from ...ensemble.loading import load_model
from ...ensemble.model import Model
from ...ensemble.parts import MODELS
from ...ensemble.table import with_answers
from ...ensemble.training.corpora import join_tables, labelled_documents


def benchmark(corpus: str | Path, *, words: int = 1000, device: str = "cpu") -> pd.DataFrame:
    """Time the shipped models on a corpus, with no cache. Nothing is scored against the labels.

    The times are also given in floors. A floor is one plain pass of the encoder over the same text.

    Args:
        corpus: A labelled corpus folder.
        words: The corpus's text is repeated to make raw documents of so many words, and of ten times as many,
            to show how time grows with length. 0 leaves that out.
        device: Where the networks run.

    Returns:
        A row for each `measure`, with its `seconds`, and its `ratio` in some `unit`.

    Example:
        print(arglink.benchmark("examples/corpus/data/train/tales", words=0))
    """
    labelled = list(labelled_documents(corpus))
    documents, start = [document for document, _ in labelled], perf_counter()
    models = {name: load_model(name, device=device) for name in MODELS}
    models["default"].link("She sold the boat. He arrived.")
    models["model1"].scorer = models["default"].scorer
    rows = [("start-up, after imports", perf_counter() - start, float("nan"), "")]
    encoder = models["default"].scorer.annotator.encoder
    floor = _time(lambda: plain_pass(encoder, documents))
    rows.append(("floor", floor, 1.0, "floors"))
    tables: dict[str, list[pd.DataFrame]] = {}
    for name, model in models.items():
        start = perf_counter()
        tables[name] = [_predict(model, document) for document in track(documents, name)]
        seconds = perf_counter() - start
        rows.append((name, seconds, seconds / floor, "floors"))
    table = join_tables(
        [with_answers(scores, answers) for scores, (_, answers) in zip(tables["default"], labelled)]
    )
    refit = _time(lambda: fit(table))
    rows.append(("refit", refit, refit / rows[2][1], "of default"))
    if words:
        texts = [
            " ".join(islice(cycle(chain(*(d.words for d in documents))), count))
            for count in (words, 10 * words)
        ]
        short, long = (_time(partial(models["default"].link, text)) for text in texts)
        rows += [
            (f"raw text, {words} words", short, 1.0, "of itself"),
            (f"raw text, {10 * words} words", long, long / short, "of the shorter"),
        ]
    result = pd.DataFrame(rows, columns=["measure", "seconds", "ratio", "unit"])
    result.attrs = {"threads": torch.get_num_threads(), "device": device, "peak_gigabytes": _peak_memory()}
    return result


def plain_pass(encoder: Encoder, documents: list[Document]) -> None:
    """All twelve layers over each piece once, in the longest windows that fit, with no output head."""
    for document in track(documents, "floor"):
        pieces = encoder.pieces(document.words)
        for core, _ in windows(pieces, 490, 0, 0):
            encoder.run([START, *chain.from_iterable(pieces[core.start : core.stop]), END])[0][-1].cpu()


def _predict(model: Model, document: Document) -> pd.DataFrame:
    table = model.table(document)
    model.links(table)
    return table


def _time(work: Callable[[], object]) -> float:
    start = perf_counter()
    work()
    return perf_counter() - start


def _peak_memory() -> float | None:
    if sys.platform == "win32":
        return None
    import resource

    return (
        resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9
    )
