"""CoNLL-U: streamed by document, checked, and with offsets into its own `# text`."""

import logging
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from ..document import BLANK, Analysis, Document, Mention
from ..errors import ArglinkError
from ..files import read_lines
from ..limits import MAX_CHARACTERS, MAX_SENTENCE
from .corefud import Brackets
from .item import NOT_TEXT, Item, Target, align, make_target, with_targets
from .ud import TAGS, foreign_relations, in_cycle, mark_blank_features

log = logging.getLogger("arglink")
COLUMNS = ["ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC"]
INDEX = re.compile(r"([0-9]{1,9})(?:([-.])([0-9]{1,9}))?")
NEWDOC = ("newdoc", "newdoc id", "newdoc_id")
SPEAKERS = ("speaker_role", "speaker_id", "speaker")
"""The comments that name a speaker; a later one overrules an earlier. CHILDES has only the role."""
NOT_META = re.compile(r"(newdoc|newpar|sent)([ _]id)?|text|(newpar_|global\.).*")


def head_of(start: int, end: int, syntax: tuple[Analysis, ...] | list[Analysis]) -> int:
    """The token of a span that hangs from outside it; a content word if there is a choice."""
    tops = [token for token in range(start, end) if not start <= syntax[token].head < end]
    minor = ("PUNCT", "DET", "ADP", "PART", "CCONJ", "AUX", "SCONJ")
    return next((token for token in tops if syntax[token].tag not in minor), tops[0] if tops else start)


def read_conllu(path: Path) -> Iterator[Document]:
    """A corpus's file, in which a bad document is an error and not one to pass over."""
    for item in conllu_items(read_lines(path), str(path), path.stem):
        if isinstance(item.content, ArglinkError):
            raise item.content
        if isinstance(item.content, Document) and item.content.words:
            yield item.content


def conllu_items(lines: Iterable[str], name: str, stem: str) -> Iterator[Item]:
    """A document without an id gets `stem` and, unless it is the first, the number of its line."""
    reader: _Reader | None = _Reader(stem, name, 1)
    declared = ""
    for number, line in enumerate(lines, 1):
        line = line.removeprefix("\ufeff").rstrip()  # files that were joined keep their byte-order marks
        key, value = _comment(line)
        if key in NEWDOC:
            first = reader is not None and not reader.begun
            if reader and not first:
                yield reader.item()
            id = value or (stem if first else f"{stem}-{number}")
            reader = reader if reader and first else _Reader(id, name, number)
            reader.id, reader.begun = id, True
        declared = value if key == "global.Entity" else declared
        if reader:
            reader.brackets.declared = declared
            try:
                reader.add(line, number)
            except ArglinkError as error:
                yield Item(reader.id, reader.place, error)
                reader = None
    if reader:
        yield reader.item()


def _comment(line: str) -> tuple[str, str]:
    key, _, value = line[1:].partition("=") if line.startswith("#") else ("", "", "")
    return key.strip(), value.strip()


@dataclass
class _Sentence:
    line: int = 0
    text: str = ""
    forms: list[str] = field(default_factory=list)
    """The tokens as they are written; a multiword token is one."""
    gaps: list[str] = field(default_factory=list)
    words: list[list[str]] = field(default_factory=list)
    """Those of each form."""
    heads: list[int] = field(default_factory=list)
    speakers: dict[str, str] = field(default_factory=dict)
    joined_until: int = 0
    characters: int = 0


