"""AMR release files: sentences by id, with their tokens and graphs."""

import re
from collections.abc import Collection, Iterator
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

import penman

from ..errors import ArglinkError
from ..files import MAX_DEPTH, read_lines
from .tokens import tokenise

_MARKED = re.compile(r"^@([-:/_]+)@?$|^([-:/_]+)@$")
"""Punctuation that was split from a word, such as `@-@`."""


class Amr(NamedTuple):
    words: tuple[str, ...]
    tokenised: bool
    """Whether the words are those of a `::tok` line, which alignments and O'Gorman's offsets count."""
    notation: str
    place: str

    def graph(self) -> penman.Graph:
        brackets = re.findall(r"[()]", re.sub(r'"(?:[^"\\\n]|\\.)*"', "", self.notation))
        depths = list(accumulate(1 if bracket == "(" else -1 for bracket in brackets))
        if max(depths, default=0) > MAX_DEPTH:
            raise ArglinkError(f"{self.place}: the graph nests deeper than {MAX_DEPTH}, the limit")
        if depths.count(0) != 1 or depths[-1] != 0 or not self.notation.rstrip().endswith(")"):
            raise ArglinkError(f"{self.place}: expected one graph, with brackets that match")
        try:
            return penman.decode(self.notation)
        except (penman.PenmanError, ValueError) as error:
            raise ArglinkError(f"{self.place}: broken graph: {getattr(error, 'message', error)}") from error


def read_amrs(source: Path, ids: Collection[str]) -> dict[str, Amr]:
    """Those of the wanted sentences that a file holds, or the `.txt` and `.amr` files under a folder.

    A release has each sentence several times over. A copy with tokens is preferred.
    """
    found: dict[str, Amr] = {}
    for path in _files(source):
        for line, fields, notation in _records(path):
            if (id := fields.get("id", "")) not in ids:
                continue
            written = fields.get("tok", "").strip(" \t").split(" ")  # other spaces are within tokens
            tokens = tuple(_MARKED.sub(r"\1\2", token) for token in written if token)
            words = tokens or tuple(tokenise(fields.get("snt", "")))
            amr = Amr(words, bool(tokens), notation, f"{path}: line {line}")
            if not words:
                raise ArglinkError(f"{amr.place}: {id} has no text, in a `# ::tok` or `# ::snt` line")
            first = found.setdefault(id, amr)
            if amr.tokenised and not first.tokenised:
                found[id] = amr
            elif amr.tokenised == first.tokenised and words != first.words:
                raise ArglinkError(
                    f"{amr.place}: {id} has other words than at {first.place}; give one release"
                )
    return found


def _files(source: Path) -> list[Path]:
    if not source.is_dir():
        return [source]
    aligned = source / "data" / "alignments" / "unsplit"
    paths = sorted((aligned if aligned.is_dir() else source).rglob("[!.]*"))
    if files := [path for path in paths if path.suffix.lower() in (".txt", ".amr") and path.is_file()]:
        return files
    raise ArglinkError(
        f"{source}: holds no .txt or .amr files; give an AMR release's data/alignments/unsplit"
    )


def _records(path: Path) -> Iterator[tuple[int, dict[str, str], str]]:
    """The first line, the metadata and the graph's notation of each sentence."""
    start = 0
    fields: dict[str, str] = {}
    graph: list[str] = []
    for number, line in enumerate(read_lines(path), 1):
        if line.lstrip().startswith("#"):
            new = _metadata(line)
            if new and (graph or ("id" in new and "id" in fields)):
                yield start, fields, "\n".join(graph)
                fields, graph = {}, []
            start = number if "id" in new else start
            fields |= new
        elif line.strip():
            graph.append(line)
    yield start, fields, "\n".join(graph)


def _metadata(line: str) -> dict[str, str]:
    """A line may hold several `::key value` pairs, but a sentence runs to its end and may contain `::`."""
    head, *text = re.split(r"::(tok|snt)(?:\s|$)", line, maxsplit=1)
    return dict([*re.findall(r"::(\S+)\s*((?!::)\S*)", head), *([(text[0], text[1])] if text else [])])
