"""O'Gorman's format: `data/<split>/<corpus>/<doc>.xml` lists roles, `source/…/<doc>.txt` holds the text.

His ends are inclusive; they become exclusive here. Documents and answers have separate readers, and
the reader of documents looks at none of `recoverable`, `implicit-role-type`, `label` and `<candidate>`.
"""

import logging
import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element

from ..document import Document, Role, Span
from ..errors import ArglinkError
from ..files import read_json, read_lines, read_xml

log = logging.getLogger("arglink")
UNKNOWN_SPEAKERS = {"", "n/a", "unk"}
ABSENT = "..."
"""The line that stands for a sentence whose text is not to be had."""


class Answer(NamedTuple):
    """The gold label of one role."""

    recoverable: bool
    mentions: tuple[Span, ...] = ()
    tag: str = ""
    """The predicate's part of speech as the corpus gives it: absent in some, unreliable in others."""
    label: str = ""
    """Its code in docs/labelling-guide.md, such as `L` or `G`; empty in a corpus that has no such codes."""


Answers = dict[Role, Answer]


def twin(document: str) -> str:
    """The name that a document shares with its second annotation, `<doc>-alt`."""
    return document.removesuffix("-alt")


def speaker_name(value: object) -> str:
    """A speaker as the corpora give one, or "" for their ways of saying that it is unknown."""
    name = "" if value is None else str(value).strip()
    return "" if name.lower() in UNKNOWN_SPEAKERS else name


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
    files = sorted(file for file in path.glob("*.[xX][mM][lL]") if not file.name.startswith("."))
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
    """Read a corpus in O'Gorman's format. Missing text is reported before any document is read.

    Args:
        corpus: A folder `…/data/<split>/<corpus>`, or one of its XML files.

    Returns:
        Each document, with the roles to resolve, and without their answers.

    Example:
        for document in arglink.read_corpus("examples/corpus/data/train/tales"):
            print(document.id, len(document.roles))
    """
    files = label_files(corpus)
    missing = [file for file in files if not source_file(file).is_file()]
    if missing:
        raise ArglinkError(
            f"{corpus}: {len(missing)} of {len(files)} documents have no text; "
            f"the first belongs in {source_file(missing[0])}"
        )
    return _counting_flaws(map(read_document, files), corpus)


def read_document(labels: Path) -> Document:
    roles = sorted(set(read_roles(labels)))
    source = source_file(labels)
    sentences = [re.findall(r"[^ \t]+", line) for line in read_lines(source)]
    for role in roles:
        number = role.predicate.sentence
        if number >= len(sentences) or not sentences[number]:
            raise ArglinkError(
                f"{labels}: {role.name}|{role.roleset} is in sentence {number}, but line {number + 1} "
                f"of {source} is {'empty' if number < len(sentences) else 'missing'}"
            )
    rows = _sentence_metadata(source_file(labels, ".metadata.json"), source, len(sentences))
    return Document.from_sentences(
        labels.stem,
        sentences,
        speakers=None if rows is None else tuple(speaker_name(row.get("speaker")) for row in rows),
        meta={"genre": rows[0]["genre"]} if rows and rows[0].get("genre") else {},
        roles=tuple(roles),
        corpus=corpus_name(labels),
    )


def read_roles(labels: Path) -> list[Role]:
    """The roles as the file lists them, repeats included."""
    return [role for role, _, _ in _roles(labels)]


def read_sentence_ids(metadata: Path) -> list[str]:
    """The name of each sentence in the corpus that its text comes from."""
    ids = [row.get("sentence_id") for row in _metadata(metadata)]
    for number, id in enumerate(ids, 1):
        if not isinstance(id, str):
            raise ArglinkError(f'{metadata}: entry {number} has no "sentence_id"')
    return list(map(str, ids))


