"""CoNLL-U, with documents, speakers, multiword tokens, empty nodes and CorefUD entities."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from ..document import Analysis, Document, Mention
from ..errors import ArglinkError
from ..files import read_text

BRACKET = re.compile(r"\(([^()]+)(\))?|(?<![^()])([^()]+)\)")


def head_of(start: int, end: int, syntax: tuple[Analysis, ...] | list[Analysis]) -> int:
    """The token of a span that hangs from outside it; a content word if there is a choice."""
    tops = [token for token in range(start, end) if not start <= syntax[token].head < end]
    minor = ("PUNCT", "DET", "ADP", "PART", "CCONJ", "AUX", "SCONJ")
    return next((token for token in tops if syntax[token].tag not in minor), tops[0] if tops else start)


def read_conllu(path: Path) -> Iterator[Document]:
    """A published corpus, taken on trust. `conllu_input` reads and checks users' files."""
    draft = Draft(path.stem)
    for number, line in enumerate([*read_text(path).split("\n"), ""], 1):
        line = line.rstrip("\r")
        key, _, value = (part.strip() for part in line.lstrip("#").partition("="))
        if not line.strip():
            draft.end_sentence()
        elif not line.startswith("#"):
            try:
                draft.add(line.split("\t"))
            except ValueError as error:
                raise ArglinkError(f"{path}: line {number}: {error}") from error
        elif key in ("newdoc", "newdoc id"):
            if draft.words:
                yield draft.finish()
            draft = Draft(value or f"{path.stem}-{number}")
        elif key in ("newpar", "newpar id") and draft.words:
            draft.gap = "\n\n"
        elif key == "speaker":
            draft.speaker = value
    if draft.words:
        yield draft.finish()


@dataclass
class Draft:
    """A document that grows by a row at a time."""

    id: str
    pieces: list[str] = field(default_factory=list)
    length: int = 0
    gap: str = ""
    words: list[str] = field(default_factory=list)
    offsets: list[tuple[int, int]] = field(default_factory=list)
    syntax: list[Analysis] = field(default_factory=list)
    starts: list[int] = field(default_factory=list)
    speakers: list[str] = field(default_factory=list)
    speaker: str = ""
    first: int = 0
    joined_until: int = 0
    joined_gap: str = ""
    opened: defaultdict[str, list[int]] = field(default_factory=lambda: defaultdict(list))
    spans: defaultdict[str, list[tuple[int, int]]] = field(default_factory=lambda: defaultdict(list))

    def add(self, columns: list[str]) -> None:
        if len(columns) != 10:
            raise ValueError(f"expected 10 columns split by tabs, found {len(columns)}")
        index, word, lemma, tag, _, features, head, relation, _, misc = columns
        gap = "" if "SpaceAfter=No" in misc else " "
        if "-" in index:
            self.joined_until, self.joined_gap = int(index.split("-")[1]), gap
            return
        token = len(self.words)
        if "." not in index:
            if int(index) <= self.joined_until:
                gap = self.joined_gap if int(index) == self.joined_until else ""
            self.pieces += [self.gap, word]
            self.length += len(self.gap) + len(word)
            self.offsets.append((self.length - len(word), self.length))
            self.words.append(word)
            parent = self.first + int(head) - 1 if int(head) else -1
            self.syntax.append(Analysis(lemma, tag, features.strip("_"), parent, relation))
            self.gap = gap
        entities = re.search(r"(?:^|\|)Entity=([^|]*)", misc)
        for opening, closed, closing in BRACKET.findall(entities[1] if entities else ""):
            name = (opening or closing).split("-")[0]
            if opening:
                self.opened[name].append(token)
            if closed or closing:
                if not self.opened[name]:
                    raise ValueError(f"entity {name} closes, but is not open")
                self.spans[name].append((self.opened[name].pop(), len(self.words)))

    def end_sentence(self) -> None:
        if len(self.words) > self.first:
            self.starts.append(self.first)
            self.speakers.append(self.speaker)
            self.first, self.speaker, self.joined_until = len(self.words), "", 0

    def finish(self) -> Document:
        entities = [
            tuple(
                Mention(start, end, head_of(start, end, self.syntax))
                for start, end in sorted(spans)
                if end > start
            )
            for spans in self.spans.values()
        ]
        return Document(
            self.id,
            "".join(self.pieces),
            tuple(self.words),
            tuple(self.offsets),
            tuple(self.starts),
            tuple(self.speakers),
            tuple(self.syntax),
            entities=tuple(sorted(filter(None, entities))) or None,
        )
