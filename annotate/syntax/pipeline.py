"""The spaCy pipeline: spaCy's English tokenizer, the encoder, and the parser."""

import os
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, islice

import numpy as np
import spacy
import torch
from spacy.language import Language
from spacy.tokens import Doc

from ...data.document import BLANK, Analysis, Document
from ...data.formats.conllu import head_of
from ...data.inputs.tokenising import tokenise
from ..encoder.roberta import Encoder
from .parser import Parser, Sentence

LONGEST_PARSED = 400
"""In tokens. The parser has seen no sentence so long, and reads a longer one in pieces."""

if hasattr(os, "register_at_fork"):
    # OpenMP's threads do not survive a fork, and a child that waits for them hangs.
    os.register_at_fork(after_in_child=lambda: torch.set_num_threads(1))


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
        return tokenise(text, id)

    def parse(self, document: Document, vectors: torch.Tensor) -> Document:
        """The document with sentences and syntax, where it lacks them."""
        return self.parse_each([document], [vectors])[0]

    def parse_each(self, documents: Sequence[Document], vectors: Sequence[torch.Tensor]) -> list[Document]:
        """`parse` for each document. Their sentences share the parser's batches."""
        found = list(map(self._split, documents, vectors))
        cut = list(map(self._pieces, found, vectors))
        parses = iter(self.parser.parse([piece for own in cut for pieces in own for piece in pieces]))
        for place, (document, own) in enumerate(zip(found, cut)):
            if _needs_parse(document):
                trees = (_one_tree(list(islice(parses, len(pieces))), pieces[0].first) for pieces in own)
                syntax, blank = list(chain.from_iterable(trees)), _blank_fields(document.syntax or ())
                found[place] = (
                    _fill(document, syntax, blank) if blank else replace(document, syntax=tuple(syntax))
                )
        return found

    def _split(self, document: Document, vectors: torch.Tensor) -> Document:
        if document.sentence_starts is not None:
            return document
        speakers = document.speakers or ()
        turns = (token for token in range(1, len(speakers)) if speakers[token] != speakers[token - 1])
        known = sorted({*document.paragraph_starts, *turns})
        return document.split(self.parser.split(vectors, known) if document.words else [])

    def _pieces(self, document: Document, vectors: torch.Tensor) -> list[list[Sentence]]:
        """For each sentence that is to be parsed, the pieces in which the parser reads it."""
        found = []
        for tokens in filter(None, document.sentences) if _needs_parse(document) else ():
            starts = [tokens.start]
            if len(tokens) > LONGEST_PARSED:
                starts = [tokens[at] for at in self.parser.split(vectors[tokens.start : tokens.stop], [0])]
            ends = [*starts[1:], tokens.stop]
            found.append([Sentence(document.words[a:b], vectors[a:b], a) for a, b in zip(starts, ends)])
        return found


def _one_tree(pieces: Sequence[list[Analysis]], first: int) -> list[Analysis]:
    """The roots of the later pieces of a sentence hang from the first's."""
    syntax = list(chain.from_iterable(pieces))
    root, *others = (place for place, word in enumerate(syntax) if word.head < 0)
    for place in others:
        syntax[place] = syntax[place]._replace(head=first + root, relation="parataxis")
    return syntax


def _needs_parse(document: Document) -> bool:
    return document.syntax is None or bool(_blank_fields(document.syntax))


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
