"""Links corrected in brat, as a corpus in O'Gorman's format."""

import logging
import re
from bisect import bisect_left, bisect_right
from pathlib import Path

from ..document import Document, Role, Span
from ..errors import ArglinkError
from .brat import Arc, Characters, read_standoff
from .isrl import Answer
from .isrl_writer import corpus_folder, write_document

log = logging.getLogger("arglink")
SENTENCE_END = re.compile(r"[.!?…][\"'”’)\]]*\s+")


def import_brat(folder: str | Path, corpus: str | Path) -> int:
    """Write a corpus `…/data/<split>/<corpus>` from a brat folder, and count its documents.

    If one of them is at fault, nothing is written.
    """
    out = corpus_folder(corpus)
    files = sorted(file for file in Path(folder).glob("*.[aA][nN][nN]") if not file.name.startswith("."))
    if not files:
        raise ArglinkError(f"{folder}: is not a folder with .ann files")
    if unchanged := sum(not _read(file)[2] for file in files):
        log.warning("%s: %d of %d documents are still as the model wrote them", folder, unchanged, len(files))
    written = 0
    for file in files:
        document, fillers, _ = _read(file)
        if document.words:
            answers = {role: Answer(bool(spans), tuple(sorted(spans))) for role, spans in fillers.items()}
            write_document(out, file.stem, document, answers)
            written += 1
    if written < len(files):
        log.warning("%s: left out %d documents that have no text", folder, len(files) - written)
    return written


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
