"""Speed and memory, as ratios measured in one run."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from itertools import chain, cycle
from time import perf_counter, process_time
from typing import TypeVar

import pandas as pd
import torch

from ...annotate.encoder.roberta import END, START, Encoder, load_encoder, windows
from ...data.document import Document
from ...data.errors import ArglinkError
from ...data.progress import track
from ...ensemble.combiner.fitting import fit
from ...ensemble.loading import load_model
from ...ensemble.model import Model
from ...ensemble.settings import Settings
from ...ensemble.table import with_answers
from ...ensemble.training.corpora import Corpora, join_tables, labelled_documents
from .commands import Commands, peak_gigabytes

T = TypeVar("T")
Row = tuple[str, float, float, str]
NAN = float("nan")
WARM_UP = "She sold the boat. He arrived."
SHARED = 20_000
"""The most words that the workers are timed on. On fewer, starting them takes much of the time that they save."""
TARGETS = {
    "default on raw text": "at most 2.5, or 4 in float32",
    "large on raw text": "at most 8",
    "a study of one predicate": "near 1",
    "first answer": "at most 2.5",
    "one-sentence documents": "at most 1.5",
    "two workers": "at least 1.8",
    "peak memory": "at most 2.5, on 100,000 words",
}
"""For the ratio of each measure with these words in its name."""


def benchmark(
    corpus: Corpora,
    *,
    words: int = 1000,
    device: str = "cpu",
    precision: str = "auto",
    novel: int = 0,
    quick: bool = False,
) -> pd.DataFrame:
    """Time the shipped models on a corpus, with no cache. Nothing is scored against the labels.

    The times are also given in floors. A floor is one plain 32-bit pass of roberta-base over the same text.
    With one thread on the CPU they are processor time, and otherwise time by the clock.

    Args:
        corpus: A labelled corpus folder, or some of its files.
        words: The corpus's text is repeated to make raw documents of so many words, and of ten times as many,
            to show how time grows with length. The longer is also linked in sentences. Two workers share fifty
            times as many, up to 20,000. 0 leaves all that out.
        device, precision: As for `load`.
        novel: Also give the peak memory of `arglink link` on one document of so many words.
        quick: Leave out `large`, the study of one predicate, and the measures that start other processes.

    Returns:
        A row for each `measure`, with its `seconds`, its `ratio` in some `unit`, and any `target` for that.

    Example:
        print(arglink.benchmark("examples/corpus/data/train/tales", words=0, quick=True))
    """
    labelled = list(labelled_documents(corpus))
    documents = [document for document, _ in labelled]
    if not any(document.words for document in documents):
        raise ArglinkError(f"{corpus}: has no text to time")
    alone = device == "cpu" and torch.get_num_threads() == 1
    timed, load = partial(_timed, process_time if alone else perf_counter), partial(_load, device, precision)
    commands = Commands(device, precision, processor_time=alone)
    memory = [peak_memory(commands, documents, novel)] if novel else []  # first: a process inherits our peak
    seconds, default = timed(partial(load, "default"))
    rows: list[Row] = [("start-up, after imports", seconds, NAN, "")]
    encoder = load_encoder(device)
    encoder.run([START, END])  # its last layers have not been read yet
    floor = timed(partial(plain_pass, encoder, documents))[0]
    rows.append(("floor", floor, 1.0, "floors"))
    spent, tables = timed(partial(_predict, default, documents))
    plain = timed(partial(_predict, load("model1"), documents))[0]
    table = join_tables([with_answers(scores, answers) for scores, (_, answers) in zip(tables, labelled)])
    refit = timed(partial(fit, table))[0]
    rows += [("default", spent, spent / floor, "floors"), ("model1", plain, plain / floor, "floors")]
    rows.append(("refit", refit, refit / spent, "of default"))
    if words:
        sentences = _sentences(documents, 10 * words)
        short, long = (
            timed(partial(default.link, " ".join(some)))[0]
            for some in (_sentences(documents, words), sentences)
        )
        rows.append((f"raw text, {words} words", short, 1.0, "of itself"))
        rows.append((f"raw text, {10 * words} words", long, long / short, "of the shorter"))
    for name in ("default",) if quick else ("default", "large"):
        seconds = timed(partial(_link, default if name == "default" else load(name), documents))[0]
        rows.append((f"{name} on raw text", seconds, seconds / floor, "floors"))
    if not quick:
        for which, roleset in _studied(documents).items():
            measure = f"a study of one predicate, the {which} ({roleset})"
            rows.append((measure, *_study(timed, default, documents, roleset), "of annotation alone"))
        first, importing = commands.first_answer()
        rows.append(("first answer", first, first / importing, "of importing torch"))
        if words:
            apart = commands.each_alone(sentences) - first
            rows.append((f"{len(sentences)} one-sentence documents", apart, apart / long, "of one document"))
            one, two = commands.workers(_sentences(documents, min(50 * words, SHARED)))
            rows.append(("two workers", two, one / two, "times as fast as one"))
    result = with_targets([*rows, *memory])
    result.attrs = {
        "threads": torch.get_num_threads(),
        "device": device,
        "precision": default.precision,
        "words": sum(len(document.words) for document in documents),
        "peak_gigabytes": peak_gigabytes(),
    }
    return result


def peak_memory(commands: Commands, documents: list[Document], words: int) -> Row:
    return f"peak memory, {words} words", *commands.memory(" ".join(_sentences(documents, words))), "GB"


def with_targets(rows: list[Row]) -> pd.DataFrame:
    targets = [next((target for name, target in TARGETS.items() if name in row[0]), "") for row in rows]
    return pd.DataFrame(rows, columns=["measure", "seconds", "ratio", "unit"]).assign(target=targets)


def plain_pass(encoder: Encoder, documents: list[Document]) -> None:
    """All twelve layers over each piece once, in the longest windows that fit, with no output head."""
    for document in track(documents, "floor"):
        pieces = encoder.pieces(document.words)
        for core, _ in windows(pieces, 490, 0, 0):
            encoder.run([START, *chain.from_iterable(pieces[core.start : core.stop]), END])[0][-1].cpu()


def _load(device: str, precision: str, name: str) -> Model:
    model = load_model(name, device=device)
    model.asked_precision = precision
    model.link(WARM_UP, all=True)
    return model


def _predict(model: Model, documents: list[Document]) -> list[pd.DataFrame]:
    tables = [model.table(document) for document in track(documents, model.name)]
    for table in tables:
        model.links(table)
    return tables


def _link(model: Model, documents: list[Document]) -> None:
    for document in track(documents, model.name):
        model.link(document.text)


def _studied(documents: list[Document]) -> dict[str, str]:
    """The roleset that is listed most, and the median one."""
    ranked = Counter(role.roleset for one in documents for role in one.roles or ()).most_common()
    return {"commonest": ranked[0][0], "median": ranked[len(ranked) // 2][0]} if ranked else {}


def _study(
    timed: Callable[..., tuple[float, object]], model: Model, documents: list[Document], roleset: str
) -> tuple[float, float]:
    """The seconds, and their ratio to annotation's, on the documents that have it. Others would not be encoded."""
    texts = [one.text for one in documents if any(role.roleset == roleset for role in one.roles or ())]
    settings, annotate = Settings(predicates=(roleset,)), model.scorer.annotator.annotate
    model.examine_each([], settings)  # finds the predicate's words, which a batch does once
    alone = timed(lambda: [len(annotate(model.read(text))) for text in texts])[0]
    study = timed(lambda: [model.examine_each([model.read(text)], settings) for text in texts])[0]
    return study, study / alone


def _sentences(documents: list[Document], words: int) -> list[str]:
    """So many words, from the documents over and over."""
    found = []
    for sentence in cycle([one.words[s.start : s.stop] for one in documents for s in one.sentences if s]):
        if words <= 0:
            break
        found.append(" ".join(sentence[:words]))
        words -= len(sentence)
    return found


def _timed(clock: Callable[[], float], work: Callable[[], T]) -> tuple[float, T]:
    start = clock()
    result = work()
    return max(clock() - start, 1e-6), result
