"""One document of a user's input, as it stands before a model has seen it."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from ..document import Document, Role, Span
from ..errors import ArglinkError
from ..limits import check_document, check_size

NOT_TEXT = re.compile("[\0\ud800-\udfff]")
SPACE = re.compile(r"\s*")
Edit = tuple[int, int, str]
"""The start and end of some characters, and what to read in their place."""


class Fields(NamedTuple):
    """The user's own names for the columns or fields that hold the text and the id. Empty is the default."""

    text: str = ""
    id: str = ""


class Target(NamedTuple):
    """A predicate that the user names, by its characters. The model finds what is left empty."""

    start: int
    end: int
    roleset: str = ""
    roles: tuple[str, ...] = ()


class Text(NamedTuple):
    """Text that is yet to be split into tokens."""

    text: str
    turns: tuple[tuple[int, str], ...] = ()
    """The character at which each turn starts, and its speaker."""
    targets: tuple[Target, ...] | None = None
    markup: tuple[Edit, ...] = ()
    """What is not prose, such as Markdown's marks and the names of speakers."""

    def onto(self, document: Document) -> Document:
        """The text in tokens, with these speakers and predicates."""
        if self.turns:
            starts = [start for start, _ in self.turns]
            speakers = (self.turns[bisect_right(starts, start) - 1][1] for start, _ in document.offsets)
            document = replace(document, speakers=tuple(speakers))
        return document if self.targets is None else with_targets(document, self.targets)


class Item(NamedTuple):
    """A document or, if it could not be read, the error. `place` is its file, and its line if it has one."""

    id: str
    place: str
    content: Text | Document | ArglinkError
    meta: Mapping[str, Any] = {}
    """What the input says about the document, for `Document.meta`."""
    file: str = ""
    """The file that it comes from, if any."""

    @classmethod
    def attempt(
        cls, id: str, place: str, read: Callable[[], Text | Document], meta: Mapping[str, Any] | None = None
    ) -> "Item":
        """What `read` gives, if that is text within the limits."""
        try:
            content = read()
            if isinstance(content, Document):
                check_document(content, place)
            check_size(place, content.text)
            if NOT_TEXT.search(id) or NOT_TEXT.search(content.text):
                raise ArglinkError(f"{place}: the text or its id holds a NUL or is not valid Unicode")
        except ArglinkError as error:
            return cls(id, place, error.with_traceback(None))
        return cls(id, place, content, meta or {})


def make_target(start: int, end: int, roleset: object, roles: object, place: str) -> Target:
    if not isinstance(roleset, str) or not re.fullmatch(r"([\w'-]+\.\w+)?", roleset):
        raise ArglinkError(f"{place}: the roleset {roleset!r:.60} is not like arrive.01")
    if not isinstance(roles, list) or not all(re.fullmatch(r"(?i)arg[0-9]", str(role)) for role in roles):
        raise ArglinkError(f"{place}: the roles {roles!r:.60} are not a list of names like arg0")
    return Target(start, end, roleset, tuple(role.lower() for role in roles))


def with_targets(document: Document, targets: Iterable[Target]) -> Document:
    """The document with these roles to resolve, and no others."""
    firsts = {start: token for token, (start, _) in reversed(list(enumerate(document.offsets)))}
    lasts = {end: token for token, (_, end) in enumerate(document.offsets)}
    roles: list[Role] = []
    for start, end, roleset, names in targets:
        if start not in firsts or end not in lasts or end <= start:
            raise ArglinkError(
                f"the predicate at characters {start} to {end}, {document.text[start:end]!r:.60}, "
                "does not start and end with a token"
            )
        first, stop = firsts[start], lasts[end] + 1
        span = Span(0, first, stop) if document.sentence_starts is None else document.span(first, stop)
        roles += [Role(span, roleset, name) for name in names or ("",)]
    return replace(document, roles=tuple(dict.fromkeys(roles)))


def align(tokens: Sequence[str], text: str, place: str) -> list[tuple[int, int]]:
    """Where each token lies in a text that holds just these tokens and white space."""
    offsets, end = [], 0
    for token in (*tokens, ""):
        start = end if token[:1].isspace() else SPACE.match(text, end).end()  # type: ignore[union-attr]
        end = start + len(token)
        if text[start:end] != token or (not token and end < len(text)):
            expected = f"the next token is {token!r:.40}" if token else "the tokens have ended"
            raise ArglinkError(f"{place}: the text goes on {text[start : start + 20]!r} where {expected}")
        offsets.append((start, end))
    return offsets[:-1]
