"""What the model reads in place of a user's text: the same words, as clean prose would spell them."""

import html
import html.entities
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate

from ..document import Document
from ..formats.item import Edit
from .capitals import recase
from .edits import Edited
from .quotes import with_double_quotes
from .vocabulary import spelling

INVISIBLE = "\xad\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2060\u2066\u2067\u2068\u2069"
HYPHENS = "\u2010\u2011"
LINE_END = r"[ \t]{0,9}(?:\r\n|\r|\n)[ \t]{0,80}"
BROKEN = re.compile(rf"(?<![^\W\d_])([^\W\d_]{{1,40}})(-{LINE_END})(?=([^\W\d_]{{1,40}}))")
INLINE = "a|abbr|b|big|cite|code|del|em|font|i|ins|kbd|mark|s|small|span|strong|sub|sup|u|wbr"
BLOCKS = "article|blockquote|body|center|dd|details|div|dl|dt|h[1-6]|head|hr|html|li|ol|p|pre|section|summary"
BLOCKS += "|table|tbody|td|th|thead|title|tr|ul"
ATTRIBUTES = r"""(?:\s+[\w:-]+=(?:"[^"<]*"|'[^'<]*'|[^\s"'<>]+))*\s*/?"""
HTML = re.compile(
    r"(?P<hidden><!--(?:(?!<!--).)*?-->|<(?P<code>script|style)\b(?:(?!<(?P=code)).)*?</(?P=code)>)"
    rf"|</?(?:(?P<inline>{INLINE})|(?P<block>{BLOCKS})|(?P<line>br|img)){ATTRIBUTES}>"
    r"|&(?:[a-z][a-z0-9]{1,30}|#[0-9]{1,7}|#x[0-9a-f]{1,6});",
    re.IGNORECASE | re.DOTALL,
)


def normalise(text: str) -> Edited:
    """Without HTML, ligatures, invisible marks, breaks within words, and stretches of capitals."""
    edited = Edited.of(text)
    for step in (_colours, _html, _characters, _broken_words):
        edited = edited.apply(step(edited.text))
    return replace(edited, text=recase(edited.text))


def normalise_words(document: Document) -> Document:
    """The same for a document that came in tokens. Each stays one token, at its offsets."""
    words = [
        Edited.of(word).apply(_characters(word)).text if not word.isascii() else word
        for word in document.words
    ]
    words = [word or given for word, given in zip(words, document.words)]
    firsts = set(document.sentence_starts or ())
    spaced = [("\n\n" if token in firsts else " ") + word for token, word in enumerate(words)]
    text = recase("".join(spaced))
    words = [text[end - len(word) : end] for word, end in zip(words, accumulate(map(len, spaced)))]
    return with_double_quotes(replace(document, words=tuple(words)))


def _colours(text: str) -> Iterator[Edit]:
    """The codes in text that was copied from a terminal."""
    return ((*found.span(), "") for found in re.finditer(r"\x1b\[[0-9;]*m", text))


def _html(text: str) -> Iterator[Edit]:
    for found in HTML.finditer(text):
        if found[0].startswith("&"):
            known = found[0][1] == "#" or found[0][1:] in html.entities.html5
            new = html.unescape(found[0]) if known else found[0]
        else:
            new = "" if found["inline"] else "\n\n" if found["block"] else " "
            new = "\n" if (found["line"] or "").lower() == "br" else new
        yield *found.span(), new


def _plain(character: str) -> str:
    """Unicode's compatibility form, but only of letters and wide forms: `½`, `…` and `™` are clean text."""
    if character in INVISIBLE:
        return ""
    if character in HYPHENS:
        return "-"
    plain = unicodedata.normalize("NFKC", character)
    letter = unicodedata.category(character) in ("Lu", "Ll")
    return (
        plain if plain.isascii() and (letter or unicodedata.east_asian_width(character) == "F") else character
    )


def _characters(text: str) -> Iterator[Edit]:
    if text.isascii():
        return
    odd = {old: new for old in set(text) if (new := _plain(old)) != old}
    listed = "".join(f"|{re.escape(character)}" for character in odd)
    pattern = rf"(?P<none>\xad{LINE_END}(?=\w)|(?<=[a-zA-Z])[\u200c\u200d])|\w[\u0300-\u036f]{{1,9}}{listed}"
    for found in re.finditer(pattern, text):
        new = "".join(odd.get(character, character) for character in found[0])
        yield *found.span(), "" if found["none"] else unicodedata.normalize("NFC", new)


def _broken_words(text: str) -> Iterator[Edit]:
    """A hyphen at a line's end goes, unless it joins two words: `ar-rived`, but `well-known`."""
    breaks = list(BROKEN.finditer(text))
    written = set(re.findall(r"\w+(?:-\w+)?", text.lower())) if breaks else set()
    for found in breaks:
        first, second = found[1].lower(), found[3].lower()
        if f"{first}-{second}" in written or (found[3].istitle() and not found[1].isupper()):
            yield *found.span(2), "-"
        elif first + second in written or spelling(first + second):
            yield *found.span(2), ""
        elif second not in ("and", "or", "to"):  # as in `pre- and post-war`
            yield *found.span(2), "-" if spelling(first) and spelling(second) and len(second) > 2 else ""
