"""One file of a user's, as items."""

import gzip
import io
import sys
import zlib
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO

from ..errors import ArglinkError
from ..files import decode
from ..formats.conllu import conllu_items
from ..formats.item import Fields, Item, Text
from ..formats.jsonl import jsonl_items
from ..formats.spreadsheet import table_items
from ..limits import MAX_CHARACTERS, MAX_LINE

NOT_TEXT_FILES = {
    b"%PDF-": "a PDF file; export its text",
    b"PK\x03\x04": "a zip archive, or an office file such as .docx or .xlsx; unpack it, or save it as text or CSV",
    b"\xd0\xcf\x11\xe0": "an office file such as .doc or .xls; save it as text or CSV",
    b"{\\rtf": "an RTF file; save it as plain text",
    b"PAR1\x15": "a Parquet file; save it as CSV or JSON Lines",
    b"\x1f\x8b": "compressed with gzip; unpack it, or end its name with .gz",
    b"BZh91AY": "compressed with bzip2; unpack it",
    b"\xfd7zXZ": "compressed with xz; unpack it",
    b"\x28\xb5\x2f\xfd": "compressed with Zstandard; unpack it",
}
"""By their first bytes."""


def file_items(path: Path | None, stem: str, kind: str, fields: Fields) -> Iterator[Item]:
    """The documents of a file or, for None, of standard input. A fault that ends the file is the last item."""
    name = str(path or "standard input")
    try:
        with _open(path) as stream:
            if kind in ("text", "markdown"):
                yield Item.attempt(stem, name, partial(_text, stream, name))
            elif kind == "conllu":
                yield from conllu_items(_lines(stream, name), name, stem)
            elif kind == "jsonl":
                yield from jsonl_items(_lines(stream, name), name, stem, fields)
            else:
                yield from table_items(_lines(stream, name), name, stem, fields, kind)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        yield Item(stem, name, ArglinkError(f"{name}: broken gzip: {error}"))
    except OSError as error:
        yield Item(stem, name, ArglinkError(f"{name}: {error.strerror}"))
    except ArglinkError as error:
        yield Item(stem, name, error)


def _open(path: Path | None) -> AbstractContextManager[Any]:
    if path is None:
        return nullcontext(sys.stdin.buffer)
    return gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb")


def _refuse_other_kinds(start: bytes, name: str) -> None:
    for signature, kind in NOT_TEXT_FILES.items():
        if start.startswith(signature):
            raise ArglinkError(f"{name}: is {kind}")


def _text(stream: BinaryIO, name: str) -> Text:
    most = 4 * MAX_CHARACTERS + 3  # four bytes a character, and a byte-order mark
    content = stream.read(most + 1)
    _refuse_other_kinds(content, name)
    if len(content) > most:
        raise ArglinkError(f"{name}: is over the limit of {MAX_CHARACTERS:,} characters; split it")
    return Text(decode(content, name))


def _lines(stream: BinaryIO, name: str) -> Iterator[str]:
    """With their ends. Bytes that are not UTF-8 come as surrogates, and fail only the document they are in."""
    text = io.TextIOWrapper(stream, "utf-8-sig", "surrogateescape", newline="")
    try:
        lines = iter(partial(text.readline, MAX_LINE + 1), "")
        first = next(lines, "")
        _refuse_other_kinds(first[:8].encode(errors="surrogateescape"), name)
        if "\0" in first:
            raise ArglinkError(f"{name}: holds NUL bytes, so it is not UTF-8 text; save it as UTF-8")
        for number, line in enumerate(chain([first], lines), 1):
            if len(line) > MAX_LINE:
                raise ArglinkError(
                    f"{name}: line {number} is over the limit of {MAX_LINE:,} characters; the rest is not read"
                )
            yield line
    finally:
        if not stream.closed:
            text.detach()
