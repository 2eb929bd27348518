"""A folder of results as an input: what the model found is read back, and no text is encoded again."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from ..data.errors import ArglinkError
from ..data.files import digest, read_bytes
from ..data.formats.item import Item
from ..data.inputs.finding import Inputs
from ..data.inputs.options import InputOptions
from ..data.progress import track
from ..ensemble.rolesets import shipped_lexicon
from .formats import FORMATS, Format
from .job import Job
from .results_folder import STATE, file_name, findings_file, read_record

if TYPE_CHECKING:
    from ..ensemble.findings import Findings

log = logging.getLogger("arglink")
AGAIN = "link the texts again, into a new folder"


class Stored(NamedTuple):
    """One document's results, yet to be read."""

    folder: Path
    format: Format
    name: str
    record: dict[str, Any]

    @property
    def id(self) -> str:
        return str(self.record.get("id", self.name))

    @property
    def file(self) -> Path:
        return self.folder / f"{self.name}{self.format.suffixes[-1]}"

    def read(self) -> "Findings | ArglinkError":
        from ..ensemble.findings import Findings
        from ..ensemble.links import with_descriptions

        path = findings_file(self.folder, self.format, self.name)
        if not self.record:
            return ArglinkError(f"{self.file}: its record is damaged; run the same `arglink link` again")
        if "findings" not in self.record:
            return ArglinkError(
                f"{self.file}: is from an older arglink, which kept neither the text nor the stated roles; {AGAIN}"
            )
        try:
            if not path.exists() or digest(content := read_bytes(path)) != self.record["findings"]:
                return ArglinkError(f"{path} is missing or damaged; run the same `arglink link` again")
            found = Findings.from_bytes(content, path)
            return replace(found, links=with_descriptions(found.links, shipped_lexicon()))
        except ArglinkError as error:
            return error

    def item(self, found: "Findings | ArglinkError") -> Item:
        content = found if isinstance(found, ArglinkError) else found.document
        return Item(self.id, str(self.file), content, file=self.record.get("file", ""))

    def edited(self) -> bool:
        return self.format.edited and any(
            not (path := self.folder / f"{self.name}{suffix}").exists() or digest(read_bytes(path)) != content
            for suffix, content in self.record.get("files", {}).items()
        )


def holds_results(path: Path) -> bool:
    return any(any((path / STATE / name).glob("*.json")) for name in FORMATS)


def stored_results(inputs: Inputs, job: Job, options: InputOptions) -> list[Stored] | None:
    """The documents of folders that `link` wrote, or None if the inputs are texts."""
    paths = [Path(name) for name in ([inputs] if isinstance(inputs, str | Path) else inputs)]
    folders = list(filter(holds_results, paths))
    if not folders or options.input_format:
        return None
    if len(folders) < len(paths):
        raise ArglinkError(f"{folders[0]} is a folder of results: give either such folders or texts")
    settings = job.settings
    if (
        job.wanted != "default"
        or job.plugins
        or job.precision != "auto"
        or settings.threshold is not None
        or settings.corpus
    ):
        raise ArglinkError(
            f"{folders[0]} is a folder of results, whose links are decided: it takes no model, plug-in, precision, "
            "threshold or corpus. To decide anew, give the texts"
        )
    if options != InputOptions():
        raise ArglinkError(f"{folders[0]} is a folder of results, so the options for reading do not apply")
    documents: dict[str, Stored] = {}
    for stored in (stored for folder in folders for stored in _documents(folder)):
        if (first := documents.setdefault(stored.id, stored)) is not stored:
            raise ArglinkError(f"{stored.file}: the id {stored.id!r:.80} is already that of {first.file}")
    if len(models := sorted({one.record["model"] for one in documents.values() if one.record})) > 1:
        log.warning("these results are by several models: %s", ", ".join(models))
    if edited := [stored.file for stored in documents.values() if stored.edited()]:
        log.warning(
            "the edits to %d documents, such as %s, are not read: these are the model's own links. "
            "`arglink data import brat` reads edits", len(edited), edited[0],
        )  # fmt: skip
    return list(documents.values())


def read_each(documents: Sequence[Stored]) -> "Iterator[tuple[Stored, Findings | ArglinkError]]":
    told: set[tuple[str, ...]] = {()}
    for stored in track(documents, "documents"):
        found = stored.read()
        if not isinstance(found, ArglinkError) and found.only not in told:
            told.add(found.only)
            log.warning("%s holds only what its run asked for: %s", stored.folder, ", ".join(found.only))
        yield stored, found


def _documents(folder: Path) -> list[Stored]:
    """By name. A document that is there in several formats counts once, as it was last written."""
    records = [
        (path, format) for name, format in FORMATS.items() for path in (folder / STATE / name).glob("*.json")
    ]
    found: dict[str, Stored] = {}
    differing = set()
    for path, format in sorted(records, key=lambda pair: -pair[0].stat().st_mtime_ns):
        stored = Stored(folder, format, path.stem, read_record(path))
        if not stored.file.exists():
            continue  # the user deleted it
        name = file_name(stored.id) if "id" in stored.record else stored.name
        if "findings" not in found.setdefault(name, stored).record:
            found[name] = stored
        if stored.record.get("findings") not in (None, found[name].record.get("findings")):
            differing.add(name)
    if differing:
        log.warning(
            "%s: the formats of %d documents are from different runs; the last is read",
            folder,
            len(differing),
        )
    if found and all(stored.record and "findings" not in stored.record for stored in found.values()):
        raise ArglinkError(
            f"{folder} holds results of an older arglink, which kept neither the texts nor the stated roles; {AGAIN}"
        )
    return [found[name] for name in sorted(found)]
