"""brat standoff.

A `Predicate` has a note that starts with its roleset, and an attribute `Unstated-arg0`… for each of its roles. A
link is a relation, named by the role, to a `Filler`. `<doc>.tokens.json` keeps what brat has no place for.
"""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, count
from pathlib import Path
from typing import Any, NamedTuple

from ..document import Document, Mention
from ..errors import ArglinkError
from ..files import digest, first_release_digest, read_json, read_lines, read_text
from ..versions import check_format
from .item import make_target

FORMAT = 2
"""Format 1 has no entities and no genre, and digests the `repr` of its texts, which varies with Python."""
SUFFIXES = (".tokens.json", ".txt", ".ann")
MISREAD = r"(?<=^hidden)_|\.(?=(?:ann|a1|a2|co|rel)\Z)"
"""In a document's name. brat's server does not list `hidden_…`, and takes these endings for an annotation file's."""
ROLES = [f"arg{number}" for number in range(10)]
CONFIGURATION = "\n".join(
    [
        "[entities]\nPredicate\nFiller\n\n[relations]",
        *(f"{role}\tArg1:Predicate, Arg2:Filler" for role in ROLES),
        "<OVERLAP>\tArg1:<ENTITY>, Arg2:<ENTITY>, <OVL-TYPE>:<ANY>\n\n[events]\n\n[attributes]",
        *(f"Unstated-{role}\tArg:Predicate" for role in ROLES),
        "",
    ]
).encode()
FRAGMENT = re.compile(r"\S+(?: +\S+)*")
"""An annotation's text must fit in a field of one line, so a span is cut at line ends and tabs."""
SPAN = re.compile(r"(T\d+)\t(Predicate|Filler) (\d{1,9} \d{1,9}(?:;\d{1,9} \d{1,9})*)\t(.*)")
RELATION = re.compile(r"R\d+\t(arg\d) Arg1:(T\d+) Arg2:(T\d+)")
ATTRIBUTE = re.compile(r"[AM]\d+\tUnstated-(arg\d) (T\d+)")
NOTE = re.compile(r"#\d*\tAnnotatorNotes (\S+)(?:\t(.*))?")
Characters = tuple[int, int]


class Arc(NamedTuple):
    """An unstated role, with one mention of its filler or none."""

    predicate: Characters
    roleset: str
    role: str
    filler: Characters | None


def standoff(document: Document, arcs: Iterable[Arc], note: Callable[[str], str] = str) -> tuple[bytes, ...]:
    """The content for each of `SUFFIXES`. Line ends become LF without moving any offset.

    `note` gives a roleset's note: one line that starts with the roleset.
    """
    text = document.text.replace("\r\n", " \n").replace("\r", "\n")
    lines: list[str] = []
    spans: dict[tuple[Characters, str], str] = {}
    attributes, relations = count(1), count(1)

    def mark(span: Characters, roleset: str = "") -> str:
        if (span, roleset) not in spans:
            name = spans[span, roleset] = f"T{len(spans) + 1}"
            parts = list(FRAGMENT.finditer(text, *span))
            places = ";".join(f"{part.start()} {part.end()}" for part in parts)
            words = " ".join(part[0] for part in parts)
            lines.append(f"{name}\t{'Predicate' if roleset else 'Filler'} {places}\t{words}")
            if roleset:
                lines.append(f"#{name[1:]}\tAnnotatorNotes {name}\t{note(roleset)}")
        return spans[span, roleset]

    for arc in arcs:
        predicate = mark(arc.predicate, arc.roleset)
        lines.append(f"A{next(attributes)}\tUnstated-{arc.role} {predicate}")
        if arc.filler:
            filler = mark(arc.filler)
            lines.append(f"R{next(relations)}\t{arc.role} Arg1:{predicate} Arg2:{filler}\t")
    annotations = "".join(f"{line}\n" for line in lines)
    tokens = {
        "format": FORMAT,
        "id": document.id,
        "text": digest(text.encode()),
        "annotations": digest(annotations.encode()),
        "words": document.words,
        "offsets": document.offsets,
        "sentence_starts": document.sentence_starts,
        "speakers": document.speakers,
        "entities": document.entities or (),
        "genre": str(document.meta.get("genre") or ""),
    }
    tokens["check"] = digest(json.dumps(tokens))
    return json.dumps(tokens).encode(), text.encode(), annotations.encode()


