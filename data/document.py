"""A document and its layers of annotation. All ends are exclusive.

`Span` counts tokens within a sentence, as corpora do. Everything else counts them through the document.
A document never holds the answers for its implicit roles, so no prediction can read them.
"""

import re
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate
from typing import Any, NamedTuple

BLANK = "_"
"""A field of `Analysis` that is this for every word was not given, and is left to the parser."""
PARAGRAPH_BREAK = re.compile(r"(?:(?:\r\n|\r(?!\n)|\n)[^\S\r\n]*){2}|[\f\u2029]")


class Span(NamedTuple):
    """Tokens `start` to `end` (exclusive), counted from 0 within a sentence."""

    sentence: int
    start: int
    end: int


class Role(NamedTuple):
    """An unstated role, such as `arg4` of `arrive.01`, at one occurrence of its predicate."""

    predicate: Span
    roleset: str
    name: str


class Mention(NamedTuple):
    """Tokens `start` to `end` (exclusive) with their `head`, counted from 0 through the document."""

    start: int
    end: int
    head: int


class Predicate(NamedTuple):
    """A predicate with its explicit arguments, as pairs of role name and head token."""

    token: int
    roleset: str
    arguments: tuple[tuple[str, int], ...] = ()


class Analysis(NamedTuple):
    """One token's syntax in Universal Dependencies. A root's head is -1."""

    lemma: str
    tag: str
    features: str
    head: int
    relation: str


Entity = tuple[Mention, ...]


@dataclass(frozen=True)
class Document:
    """Text, tokens and layers. A layer that is None is yet to be annotated."""

    id: str
    text: str
    words: tuple[str, ...]
    """As the model reads them, which need not be as `text` spells them: `office` for `oﬃce` or `OFFICE`."""
    offsets: tuple[tuple[int, int], ...]
    """Each word's characters in `text`."""
    sentence_starts: tuple[int, ...] | None = None
    speakers: tuple[str, ...] | None = None
    """The speaker of each sentence, from metadata; empty where unknown. Until `split`, of each word."""
    syntax: tuple[Analysis, ...] | None = None
    predicates: tuple[Predicate, ...] | None = None
    entities: tuple[Entity, ...] | None = None
    roles: tuple[Role, ...] | None = None
    """The roles to resolve. The annotator fills in an empty roleset or name. Until `split`, all is sentence 0."""
    corpus: str = ""
    meta: Mapping[str, Any] = field(default_factory=dict, repr=False, compare=False)
    """What the input says about the document, such as its genre. No decision reads it."""
    paragraphs: tuple[int, ...] | None = field(default=None, repr=False)
    """The first word of each, where markup shows them and blank lines do not."""

    @classmethod
    def from_sentences(cls, id: str, sentences: Sequence[Sequence[str]], **layers: Any) -> "Document":
        """Make a document from your own tokens. Its text is one sentence a line, with a space between tokens.

        Args:
            id: The document's name.
            sentences: The words of each sentence.
            layers: Any other fields, such as `speakers` or `roles`.

        Returns:
            A document for `Linker.decide`.

        Example:
            document = arglink.Document.from_sentences("note", [["Bill", "left", "."], ["He", "arrived", "."]])
        """
        offsets, position = [], 0
        for sentence in sentences:
            for word in sentence:
                offsets.append((position, position + len(word)))
                position += len(word) + 1
            position += not sentence
        return cls(
            id=id,
            text="\n".join(" ".join(sentence) for sentence in sentences),
            words=tuple(word for sentence in sentences for word in sentence),
            offsets=tuple(offsets),
            sentence_starts=tuple(accumulate(map(len, sentences), initial=0))[:-1],
            **layers,
        )

    def split(self, starts: Sequence[int]) -> "Document":
        """A copy of an unsplit document, with sentences that begin at these tokens."""
        whole = replace(self, sentence_starts=tuple(starts))
        return replace(
            whole,
            speakers=self.speakers and tuple(self.speakers[start] for start in starts),
            roles=self.roles
            and tuple(r._replace(predicate=whole.span(*r.predicate[1:])) for r in self.roles),
        )

    @cached_property
    def sentences(self) -> tuple[range, ...]:
        """The tokens of each sentence."""
        if self.sentence_starts is None:
            raise ValueError(f"{self.id} is not yet split into sentences")
        starts = self.sentence_starts
        return tuple(map(range, starts, (*starts[1:], len(self.words))))

    @property
    def paragraph_starts(self) -> list[int]:
        """The first word, and those after a blank line. A single line end is just a space."""
        if self.paragraphs is not None:
            return list(self.paragraphs)
        gaps = enumerate(zip(self.offsets, self.offsets[1:]), 1)
        return [0, *(token for token, (a, b) in gaps if PARAGRAPH_BREAK.search(self.text, a[1], b[0]))]

    @cached_property
    def parse(self) -> tuple[Analysis, ...]:
        """`syntax`, for code that runs after the parser."""
        if self.syntax is None:
            raise ValueError(f"{self.id} is not yet parsed")
        return self.syntax

    @cached_property
    def children(self) -> tuple[list[int], ...]:
        """The dependents of each token."""
        children: tuple[list[int], ...] = tuple([] for _ in self.words)
        for token, analysis in enumerate(self.parse):
            if analysis.head >= 0:
                children[analysis.head].append(token)
        return children

    def sentence_of(self, token: int) -> int:
        """The number of the sentence that holds a token."""
        return bisect_right(self.sentence_starts or (0,), token) - 1

    def span(self, start: int, end: int) -> Span:
        """The span of the document's tokens `start` to `end`, which lie in one sentence."""
        sentence = self.sentence_of(start)
        first = self.sentences[sentence].start
        return Span(sentence, start - first, end - first)

    def characters(self, span: Span) -> tuple[int, int]:
        """Where a span lies in `text`. One that runs past its sentence is cut at the sentence's end."""
        tokens = self.sentences[span.sentence]
        inside = tokens[span.start : span.end] or tokens[-1:]
        return self.offsets[inside[0]][0], self.offsets[inside[-1]][1]
