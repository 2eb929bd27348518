"""Putting a verified copy of a corpus into the data folder.

A file is known by the end of its path and by its digest, so it may lie at any depth in a copy. It is
written under its path in the manifest, never under a name that an archive gives.
"""

import logging
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from ..errors import ArglinkError
from ..files import data_folder, digest, read_bytes
from . import msamr_open, openroles
from .archives import download, members
from .sources import SOURCES, Pin, pins

log = logging.getLogger("arglink")
NOTICES = {"LICENSE", "LICENSE.txt", "README.md", "README.txt", ".gitignore", "framenet_v17.xml"}
"""Files that no reader opens. They are kept if the copy has them."""
BUILT = {"msamr-open": msamr_open, "openroles": openroles}


def fetch(name: str, *, data: str | Path | None = None, copy: str | Path | None = None) -> Path:
    """Get a corpus from its makers, and verify it.

    A corpus that is there already is verified, and mended if need be. Files added to it are left alone.

    Args:
        name: One of those that `arglink data list` prints.
        data: The folder of corpora. By default `ARGLINK_DATA`, or else `data` in the cache.
        copy: A local folder or archive to take the files from, in place of a download.

    Returns:
        The corpus's folder.

    Example:
        semeval = arglink.fetch("isrl") / "data/train/semeval"
    """
    if name not in SOURCES:
        raise ArglinkError(f"no corpus is called {name!r}; choose from {', '.join(SOURCES)}")
    folder, expected = data_folder(data) / name, pins(name)
    try:
        lacking = {path: pin for path, pin in expected.items() if not _holds(folder / path, pin)}
        if not _required(lacking):
            return folder
        folder.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=f".partial.{name}.", dir=folder.parent) as scratch:
            staged = Path(scratch, name)
            origin, files = _obtain(name, folder.parent, copy, Path(scratch), lacking)
            _stage(files, lacking, staged, f"{origin} is not the pinned version of {name}")
            _install(staged, folder)
    except OSError as error:
        raise ArglinkError(f"cannot write {folder}: {error.strerror or error}") from error
    return folder


def ensure(name: str, data: str | Path | None = None) -> Path:
    """The folder of a corpus, which is fetched only if there is no such folder."""
    folder = data_folder(data) / name
    return folder if folder.is_dir() else fetch(name, data=data)


def _obtain(
    name: str, data: Path, copy: str | Path | None, scratch: Path, lacking: Mapping[str, Pin]
) -> tuple[str, Iterator[tuple[str, bytes]]]:
    """Where the files come from, in words, and the files."""

    def wanted(member: str, size: int) -> bool:
        return any(lacking[path].size == size for path in _endings(member) if path in lacking)

    if copy is not None:
        return str(copy), members(Path(copy), wanted)
    if url := SOURCES[name].url:
        download(url, archive := scratch / "download")
        return url, members(archive, wanted)
    builder = BUILT[name]
    for needed in builder.NEEDS:
        fetch(needed, data=data)
    return f"what was built from {', '.join(builder.NEEDS)}", builder.build(data)


def _stage(
    files: Iterable[tuple[str, bytes]], expected: Mapping[str, Pin], staged: Path, complaint: str
) -> None:
    lacking = dict(expected)
    for member, content in files:
        pin = Pin(len(content), digest(content))
        for path in _endings(member):
            if lacking.get(path) == pin:
                (staged / path).parent.mkdir(parents=True, exist_ok=True)
                (staged / path).write_bytes(content)
                del lacking[path]
    if absent := _required(lacking):
        raise ArglinkError(f"{complaint}: {len(absent)} files are missing or differ, such as {absent[0]}")


def _install(staged: Path, folder: Path) -> None:
    if not folder.exists():
        staged.rename(folder)
        return
    files = list(filter(Path.is_file, staged.rglob("*")))
    for file in files:
        target = folder / file.relative_to(staged)
        target.parent.mkdir(parents=True, exist_ok=True)
        file.replace(target)
    log.warning("%s: restored %d files that were missing or changed", folder, len(files))


def _holds(path: Path, pin: Pin) -> bool:
    return path.is_file() and path.stat().st_size == pin.size and digest(read_bytes(path)) == pin.digest


def _required(paths: Iterable[str]) -> list[str]:
    return [path for path in paths if PurePosixPath(path).name not in NOTICES]


def _endings(member: str) -> list[str]:
    parts = member.split("/")
    return ["/".join(parts[start:]) for start in range(len(parts))]