def read_standoff(path: Path) -> tuple[Document, list[Arc], bool]:
    """The document and the arcs of an `.ann` file, and whether that has changed since it was written.

    The document's entities are those that its input had, or None in format 1.
    """
    beside = path.with_suffix(SUFFIXES[0])
    if not beside.exists():
        raise ArglinkError(f"{beside} is missing; `arglink link --format brat` writes it beside {path.name}")
    tokens = read_json(beside)
    remedy = "write it again with `arglink link --format brat`"
    first_format = check_format(tokens, FORMAT, beside, remedy=remedy) == 1
    if tokens.pop("check", None) != digest(json.dumps(tokens)):
        raise ArglinkError(f"{beside} is damaged; {remedy}")

    def holds(text: str, field: str) -> bool:
        return tokens[field] in (
            {first_release_digest(text), digest(text)} if first_format else {digest(text.encode())}
        )

    written, annotations = (
        read_text(file).replace("\r\n", "\n") for file in (path.with_suffix(".txt"), path)
    )
    # Format 1's digest of a recent character depends on the Python that wrote it. There the words must do.
    undecided = first_format and first_release_digest(written) != digest(written)
    if not holds(written, "text") and not (undecided and _has_words(written, tokens)):
        raise ArglinkError(
            f"{path.with_suffix('.txt')}: has changed, so the annotations' offsets do not hold"
        )
    starts, speakers = tokens["sentence_starts"], tokens["speakers"]
    document = Document(
        tokens["id"],
        written,
        tuple(tokens["words"]),
        tuple(map(tuple, tokens["offsets"])),
        starts and tuple(starts),
        speakers and tuple(speakers),
        entities=None if first_format else tuple(tuple(Mention(*m) for m in e) for e in tokens["entities"]),
        meta={"genre": tokens["genre"]} if tokens.get("genre") else {},
    )
    return document, list(_arcs(path, written)), not holds(annotations, "annotations")


def _has_words(text: str, tokens: dict[str, Any]) -> bool:
    """Whether the text is these words at these offsets, and nothing else. Words that share a span go unchecked."""
    spans = Counter(map(tuple, tokens["offsets"]))
    edges = [0, *chain.from_iterable(spans), len(text)]
    between = "".join(text[start:end] for start, end in zip(edges[::2], edges[1::2]))
    return not between.replace("\ufeff", "").replace("\u200b", "").strip() and all(
        text[start:end] == word or spans[start, end] > 1
        for word, (start, end) in zip(tokens["words"], tokens["offsets"])
    )


def is_untouched(path: Path) -> bool:
    """Whether an `.ann` file and its text are surely as they were written."""
    try:
        return not read_standoff(path)[2]
    except ArglinkError:
        return False


def _arcs(path: Path, text: str) -> Iterator[Arc]:
    spans: dict[str, tuple[str, Characters]] = {}
    notes: dict[str, str] = {}
    roles: list[tuple[str, str, str, str | None]] = []
    for number, line in enumerate(map(str.rstrip, read_lines(path)), 1):
        place = f"{path}: line {number}"
        if found := SPAN.fullmatch(line):
            if found[1] in spans:
                raise ArglinkError(f"{place}: {found[1]} is defined twice")
            spans[found[1]] = found[2], _characters(found[3], found[4], text, place)
        elif found := RELATION.fullmatch(line):
            roles.append((place, found[1], found[2], found[3]))
        elif found := ATTRIBUTE.fullmatch(line):
            roles.append((place, found[1], found[2], None))
        elif found := NOTE.fullmatch(line):
            notes[found[1]] = (found[2] or "").strip().partition(" ")[0]
        elif line:
            raise ArglinkError(f"{place}: {line!r:.60} is none of the annotations in annotation.conf")
    for place, role, predicate, filler in roles:
        for name, kind in ((predicate, "Predicate"), (filler, "Filler")):
            if name and (name not in spans or spans[name][0] != kind):
                raise ArglinkError(f"{place}: {name} is not a {kind}")
        if not notes.get(predicate):
            raise ArglinkError(
                f"{place}: the Predicate {predicate} needs a note with its roleset, like arrive.01"
            )
        roleset = make_target(0, 0, notes[predicate], [], f"{path}: the note on {predicate}").roleset
        yield Arc(spans[predicate][1], roleset, role, spans[filler][1] if filler else None)


def _characters(places: str, words: str, text: str, place: str) -> Characters:
    parts = sorted((int(start), int(end)) for start, end in map(str.split, places.split(";")))
    found = " ".join(text[start:end] for start, end in parts)
    if found.split() != words.split() or not words.split():
        raise ArglinkError(f"{place}: says {words!r:.40}, but the text at those offsets is {found!r:.40}")
    if any(text[before[1] : after[0]].strip() for before, after in zip(parts, parts[1:])):
        raise ArglinkError(
            f"{place}: the span leaves out words between its fragments; a corpus needs one stretch"
        )
    return parts[0][0], max(end for _, end in parts)
