"""A folder of results that a run can be killed over.

Each document has a record in `.arglink/<format>/`, which names its input and the digests of its files.
The record is written first. So a file is never there without one, and one without its files is not done.
All that the model found in it is in `.arglink/findings/<format>/`, for counts and other formats.
"""

import json
import logging
import os
import re
import shutil
import unicodedata
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from ..data.errors import ArglinkError
from ..data.files import digest, first_release_digest, read_json
from ..data.formats import brat
from ..data.formats.item import Item
from ..data.formats.predictions import RUN_FORMAT, record_model
from ..data.inputs.seen import Seen
from ..data.versions import check_format
from .formats import Format

log = logging.getLogger("arglink")
STATE = ".arglink"
FORMAT = 2
"""Of a record. One of format 1 has no id and no findings."""
FINDINGS = ".json.gz"
LONGEST_NAME = 150
"""In bytes, which leaves room for a digest and a suffix within the usual 255."""


def file_name(id: str, escape: str = "%", shorten: Callable[[str], str] = digest, misread: str = "") -> str:
    """A name that stays in its folder, that tools do not take as hidden or as an option, and that no other id has."""

    def escaped(found: re.Match[str]) -> str:
        return "".join(f"{escape}{byte:02X}" for byte in found[0].encode(errors="surrogatepass"))

    name = re.sub(r"^[._-]|[^\w.-]" + (misread and f"|{misread}"), escaped, id)
    if 0 < len(name.encode()) <= LONGEST_NAME:
        return name
    return f"{name.encode()[:LONGEST_NAME].decode(errors='ignore')}~{shorten(id)}"


def findings_file(folder: Path, format: Format, name: str) -> Path:
    return folder / STATE / "findings" / format.name / f"{name}{FINDINGS}"


