"""How large a document may be. Readers check before any model is loaded."""

from .document import Document
from .errors import ArglinkError

MAX_CHARACTERS = 6_000_000
MAX_SENTENCE = 2_000
"""In tokens. Parsing costs the square of a sentence's length."""
MAX_LINE = 10 * MAX_CHARACTERS
"""Of JSON Lines or CoNLL-U, in characters: room for the largest document with every character escaped."""


def check_size(id: str, text: str) -> None:
    if len(text) > MAX_CHARACTERS:
        raise ArglinkError(
            f"{id}: has {len(text):,} characters, and the limit is {MAX_CHARACTERS:,}; split it"
        )


def check_document(document: Document, place: str) -> None:
    check_size(place, document.text)
    for number, tokens in enumerate(document.sentences if document.sentence_starts is not None else (), 1):
        if len(tokens) > MAX_SENTENCE:
            raise ArglinkError(
                f"{place}: sentence {number} has {len(tokens):,} tokens, and the limit is {MAX_SENTENCE:,}"
            )
