"""Transcripts, in which `NAME:` at the start of a line opens a turn."""

import re

from ..formats.item import Text
from .edits import Edited

TIME = r"[\[(]?\d\d?(?::\d\d){1,2}(?:[.,]\d+)?[\])]?"
WORD = r"[^\W_][\w.'’-]{0,30}"
LABEL = re.compile(
    rf"(?<![^\r\n])[ \t]*(?:{TIME}[ \t]+)?[*>]{{0,2}}[ \t]?(?P<name>{WORD}(?: {WORD}){{0,3}})"
    rf"(?:[ \t]+(?:{TIME}|\([^()\r\n]{{1,40}}\)))?[ \t]?:(?!//|\d)"
)
PARTICLES = {"van", "von", "de", "da", "del", "der", "di", "of", "the", "al", "bin"}


def with_turns(content: Text) -> Text:
    """The text with its labels as speakers, and not as words. Text that has speakers stays as it is."""
    if len(content.turns) > 1:
        return content
    edited = Edited.of(content.text).apply(content.markup)
    found = [label for label in LABEL.finditer(edited.text) if _is_name(label["name"])]
    if not found:
        return content
    spans = [edited.source(*label.span()) for label in found]
    turns = [(start, label["name"]) for (start, _), label in zip(spans, found)]
    return content._replace(
        turns=(content.turns[0] if content.turns else (0, ""), *turns),
        markup=(*content.markup, *((*span, "\n\n") for span in spans)),
    )


def _is_name(label: str) -> bool:
    """One word of any kind, or several that start with capitals or digits: not `She said this:`."""
    words = label.split()
    return len(words) == 1 or all(not word[0].islower() or word in PARTICLES for word in words)
