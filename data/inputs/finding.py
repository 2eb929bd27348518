"""Users' files and folders, as a stream of documents."""

import io
import logging
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import BinaryIO

from ..errors import ArglinkError
from ..files import decode
from ..formats.conllu_input import conllu_items
from ..formats.item import Item, Text
from ..formats.jsonl import jsonl_items
from ..limits import MAX_CHARACTERS, MAX_LINE

log = logging.getLogger("arglink")
STDIN = "-"
SUFFIXES = {".txt": "text", ".md": "text", ".jsonl": "jsonl", ".ndjson": "jsonl", ".conllu": "conllu"}
NOT_PROSE = {".json", ".conll", ".csv", ".tsv", ".xml", ".html", ".htm", ".rtf", ".pdf", ".docx", ".ann"}
READERS = {"jsonl": jsonl_items, "conllu": conllu_items}
Inputs = str | Path | Sequence[str | Path]


def read_inputs(inputs: Inputs, kind: str | None = None, *, out: Path | None = None) -> Iterator[Item]:
    """Each document of the files, folders and `-`. Missing inputs are refused before any is read.

    `kind` overrules the files' suffixes. Nothing is read from the folder `out`.
    """
    if kind not in (None, "text", *READERS):
        raise ArglinkError(f"the input format is text, {' or '.join(READERS)}, and not {kind!r}")
    names = [str(name) for name in ([inputs] if isinstance(inputs, str | Path) else inputs)]
    for name in names:
        if name == STDIN:
            continue
        try:
            os.stat(name)
        except OSError as error:
            raise ArglinkError(f"{name}: {error.strerror}") from error
        if out and Path(name).resolve() == out.resolve():
            raise ArglinkError(f"{out}: is both the input and the output; give the results their own folder")
    return (item for name in names for item in _items(name, kind, out and out.resolve()))


def _items(name: str, kind: str | None, out: Path | None) -> Iterator[Item]:
    path = Path(name)
    if name == STDIN:
        yield from _file(None, "text", kind or "text")
    elif path.is_dir():
        yield from _folder(path, kind, out)
    elif kind is None and path.suffix.lower() in NOT_PROSE:
        cause = f"{path}: a {path.suffix} file is not plain text, JSON Lines or CoNLL-U; if this one is, "
        yield Item(path.stem, name, ArglinkError(cause + "say which with --input-format"))
    else:
        yield from _file(path, path.stem, kind or SUFFIXES.get(path.suffix.lower(), "text"))


def _folder(root: Path, kind: str | None, out: Path | None) -> Iterator[Item]:
    unreadable: list[OSError] = []
    found, others, example = 0, 0, root
    for folder, folders, files in os.walk(root, onerror=unreadable.append):
        folders[:] = sorted(
            name for name in folders if not name.startswith(".") and Path(folder, name).resolve() != out
        )
        links = [name for name in folders if Path(folder, name).is_symlink()]
        for path in (Path(folder, name) for name in sorted(files + links) if not name.startswith(".")):
            chosen = kind or SUFFIXES.get(path.suffix.lower())
            if chosen and (os.path.isfile(path) or not os.path.exists(path)):
                found += 1
                yield from _file(path, path.relative_to(root).with_suffix("").as_posix(), chosen)
            else:
                others, example = others + 1, path
    for error in unreadable:
        yield Item(error.filename, error.filename, ArglinkError(f"{error.filename}: {error.strerror}"))
    if not found and not unreadable:
        cause = f"{root}: holds no {', '.join(SUFFIXES)} files; for other names, give --input-format"
        yield Item(str(root), str(root), ArglinkError(cause))
    elif others:
        log.warning(
            "%s: left out %d entries that are not %s files, such as %r",
            root, others, ", ".join(SUFFIXES), example.name,
        )  # fmt: skip


def _file(path: Path | None, stem: str, kind: str) -> Iterator[Item]:
    name = str(path or "standard input")
    try:
        with path.open("rb") if path else nullcontext(sys.stdin.buffer) as stream:
            if kind == "text":
                yield Item.attempt(stem, name, partial(_text, stream, name))
            else:
                yield from READERS[kind](_lines(stream, name), name, stem)
    except OSError as error:
        yield Item(stem, name, ArglinkError(f"{name}: {error.strerror}"))
    except ArglinkError as error:
        yield Item(stem, name, error)


def _text(stream: BinaryIO, name: str) -> Text:
    most = 4 * MAX_CHARACTERS + 3  # four bytes a character, and a byte-order mark
    if len(content := stream.read(most + 1)) > most:
        raise ArglinkError(f"{name}: is over the limit of {MAX_CHARACTERS:,} characters; split it")
    return Text(decode(content, name))


def _lines(stream: BinaryIO, name: str) -> Iterator[str]:
    """Bytes that are not UTF-8 come through as surrogates, so that they fail only the document they are in."""
    text = io.TextIOWrapper(stream, "utf-8-sig", "surrogateescape")
    try:
        for number, line in enumerate(iter(partial(text.readline, MAX_LINE + 1), ""), 1):
            if number == 1 and "\0" in line:
                raise ArglinkError(f"{name}: holds NUL bytes, so it is not UTF-8 text; save it as UTF-8")
            if len(line) > MAX_LINE:
                raise ArglinkError(
                    f"{name}: line {number} is over the limit of {MAX_LINE:,} characters; the rest is not read"
                )
            yield line.removesuffix("\n")
    finally:
        if not stream.closed:
            text.detach()
