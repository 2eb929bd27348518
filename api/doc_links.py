"""`doc._.arglink`: links, kept in a `Doc` as plain data.

Each predicate's are stored as spaCy stores a span's extension, with offsets that count from the predicate.
So they move with their words in `Span.as_doc` and `Doc.from_docs`.
"""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from spacy.tokens import Doc, Span

from .data.versions import check_format

KEY, STORED, FORMAT = "arglink", "arglink_links", 2
OUTSIDE = "the filler lies outside this Doc"
Row = dict[str, Any]


class SpanLink(dict[str, Any]):
    """A link. Its attributes give phrases as spans, and its items are the JSON fields, for `Doc.to_json`."""

    def __init__(self, doc: Doc, row: Row) -> None:
        super().__init__(row)
        self.predicate: Span = _span(doc, row["predicate"])
        self.roleset: str = row["roleset"]
        self.role: str = row["role"]
        self.role_name: str = row["role_name"]
        self.construction: str = row["construction"]
        self.probability: float = row["probability"]
        self.filler: Span | None = row["filler"] and _span(doc, row["filler"])
        self.reason: str | None = row["reason"]
        self.candidates: list[tuple[Span, float]] = [
            (_span(doc, candidate), candidate["probability"]) for candidate in row["candidates"]
        ]

    _fields = (
        "predicate",
        "roleset",
        "role",
        "role_name",
        "construction",
        "probability",
        "filler",
        "reason",
        "candidates",
    )

    def __getitem__(self, key: Any) -> Any:
        """A number indexes the attributes, as in a named tuple."""
        return super().__getitem__(key) if isinstance(key, str) else tuple(self._asdict().values())[key]

    def _asdict(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self._fields}


def store_links(doc: Doc, rows: Iterable[Mapping[str, Any]] | None) -> None:
    """In place of any that it has. An entry at the start marks a `Doc` that was read and has none."""
    data: dict[Any, Any] = doc.user_data
    for key in [key for key in data if key == KEY or _is_stored(key)]:
        del data[key]
    if rows is None:
        return
    groups: dict[tuple[int, int], list[Row]] = {(0, 0): []}
    for row in rows:
        start, end = row["predicate"]["start"], row["predicate"]["end"]
        groups.setdefault((start, end), []).append(_moved(row, -start))
    for place, group in groups.items():
        data["._.", STORED, *place] = {"format": FORMAT, "links": group}


def stored_links(doc: Doc) -> list[SpanLink] | None:
    """Those whose predicates are in this `Doc`, which may be a part of the one that was read."""
    entries: dict[Any, Any] = {key[2:]: value for key, value in doc.user_data.items() if _is_stored(key)}
    if KEY in doc.user_data:  # format 1 has one entry, with offsets that count from the start
        entries[0, 0] = doc.user_data[KEY]
    return [SpanLink(doc, row) for row in _present(entries, doc.text)] if entries else None


def _present(entries: Mapping[tuple[int, int], Any], text: str) -> Iterator[Row]:
    def here(phrase: Row) -> bool:
        return phrase["start"] >= 0 and text[phrase["start"] : phrase["end"]] == phrase["text"]

    for place in sorted(entries):
        check_format(entries[place], FORMAT, "the record of links in the Doc")
        for row in (_moved(row, place[0]) for row in entries[place]["links"]):
            if row["filler"] and not here(row["filler"]):
                row |= {"filler": None, "referent": None, "reason": OUTSIDE}
            if here(row["predicate"]):
                yield row | {"candidates": list(filter(here, row["candidates"]))}


def _is_stored(key: object) -> bool:
    return isinstance(key, tuple) and key[:2] == ("._.", STORED)


def _moved(row: Mapping[str, Any], by: int) -> Row:
    def move(phrase: Row | None) -> Row | None:
        return phrase and phrase | {"start": phrase["start"] + by, "end": phrase["end"] + by}

    phrases = {"predicate": move(row["predicate"]), "filler": move(row["filler"])}
    if row.get("sentence_start") is not None:
        phrases["sentence_start"] = row["sentence_start"] + by
    return {**row, **phrases, "candidates": list(map(move, row["candidates"]))}


def _span(doc: Doc, phrase: Row) -> Any:
    return doc.char_span(phrase["start"], phrase["end"], alignment_mode="expand")
