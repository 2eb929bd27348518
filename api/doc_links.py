"""`doc._.arglink`: links, kept in a `Doc` as plain data.

Each predicate's are stored as spaCy stores a span's extension, with offsets that count from the predicate.
So they move with their words in `Span.as_doc` and `Doc.from_docs`.
"""

import sys
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from spacy.tokens import Doc, Span
from spacy.tokens.underscore import Underscore

from .data.errors import ArglinkError
from .data.versions import check_format

KEY, STORED, FORMAT = "arglink", "arglink_links", 2
OUTSIDE = "the filler lies outside this Doc"
Row = dict[str, Any]


class SpanLink(NamedTuple):
    """A `Link` whose phrases are spans of the `Doc`. Candidates come with their probabilities."""

    predicate: Span
    roleset: str
    role: str
    role_name: str
    construction: str
    probability: float
    filler: Span | None
    reason: str | None
    candidates: list[tuple[Span, float]]


class JsonLink(dict[str, Any]):
    """A link's JSON fields. It has the attributes and numeric indices of its `SpanLink` too."""

    def __init__(self, row: Row, link: SpanLink) -> None:
        super().__init__(row)
        self._link = link

    def __getattr__(self, name: str) -> Any:
        return getattr(self._link, name)

    def __getitem__(self, key: Any) -> Any:
        return super().__getitem__(key) if isinstance(key, str) else self._link[key]

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy is a plain dict, since a span cannot be pickled."""
        return dict, (dict(self),)


def get_links(doc: Doc) -> list[SpanLink] | list[JsonLink] | None:
    """The extension's getter: tuples for `doc._.arglink`, and dicts for `doc._.get("arglink")`.

    `Doc.to_json` puts what the second gives into its result as it is, and a tuple that holds a span is not JSON.
    spaCy calls one getter for both, so only the caller tells them apart.
    """
    if (rows := _stored_rows(doc)) is None:
        return None
    if sys._getframe(2).f_code is Underscore.get.__code__:  # frame 1 is `Underscore.__getattr__`
        return [JsonLink(row, _link(doc, row)) for row in rows]
    return [_link(doc, row) for row in rows]


def set_links(doc: Doc, links: Iterable[Mapping[str, Any] | SpanLink] | None) -> None:
    """The extension's setter. It takes JSON, as from `Doc.from_json`, or some of the `Doc`'s own links."""
    own = {_link(doc, row)[:-1]: row for row in _stored_rows(doc) or ()}
    try:
        rows = None if links is None else [own[one[:-1]] if isinstance(one, tuple) else one for one in links]
    except KeyError as error:
        raise ArglinkError("doc._.arglink takes only JSON, or links that this Doc has, unchanged") from error
    store_links(doc, rows)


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


def _stored_rows(doc: Doc) -> list[Row] | None:
    """Those whose predicates are in this `Doc`, which may be a part of the one that was read."""
    entries: dict[Any, Any] = {key[2:]: value for key, value in doc.user_data.items() if _is_stored(key)}
    if KEY in doc.user_data:  # format 1 has one entry, with offsets that count from the start
        entries[0, 0] = doc.user_data[KEY]
    return list(_present(entries, doc.text)) if entries else None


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


def _link(doc: Doc, row: Row) -> SpanLink:
    fields = row | {
        "predicate": _span(doc, row["predicate"]),
        "filler": row["filler"] and _span(doc, row["filler"]),
        "candidates": [(_span(doc, candidate), candidate["probability"]) for candidate in row["candidates"]],
    }
    return SpanLink._make(fields[name] for name in SpanLink._fields)


def _span(doc: Doc, phrase: Row) -> Any:
    return doc.char_span(phrase["start"], phrase["end"], alignment_mode="expand")
