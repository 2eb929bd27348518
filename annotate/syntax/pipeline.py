"""The spaCy pipeline: spaCy's English tokenizer, the encoder, and the parser."""

import re
from dataclasses import replace

import numpy as np
import spacy
import torch
from spacy.language import Language
from spacy.tokens import Doc

from ...data.document import BLANK, Analysis, Document
from ...data.formats.conllu import head_of
from ..encoder.roberta import Encoder
from .parser import Parser

PARAGRAPH_BREAK = re.compile(r"(?:(?:\r\n|\r(?!\n)|\n)[^\S\r\n]*){2}|[\f\u2029]")
WORD = re.compile(r"[^\s\ufeff\u200b]{1,100}")
"""What the tokenizer is given at a time. Its cost grows with the square of a run without white space."""


class Pipeline:
    """English in Universal Dependencies. `nlp` is an ordinary spaCy `Language`.

    The encoder leaves its vectors in `Doc.tensor`, where the later layers find them. The parser keeps
    sentence starts that are already set, and white space tokens hang from the word before them.
    """

    def __init__(self, encoder: Encoder, parser: Parser) -> None:
        self.encoder, self.parser = encoder, parser
        self.nlp = spacy.blank("en")
        self.nlp.add_pipe("arglink_syntax").pipeline = self  # type: ignore[attr-defined]

    def tokenise(self, text: str, id: str) -> Document:
        """Tokens that depend on no white space, with offsets into the text exactly as it is."""
        offsets = [
            (run.start() + token.idx, run.start() + token.idx + len(token))
            for run in WORD.finditer(text)
            for token in self.nlp.tokenizer(run[0])
        ]
        return Document(id, text, tuple(text[start:end] for start, end in offsets), tuple(offsets))

    def parse(self, document: Document, vectors: torch.Tensor) -> Document:
        """The document with sentences and syntax, where it lacks them."""
        if document.sentence_starts is None:
            speakers = document.speakers or ()
            turns = (token for token in range(1, len(speakers)) if speakers[token] != speakers[token - 1])
            known = sorted({*paragraph_starts(document), *turns})
            document = document.split(self.parser.split(vectors, known) if document.words else [])
        blank = _blank_fields(document.syntax or ())
        if document.syntax is None or blank:
            syntax: list[Analysis] = []
            for tokens in filter(None, document.sentences):
                part = slice(tokens.start, tokens.stop)
                syntax += self.parser.parse(document.words[part], vectors[part], tokens.start)
            document = _fill(document, syntax, blank) if blank else replace(document, syntax=tuple(syntax))
        return document


def _blank_fields(syntax: tuple[Analysis, ...]) -> list[str]:
    names = ("lemma", "tag", "features", "relation")
    blank = [name for name in names if syntax and all(getattr(word, name) == BLANK for word in syntax)]
    return [*blank, "head"] if "relation" in blank else blank


def _fill(document: Document, parsed: list[Analysis], blank: list[str]) -> Document:
    """The user's syntax, with the parser's in the fields that it leaves blank."""
    syntax = tuple(
        given._replace(**{name: getattr(found, name) for name in blank})
        for given, found in zip(document.parse, parsed)
    )
    entities = document.entities and tuple(
        tuple(mention._replace(head=head_of(mention.start, mention.end, syntax)) for mention in entity)
        for entity in document.entities
    )
    return replace(document, syntax=syntax, entities=entities)


def paragraph_starts(document: Document) -> list[int]:
    """The first word, and those after a blank line. A single line end is just a space."""
    gaps = enumerate(zip(document.offsets, document.offsets[1:]), 1)
    return [0, *(token for token, (a, b) in gaps if PARAGRAPH_BREAK.search(document.text, a[1], b[0]))]


class _Syntax:
    pipeline: Pipeline

    def __call__(self, doc: Doc) -> Doc:
        tokens = [token for token in doc if not token.is_space]
        if not tokens:
            return doc
        offsets = tuple((token.idx, token.idx + len(token)) for token in tokens)
        document = Document("", doc.text, tuple(token.text for token in tokens), offsets)
        if doc.has_annotation("SENT_START"):
            firsts = np.searchsorted([token.i for token in tokens], [span.start for span in doc.sents])
            document = replace(document, sentence_starts=tuple(sorted(set(firsts.tolist()) - {len(tokens)})))
        vectors = self.pipeline.encoder.vectors(document.words)
        rows = [(doc.vocab.strings.add("dep"), max(index - 1, 0)) for index in range(len(doc))]
        rows[0] = (rows[0][0], tokens[0].i)
        for token, word in zip(tokens, self.pipeline.parse(document, vectors).parse):
            token.lemma_, token.pos_ = word.lemma, word.tag
            token.set_morph(word.features)  # type: ignore[attr-defined]
            relation, head = (word.relation, tokens[word.head]) if word.head >= 0 else ("ROOT", token)
            rows[token.i] = (doc.vocab.strings.add(relation), head.i)
        table = [(relation, (head - index) % 2**64) for index, (relation, head) in enumerate(rows)]
        doc.from_array(["DEP", "HEAD"], np.array(table, dtype=np.uint64))  # type: ignore[arg-type]
        doc.tensor = np.zeros((len(doc), vectors.shape[1]), np.float32)
        doc.tensor[[token.i for token in tokens]] = vectors.numpy()
        return doc


@Language.factory("arglink_syntax")
def _make_syntax(nlp: Language, name: str) -> _Syntax:
    return _Syntax()
