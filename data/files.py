"""Reading and writing files, with errors that name the file."""

import hashlib
import json
import os
import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, ParseError, TreeBuilder

from defusedxml import DefusedXmlException, ElementTree

from .errors import ArglinkError

MAX_BYTES = 500_000_000
"""Of any file that is read whole."""
MAX_DEPTH = 100
"""Of nested XML elements, and of the brackets in a graph or a tree."""


def cache_folder() -> Path:
    return Path(os.environ.get("ARGLINK_CACHE") or Path.home() / ".cache" / "arglink")


def data_folder(given: str | Path | None = None) -> Path:
    """Where corpora live: the given folder, else `ARGLINK_DATA`, else `data` in the cache."""
    return Path(given or os.environ.get("ARGLINK_DATA") or cache_folder() / "data")


def read_bytes(path: Path) -> bytes:
    try:
        if (size := path.stat().st_size) > MAX_BYTES:
            raise ArglinkError(f"{path}: has {size:,} bytes, and the limit is {MAX_BYTES:,}; split it")
        return path.read_bytes()
    except OSError as error:
        raise ArglinkError(f"{path}: {error.strerror}") from error


def decode(content: bytes, name: str | Path) -> str:
    """UTF-8 text, without a byte-order mark and with its line ends as they are."""
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise ArglinkError(f"{name}: line {line} is not UTF-8; save the file as UTF-8") from error
    if "\0" in text:
        raise ArglinkError(f"{name}: holds NUL bytes, so it is not UTF-8 text; save the file as UTF-8")
    return text


def read_text(path: Path) -> str:
    return decode(read_bytes(path), path)


def read_lines(path: Path) -> list[str]:
    """Lines as an editor counts them: `str.splitlines` would also break at form feeds and the like."""
    return re.split(r"\r\n|\r|\n", read_text(path).rstrip())


def read_json(path: Path) -> Any:
    try:
        return json.loads(read_text(path))
    except (ValueError, RecursionError) as error:
        raise ArglinkError(f"{path}: broken JSON: {error}") from error


class _ShallowTree(TreeBuilder):
    depth = 0

    def start(self, tag: Any, attributes: Any) -> Element:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise ParseError(f"<{tag}> is nested deeper than the limit of {MAX_DEPTH} elements")
        return super().start(tag, attributes)

    def end(self, tag: str) -> Element:
        self.depth -= 1
        return super().end(tag)


def read_xml(path: Path) -> Element:
    """The root element. Entities are refused, and a DTD is never opened."""
    parser = ElementTree.DefusedXMLParser(target=_ShallowTree())
    try:
        parser.feed(read_bytes(path))
        return parser.close()
    except DefusedXmlException as error:
        raise ArglinkError(f"{path}: declares XML entities, which arglink does not expand") from error
    except (ParseError, LookupError, ValueError) as error:
        raise ArglinkError(f"{path}: broken XML: {error}") from error


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A scratch path to write to, which becomes `path` only if the block succeeds."""
    scratch = path.with_name(f".{os.getpid()}.partial.{path.name}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield scratch
            scratch.replace(path)
        finally:
            scratch.unlink(missing_ok=True)
    except OSError as error:
        raise ArglinkError(f"cannot write {path}: {error.strerror or error}") from error
    except UnicodeEncodeError as error:
        raise ArglinkError(f"cannot write {path}: {error}") from error


def write_text(path: Path, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="")


def digest(*parts: object) -> str:
    """A short name for bytes, or for values whose `repr` is their content. It is the same in every Python."""
    return first_release_digest(*(part if isinstance(part, bytes) else _spelled(part) for part in parts))


def _spelled(value: object) -> bytes:
    """`repr` escapes the characters that its Python does not know. This escapes all that Unicode 3.2 lacks."""
    text = repr(value)
    if not text.isascii():
        recent = (character for character in set(text) if unicodedata.ucd_3_2_0.category(character) == "Cn")
        text = text.translate({ord(character): ascii(character)[1:-1] for character in recent})
    return text.encode()


def first_release_digest(*parts: object) -> str:
    """For what that release stored. It is `digest`, but for text with characters such as emoji."""
    state = hashlib.sha256()
    for part in parts:
        state.update(part if isinstance(part, bytes) else repr(part).encode())
        state.update(b"\0")
    return state.hexdigest()[:20]
