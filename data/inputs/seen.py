"""The ids that a run has met, kept on disk so that memory does not grow with them."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing

from ..errors import ArglinkError
from ..formats.item import Item


class Seen:
    def __init__(self) -> None:
        self._database = sqlite3.connect("", check_same_thread=False)  # a temporary file, with a small cache
        self._database.execute("create table seen (key text primary key, value text) without rowid")

    def get(self, key: str) -> str | None:
        row = self._database.execute("select value from seen where key = ?", (ascii(key),)).fetchone()
        return row and row[0].encode().decode("unicode_escape")

    def add(self, key: str, value: str) -> None:
        escaped = value.encode("unicode_escape").decode()  # a file name need not be valid Unicode
        try:
            self._database.execute("insert or ignore into seen values (?, ?)", (ascii(key), escaped))
        except sqlite3.OperationalError as error:
            raise ArglinkError(f"cannot keep the documents' ids in a temporary file: {error}") from error

    def close(self) -> None:
        self._database.close()


def distinct(items: Iterable[Item]) -> Iterator[Item]:
    """The items, with an error in place of each whose id an earlier one has."""
    with closing(Seen()) as seen:
        for item in items:
            if not isinstance(item.content, ArglinkError):
                if (first := seen.get(item.id)) is not None:
                    cause = f"{item.place}: the id {item.id!r:.80} is already that of {first}"
                    item = item._replace(content=ArglinkError(cause))
                seen.add(item.id, item.place)
            yield item
