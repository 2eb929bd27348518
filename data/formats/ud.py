"""Checks on the syntax that a user brings."""

from collections.abc import Iterable, Sequence

from ..document import BLANK, Analysis

RELATIONS = {
    "acl", "advcl", "advmod", "amod", "appos", "aux", "case", "cc", "ccomp", "clf", "compound", "conj", "cop",
    "csubj", "dep", "det", "discourse", "dislocated", "expl", "fixed", "flat", "goeswith", "iobj", "list",
    "mark", "nmod", "nsubj", "nummod", "obj", "obl", "orphan", "parataxis", "punct", "reparandum", "root",
    "vocative", "xcomp",
}  # fmt: skip
TAGS = {
    "ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN", "NUM", "PART", "PRON", "PROPN", "PUNCT",
    "SCONJ", "SYM", "VERB", "X",
}  # fmt: skip


def foreign_relations(relations: Iterable[str]) -> list[str]:
    """The relations that version 2 of Universal Dependencies does not have."""
    return sorted({name for name in relations if name.lower().partition(":")[0] not in RELATIONS})


def in_cycle(heads: Sequence[int]) -> int | None:
    """A token that is its own ancestor, if there is one. Heads count from 0, and a root's is -1."""
    walk_of: dict[int, int] = {}
    for walk in range(len(heads)):
        token = walk
        while token >= 0 and token not in walk_of:
            walk_of[token] = walk
            token = heads[token]
        if token >= 0 and walk_of[token] == walk:
            return token
    return None


def mark_blank_features(syntax: Sequence[Analysis]) -> tuple[Analysis, ...]:
    """Mark the features as not annotated, if no word has any."""
    if any(word.features for word in syntax):
        return tuple(syntax)
    return tuple(word._replace(features=BLANK) for word in syntax)
