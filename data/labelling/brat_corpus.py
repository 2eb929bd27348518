"""Links corrected in brat, as a corpus in O'Gorman's format."""

import logging
import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from ..document import Document, Entity, Role, Span
from ..errors import ArglinkError
from ..formats.brat import Arc, Characters, read_standoff
from ..formats.isrl import Answer, Answers
from ..formats.isrl_writer import corpus_folder, write_document
from ..progress import track
from .chains import Chains, first_chain

log = logging.getLogger("arglink")
SENTENCE_END = re.compile(r"[.!?…][\"'”’)\]]*\s+")
Resolve = Callable[[Document], tuple[Entity, ...]]
"""Finds a document's coreference."""


def write_brat_corpus(folder: Path, corpus: str | Path, resolve: Resolve | None, *, only_edited: bool) -> int:
    """Write the corpus, and count its documents. Without `resolve`, a filler has just the marked mentions."""
    out = corpus_folder(corpus)
    files = sorted(file for file in folder.glob("*.[aA][nN][nN]") if not file.name.startswith("."))
    if not files:
        raise ArglinkError(f"{folder}: is not a folder with .ann files")
    if unchanged := [file for file in files if not _read(file)[2]]:
        fate = (
            "are left out" if only_edited else "its guesses become gold labels unless you give --only-edited"
        )
        log.warning(
            "%s: %d of %d documents are still as the model wrote them, such as %s, and %s",
            folder, len(unchanged), len(files), unchanged[0].name, fate,
        )  # fmt: skip
    if only_edited and not (files := sorted(set(files) - set(unchanged))):
        raise ArglinkError(f"{folder}: no document has been edited, so there is no corpus to write")
    written = 0
    for file in track(files, "documents"):
        document, fillers, _ = _read(file)
        if document.words:
            write_document(out, file.stem, document, _answers(document, fillers, resolve))
            written += 1
    if written < len(files):
        log.warning("%s: left out %d documents that have no text", folder, len(files) - written)
    return written


def _answers(document: Document, fillers: dict[Role, set[Span]], resolve: Resolve | None) -> Answers:
    """The marked mentions, and then their chains. The model runs only if a mention has no gold chain."""
    sources = []
    if resolve and document.entities is not None:  # in a folder of format 1, every mention is marked
        sources.append(gold := Chains(document))
        if not all(gold.of(span) for spans in fillers.values() for span in spans):
            sources.append(Chains(replace(document, entities=resolve(document))))
    answers = {}
    for role, spans in fillers.items():
        others = {mention for span in spans for mention in first_chain(span, sources)} - spans
        answers[role] = Answer(bool(spans), (*sorted(spans), *sorted(others)))
    return answers


def _read(path: Path) -> tuple[Document, dict[Role, set[Span]], bool]:
    document, arcs, changed = read_standoff(path)
    if document.sentence_starts is None:
        document = document.split(_sentence_starts(document, arcs))
    fillers: dict[Role, set[Span]] = {}
    for arc in arcs:
        mentions = fillers.setdefault(
            Role(_span(document, arc.predicate, path), arc.roleset, arc.role), set()
        )
        if arc.filler:
            mentions.add(_span(document, arc.filler, path))
    return document, fillers, changed


def _tokens(document: Document, characters: Characters) -> range:
    """Those that the characters touch."""
    first = bisect_right(document.offsets, characters[0], key=lambda offsets: offsets[1])
    return range(first, bisect_left(document.offsets, characters[1], key=lambda offsets: offsets[0]))


def _span(document: Document, characters: Characters, path: Path) -> Span:
    tokens = _tokens(document, characters)
    if not tokens or document.sentence_of(tokens[0]) != document.sentence_of(tokens[-1]):
        raise ArglinkError(
            f"{path}: the span at {characters[0]} to {characters[1]} is not within one sentence"
        )
    return document.span(tokens.start, tokens.stop)


def _sentence_starts(document: Document, arcs: list[Arc]) -> list[int]:
    """By punctuation, blank lines and turns, but never inside an annotation."""
    ends = {found.end() for found in SENTENCE_END.finditer(document.text)}
    spans = {span for arc in arcs for span in (arc.predicate, arc.filler) if span}
    inside = {token for span in spans for token in _tokens(document, span)[1:]}
    speakers = document.speakers or [""] * len(document.words)
    starts = []
    for token, (start, _) in enumerate(document.offsets):
        before = document.offsets[token - 1][1]
        abbreviated = document.words[token - 1][:1].isalpha()  # the stop of `Mr.` is part of its token
        stopped = start in ends and not abbreviated and not document.words[token][0].islower()
        parted = document.text.count("\n", before, start) > 1 or speakers[token] != speakers[token - 1]
        if token == 0 or ((stopped or parted) and token not in inside):
            starts.append(token)
    return starts
