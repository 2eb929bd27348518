"""Dialogue in straight single quotation marks, which look like apostrophes."""

from dataclasses import replace

from ..document import Document

STOPS = set(".,;:!?…—–-")
LONGEST = 1500
"""In words."""


def with_double_quotes(document: Document) -> Document:
    """If single marks are how the document sets off speech, they trade places with the double marks inside."""
    words = list(document.words)
    found = _speeches(document) if "'" in words else []
    inside = {token for marks in found for token in range(marks[0], marks[-1])}
    others = sum(word in ('"', "“", "”", "``", "''") for t, word in enumerate(words) if t not in inside)
    if 2 * len(found) <= others:
        return document
    for token in inside:
        words[token] = "'" if words[token] in ('"', "“", "”") else words[token]
    for token in (mark for marks in found for mark in marks):
        words[token] = '"'
    return replace(document, words=tuple(words))


def _speeches(document: Document) -> list[list[int]]:
    """The marks of each: the first, those that open its further paragraphs, and the last.

    Speech ends at a mark beside punctuation, which sets it apart from `the boys' boat` and `a 'good' one`.
    """
    words, paragraphs = (*document.words, ""), set(document.paragraph_starts)
    found: list[list[int]] = []
    marks: list[int] = []
    for token, word in enumerate(document.words):
        if marks and (token - marks[0] > LONGEST or (token in paragraphs and word != "'")):
            marks = []
        if word not in ("'", "`"):
            continue
        start, end = document.offsets[token]
        joined_before = token > 0 and document.offsets[token - 1][1] == start
        joined_after = token + 1 < len(document.words) and document.offsets[token + 1][0] == end
        stop_before, stop_after = words[token - 1][-1:] in STOPS, words[token + 1][:1] in STOPS
        leans_forward = joined_after and words[token + 1][:1].isalnum() and (stop_before or not joined_before)
        if marks and token in paragraphs:
            marks.append(token)
        elif marks and not leans_forward and stop_before:
            found.append([*marks, token])
            marks = []
        elif marks and not leans_forward and stop_after:
            if words[marks[0] + 1][:1].isupper() and token - marks[0] > 3:
                found.append([*marks, token])
            marks = []
        elif leans_forward or not (joined_before or joined_after or marks):
            if stop_before or token in paragraphs or (leans_forward and not marks):
                inner = marks and not words[token + 1][:1].isupper()  # as in 'Well, 'tis late.'
                marks = marks if inner else [token]
        elif marks and joined_before and not words[token - 1].endswith(("s", "in")):
            marks = []
    return found
