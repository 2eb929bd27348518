"""LitBank: the openings of 100 novels, with coreference for people and places, and who speaks."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from ..document import Document, Mention
from ..files import read_text
from ..location import locate

SHERLOCK_HOLMES = ("1661_", "2852_")
"""Other chapters than SemEval's, so no comparison of text finds them, but with its characters."""


def read_litbank(data: Path, split: str) -> Iterator[Document]:
    """LitBank has no fixed split: in name order, each tenth novel is `test` and the one after it `dev`.

    There is no syntax, so a mention's head is its last token until a parser says better.
    """
    files = sorted((locate(data, "litbank") / "coref" / "tsv").glob("*.txt"))
    for number, file in enumerate(files):
        if {0: "test", 1: "dev"}.get(number % 10, "train") != split or file.name.startswith(SHERLOCK_HOLMES):
            continue
        document = Document.from_sentences(file.stem, [line.split() for line in read_text(file).splitlines()])
        entities = sorted(tuple(sorted(chain)) for chain in _chains(document, file).values())
        yield replace(document, entities=tuple(entities))


def read_quotations(data: Path, document: Document) -> list[tuple[range, str]]:
    """The tokens of each quotation in a document, with the name of its speaker."""
    rows = _rows(locate(data, "litbank") / "quotations" / "tsv" / f"{document.id}.ann")
    speakers = {row[1]: row[2] for row in rows if row[0] == "ATTRIB"}
    return [(_tokens(document, row), speakers[row[1]]) for row in rows if row[0] == "QUOTE"]


def _chains(document: Document, file: Path) -> dict[str, list[Mention]]:
    rows = _rows(file.with_suffix(".ann"))
    names = {row[1]: row[2] for row in rows if row[0] == "COREF"}
    chains = defaultdict(list)
    for row in rows:
        if row[0] == "MENTION":
            tokens = _tokens(document, row)
            chains[names.get(row[1], row[1])].append(Mention(tokens.start, tokens.stop, tokens.stop - 1))
    return chains


def _rows(path: Path) -> list[list[str]]:
    return [line.split("\t") for line in read_text(path).splitlines()]


def _tokens(document: Document, row: list[str]) -> range:
    first, start, last, end = map(int, row[2:6])
    return range(document.sentences[first].start + start, document.sentences[last].start + end + 1)
