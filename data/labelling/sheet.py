"""A sheet: a document's text, and under each sentence its predicates and their open roles."""

from collections import defaultdict
from collections.abc import Sequence

from ..document import Document, Span
from ..formats.isrl_writer import sentence_words
from ..lexicon import Lexicon

Entry = tuple[Span, str, list[str]]
"""A predicate, its roleset and its open roles."""


def entries(document: Document) -> list[Entry]:
    """The predicates of a document's listed roles. A sheet numbers them from 1."""
    names = defaultdict(list)
    for role in sorted(document.roles or ()):
        names[role.predicate, role.roleset].append(role.name)
    return [(predicate, roleset, roles) for (predicate, roleset), roles in names.items()]


def occurrences(phrase: Sequence[str], words: Sequence[str]) -> list[int]:
    return [start for start in range(len(words)) if words[start : start + len(phrase)] == phrase]


def format_sheet(document: Document, lexicon: Lexicon) -> str:
    """It shows no filler and no guess, so that every label comes from reading."""
    below = defaultdict(list)
    for number, entry in enumerate(entries(document), 1):
        below[entry[0].sentence].append((number, *entry))
    lines = [f"# {document.id}"]
    for sentence, speaker in enumerate(document.speakers or [""] * len(document.sentences)):
        words = sentence_words(document, sentence)
        lines.append(
            " ".join([f"[{sentence}]", *([f"({' '.join(speaker.split())})"] if speaker else []), *words])
        )
        for number, predicate, roleset, names in below[sentence]:
            sense, roles = describe(lexicon, roleset, names)
            title = ": ".join(filter(None, [roleset, sense]))
            lines.append(f"    {number} {_pointed(predicate, words)} <{title}> {roles}")
    return "\n".join(lines) + "\n"


def describe(lexicon: Lexicon, roleset: str, names: Sequence[str]) -> tuple[str, str]:
    """PropBank's words for a roleset and for these roles. Without its frames, the roles get short names."""
    roles = (
        f"{name.removeprefix('arg')}={_described(lexicon, roleset, name) or lexicon.name(roleset, name)}"
        for name in names
    )
    return _described(lexicon, roleset, ""), " | ".join(roles)


def roleset_note(lexicon: Lexicon, roleset: str) -> str:
    """The roleset and all its roles, described on one line, for brat."""
    sense, roles = describe(lexicon, roleset, lexicon.roles(roleset))
    return " ".join(filter(None, [roleset, sense and f"({sense})", roles]))


def _described(lexicon: Lexicon, roleset: str, role: str) -> str:
    return " ".join((lexicon.description(roleset, role) or "").split())


def _pointed(span: Span, words: list[str]) -> str:
    phrase = words[span.start : span.end]
    if not phrase:
        return "(past the sentence's end)"
    rank = occurrences(phrase, words).index(span.start) + 1
    return " ".join(phrase) + (f"#{rank}" if rank > 1 else "")
