"""Downloading an archive, and walking a folder or an archive without unpacking it."""

import lzma
import shutil
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from http.client import HTTPException
from pathlib import Path
from urllib.request import urlopen

from tqdm import tqdm

from ..errors import ArglinkError
from ..files import read_bytes
from ..progress import progress_shown

TIMEOUT = 60
_DAMAGED = (OSError, EOFError, RuntimeError, tarfile.TarError, zipfile.BadZipFile, zlib.error, lzma.LZMAError)


def download(url: str, path: Path) -> None:
    try:
        with urlopen(url, timeout=TIMEOUT) as response, path.open("wb") as file:
            size = response.length
            with tqdm.wrapattr(file, "write", size, desc="download", disable=not progress_shown()) as counted:
                shutil.copyfileobj(response, counted)
            if size is not None and file.tell() < size:
                raise OSError(f"the connection closed after {file.tell():,} of {size:,} bytes")
    except (OSError, HTTPException) as error:
        raise ArglinkError(
            f"cannot download {url}: {error}; try again, or get it some other way and pass it with --from"
        ) from error


def members(copy: Path, wanted: Callable[[str, int], bool]) -> Iterator[tuple[str, bytes]]:
    """The path and content of each plain file that is `wanted` by its path and size."""
    if not copy.exists():
        raise ArglinkError(f"{copy}: No such file or directory")
    try:
        if copy.is_dir():
            for path in sorted(filter(Path.is_file, copy.rglob("*"))):
                if wanted(name := path.absolute().as_posix(), path.stat().st_size):
                    yield name, read_bytes(path)
        elif tarfile.is_tarfile(copy):  # first, since a tar that ends in a zip file passes for one
            with tarfile.open(copy) as tar:
                for entry in tar:
                    if entry.isfile() and wanted(entry.name, entry.size) and (file := tar.extractfile(entry)):
                        yield entry.name, file.read()
        else:
            with zipfile.ZipFile(copy) as archive:
                for item in archive.infolist():
                    if wanted(item.filename, item.file_size):
                        yield item.filename, archive.read(item)
    except _DAMAGED as error:
        raise ArglinkError(f"{copy}: cannot be read as a folder, a tar or a zip archive: {error}") from error
