"""openroles: arglink's model-labelled corpus, joined from its stand-off labels and the corpora that hold its text.

The stand-off files hold no text and no gold chain. Where a filler has no gold chain, its row lists the other
mentions that arglink's coreference found, so the join needs no model. docs/openroles.md describes the files.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path, PurePath
from typing import NamedTuple

from ..document import Document
from ..errors import ArglinkError
from ..files import digest, read_json
from ..formats.conllu import read_conllu
from ..formats.isrl_writer import document_files, source_text
from ..labelling.chains import with_chains
from ..labelling.labels import Labels, read_labels
from ..location import locate
from ..progress import track
from ..versions import check_format
from .litbank import read_litbank
from .names import OPEN, STAND_IN
from .qanom import read_wikinews
from .tne import read_tne

FORMAT = 1
FOLDER = Path(__file__).parents[1] / "labelling" / "openroles"
NEEDS = ("gum", "litbank", "tne", "qanom")
SPLITS = ("train", "dev", "test")


class Entry(NamedTuple):
    """What the index says of one document."""

    id: str
    source: str
    genre: str
    split: str
    checksum: str
    run: str
    """The labelling run, which names the file of its labels."""
    seen_by: Sequence[str]
    """The annotation parts that were trained on this text."""
    sentence_starts: Sequence[int] = ()
    """For a source that has no sentences, those that the labeller saw."""
    nouns: Sequence[int] = ()
    """The tokens that are uses of Beyond NomBank's ten nouns, and so make up nombank-open."""


def read_index(folder: Path = FOLDER) -> list[Entry]:
    index = read_json(path := folder / "index.json")
    check_format(index, FORMAT, path)
    return [Entry(**fields) for fields in index["documents"]]


def checksum(document: Document) -> str:
    """A digest of the tokens and sentences, which the labels' positions refer to."""
    return digest(source_text(document).encode())


def read_texts(data: Path, entries: Sequence[Entry]) -> Iterator[Document]:
    """Each entry's document, with its genre and its source's gold chains."""
    found = {
        (source, document.id): document
        for source in {entry.source for entry in entries}
        for document in _read_source(data, source, [entry.id for entry in entries if entry.source == source])
    }
    for entry in entries:
        document = found.get((entry.source, entry.id))
        if document and entry.sentence_starts:
            document = document.split(entry.sentence_starts)
        if document is None or checksum(document) != entry.checksum:
            raise ArglinkError(
                f"{data / entry.source}: {entry.id} is missing, or is not the text that was labelled; "
                f"mend it with `arglink data fetch {entry.source}`"
            )
        yield replace(document, meta={"genre": entry.genre})


def read_runs(runs: Iterable[str], folder: Path = FOLDER) -> dict[str, Labels]:
    """The labels of each document of these runs."""
    return {name: labels for run in runs for name, labels in read_labels(folder / f"{run}.tsv").items()}


def build(data: Path, folder: Path = FOLDER) -> Iterator[tuple[str, bytes]]:
    """The path and content of each file of openroles and nombank-open, from the corpora that it `NEEDS`."""
    entries = read_index(folder)
    labels = read_runs({entry.run for entry in entries}, folder)
    for entry, document in zip(track(entries, OPEN), read_texts(data, entries)):
        corpora = {OPEN: with_chains(labels[entry.id], document)}
        nouns = {document.span(token, token + 1) for token in entry.nouns}
        if nominal := {role: one for role, one in corpora[OPEN].items() if role.predicate in nouns}:
            corpora[STAND_IN] = nominal
        for name, answers in corpora.items():
            for path, content in document_files(PurePath(entry.split, name), entry.id, document, answers):
                yield path, content.encode()


def _read_source(data: Path, source: str, names: Sequence[str]) -> Iterable[Document]:
    if source == "gum":
        return (d for name in names for d in read_conllu(locate(data, "gum") / "dep" / f"{name}.conllu"))
    if source == "litbank":
        return (document for split in SPLITS for document in read_litbank(data, split))
    return read_tne(data) if source == "tne" else read_wikinews(data)
