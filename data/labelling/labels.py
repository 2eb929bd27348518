"""The labelling scheme, and its stand-off file: a row for each role, with places and no text."""

import re
from pathlib import Path
from typing import NamedTuple

from ..document import Role, Span
from ..errors import ArglinkError
from ..files import read_lines

LINKED = {"L": "surely filled", "M": "more likely filled than not"}
NO_GAP = {"S": "stated after all", "X": "no predicate, or the wrong sense"}
NO_FILLER = {
    "G": "generic",
    "E": "existential",
    "U": "understood but never mentioned",
    "N": "not applicable",
}
NO_REASON = "-"
"""No filler, from a labelling that did not ask why."""
CODES = LINKED | NO_GAP | NO_FILLER
COLUMNS = ("document", "sentence", "token", "roleset", "role", "label", "filler")
PLACE = re.compile(r"([0-9]{1,9}):([0-9]{1,9})-([0-9]{1,9})")


class Label(NamedTuple):
    code: str
    mentions: tuple[Span, ...] = ()
    """For a link, the mention that the labeller chose, and then any others of the same thing."""


Labels = dict[Role, Label]


def read_labels(path: Path) -> dict[str, Labels]:
    """The labels of each document in a stand-off file."""
    header, *lines = read_lines(path)
    if tuple(header.split()) != COLUMNS:
        raise ArglinkError(f"{path}: line 1 must name the columns {', '.join(COLUMNS)}, split by tabs")
    documents: dict[str, Labels] = {}
    for number, line in enumerate(lines, 2):
        if line.strip():
            place = f"{path}: line {number}"
            document, role, label = _row([field.strip() for field in line.split("\t")], place)
            if documents.setdefault(document, {}).setdefault(role, label) != label:
                raise ArglinkError(f"{place}: an earlier line gives this role another label")
    return documents


def _row(fields: list[str], place: str) -> tuple[str, Role, Label]:
    if len(fields) not in (len(COLUMNS) - 1, len(COLUMNS)):  # editors trim the tab before an empty filler
        raise ArglinkError(f"{place}: has {len(fields)} columns split by tabs, and needs {len(COLUMNS)}")
    document, sentence, token, roleset, name, code, filler = [*fields, ""][: len(COLUMNS)]
    if code not in (*CODES, NO_REASON):
        raise ArglinkError(f"{place}: the label {code!r:.20} is none of {' '.join(CODES)}")
    if (code in LINKED) != bool(filler):
        raise ArglinkError(f"{place}: L and M need a filler, and no other label takes one")
    whole = re.fullmatch("[0-9]{1,9}", token)
    predicate = _span(f"{sentence}:{token}-{int(token) + 1}" if whole else f"{sentence}:{token}", place)
    mentions = tuple(_span(mention, place) for mention in filler.split())
    return document, Role(predicate, roleset, name), Label(code, mentions)


def _span(text: str, place: str) -> Span:
    found = PLACE.fullmatch(text)
    if not found or int(found[3]) <= int(found[2]):
        raise ArglinkError(f"{place}: {text!r:.40} is no place like 7:2-4 (sentence, start, exclusive end)")
    return Span(*map(int, found.groups()))