def read_answers(labels: Path) -> Answers:
    """The gold labels of one document. A role that is listed twice gets the mentions of both."""
    answers: Answers = {}
    for role, element, place in _roles(labels):
        recoverable = element.get("recoverable", "").strip().lower()
        if recoverable not in ("true", "false"):
            raise ArglinkError(f'{place}: needs recoverable="True" or "False" to serve as gold data')
        earlier = answers.get(role, Answer(False))
        mentions = _candidates(element, place)
        answers[role] = Answer(
            earlier.recoverable or recoverable == "true",
            tuple(dict.fromkeys([*earlier.mentions, *mentions])),
            element.get("pos", ""),
            element.get("label", "").strip(),
        )
    if odd := sum(answer.recoverable != bool(answer.mentions) for answer in answers.values()):
        log.warning(
            "%s: %d roles are recoverable without a <candidate>, or the reverse; they earn no credit",
            labels, odd,
        )  # fmt: skip
    return answers


def read_links(labels: Path) -> Iterator[tuple[Role, Span]]:
    """A file in this format taken as predictions: each role that has candidates, with the first."""
    for role, element, place in _roles(labels):
        if candidates := _candidates(element, place):
            yield role, candidates[0]


def dice(span: Span, mentions: tuple[Span, ...]) -> float:
    """The credit for a predicted span: its best Dice overlap with a gold mention in the same sentence."""
    best = 0.0
    for gold in mentions:
        shared = min(span.end, gold.end) - max(span.start, gold.start)
        if gold.sentence == span.sentence and shared > 0:
            best = max(best, 2 * shared / (span.end - span.start + gold.end - gold.start))
    return best


def parse_role(label: object, predicate: Span, place: str) -> Role:
    name, _, roleset = map(str.strip, label.partition("|") if isinstance(label, str) else ("", "", ""))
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


def _counting_flaws(documents: Iterator[Document], corpus: str | Path) -> Iterator[Document]:
    outside = absent = 0
    for document in documents:
        predicates = {role.predicate for role in document.roles or ()}
        outside += sum(span.end > len(document.sentences[span.sentence]) for span in predicates)
        absent += document.text.split("\n").count(ABSENT)
        yield document
    if outside or absent:
        log.warning(
            "%s: %d predicates run past their sentence and %d sentences read `%s`; see `arglink data check`",
            corpus, outside, absent, ABSENT,
        )  # fmt: skip


def _roles(labels: Path) -> Iterator[tuple[Role, Element, str]]:
    root = read_xml(labels)
    if root.tag != "ISRLSPANS":
        hint = "; for native MS-AMR, use `arglink msamr`" if root.tag == "document" else ""
        raise ArglinkError(f"{labels}: the root element is <{root.tag}>, not <ISRLSPANS>{hint}")
    for number, element in enumerate(root, 1):
        place = f"{labels}: element {number}"
        if element.tag != "implicit":
            raise ArglinkError(f"{place}: is <{element.tag}>, not <implicit>")
        predicate = _span(element, "predstart", "predend", place)
        yield parse_role(element.get("role", ""), predicate, place), element, place


def _candidates(element: Element, place: str) -> list[Span]:
    for child in element.iterfind(".//*"):
        if child.tag != "candidate":
            raise ArglinkError(f"{place}: holds <{child.tag}>, not <candidate>")
    return [_span(child, "start", "end", place) for child in element.iter("candidate")]


def _span(element: Element, start: str, end: str, place: str) -> Span:
    return parse_span(element.attrib, ("sentence", start, end), f"{place}: <{element.tag}>")


def _metadata(metadata: Path) -> list[dict[str, object]]:
    rows = read_json(metadata)
    if not isinstance(rows, list) or not all(isinstance(row, dict) for row in rows):
        raise ArglinkError(f"{metadata}: expected a list with one object for each sentence")
    return rows


def _sentence_metadata(metadata: Path, source: Path, count: int) -> list[dict[str, object]] | None:
    if not metadata.exists():
        return None
    rows = _metadata(metadata)
    if len(rows) != count:
        raise ArglinkError(f"{metadata}: describes {len(rows)} sentences, but {source} has {count} lines")
    return rows
