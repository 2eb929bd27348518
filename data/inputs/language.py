"""Whether a text looks like English."""

import re

from .normalising import normalise
from .vocabulary import spelling

SAMPLE = 20_000
"""Characters, from the middle of the text."""
WORD = re.compile(r"(?<![\w/.@#-])[^\W\d_]{3,}(?![\w/@]|\.\w)")
FEWEST_LETTERS = 30
LEAST_KNOWN = 0.5
"""The share of a text's letters that lie in English words."""
NOT_ENGLISH = "does not look like English, which is the only language that arglink reads"


def looks_english(text: str) -> bool:
    """Names are passed over, and a text that is too short to tell gets the benefit of the doubt."""
    start = max(len(text) - SAMPLE, 0) // 2
    words = [
        word for word in WORD.findall(normalise(text[start : start + SAMPLE]).text) if not word.istitle()
    ]
    letters = sum(map(len, words))
    return (
        letters < FEWEST_LETTERS
        or sum(len(word) for word in words if spelling(word)) >= LEAST_KNOWN * letters
    )
