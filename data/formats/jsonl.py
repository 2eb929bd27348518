"""JSON Lines: a document on each line, as text, as turns with speakers, or as sentences of tokens."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from ..document import Document
from ..errors import ArglinkError
from ..versions import check_format
from .item import NOT_TEXT, Fields, Item, Target, Text, align, make_target, with_targets

FORMAT = 1
BETWEEN_TURNS = "\n\n"
CONTENT = {"id", "text", "turns", "sentences", "speakers", "predicates"}
"""The fields that are not metadata."""
USUAL = Fields()


def jsonl_items(lines: Iterable[str], name: str, stem: str, fields: Fields = USUAL) -> Iterator[Item]:
    """A line without an id gets `stem` and its number."""
    first = True
    for number, line in enumerate(lines, 1):
        if line.strip():
            if first:
                _refuse_plain_json(line.strip(), name)
            first, id, place = False, f"{stem}-{number}", f"{name}: line {number}"
            try:
                row = _renamed(_parse(line, place), fields, place)
                id = _name(row.get("id"), '"id"', place) or id
            except ArglinkError as error:
                yield Item(id, place, error)
            else:
                meta = {key: value for key, value in row.items() if key not in CONTENT}
                yield Item.attempt(id, place, partial(_content, row, id, place), meta)


def _refuse_plain_json(first: str, name: str) -> None:
    """Refuse a file that is ordinary JSON with one error, in place of one for each line."""
    if first.startswith("[") or first == "{":
        kind = "one JSON object over several lines" if first == "{" else "a JSON array"
        raise ArglinkError(
            f"{name}: is {kind}, and not JSON Lines; write each document as one object on one line, "
            f"as `jq -c '{'.' if first == '{' else '.[]'}'` does"
        )


def _renamed(row: dict[str, Any], fields: Fields, place: str) -> dict[str, Any]:
    for usual, own in fields._asdict().items():
        if own:
            if own not in row:
                raise ArglinkError(f"{place}: has no field {own!r}, but a value for {list(row)!r:.100}")
            row[usual] = row.pop(own)
    return row


def _parse(line: str, place: str) -> dict[str, Any]:
    """The object on a line. A field that is null counts as absent, as tables export it."""
    if NOT_TEXT.search(line):
        raise ArglinkError(f"{place}: holds a NUL or is not UTF-8; save the file as UTF-8")
    try:
        row = json.loads(line.removeprefix("\ufeff").rstrip("\r\n"), parse_float=_number)
    except json.JSONDecodeError as error:
        raise ArglinkError(
            f"{place}: broken JSON at column {error.pos + 1}: {error.msg}; a document is one object on one line"
        ) from error
    except (ValueError, RecursionError) as error:
        raise ArglinkError(f"{place}: broken JSON: a number is too long, or nesting too deep") from error
    if not isinstance(row, dict):
        raise ArglinkError(f'{place}: expected an object like {{"id": "a", "text": "…"}}')
    return {key: value for key, value in row.items() if value is not None}


def _number(written: str) -> int | float:
    """Parse a number, taking `3.0` as 3, since tables export whole numbers that way."""
    return int(written[:-2]) if written.endswith(".0") else float(written)


def _content(row: dict[str, Any], id: str, place: str) -> Text | Document:
    if type(row.get("format")) is int and row["format"] > 0:  # anything else is the user's own field
        check_format(row, FORMAT, place)
    for key, others in (("turns", ("text", "sentences", "speaker", "speakers")), ("speaker", ("speakers",))):
        for other in others:
            if key in row and other in row:
                raise ArglinkError(f'{place}: has both "{key}" and "{other}"; give one of them')
    if not isinstance(row.get("text", ""), str):
        raise ArglinkError(f'{place}: "text" must be a string')
    if "sentences" in row:
        return _tokenised(row, id, place)
    if "speakers" in row:
        raise ArglinkError(f'{place}: "speakers" goes with "sentences"; for untokenised text, give "turns"')
    if "turns" not in row and "text" not in row:
        raise ArglinkError(
            f'{place}: needs "text", "turns" or "sentences", but has a value only for {list(row)!r:.100}'
        )
    texts, turns, start = [], [], 0
    for number, turn in enumerate(_objects(row, "turns", place) if "turns" in row else [row], 1):
        if not isinstance(turn.get("text"), str):
            raise ArglinkError(f'{place}: turn {number} needs a string as its "text"')
        texts.append(turn["text"])
        turns.append((start, _name(turn.get("speaker"), '"speaker"', place)))
        start += len(turn["text"]) + len(BETWEEN_TURNS)
    spoken = any(speaker for _, speaker in turns)
    text = BETWEEN_TURNS.join(texts)
    return Text(text, tuple(turns) if spoken else (), _targets(row, text, None, place))


def _tokenised(row: dict[str, Any], id: str, place: str) -> Document:
    sentences = row["sentences"]
    if not isinstance(sentences, list):
        raise ArglinkError(f'{place}: "sentences" must be a list of lists of tokens')
    for number, tokens in enumerate(sentences, 1):
        if not (
            isinstance(tokens, list) and tokens and all(isinstance(t, str) and t.strip() for t in tokens)
        ):
            raise ArglinkError(f"{place}: sentence {number} must be a list of tokens, none of them blank")
    speakers = row.get("speakers", [row.get("speaker")] * len(sentences))
    if not isinstance(speakers, list) or len(speakers) != len(sentences):
        raise ArglinkError(f'{place}: "speakers" must be a list of {len(sentences)}, one for each sentence')
    names = tuple(_name(speaker, "a speaker", place) for speaker in speakers)
    document = Document.from_sentences(id, sentences, speakers=names)
    if "text" in row:
        offsets = tuple(align(document.words, row["text"], place))
        document = replace(document, text=row["text"], offsets=offsets)
    targets = _targets(row, document.text, document, place)
    try:
        return document if targets is None else with_targets(document, targets)
    except ArglinkError as error:
        raise ArglinkError(f"{place}: {error}") from error


def _targets(
    row: dict[str, Any], text: str, document: Document | None, place: str
) -> tuple[Target, ...] | None:
    if "predicates" not in row:
        return None
    targets = []
    for number, entry in enumerate(_objects(row, "predicates", place), 1):
        where = f"{place}: predicate {number}"
        by_token = document is not None and "token" in entry
        keys = ("sentence", "token") if by_token else ("start", "end")
        if not all(type(entry.get(key)) is int and entry[key] >= 0 for key in keys):
            raise ArglinkError(f'{where}: needs "{keys[0]}" and "{keys[1]}", as whole numbers from 0')
        if unknown := entry.keys() - {*keys, "roleset", "roles", "text"}:
            raise ArglinkError(f"{where}: has the unknown field {min(unknown)!r:.40}")
        start, end = first, second = entry[keys[0]], entry[keys[1]]
        if document and by_token:
            if first >= len(document.sentences) or second >= len(document.sentences[first]):
                raise ArglinkError(f"{where}: sentence {first} has no token {second}; both count from 0")
            start, end = document.offsets[document.sentences[first][second]]
        if entry.get("text") not in (None, text[start:end]):
            raise ArglinkError(
                f"{where}: its characters are {text[start:end]!r:.40}, not {entry['text']!r:.40}"
            )
        targets.append(make_target(start, end, entry.get("roleset") or "", entry.get("roles") or [], where))
    return tuple(targets)


def _objects(row: dict[str, Any], key: str, place: str) -> list[dict[str, Any]]:
    if not isinstance(row[key], list) or not all(isinstance(entry, dict) for entry in row[key]):
        raise ArglinkError(f'{place}: "{key}" must be a list of objects')
    return row[key]


def _name(value: object, what: str, place: str) -> str:
    if value is not None and type(value) not in (str, int):
        raise ArglinkError(f"{place}: {what} must be a string or a whole number, not {value!r:.40}")
    return "" if value is None else str(value).strip()
