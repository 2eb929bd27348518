"""Salience: would a pronoun at the gap pick this entity?"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from ..annotate.part import Part
from ..annotate.syntax.tree import base_relation, child, marker, paths
from .discourse import Discourse
from .gap import Gap

SIZE = 64
PEOPLE = {"I", "we", "you", "he", "she"}
SCALE = [0, *(int(1.5 * math.log2(number + 1)) for number in range(1, 700))]


def scale(number: int) -> int:
    return SCALE[min(number, len(SCALE) - 1)]


def describe(discourse: Discourse, gap: Gap) -> list[list[str]]:
    """The same number of features for each candidate."""
    document, token, name = discourse.document, gap.token, gap.role.name
    slot, quoted = discourse.lexicon.slot(gap.role.roleset, name), discourse.speech.at(token).quoted
    shared = [
        f"role={name},{slot.tag}",
        f"verbnet={slot.verbnet}",
        f"predicate={document.parse[token].tag},{base_relation(document, token)}",
    ]
    rows = []
    for (entity, _), place in zip(gap.candidates, place_features(discourse, gap)):
        events = discourse.events(entity, gap)
        earlier = [event for event in events if event.token < token]
        rows.append(
            [
                *shared,
                *place,
                f"last role={earlier[-1].role if earlier else None},{name}",
                f"parallel roles={min(sum(event.role == name for event in earlier), 4)}",
                f"fills another role={any(event.token == token and event.role != name for event in events)}",
                f"participant={','.join(sorted(discourse.participant(entity, gap)))},{quoted}",
            ]
        )
    return rows


def place_features(discourse: Discourse, gap: Gap) -> list[list[str]]:
    """For each candidate, where its mentions stand. These are the same for all the roles of a predicate."""
    document, token = discourse.document, gap.token
    here, turn = document.sentence_of(token), discourse.speech.at(token)
    routes, verbal = paths(document, token, 4), document.parse[token].tag == "VERB"
    rows = []
    for entity, best in gap.candidates:
        mentions = discourse.mentions(entity, token, gap.hidden)
        before = [mention.head for mention in mentions if mention.head < token]
        after = [mention.head for mention in mentions if mention.head > token]
        last, following = (
            document.parse[before[-1]] if before else None,
            document.parse[after[0]] if after else None,
        )
        route = min((routes[m.head] for m in mentions if m.head in routes), key=len, default=())
        sorts = {discourse.kinds[mention] for mention in mentions}
        voice = discourse.speech.at(best.head)
        rows.append(
            [
                f"kind={discourse.kinds[best]}",
                f"person,name,thing={not PEOPLE.isdisjoint(sorts)},{'name' in sorts},{bool(sorts & {'it', 'they'})}",
                f"words since={scale(token - before[-1]) if before else None}",
                f"words until={scale(after[0] - token) if after else None}",
                f"sentences since={scale(here - document.sentence_of(before[-1])) if before else None}",
                f"words since the mention before={scale(token - before[-2]) if len(before) > 1 else None}",
                f"mentions before={scale(len(before))}",
                f"mentions after={scale(len(after))}",
                f"its word comes={scale(discourse.topicality(best, gap.hidden))}",
                f"recent mentions={sum(token - head < 60 for head in before)}",
                f"last relation={last and last.relation}",
                f"next relation={following and following.relation}",
                f"last clause={last and last.head >= 0 and base_relation(document, last.head)}",
                f"last marker={marker(document, before[-1]) if before else None}",
                f"route={' '.join(step.split(':')[0] for step in route)}",
                f"route ends={len(route)},{''.join(route[-1:])},{verbal}",
                f"voice={voice.speaker == turn.speaker},{voice.quoted},{turn.quoted}",
                f"phrase={best.start <= token < best.end},{child(document, best.head, 'cop') is not None}",
            ]
        )
    return rows


class Salience(Part):
    """A feed-forward network on distance, chain and parallelism. It gives log probabilities over a gap's candidates."""

    name = "salience"

    def __init__(self, settings: dict[str, Any]) -> None:
        super().__init__(settings)
        self.index = {name: number for number, name in enumerate(settings["features"], 1)}
        self.table = nn.EmbeddingBag(len(self.index) + 1, SIZE, mode="sum", padding_idx=0)
        self.output = nn.Sequential(nn.ReLU(), nn.Linear(SIZE, 32), nn.ReLU(), nn.Linear(32, 1))
        nn.init.normal_(self.table.weight, std=0.05)

    def numbers(self, rows: Sequence[Sequence[str]]) -> Tensor:
        return torch.tensor([[self.index.get(name, 0) for name in row] for row in rows], dtype=torch.int)

    def forward(self, gaps: Sequence[Tensor]) -> Tensor:
        scores = self.output(self.table(torch.cat(list(gaps))))[:, 0]
        return pad_sequence(list(scores.split([len(gap) for gap in gaps])), True, -1e4).log_softmax(1)

    def score(self, discourse: Discourse, gaps: Sequence[Gap]) -> list[np.ndarray]:
        table = self([self.numbers(describe(discourse, gap)) for gap in gaps]).numpy()
        return [row[: len(gap.candidates)] for gap, row in zip(gaps, table)]

    def features(self, discourse: Discourse, gap: Gap, place: int) -> list[str]:
        return describe(discourse, gap)[place]

    def score_features(self, discourse: Discourse, gap: Gap, place: int, kept: np.ndarray) -> np.ndarray:
        """The score with only some of `features`, for each row of `kept`. The other candidates keep theirs."""
        rows = self.numbers(describe(discourse, gap))
        rivals = self.output(self.table(rows))[torch.arange(len(rows)) != place, 0].logsumexp(0)
        own = self.output(self.table(rows[place] * torch.from_numpy(kept)))[:, 0]
        return (own - torch.logaddexp(own, rivals)).numpy()
