"""A folder of results that a run can be killed over.

Each document has a record in `.arglink/<format>/`, which names its input and the digests of its files.
The record is written first. So a file is never there without one, and one without its files is not done.
"""

import json
import logging
import os
import re
import shutil
import unicodedata
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from ..data.errors import ArglinkError
from ..data.files import digest, read_json
from ..data.formats.predictions import record_model, recorded_model
from ..data.inputs.seen import Seen
from ..data.versions import check_format
from .formats import Format

log = logging.getLogger("arglink")
STATE = ".arglink"
FORMAT = 1
_REMEDY = "delete it and that document's results, and run again"
LONGEST_NAME = 150
"""In bytes, which leaves room for a digest and a suffix within the usual 255."""


def file_name(id: str) -> str:
    """A name that stays in its folder, that tools do not take as hidden or as an option, and that no other id has."""
    name = re.sub(r"^[._-]|[^\w.-]", lambda found: _escape(found[0]), id)
    if 0 < len(name.encode()) <= LONGEST_NAME:
        return name
    return f"{name.encode()[:LONGEST_NAME].decode(errors='ignore')}~{digest(id)}"


def _escape(character: str) -> str:
    return "".join(f"%{byte:02X}" for byte in character.encode(errors="surrogatepass"))


class ResultsFolder:
    """A folder of results, with a record of what each was made from. Get one from `open_folder`."""

    def __init__(self, path: Path, format: Format, seen: Seen) -> None:
        self.path, self.format, self.seen = path, format, seen
        self.state = path / STATE
        self.records, self.scratch = self.state / format.name, self.state / "partial"
        self.model = ""

    def claim(self, id: str) -> tuple[str, bool]:
        """A document's name here, and whether the run is meeting it for the first time."""
        name = id if self.format.corpus_names else file_name(id)
        folded = "folded:" + unicodedata.normalize("NFC", name).casefold()
        if self.seen.get(folded) not in (None, id) and not self.format.corpus_names:
            name += f"~{digest(id)}"  # some file systems take `A` and `a` for one name
        self.seen.add(folded, id)
        first = self.seen.get(f"name:{name}") is None
        self.seen.add(f"name:{name}", id)
        return name, first

    def use_model(self, signature: str) -> None:
        if not self.model and recorded_model(self.path) != signature:
            (self.state / "run.json").unlink(missing_ok=True)
        self.model = signature

    def has(self, name: str, key: str) -> bool:
        record, present = self._record(name), self._digests(name)
        if not record or record["key"] != key:
            return False
        return present.keys() == record["files"].keys() if self.format.edited else present == record["files"]

    def clear(self, name: str) -> str | None:
        """Remove a document's earlier results or, if they may be the user's work, say why not."""
        record = self._record(name)
        for suffix, content in self._digests(name).items():
            path = self.path / f"{name}{suffix}"
            if not record and not self.format.corpus_names:
                return f"{path} was not written by arglink, and is kept; move it, or use another folder"
            if record and self.format.edited and record["files"].get(suffix) != content:
                return f"{path} has been edited, and is kept; move it, or use another folder"
        for suffix in self.format.suffixes:
            (self.path / f"{name}{suffix}").unlink(missing_ok=True)
        (self.records / f"{name}.json").unlink(missing_ok=True)
        return None

    def write(self, name: str, key: str, contents: Mapping[str, bytes]) -> None:
        files = {suffix: digest(content) for suffix, content in contents.items()}
        record = {"format": FORMAT, "key": key, "model": self.model, "files": files}
        results = {self.path / f"{name}{suffix}": content for suffix, content in contents.items()}
        self.put({self.records / f"{name}.json": json.dumps(record).encode(), **results})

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
        if self.model and not mixed:
            record_model(self.path, self.model)

    def _digests(self, name: str) -> dict[str, str]:
        paths = {suffix: self.path / f"{name}{suffix}" for suffix in self.format.suffixes}
        return {suffix: digest(path.read_bytes()) for suffix, path in paths.items() if path.exists()}

    def _record(self, name: str) -> dict[str, Any]:
        path = self.records / f"{name}.json"
        if not path.exists():
            return {}
        record = read_json(path)
        check_format(record, FORMAT, path, remedy=_REMEDY)
        match record:
            case {"key": str(), "model": str(), "files": dict()}:
                return record
        raise ArglinkError(f"{path} is damaged; {_REMEDY}")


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
