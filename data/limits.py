"""How large a document may be. Readers check before any model is loaded."""

import re

from .document import Document
from .errors import ArglinkError

MAX_CHARACTERS = 6_000_000
MAX_SENTENCE = 2_000
"""In tokens. Parsing costs the square of a sentence's length."""
MAX_LINE = 10 * MAX_CHARACTERS
"""Of JSON Lines or CoNLL-U, in characters: room for the largest document with every character escaped."""
SURROGATE = re.compile("[\ud800-\udfff]")


def check_size(id: str, text: str) -> None:
    if len(text) > MAX_CHARACTERS:
        raise ArglinkError(
            f"{id}: has {len(text):,} characters, and the limit is {MAX_CHARACTERS:,}; split it"
        )


def check_text(id: str, text: object) -> None:
    """Of what a program passes as text: a table's empty cell comes as None or NaN."""
    if not isinstance(text, str):
        advice = "; decode it first" if isinstance(text, bytes | bytearray) else ""
        raise ArglinkError(f"{id}: the text must be a string, and not {text!r:.40}{advice}")
    check_size(id, text)
    if found := SURROGATE.search(text):
        raise ArglinkError(
            f"{id}: is not valid Unicode: it has the lone surrogate {found[0]!a} at {found.start()}"
        )


def check_document(document: Document, place: str) -> None:
    check_text(place, document.text)
    for number, tokens in enumerate(document.sentences if document.sentence_starts is not None else (), 1):
        if len(tokens) > MAX_SENTENCE:
            raise ArglinkError(
                f"{place}: sentence {number} has {len(tokens):,} tokens, and the limit is {MAX_SENTENCE:,}"
            )
