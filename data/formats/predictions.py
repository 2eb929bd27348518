"""Files of predictions, one for each document: O'Gorman's JSON and XML, and Laparra and Rigau's lines."""

import json
import logging
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from ..document import Role, Span
from ..errors import ArglinkError
from ..files import read_json, read_lines, write_text
from ..versions import check_format
from .isrl import parse_role, parse_span, read_links

log = logging.getLogger("arglink")
RUN_FORMAT = 1
SUFFIXES = (".json", ".xml", ".txt")
_RUN = ".arglink/run.json"
_PREDICATE = ("predicate-sentence", "predicate-start-inclusive", "predicate-end-inclusive")
_CANDIDATE = ("sentence", "start-inclusive", "end-inclusive")


def write_predictions(path: Path, links: Mapping[Role, Span]) -> None:
    """Write one document's links as O'Gorman's JSON. `path` should end in `<doc>.predicted.json`."""
    rows = [
        {
            "role": f"{role.name}|{role.roleset}",
            **_fields(_PREDICATE, role.predicate),
            "predinfo": {"is-recoverable": "True", "type": _direction(role.predicate, filler)},
            "candidates": [_fields(_CANDIDATE, filler)],
        }
        for role, filler in sorted(links.items())
    ]
    write_text(path, json.dumps(rows, indent=4) + "\n")


def read_predictions(path: Path, listed: Iterable[Role] = ()) -> dict[Role, Span]:
    """One document's links, in the format that the file's suffix names. A role's first link counts.

    Laparra and Rigau's lines give a lemma but no roleset, so their roles are looked up among `listed`.
    """
    if (suffix := path.suffix.lower()) not in SUFFIXES:
        raise ArglinkError(f"{path}: a file of predictions must end in one of {', '.join(SUFFIXES)}")
    if suffix == ".txt":
        pairs = list(_read_lines(path, listed))
    else:
        pairs = list(_read_json(path) if suffix == ".json" else read_links(path))
    links: dict[Role, Span] = {}
    for role, filler in pairs:
        links.setdefault(role, filler)
    if repeats := len(pairs) - len(links):
        log.warning("%s: %d predictions repeat a role; only a role's first counts", path, repeats)
    return links


def prediction_files(predicted: Path) -> tuple[dict[str, Path], list[Path]]:
    """A folder's files of predictions by document, and whatever else is visible in it."""
    try:
        entries = sorted(entry for entry in predicted.iterdir() if not entry.name.startswith("."))
    except OSError as error:
        raise ArglinkError(f"{predicted}: {error.strerror}") from error
    files: dict[str, Path] = {}
    others = []
    for entry in entries:
        if entry.suffix.lower() not in SUFFIXES:
            others.append(entry)
        elif (first := files.setdefault(document_of(entry), entry)) != entry:
            raise ArglinkError(f"{first} and {entry.name} are predictions for the same document; keep one")
    return files, others


def document_of(path: Path) -> str:
    return path.stem.removesuffix(".predicted")


def record_model(folder: Path, model: str) -> None:
    write_text(folder / _RUN, json.dumps({"format": RUN_FORMAT, "model": model}))


def recorded_model(folder: Path) -> str:
    """The model that `arglink predict` recorded beside its predictions, or "" if there is no record."""
    path = folder / _RUN
    if not path.exists():
        return ""
    record = read_json(path)
    check_format(record, RUN_FORMAT, path)
    if isinstance(record.get("model"), str):
        return record["model"]
    raise ArglinkError(f'{path} is damaged: expected an object with "format" and "model"')


def _fields(keys: tuple[str, str, str], span: Span) -> dict[str, str]:
    return dict(zip(keys, map(str, (span.sentence, span.start, span.end - 1))))


def _direction(predicate: Span, filler: Span) -> str:
    if filler.sentence == predicate.sentence:
        return "same-sentence"
    return "cross-sentence-anaphora" if filler.sentence < predicate.sentence else "cross-sentence-cataphora"


def _read_json(path: Path) -> Iterator[tuple[Role, Span]]:
    rows = read_json(path)
    if not isinstance(rows, list):
        raise ArglinkError(f"{path}: expected a list with one object for each role")
    for number, row in enumerate(rows, 1):
        place = f"{path}: entry {number}"
        candidates = row.get("candidates") if isinstance(row, dict) else None
        if not isinstance(candidates, list) or not all(isinstance(one, dict) for one in candidates):
            raise ArglinkError(f'{place}: expected an object whose "candidates" is a list of objects')
        role = parse_role(row.get("role", ""), parse_span(row, _PREDICATE, place), place)
        if candidates:
            yield role, parse_span(candidates[0], _CANDIDATE, f"{place}: the candidate")


def _read_lines(path: Path, listed: Iterable[Role]) -> Iterator[tuple[Role, Span]]:
    roles = {(role.predicate.sentence, role.predicate.start, role.name): role for role in listed}
    documents = set()
    for number, line in enumerate(read_lines(path), 1):
        place = f"{path}: line {number}"
        if not (fields := line.split()):
            continue
        if len(fields) < 3 or not re.fullmatch(r"A[0-9]", fields[2]):
            raise ArglinkError(f"{place}: is not like `doc:3:7:0 sell A1 doc:2:0:0 doc:2:1:0`")
        (document, sentence, token), *filler = (_token(field, place) for field in (fields[0], *fields[3:]))
        documents |= {document, *(name for name, _, _ in filler)}
        if len(documents) > 1:
            raise ArglinkError(f"{place}: names a second document; give each document its own file")
        if len({where for _, where, _ in filler}) > 1:
            raise ArglinkError(f"{place}: the filler lies in more than one sentence")
        if filler:
            name = f"arg{fields[2][1]}"
            unlisted = Role(Span(sentence, token, token + 1), fields[1], name)
            (_, where, first), (_, _, last) = min(filler), max(filler)
            yield roles.get((sentence, token, name), unlisted), Span(where, first, last + 1)


def _token(field: str, place: str) -> tuple[str, int, int]:
    found = re.fullmatch(r"(.+):([0-9]{1,9}):([0-9]{1,9}):0", field)
    if not found:
        raise ArglinkError(f"{place}: {field!r:.60} is not a token like `document:sentence:token:0`")
    return found[1], int(found[2]), int(found[3])
