"""Giving O'Gorman's labels their text, from LDC releases that the user holds."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from ..amr.release import read_amrs
from ..errors import ArglinkError
from ..files import read_text, write_text
from ..formats.isrl import read_roles, read_sentence_ids, source_file, twin
from ..formats.treebank import read_treebank
from .fetch import ensure
from .survey import count_in_place

LEAST_IN_PLACE = {"nombank": 0.9, "msamr": 0.7}
"""MS-AMR's labels come from automatic alignment, and many a concept is unlike its word."""
RELEASES = {"nombank": "Treebank-3, not OntoNotes' copy", "msamr": "the alignment files of LDC2017T10"}
SUBSET = "imported"


class Imported(NamedTuple):
    """What an import from a licensed release found."""

    documents: int
    predicates: int
    predicates_in_place: int
    lacking: dict[str, list[str]]
    """The documents that were left out, each with the ids of the sentences that the release lacks."""
    corpora: list[Path]
    """For each split, a corpus folder all of whose documents have text."""


def import_bnb(ptb: str | Path, *, data: str | Path | None = None) -> Imported:
    """Supply the text of Beyond NomBank from your copy of the Penn Treebank.

    Args:
        ptb: Treebank-3, or its folder `parsed/mrg/wsj`.
        data: The folder of corpora. By default `ARGLINK_DATA`, or else `data` in the cache.

    Returns:
        What was imported and left out, and the corpus folders that are ready.

    Example:
        print(arglink.import_bnb("treebank_3").corpora)
    """
    isrl = ensure("isrl", data)
    documents = _sentence_ids(isrl, "nombank")
    names = {id.rpartition(".")[0] for ids in documents.values() for id in ids}
    sentences = read_treebank(Path(ptb), names)
    return _supply(
        isrl, "nombank", documents, sentences, f"{ptb} is not Treebank-3 (OntoNotes' copy differs)"
    )


def import_msamr(amr: str | Path, *, data: str | Path | None = None) -> Imported:
    """Supply the text of MS-AMR from your copy of an AMR release.

    Args:
        amr: The release, or its folder `data/alignments/unsplit`.
        data: The folder of corpora. By default `ARGLINK_DATA`, or else `data` in the cache.

    Returns:
        What was imported and left out, and the corpus folders that are ready.

    Example:
        print(arglink.import_msamr("amr_annotation_3.0").corpora)
    """
    isrl = ensure("isrl", data)
    documents = _sentence_ids(isrl, "msamr")
    found = read_amrs(Path(amr), {id for ids in documents.values() for id in ids})
    sentences = {id: sentence.words for id, sentence in found.items() if sentence.tokenised}
    if found and not sentences:
        raise ArglinkError(
            f"{amr}: has no `# ::tok` lines; give the release's data/alignments, not data/amrs"
        )
    return _supply(isrl, "msamr", documents, sentences, amr)


def _sentence_ids(isrl: Path, corpus: str) -> dict[Path, list[str]]:
    files = sorted(isrl.glob(f"data/*/{corpus}/[!.]*.xml"))
    if not files:
        raise ArglinkError(f"{isrl} has no {corpus} labels; mend it with `arglink data fetch isrl`")
    return {labels: read_sentence_ids(source_file(labels, ".metadata.json")) for labels in files}


def _supply(
    isrl: Path,
    corpus: str,
    documents: Mapping[Path, list[str]],
    sentences: Mapping[str, Sequence[str]],
    release: str | Path,
) -> Imported:
    """Write the corpus's text from these sentences, once all of them have been checked."""
    texts, lacking = {}, {}
    for labels, ids in documents.items():
        if absent := [id for id in ids if id not in sentences]:
            lacking[labels.stem] = absent
        else:
            texts[labels] = [sentences[id] for id in ids]
    if not texts:
        name, absent = next(iter(lacking.items()))
        raise ArglinkError(f"{release}: has no labelled document in full; {name}, for one, lacks {absent[0]}")
    counts = [count_in_place(read_roles(labels), text) for labels, text in texts.items()]
    predicates, in_place = map(sum, zip(*counts))
    if in_place < LEAST_IN_PLACE[corpus] * predicates:
        raise ArglinkError(
            f"{release}: its tokens put only {in_place} of {predicates} predicates ({in_place / predicates:.0%}) "
            f"where the labels say, and {LEAST_IN_PLACE[corpus]:.0%} are needed; use {RELEASES[corpus]}"
        )
    for labels, text in texts.items():
        lines = "".join(" ".join(words) + "\n" for words in text)
        write_text(source_file(labels, ".metadata.json").with_name(f"{twin(labels.stem)}.txt"), lines)
    folders = sorted({labels.parent for labels in texts})
    corpora = [_whole(isrl, folder, [one for one in documents if one.parent == folder]) for folder in folders]
    return Imported(len(texts), predicates, in_place, lacking, corpora)


def _whole(isrl: Path, folder: Path, documents: list[Path]) -> Path:
    """The folder if all its documents have text; otherwise a copy of it with those that do."""
    usable = [labels for labels in documents if source_file(labels).is_file()]
    if len(usable) == len(documents):
        return folder
    split, corpus = folder.parts[-2:]
    for labels in usable:
        write_text(isrl / SUBSET / "data" / split / corpus / labels.name, read_text(labels))
        for source in (source_file(labels), source_file(labels, ".metadata.json")):
            write_text(isrl / SUBSET / "source" / split / corpus / source.name, read_text(source))
    return isrl / SUBSET / "data" / split / corpus