class ResultsFolder:
    """A folder of results, with a record of what each was made from. Get one from `open_folder`."""

    def __init__(self, path: Path, format: Format, seen: Seen) -> None:
        self.path, self.format, self.seen = path, format, seen
        self.state = path / STATE
        self.records, self.scratch = self.state / format.name, self.state / "partial"
        self.model = ""
        self._replaced = 0

    def claim(self, id: str) -> tuple[str, bool]:
        """A document's name here, and whether the run is meeting it for the first time."""
        name = (
            id if self.format.corpus_names else file_name(id, self.format.escape, misread=self.format.misread)
        )
        earlier = file_name(id, "%", first_release_digest)
        if earlier != name and not self.format.corpus_names and self._record_file(earlier).exists():
            name = earlier  # the first release gave it, and it stays
        folded = "folded:" + unicodedata.normalize("NFC", name).casefold()
        if self.seen.get(folded) not in (None, id) and not self.format.corpus_names:
            name += f"~{digest(id)}"  # some file systems take `A` and `a` for one name
        self.seen.add(folded, id)
        first = self.seen.get(f"name:{name}") is None
        self.seen.add(f"name:{name}", id)
        return name, first

    def use_model(self, signature: str) -> None:
        if not self.model and _read(self.state / "run.json", RUN_FORMAT).get("model") != signature:
            (self.state / "run.json").unlink(missing_ok=True)
        self.model = signature

    def forget_model(self) -> None:
        """For results that are by several."""
        self.model = ""
        (self.state / "run.json").unlink(missing_ok=True)

    def key(self, name: str) -> str | None:
        """That of a document's results, if they are all here and whole."""
        record, present = self._record(name), self._digests(name)
        if not record:
            return None
        if present != record["files"]:
            return record["key"] if self.format.edited and present.keys() == record["files"].keys() else None
        path = findings_file(self.path, self.format, name)
        whole = "findings" not in record or (
            path.exists() and digest(path.read_bytes()) == record["findings"]
        )
        return record["key"] if whole else None

    def clear(self, name: str, item: Item) -> str | None:
        """Remove a document's earlier results or, if they are another's or may be the user's work, say why not."""
        record, present = self._record(name), self._digests(name)
        other = record.get("file")
        elsewhere = present and other and other != item.file and os.path.exists(other)
        if elsewhere and record.get("input") != digest(item.content):
            return (
                f"the id {item.id!r:.80} already has results in {self.path}, from {other}, which are kept; "
                "delete them, or use another id or folder"
            )
        for suffix, content in present.items():
            path = self.path / f"{name}{suffix}"
            if not self._record_file(name).exists() and not self.format.corpus_names:
                return f"{path} was not written by arglink, and is kept; move it, or use another folder"
            if record and self.format.edited and record["files"].get(suffix) != content:
                return f"{path} has been edited, and is kept; move it, or use another folder"
        if (
            present
            and not record
            and self.format.edited
            and not brat.is_untouched(path := self.path / f"{name}.ann")
        ):
            return f"{path} may have been edited, and is kept; its record is damaged, so move it or use another folder"
        self._replaced += bool(present)
        for suffix in self.format.suffixes:
            (self.path / f"{name}{suffix}").unlink(missing_ok=True)
        findings_file(self.path, self.format, name).unlink(missing_ok=True)
        self._record_file(name).unlink(missing_ok=True)
        return None

    def write(self, name: str, key: str, item: Item, contents: Mapping[str, bytes]) -> None:
        files = {suffix: digest(contents[suffix]) for suffix in self.format.suffixes}
        record = {"format": FORMAT, "key": key, "model": self.model, "files": files}
        record |= {"id": item.id, "file": item.file, "input": digest(item.content)}
        results = {self.path / f"{name}{suffix}": contents[suffix] for suffix in files}
        if FINDINGS in contents:
            record["findings"] = digest(contents[FINDINGS])
            (path := findings_file(self.path, self.format, name)).parent.mkdir(parents=True, exist_ok=True)
            results = {path: contents[FINDINGS], **results}
        self.put({self._record_file(name): json.dumps(record).encode(), **results})

    def put(self, files: Mapping[Path, bytes]) -> None:
        """Write files together: each gets its final name only once all are safely on disk."""
        for number, content in enumerate(files.values()):
            with (self.scratch / str(number)).open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
        for number, path in enumerate(files):
            (self.scratch / str(number)).replace(path)

    def finish(self) -> None:
        """Record the model, unless the folder still holds results of another."""
        left, mixed = 0, False
        with os.scandir(self.records) as entries:
            for name in (entry.name.removesuffix(".json") for entry in entries):
                if self.seen.get(f"name:{name}") is None and self._digests(name):
                    left, mixed = left + 1, mixed or self._record(name).get("model") != self.model
        if left:
            other = ", some by another model" if mixed and self.model else ""
            log.warning(
                "%s: also holds earlier results for %d documents not in this run%s", self.path, left, other
            )
        if self._replaced:
            log.warning(
                "%s: replaced or removed the results of %d documents, which were damaged, or of another input, "
                "model or options", self.path, self._replaced,
            )  # fmt: skip
        if self.model and not mixed:
            record_model(self.path, self.model)

    def _digests(self, name: str) -> dict[str, str]:
        paths = {suffix: self.path / f"{name}{suffix}" for suffix in self.format.suffixes}
        return {suffix: digest(path.read_bytes()) for suffix, path in paths.items() if path.exists()}

    def _record_file(self, name: str) -> Path:
        return self.records / f"{name}.json"

    def _record(self, name: str) -> dict[str, Any]:
        return read_record(self._record_file(name))


def read_record(path: Path) -> dict[str, Any]:
    """Nothing if it is missing or damaged."""
    match record := _read(path, FORMAT):
        case {"key": str(), "model": str(), "files": dict()} if isinstance(record.get("file", ""), str):
            return record
    return {}


def _read(path: Path, newest: int) -> dict[str, Any]:
    """Nothing if the record is missing or damaged, since it can be made again. A newer one is refused."""
    try:
        record = read_json(path)
    except ArglinkError:
        return {}
    if not isinstance(record, dict) or type(record.get("format")) is not int or record["format"] < 0:
        return {}
    check_format(record, newest, path)
    return record


@contextmanager
def open_folder(path: Path, format: Format) -> Iterator[ResultsFolder]:
    """The folder, locked against other runs. A failure to write in it, such as a full disk, ends the run."""
    try:
        with ExitStack() as stack:
            folder = ResultsFolder(path, format, stack.enter_context(closing(Seen())))
            folder.records.mkdir(parents=True, exist_ok=True)
            stack.enter_context(FileLock(folder.state / "lock", timeout=0))
            stack.callback(shutil.rmtree, folder.scratch, ignore_errors=True)
            folder.scratch.mkdir(exist_ok=True)
            folder.put(
                {path / name: text for name, text in format.shared.items() if not (path / name).exists()}
            )
            yield folder
            folder.finish()
    except Timeout as error:
        raise ArglinkError(f"{path}: another run is writing to this folder") from error
    except OSError as error:
        raise ArglinkError(
            f"cannot write in {path}: {error.strerror or error}; finished documents are kept for the next run"
        ) from error
