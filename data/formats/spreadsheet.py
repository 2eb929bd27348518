"""CSV and TSV: a document in each row. One column is its text, and the others are its metadata."""

import csv
from collections import deque
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, islice

from ..errors import ArglinkError
from ..limits import MAX_LINE
from .item import NOT_TEXT, Fields, Item, Text

DELIMITERS = {"csv": ",;\t", "tsv": "\t,;"}
"""Spreadsheets save CSV with semicolons where the comma is the decimal mark."""
HEADER_LINES = 10
"""How far down the header may be, under a title."""


class NoTextColumn(ArglinkError):
    """The table may not be one of texts at all."""


def table_items(lines: Iterable[str], name: str, stem: str, fields: Fields, kind: str) -> Iterator[Item]:
    """The lines must keep their ends. A row without an id gets `stem` and the number of its line."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))
    lines = iter(lines)
    top = list(islice(lines, HEADER_LINES))
    if not any(map(str.strip, top)):
        return
    above, delimiter, header, text_column = _header(top, DELIMITERS[kind], fields.text or "text", name)
    id_column = _column(header, fields.id or "id")
    if fields.id and id_column is None:
        raise ArglinkError(f"{name}: has no column {fields.id!r}, but {header!r:.200}")
    if repeated := [title for title in header if title and header.count(title) > 1]:
        raise ArglinkError(f"{name}: line {above + 1}: two columns are named {repeated[0]!r:.40}")
    speaker_column = _column(header, "speaker")
    for number, cells in _rows(chain(top[above + 1 :], lines), delimiter, above + 2, name):
        if not any(map(str.strip, cells)) or [cell.strip("\ufeff ") for cell in cells] == header:
            continue  # an empty row, or the header again where files were joined
        row, place = dict(enumerate(cells)), f"{name}: line {number}"
        id, speaker = (row.get(-1 if at is None else at, "").strip() for at in (id_column, speaker_column))
        meta = {
            title: row[at].strip()
            for at, title in enumerate(header)
            if title and at not in (text_column, id_column) and row.get(at, "").strip()
        }
        read = partial(_text, cells, len(header), text_column, speaker, place)
        yield Item.attempt(id or f"{stem}-{number}", place, read, meta)


def _column(header: list[str], title: str) -> int | None:
    """By its exact title, or else in any case."""
    for titles, wanted in ((header, title), ([one.casefold() for one in header], title.casefold())):
        if wanted in titles:
            return titles.index(wanted)
    return None


def _header(top: list[str], delimiters: str, text: str, name: str) -> tuple[int, str, list[str], int]:
    """The first line that names the text's column: its index, its delimiter, its cells and that column."""
    for index, line in enumerate(top):
        for delimiter in delimiters:
            header = [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter), [])]
            if (column := _column(header, text)) is not None:
                return index, delimiter, header, column
    first = next(filter(None, map(str.strip, top)))
    raise NoTextColumn(
        f"{name}: has no column {text!r}, but starts {first!r:.100}; the table needs a header, "
        "and --text-column names the column of texts"
    )


def _rows(lines: Iterator[str], delimiter: str, number: int, name: str) -> Iterator[tuple[int, list[str]]]:
    """Each row, with the line that it starts on.

    Tab-separated files often have no quoting, so there a row that is not well quoted is taken as it stands.
    """
    again: deque[str] = deque()
    taken: list[str] = []

    def feed() -> Iterator[str]:
        while line := again.popleft() if again else next(lines, ""):
            taken.append(line)
            yield line

    while True:
        taken.clear()
        try:
            cells = next(csv.reader(feed(), delimiter=delimiter, strict=True), None)
        except csv.Error as error:
            if delimiter != "\t":
                raise ArglinkError(
                    f"{name}: line {number}: broken CSV: {error}; a text with quotation marks goes between "
                    'a pair of them, with its own doubled (""); the rest is not read'
                ) from error
            again.extendleft(reversed(taken[1:]))
            del taken[1:]
            cells = taken[0].rstrip("\r\n").split("\t")
        if cells is None:
            return
        yield number, cells
        number += len(taken)


def _text(cells: list[str], width: int, column: int, speaker: str, place: str) -> Text:
    if any(map(NOT_TEXT.search, cells)):
        raise ArglinkError(f"{place}: holds a NUL or is not UTF-8; save the file as UTF-8")
    if len(cells) <= column or any(map(str.strip, cells[width:])):
        raise ArglinkError(
            f"{place}: has {len(cells)} cells, and the header has {width}; "
            "a text that holds the delimiter or a line end goes between quotation marks"
        )
    return Text(cells[column], ((0, speaker),) if speaker else ())
