"""Users' files and folders, as a stream of items."""

import logging
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from ..errors import ArglinkError
from ..formats.item import Fields, Item
from ..formats.spreadsheet import NoTextColumn
from .options import SUFFIXES, InputOptions
from .preparing import Preparer
from .streams import file_items

log = logging.getLogger("arglink")
STDIN = "-"
NOT_PROSE = {
    ".json", ".conll", ".xml", ".html", ".htm", ".rtf", ".pdf", ".doc", ".docx", ".odt", ".xls", ".xlsx",
    ".ods", ".epub", ".parquet", ".tar", ".tgz", ".ann",
}  # fmt: skip
USUAL = InputOptions()
Inputs = str | Path | Sequence[str | Path]


def read_inputs(inputs: Inputs, options: InputOptions = USUAL, *, out: Path | None = None) -> Iterator[Item]:
    """Each document of the files, folders and `-`. Missing inputs are refused before any is read.

    Nothing is read from the folder `out`.
    """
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
    return _prepared(names, Preparer(options), out and out.resolve())


def _prepared(names: list[str], preparer: Preparer, out: Path | None) -> Iterator[Item]:
    for name in names:
        yield from _items(name, preparer, out)
    preparer.warn()


def _unpacked(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() == ".gz" else path


def _items(name: str, preparer: Preparer, out: Path | None) -> Iterator[Item]:
    path, kind = Path(name), preparer.options.input_format
    stem, suffix = _unpacked(path).stem, _unpacked(path).suffix.lower()
    if name == STDIN:
        yield from _file(None, "text", kind or "text", preparer)
    elif path.is_dir():
        yield from _folder(path, preparer, out)
    elif kind is None and suffix in NOT_PROSE:
        cause = (
            f"{path}: a {suffix} file is not plain text, Markdown, JSON Lines, CoNLL-U, CSV or TSV; "
            "save it as one of those or, if it is one, say which with --input-format"
        )
        yield Item(stem, name, ArglinkError(cause))
    else:
        yield from _file(path, stem, kind or SUFFIXES.get(suffix, "text"), preparer)


def _folder(root: Path, preparer: Preparer, out: Path | None) -> Iterator[Item]:
    """A table with no column of texts is one of the other files, unless the options ask for tables."""
    unreadable: list[OSError] = []
    found, others, example = 0, 0, root
    options = preparer.options
    asked = options.input_format or options.text_column
    for folder, folders, files in os.walk(root, onerror=unreadable.append):
        folders[:] = sorted(
            name for name in folders if not name.startswith(".") and Path(folder, name).resolve() != out
        )
        links = [name for name in folders if Path(folder, name).is_symlink()]
        for path in (Path(folder, name) for name in sorted(files + links) if not name.startswith(".")):
            kind = options.input_format or SUFFIXES.get(_unpacked(path).suffix.lower())
            if kind and (os.path.isfile(path) or not os.path.exists(path)):
                stem = _unpacked(path).relative_to(root).with_suffix("").as_posix()
                for item in _file(path, stem, kind, preparer):
                    if isinstance(item.content, NoTextColumn) and not asked:
                        break
                    yield item
                else:
                    found += 1
                    continue
            others, example = others + 1, path
    for error in unreadable:
        yield Item(error.filename, error.filename, ArglinkError(f"{error.filename}: {error.strerror}"))
    wanted = f"{', '.join(SUFFIXES)} files of texts"
    if not found and not unreadable:
        cause = f"{root}: holds no {wanted}; for other names, give --input-format or --text-column"
        yield Item(str(root), str(root), ArglinkError(cause))
    elif others:
        log.warning("%s: left out %d entries that are not %s, such as %r", root, others, wanted, example.name)


def _file(path: Path | None, stem: str, kind: str, preparer: Preparer) -> Iterator[Item]:
    file, options = os.path.realpath(path) if path else "", preparer.options
    for item in file_items(path, stem, kind, Fields(options.text_column, options.id_column)):
        yield preparer.prepare(item._replace(file=file), markdown=kind == "markdown")
