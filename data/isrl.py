"""O'Gorman's format: `data/<split>/<corpus>/<doc>.xml` lists roles, `source/…/<doc>.txt` holds the text.

His ends are inclusive; they become exclusive here. Documents and answers have separate readers, and
the reader of documents looks at none of `recoverable`, `implicit-role-type` and `<candidate>`.
"""

import logging
import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element

from .document import Document, Role, Span
from .errors import ArglinkError
from .files import read_json, read_text, read_xml

log = logging.getLogger("arglink")
UNKNOWN_SPEAKERS = {"", "n/a", "unk"}


class Answer(NamedTuple):
    """The gold label of one role."""

    recoverable: bool
    mentions: tuple[Span, ...] = ()
    tag: str = ""
    """The predicate's part of speech as the corpus gives it: absent in some, unreliable in others."""


Answers = dict[Role, Answer]


def twin(document: str) -> str:
    """The name that a document shares with its second annotation, `<doc>-alt`."""
    return document.removesuffix("-alt")


def corpus_name(corpus: str | Path) -> str:
    path = Path(os.path.abspath(corpus))
    return (path.parent if path.is_file() else path).name


def label_files(corpus: str | Path) -> list[Path]:
    """The XML files of a corpus folder, or the one file given."""
    path = Path(corpus)
    if not path.exists():
        raise ArglinkError(f"{path}: No such file or directory")
    if path.is_file():
        return [path]
    files = sorted(file for file in path.glob("*.xml") if not file.name.startswith("."))
    if not files:
        raise ArglinkError(f"{path}: holds no .xml files; a corpus is a folder …/data/<split>/<corpus>")
    return files


def source_file(labels: Path, suffix: str = ".txt") -> Path:
    """Where the text or metadata of a label file belongs. A second annotation may use its twin's."""
    folder = Path(os.path.abspath(labels)).parent
    source = folder.parent.parent.parent / "source" / folder.parent.name / folder.name
    own = source / f"{labels.stem}{suffix}"
    return own if own.exists() else source / f"{twin(labels.stem)}{suffix}"


def read_corpus(corpus: str | Path) -> Iterator[Document]:
    """Each document with its roles to resolve. Missing text is reported before any is read."""
    files = label_files(corpus)
    missing = [file for file in files if not source_file(file).is_file()]
    if missing:
        raise ArglinkError(
            f"{corpus}: {len(missing)} of {len(files)} documents have no text; "
            f"the first belongs in {source_file(missing[0])}"
        )
    return map(read_document, files)


def read_document(labels: Path) -> Document:
    roles = sorted({role for role, _, _ in _roles(labels)})
    source = source_file(labels)
    lines = re.split(r"\r\n|\r|\n", read_text(source).rstrip())
    sentences = [re.findall(r"[^ \t]+", line) for line in lines]
    for role in roles:
        number = role.predicate.sentence
        if number >= len(sentences) or not sentences[number]:
            raise ArglinkError(
                f"{labels}: {role.name}|{role.roleset} is in sentence {number}, but line {number + 1} "
                f"of {source} is {'empty' if number < len(sentences) else 'missing'}"
            )
    return Document.from_sentences(
        labels.stem,
        sentences,
        speakers=_speakers(source_file(labels, ".metadata.json"), source, len(sentences)),
        roles=tuple(roles),
        corpus=corpus_name(labels),
    )


def read_answers(labels: Path) -> Answers:
    """The gold labels of one document. A role that is listed twice gets the mentions of both."""
    answers: Answers = {}
    for role, element, place in _roles(labels):
        recoverable = element.get("recoverable", "").lower()
        if recoverable not in ("true", "false"):
            raise ArglinkError(f'{place}: needs recoverable="True" or "False" to serve as gold data')
        earlier = answers.get(role, Answer(False))
        mentions = [_span(child, "start", "end", place) for child in element.iter("candidate")]
        answers[role] = Answer(
            earlier.recoverable or recoverable == "true",
            tuple(dict.fromkeys([*earlier.mentions, *mentions])),
            element.get("pos", ""),
        )
    return answers


def read_links(labels: Path) -> Iterator[tuple[Role, Span]]:
    """A file in this format taken as predictions: each role that has candidates, with the first."""
    for role, element, place in _roles(labels):
        if (first := element.find("candidate")) is not None:
            yield role, _span(first, "start", "end", place)


def dice(span: Span, mentions: tuple[Span, ...]) -> float:
    """The credit for a predicted span: its best Dice overlap with a gold mention in the same sentence."""
    best = 0.0
    for gold in mentions:
        shared = min(span.end, gold.end) - max(span.start, gold.start)
        if gold.sentence == span.sentence and shared > 0:
            best = max(best, 2 * shared / (span.end - span.start + gold.end - gold.start))
    return best


def parse_role(label: object, predicate: Span, place: str) -> Role:
    name, _, roleset = label.partition("|") if isinstance(label, str) else ("", "", "")
    if not name or not roleset:
        raise ArglinkError(f'{place}: role={label!r:.60} is not like "arg0|arrive.01"')
    return Role(predicate, roleset, name)


def parse_span(fields: Mapping[str, object], keys: tuple[str, str, str], place: str) -> Span:
    """The span whose sentence, start and inclusive end stand under these keys, as numbers or digits."""
    numbers = []
    for key in keys:
        value = str(fields.get(key, "")).strip()
        if not re.fullmatch(r"[0-9]{1,9}", value):
            raise ArglinkError(f"{place} needs a whole number, not {key}={value!r:.60}")
        numbers.append(int(value))
    sentence, start, last = numbers
    if last < start:
        raise ArglinkError(f"{place} ends at token {last}, before its start at {start}")
    return Span(sentence, start, last + 1)


def _roles(labels: Path) -> Iterator[tuple[Role, Element, str]]:
    root = read_xml(labels)
    if root.tag != "ISRLSPANS":
        raise ArglinkError(f"{labels}: the root element is <{root.tag}>, not <ISRLSPANS>")
    for number, element in enumerate(root, 1):
        place = f"{labels}: element {number}"
        if element.tag != "implicit":
            raise ArglinkError(f"{place}: is <{element.tag}>, not <implicit>")
        predicate = _span(element, "predstart", "predend", place)
        yield parse_role(element.get("role", ""), predicate, place), element, place


def _span(element: Element, start: str, end: str, place: str) -> Span:
    return parse_span(element.attrib, ("sentence", start, end), f"{place}: <{element.tag}>")


def _speakers(metadata: Path, source: Path, count: int) -> tuple[str, ...] | None:
    if not metadata.exists():
        return None
    rows = read_json(metadata)
    if not isinstance(rows, list) or not all(isinstance(row, dict) for row in rows):
        raise ArglinkError(f"{metadata}: expected a list with one object for each sentence")
    if len(rows) != count:
        raise ArglinkError(f"{metadata}: describes {len(rows)} sentences, but {source} has {count} lines")
    names = [str(row.get("speaker") or "") for row in rows]
    return tuple("" if name in UNKNOWN_SPEAKERS else name for name in names)
