"""The formats in which a batch stores each document's links."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from ..data.document import Document
from ..data.formats import brat
from ..data.formats.predictions import write_predictions
from ..data.labelling.sheet import roleset_note
from ..ensemble.rolesets import shipped_lexicon

if TYPE_CHECKING:
    from ..ensemble.links import Link


@dataclass(frozen=True)
class Format:
    name: str
    suffixes: tuple[str, ...]
    render: Callable[[Document, "list[Link]"], tuple[bytes, ...]]
    """The content for each suffix."""
    shared: Mapping[str, bytes] = field(default_factory=dict)
    """Files for the folder as a whole."""
    edited: bool = False
    """People correct these files, so a change is work to keep and not damage to mend."""
    escape: str = "%"
    """What starts the code of a character that a file's name cannot hold. brat's client would decode `%20`."""
    misread: str = ""
    """A pattern for further characters that need that code."""
    corpus_names: bool = False
    """Ids are the stems of a corpus's files, and the results must have the same."""


def _jsonl(_: Document, links: "list[Link]") -> tuple[bytes]:
    from .outputs import to_jsonl

    return (to_jsonl(links),)


def _csv(_: Document, links: "list[Link]") -> tuple[bytes]:
    from .outputs import CSV_HEADER, to_csv

    return (CSV_HEADER + to_csv(links),)


def _parquet(_: Document, links: "list[Link]") -> tuple[bytes]:
    from .outputs import to_parquet

    return (to_parquet(links),)


def _brat(document: Document, links: "list[Link]") -> tuple[bytes, ...]:
    return brat.standoff(
        document,
        [
            brat.Arc(
                (link.predicate.start, link.predicate.end),
                link.roleset,
                link.role,
                (link.filler.start, link.filler.end) if link.filler else None,
            )
            for link in links
        ],
        partial(roleset_note, shipped_lexicon()),
    )


def _predictions(_: Document, links: "list[Link]") -> tuple[bytes]:
    with TemporaryDirectory() as folder:
        path = Path(folder, "predicted.json")
        write_predictions(path, {link.key: link.filler.tokens for link in links if link.filler})
        return (path.read_bytes(),)


FORMATS = {
    "jsonl": Format("jsonl", (".jsonl",), _jsonl),
    "csv": Format("csv", (".csv",), _csv),
    "parquet": Format("parquet", (".parquet",), _parquet),
    "brat": Format(
        "brat",
        brat.SUFFIXES,
        _brat,
        {"annotation.conf": brat.CONFIGURATION},
        edited=True,
        escape="~",
        misread=brat.MISREAD,
    ),
}
PREDICTIONS = Format("predictions", (".predicted.json",), _predictions, corpus_names=True)
