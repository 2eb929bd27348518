"""Text in capitals, as it would usually be written."""

import re

from ..document import PARAGRAPH_BREAK
from .vocabulary import spelling

STRETCH = re.compile(r"[^a-z]{8,}")
LETTERS = re.compile(r"(?<!\w)[^\W\d_]+(?!\w)")
FEWEST = 6
"""Ordinary words in capitals, for a stretch within other text. Fewer are a heading, a name or emphasis."""
CONTRACTED = {"S", "T", "M", "D", "LL", "RE", "VE"}
ORDINARY_ENDING = re.compile(
    r"..(ed|ing|ly|tions?|ments?|ous|ive|ble|ity|ities|ism|ists?|ical|ness|ize|ise)$"
)
TITLES = {"MR", "MRS", "MS", "DR", "ST"}


def recase(text: str) -> str:
    """The same length of text, with its long stretches of capitals in their usual spelling."""
    pieces, done = [], 0
    for stretch in STRETCH.finditer(text):
        words = [w for w in LETTERS.finditer(text, stretch.start(), stretch.end() + 1) if w[0].isupper()]
        ordinary = sum(len(word[0]) > 1 and (spelling(word[0]) or "").islower() for word in words)
        if ordinary < (2 if len(stretch[0]) == len(text) else FEWEST) or 3 * ordinary < len(words):
            continue
        for previous, word in zip([None, *words], words):
            new = _usual(
                word[0], text[max(word.start() - 1, 0) : word.start()], text[word.end() : word.end() + 2]
            )
            gap = text[previous.end() if previous else stretch.start() : word.start()]
            shortened = previous and (len(previous[0]) == 1 or previous[0] in TITLES) and gap.strip() == "."
            if shortened and previous and text[previous.start() - 1] in "'’":
                shortened = False  # as in DON'T.
            if word.start() == len(gap) or (not shortened and _ends_sentence(gap)):
                new = new[0].upper() + new[1:]
            if len(new) == len(word[0]):
                pieces += [text[done : word.start()], new]
                done = word.end()
    return "".join(pieces) + text[done:]


def _usual(word: str, before: str, after: str) -> str:
    if (before in ("'", "’") and word in CONTRACTED) or after in ("'T", "’T"):
        return word.lower()
    if len(word) == 1:
        return "a" if word == "A" and not after.startswith(".") else word
    return spelling(word) or (word.lower() if ORDINARY_ENDING.search(word.lower()) else word.capitalize())


def _ends_sentence(gap: str) -> bool:
    return bool(re.search(r"[.!?][\"'”’)]*\s|\s[\"“]$", gap) or PARAGRAPH_BREAK.search(gap))