class _Reader:
    def __init__(self, id: str, name: str, line: int) -> None:
        self.id, self.name, self.place, self.begun = id, name, f"{name}: line {line}", False
        self.brackets, self.sentence = Brackets(), _Sentence()
        self.words: list[str] = []
        self.syntax: list[Analysis] = []
        self.starts: list[int] = []
        self.speakers: list[str] = []
        self.pieces: list[str] = []
        self.offsets: list[tuple[int, int]] = []
        self.named: list[tuple[int, Target]] = []
        self.length, self.gap = 0, ""
        self.parsed: bool | None = None
        self.meta: dict[str, str] = {}

    def item(self) -> Item:
        return Item.attempt(self.id, self.place, self._document, self.meta)

    def add(self, line: str, number: int) -> None:
        place = f"{self.name}: line {number}"
        key, value = _comment(line)
        if NOT_TEXT.search(line):
            raise ArglinkError(f"{place}: holds a NUL or is not UTF-8; save the file as UTF-8")
        if not line:
            self._end_sentence()
        elif not line.startswith("#"):
            self.begun, self.sentence.line = True, self.sentence.line or number
            try:
                self._row([column.strip() for column in line.split("\t")], place)
            except ValueError as error:
                raise ArglinkError(f"{place}: {error}") from error
        elif key in ("newpar", "newpar id"):
            self.gap = self.gap and "\n\n"
        elif key in SPEAKERS:
            self.sentence.speakers[key] = value
        elif key == "text":
            self.sentence.text = self.sentence.text or value
        elif key == "global.columns" and value.split() != COLUMNS:
            raise ArglinkError(f"{place}: declares other columns than the ten of CoNLL-U")
        if key and value and not NOT_META.fullmatch(key):
            self._note(key, value)
        if self.length + self.sentence.characters > MAX_CHARACTERS:
            raise ArglinkError(
                f"{self.place}: the document is over the limit of {MAX_CHARACTERS:,} characters; "
                "split it with `# newdoc`"
            )

    def _note(self, key: str, value: str) -> None:
        """Metadata is what stands before the first sentence, unless a later sentence says otherwise."""
        key = re.sub(r"^(meta::|newdoc[ _])", "", key)
        if not self.pieces:
            self.meta[key] = value
        elif self.meta.get(key, value) != value:
            del self.meta[key]

    def _row(self, columns: list[str], place: str) -> None:
        if len(columns) != len(COLUMNS):
            raise ValueError(f"expected 10 columns split by tabs, found {len(columns)}")
        if not all(columns):
            advice = "write _ there" if columns[1] else "white space is not a token, so remove the row"
            raise ValueError(f"the {COLUMNS[columns.index('')]} is blank; {advice}")
        sentence, form = self.sentence, columns[1]
        expected, index = len(sentence.heads) + 1, INDEX.fullmatch(columns[0])
        if not index or int(index[1]) != expected - (index[2] == "."):
            raise ValueError(f"the ID is {columns[0]!r:.20}, but word {expected} of the sentence is due")
        if expected > MAX_SENTENCE and index[2] != ".":
            raise ValueError(f"the sentence is over the limit of {MAX_SENTENCE:,} tokens")
        misc = dict(pair.partition("=")[::2] for pair in columns[9].split("|"))
        if index[2] == "-" and (expected <= sentence.joined_until or int(index[3]) <= expected):
            raise ValueError(f"the multiword token {columns[0]} is empty, or overlaps another")
        if index[2] != "." and expected > sentence.joined_until:
            sentence.forms.append(form)
            sentence.gaps.append("" if misc.get("SpaceAfter") == "No" else " ")
            sentence.words.append([])
        token = len(self.words)
        if index[2] == "-":
            sentence.joined_until = int(index[3])
        elif not index[2]:
            sentence.words[-1].append(form)
            sentence.heads.append(self._head(columns) - 1)
            sentence.characters += len(form)
            head = len(self.offsets) + sentence.heads[-1] if sentence.heads[-1] >= 0 else -1
            self.words.append(form)
            self.syntax.append(
                Analysis(columns[2], columns[3], columns[5].strip("_"), head, columns[7].lower())
            )
            if "Roleset" in misc and "Resolve" not in misc:
                raise ValueError("Roleset needs Resolve=Yes, or Resolve=arg0,arg1…, beside it")
            if "Resolve" in misc:
                roles = [] if misc["Resolve"] == "Yes" else misc["Resolve"].split(",")
                self.named.append((token, make_target(0, 0, misc.get("Roleset", ""), roles, place)))
        if "Entity" in misc and index[2] != "-":
            self.brackets.add(misc["Entity"], token, len(self.words))

    def _head(self, columns: list[str]) -> int:
        tag, head, relation = columns[3], columns[6], columns[7]
        if tag != BLANK and tag not in TAGS:
            raise ValueError(f"the UPOS {tag!r:.20} is not in Universal Dependencies; write _ for every UPOS")
        parsed = relation != BLANK
        if self.parsed not in (None, parsed):
            raise ValueError("DEPREL must be given for all of a document's words, or be _ for all")
        self.parsed = parsed
        if parsed and foreign_relations([relation]):
            raise ValueError(
                f"the relation {relation!r:.20} is not in Universal Dependencies 2; "
                "write _ for every DEPREL to have the words parsed"
            )
        if parsed and not re.fullmatch("[0-9]{1,9}", head):
            raise ValueError(f"HEAD is {head!r:.20}, and not a number")
        return int(head) if parsed else 0

    def _end_sentence(self) -> None:
        sentence = self.sentence
        if not sentence.line:
            return
        place, count = f"{self.name}: the sentence at line {sentence.line}", len(sentence.heads)
        if not count or max(sentence.joined_until, max(sentence.heads) + 1) > count:
            raise ArglinkError(f"{place}: has {count} words, but a HEAD or an ID points past them")
        if (token := in_cycle(sentence.heads)) is not None:
            raise ArglinkError(f"{place}: the heads form a cycle through word {token + 1}")
        try:
            self.brackets.end_sentence()
        except ValueError as error:
            raise ArglinkError(f"{place}: {error}") from error
        self.starts.append(len(self.offsets))
        self.speakers.append(next(filter(None, map(sentence.speakers.get, reversed(SPEAKERS))), ""))
        text = sentence.text or "".join(map("".join, zip(sentence.forms, [*sentence.gaps[:-1], ""])))
        first = self.length + len(self.gap)
        for (start, end), words in zip(align(sentence.forms, text, f"{place}, `# text`"), sentence.words):
            spelled = "".join(words) == text[start:end]  # else each word stands for the whole token
            for word in words:
                self.offsets.append((first + start, first + (start + len(word) if spelled else end)))
                start += len(word) * spelled
        self.pieces += [self.gap, text]
        self.length, self.gap, self.sentence = first + len(text), " ", _Sentence()

    def _document(self) -> Document:
        self._end_sentence()
        if zeros := sum(start >= end for spans in self.brackets.spans.values() for start, end in spans):
            log.warning("%s: %d mentions are empty nodes alone, and cannot be fillers", self.place, zeros)
        entities = (
            tuple(
                Mention(start, end, head_of(start, end, self.syntax))
                for start, end in sorted(spans)
                if end > start
            )
            for spans in self.brackets.spans.values()
        )
        document = Document(
            self.id,
            "".join(self.pieces),
            tuple(self.words),
            tuple(self.offsets),
            tuple(self.starts),
            tuple(self.speakers),
            mark_blank_features(self.syntax),
            entities=tuple(sorted(filter(None, entities))) or None,
            meta=self.meta,
        )
        targets = [Target(*self.offsets[token], *target[2:]) for token, target in self.named]
        return with_targets(document, targets) if targets else document
