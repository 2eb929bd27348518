"""Narrative: does this role follow from the roles that the entity has filled before?"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from ..annotate.encoder.roberta import Encoder
from ..annotate.part import Features, Part, Projection
from ..data.lexicon import Lexicon
from .discourse import Discourse, Event
from .gap import Gap
from .selectional_preference import centred, predicate_word

SIZE, LENGTH, NEGATIVES = 64, 6, 9
Pair = tuple[str, str]
"""An event-role pair: roleset and role."""


class History(NamedTuple):
    chain: tuple[Pair, ...]
    """The entity's last roles, up to the gap's own predicate."""
    echoes: tuple[bool, ...]
    """Does it fill, nearby: this very role, before or after; another role of this roleset, here or elsewhere;
    a role of another roleset that is the same element of the same FrameNet frame?"""


def history(discourse: Discourse, gap: Gap, entity: int) -> History:
    events = discourse.events(entity, gap)
    same = [event for event in events if event.roleset == gap.role.roleset]
    slot = discourse.lexicon.slot
    elements = set(slot(gap.role.roleset, gap.role.name).framenet)
    echoes = (
        any(event.role == gap.role.name and event.token <= gap.token for event in same),
        any(event.role == gap.role.name and event.token > gap.token for event in same),
        any(event.role != gap.role.name and event.token == gap.token for event in same),
        any(event.role != gap.role.name and event.token != gap.token for event in same),
        bool(elements)
        and any(not elements.isdisjoint(slot(e.roleset, e.role).framenet) for e in events if e not in same),
    )
    earlier = [(event.roleset, event.role) for event in events if event.token <= gap.token]
    return History(tuple(earlier[-LENGTH:]), echoes)


class Narrative(Part):
    """An LSTM over the chain, whose last state meets the role in a dot product.

    Embeddings learned from this little text cannot recognise a rare roleset when it comes again, so
    five weights for such echoes are added.
    """

    name = "narrative"

    def __init__(self, settings: dict[str, Any]) -> None:
        super().__init__(settings)
        self.predicate, self.features = Projection(SIZE, 0.3), Features(settings["features"], SIZE, 0.25)
        self.lstm = nn.LSTM(SIZE, SIZE, batch_first=True)
        self.target, self.echoes = nn.Linear(SIZE, SIZE), nn.Linear(5, 1, bias=False)

    def forward(
        self, targets: Sequence[Pair], rows: Sequence[Sequence[History]], lexicon: Lexicon, encoder: Encoder
    ) -> Tensor:
        """The score of each target with each history in its row, all in one vector."""
        chains = {
            chain: n for n, chain in enumerate(dict.fromkeys(found.chain for row in rows for found in row))
        }
        pairs = {
            pair: n
            for n, pair in enumerate(dict.fromkeys([*targets, *(p for chain in chains for p in chain)]), 1)
        }
        words = self.predicate(encoder.embeddings([predicate_word(roleset) for roleset, _ in pairs]))
        embedded = torch.tanh(words / 4 + self.features.of(lexicon.features(*pair) for pair in pairs))
        embedded = torch.cat([torch.zeros(1, SIZE), embedded])
        steps = torch.tensor(
            [[0] * (LENGTH - len(chain)) + [pairs[pair] for pair in chain] for chain in chains]
        )
        states = self.lstm(embedded[steps])[0][:, -1]
        roles = self.target(embedded)[[pairs[target] for target, row in zip(targets, rows) for _ in row]]
        echoes = torch.tensor([found.echoes for row in rows for found in row], dtype=torch.float)
        read = states[[chains[found.chain] for row in rows for found in row]]
        return (read * roles).sum(1) + 4 * self.echoes(echoes)[:, 0]

    def score(self, discourse: Discourse, gaps: Sequence[Gap]) -> list[np.ndarray]:
        rows = [[history(discourse, gap, found.entity) for found in gap.candidates] for gap in gaps]
        scores = self(
            [(gap.role.roleset, gap.role.name) for gap in gaps], rows, discourse.lexicon, discourse.encoder
        )
        return [centred(row.numpy()) for row in scores.split([len(row) for row in rows])]

    def events(self, discourse: Discourse, gap: Gap, place: int) -> list[Event]:
        """Those of the candidate's chain."""
        events = discourse.events(gap.candidates[place].entity, gap)
        return [event for event in events if event.token <= gap.token][-LENGTH:]
