"""A document's mentions and events, as arrays."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ...annotate.coreference.speakers import Speech
from ...annotate.syntax.tree import base_relation, child, marker
from ...data.document import Document, Entity, Mention
from ...data.lexicon import Lexicon
from .columns import objects


class Chains:
    """A row for each mention, or each event, by entity and then by token. Row -1 stands for none."""

    def __init__(self, rows: Sequence[tuple[int, int, int]], words: int) -> None:
        self.entity, self.token, self.head = np.array([*rows, (-1, -1, -1)]).T
        self.words, self.keys = words, (self.entity * words + self.token)[:-1]


class Mentions(Chains):
    def __init__(
        self, document: Document, speech: Speech, entities: Sequence[Entity], kinds: Mapping[Mention, str]
    ) -> None:
        chains = [(number, mention) for number, entity in enumerate(entities) for mention in entity]
        super().__init__([(number, m.head, m.head) for number, m in chains], len(document.words))
        self.row_of = {mention: row for row, (_, mention) in enumerate(chains)}
        heads = [mention.head for _, mention in chains]
        words, tokens = [document.parse[head] for head in heads], range(len(document.words))
        self.kind = _column([kinds[mention] for _, mention in chains])
        self.relation = _column([word.relation for word in words])
        self.clause = _column([word.head >= 0 and base_relation(document, word.head) for word in words])
        self.marker = _column([marker(document, head) for head in heads])
        self.copular = np.array([child(document, head, "cop") is not None for head in heads], bool)
        self.sentence = np.array([*map(document.sentence_of, heads), -1])
        self.voice = np.array([speech.at(head).speaker for head in heads], int)
        self.quoted = np.array([speech.at(head).quoted for head in heads], bool)
        self.speaks = np.array(
            [any(t in tokens and speech.at(t).cue == head for t in (head - 3, head + 3)) for head in heads],
            bool,
        )


class Events(Chains):
    def __init__(
        self, document: Document, lexicon: Lexicon, filled: Mapping[int, Sequence[tuple[int, str, str, int]]]
    ) -> None:
        """`filled` has each entity's events: their token, roleset, role and head."""
        chains = [(number, *event) for number, own in sorted(filled.items()) for event in own]
        super().__init__([(number, token, head) for number, token, _, _, head in chains], len(document.words))
        roles = [(roleset, role) for _, _, roleset, role, _ in chains]
        slots = [lexicon.slot(*role) for role in roles]
        self.roleset = _column([roleset for roleset, _ in roles])
        self.role = _column([role for _, role in roles])
        self.verbnet, self.tag = _column([s.verbnet for s in slots]), _column([s.tag for s in slots])
        self.element = _column([next(iter(slot.framenet), None) for slot in slots])


def _column(values: list[Any]) -> np.ndarray:
    return objects([*values, None])
