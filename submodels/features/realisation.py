"""For the cloze: how a sentence would go if the role were said."""

from collections.abc import Container
from typing import NamedTuple

from ...annotate.syntax.tree import base_relation, feature, subtree
from ...data.document import Document
from ..gap import Gap
from .prepositions import OBJECT, SUBJECT
from .syntax import syntactic_context

BLANK = "___"


class Edit(NamedTuple):
    """Words, one of them `BLANK`, in place of the tokens from `start` to `end`."""

    start: int
    end: int
    words: tuple[str, ...]


def realise(document: Document, gap: Gap, mark: str, absent: Container[int] = ()) -> tuple[Edit, Edit]:
    """The gap as a pronoun or name would fill it, and as a noun after *the* would."""
    token, context = gap.token, syntactic_context(document, gap.token)[0]
    below = [t for t in document.children[token] if t not in absent]
    relations = {t: document.parse[t].relation for t in below}
    has_subject = any(base_relation(document, t) == "nsubj" for t in below)
    if mark == SUBJECT and context != "passive" and not has_subject:
        start = min([token, *(t for t in below if relations[t] == "aux" or document.parse[t].lemma == "to")])
        lead = ("for",) if document.parse[start].lemma == "to" else ()
        return Edit(start, start, (*lead, BLANK)), Edit(start, start, (*lead, "the", BLANK))
    objects = [t for t in below if t > token and relations[t] == "obj"]
    end = max([token, *(t for t in below if t > token and relations[t] == "compound:prt")]) + 1
    if mark != OBJECT and objects and max(subtree(document, objects[0])) - token < 8:
        end = max(end, max(subtree(document, objects[0])) + 1)
    if document.parse[token].relation in ("compound", "amod"):
        end = max(end, document.parse[token].head + 1)
    inverted = [t for t in below if t == end and relations[t] == "nsubj"]  # "said Marta"
    end = max([end, *(t + 1 for subject in inverted for t in subtree(document, subject) if t < token + 4)])
    lead = () if mark == OBJECT else ("by",) if mark == SUBJECT else (mark,)
    noun = Edit(end, end, (*lead, "the", BLANK))
    possessed = any(relation == "nmod:poss" for relation in relations.values())
    if context == "nominal" and gap.role.name == "arg0" and not possessed:
        start = min(
            [
                token,
                *(
                    t
                    for t in document.children[token]
                    if document.parse[t].relation in ("det", "amod", "compound")
                ),
            ]
        )
        article = feature(document, start, "PronType") in ("Art", "Dem")
        owner = gap.hidden if gap.hidden and document.parse[gap.hidden.head].relation == "nmod:poss" else None
        return (
            Edit(owner.start, owner.end, (BLANK,)) if owner else Edit(start, start + article, (BLANK,))
        ), noun
    return Edit(end, end, (*lead, BLANK)), noun
