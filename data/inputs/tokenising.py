"""Raw text in tokens: normalised words, at their offsets in the text exactly as it is."""

import re
from functools import cache
from typing import Any

from ..document import Document
from .normalising import normalise
from .quotes import with_double_quotes

RUN = re.compile(r"[^\s\ufeff\u200b]+")
STEP = 100
"""Characters that the tokenizer is given at a time. Its cost grows with the square of a run without white space."""
LONGEST_RUN = 1000
"""A longer one is data and not prose, and stays one token."""


@cache
def _tokenizer() -> Any:
    import spacy  # it takes seconds to import

    return spacy.blank("en").tokenizer


def tokenise(text: str, id: str = "text") -> Document:
    """By spaCy's English rules. The tokens depend on no white space."""
    edited, tokenizer = normalise(text), _tokenizer()
    offsets: list[tuple[int, int]] = []
    for run in RUN.finditer(edited.text):
        if len(run[0]) > LONGEST_RUN:
            offsets.append(run.span())
            continue
        for start in range(run.start(), run.end(), STEP):
            tokens = tokenizer(edited.text[start : min(start + STEP, run.end())])
            offsets += [(start + token.idx, start + token.idx + len(token)) for token in tokens]
    words = tuple(edited.text[start:end] for start, end in offsets)
    document = with_double_quotes(Document(id, edited.text, words, tuple(offsets)))
    return edited.restore(document)
