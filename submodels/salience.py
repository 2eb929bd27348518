"""Salience: would a pronoun at the gap pick this entity?"""

import math
from collections.abc import Sequence
from functools import cache
from itertools import islice
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from ..annotate.devices import on_device
from ..annotate.part import Part
from ..annotate.syntax.tree import base_relation
from .discourse import Discourse
from .features.columns import Feature, names_by_candidate, or_none
from .gap import Gap
from .nearby import Pairs

SIZE = 64
PEOPLE = {"I", "we", "you", "he", "she"}
SCALE = [0, *(int(1.5 * math.log2(number + 1)) for number in range(1, 700))]
_SCALES = np.array(SCALE)


def scale(number: int) -> int:
    return SCALE[min(number, len(SCALE) - 1)]


def scales(numbers: np.ndarray) -> np.ndarray:
    return _SCALES.take(numbers, mode="clip")


def describe(discourse: Discourse, gap: Gap) -> list[list[str]]:
    """The same number of features for each candidate."""
    return describe_each(discourse, [gap])[0]


def describe_each(discourse: Discourse, gaps: Sequence[Gap]) -> list[list[list[str]]]:
    distinct = {gap[1:]: gap for gap in gaps}
    names = iter(names_by_candidate(place_features(Pairs(discourse, list(distinct.values())))))
    places = {key: list(islice(names, len(gap.candidates))) for key, gap in distinct.items()}
    return [_with_role(discourse, gap, places[gap[1:]]) for gap in gaps]


def _with_role(discourse: Discourse, gap: Gap, places: list[list[str]]) -> list[list[str]]:
    document, token, name = discourse.document, gap.token, gap.role.name
    slot, quoted = discourse.lexicon.slot(gap.role.roleset, name), discourse.speech.at(token).quoted
    shared = [
        f"role={name},{slot.tag}",
        f"verbnet={slot.verbnet}",
        f"predicate={document.parse[token].tag},{base_relation(document, token)}",
    ]
    rows = []
    for (entity, _), place in zip(gap.candidates, places):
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


def place_features(pairs: Pairs) -> list[Feature]:
    """For each candidate, where its mentions stand. These are the same for all the roles of a predicate."""
    discourse, gaps, token, near, best = pairs.discourse, pairs.gaps, pairs.token, pairs.mentions, pairs.best
    chains, turns = discourse.mention_chains, [discourse.speech.at(gap.token) for gap in gaps]
    before, after = near.offset < 0, near.offset > 0
    last, following = near.last(before), near.first(after)
    previous = near.last(before & (near.row != last[near.pair]))
    routes, topicality = pairs.routes(4), cache(discourse.topicality)
    verbal = pairs.of_gap([discourse.document.parse[gap.token].tag == "VERB" for gap in gaps])
    topics = [topicality(found.mention, gap.hidden) for gap in gaps for found in gap.candidates]
    around = [
        found.mention.start <= gap.token < found.mention.end for gap in gaps for found in gap.candidates
    ]
    same_voice = chains.voice[best] == pairs.of_gap([turn.speaker for turn in turns])
    sorts = pairs.is_called(*PEOPLE), pairs.is_called("name"), pairs.is_called("it", "they")
    return [
        Feature("kind={}", chains.kind[best]),
        Feature("person,name,thing={},{},{}", *sorts),
        Feature("words since={}", or_none(last >= 0, scales(token - chains.head[last]))),
        Feature("words until={}", or_none(following >= 0, scales(chains.head[following] - token))),
        Feature("sentences since={}", or_none(last >= 0, scales(pairs.sentence - chains.sentence[last]))),
        Feature(
            "words since the mention before={}", or_none(previous >= 0, scales(token - chains.head[previous]))
        ),
        Feature("mentions before={}", scales(near.count(before))),
        Feature("mentions after={}", scales(near.count(after))),
        Feature("its word comes={}", scales(np.array(topics, int))),
        Feature("recent mentions={}", near.count(before & (near.offset > -60))),
        Feature("last relation={}", chains.relation[last]),
        Feature("next relation={}", chains.relation[following]),
        Feature("last clause={}", chains.clause[last]),
        Feature("last marker={}", chains.marker[last]),
        Feature("route={}", list(map(_plain_route, routes))),
        Feature(
            "route ends={},{},{}", list(map(len, routes)), ["".join(route[-1:]) for route in routes], verbal
        ),
        Feature(
            "voice={},{},{}", same_voice, chains.quoted[best], pairs.of_gap([turn.quoted for turn in turns])
        ),
        Feature("phrase={},{}", around, chains.copular[best]),
    ]


def _plain_route(route: tuple[str, ...]) -> str:
    return " ".join([step.split(":")[0] for step in route]) if route else ""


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

    @on_device
    def _scores(self, rows: Tensor) -> Tensor:
        return self.output(self.table(rows))[:, 0]

    def forward(self, gaps: Sequence[Tensor]) -> Tensor:
        scores = self._scores(torch.cat(list(gaps)))
        return pad_sequence(list(scores.split([len(gap) for gap in gaps])), True, -1e4).log_softmax(1)

    def score(self, discourse: Discourse, gaps: Sequence[Gap]) -> list[np.ndarray]:
        table = self(list(map(self.numbers, describe_each(discourse, gaps)))).numpy()
        return [row[: len(gap.candidates)] for gap, row in zip(gaps, table)]

    def features(self, discourse: Discourse, gap: Gap, place: int) -> list[str]:
        return describe(discourse, gap)[place]

    def score_features(self, discourse: Discourse, gap: Gap, place: int, kept: np.ndarray) -> np.ndarray:
        """The score with only some of `features`, for each row of `kept`. The other candidates keep theirs."""
        rows = self.numbers(describe(discourse, gap))
        rivals = self._scores(rows)[torch.arange(len(rows)) != place].logsumexp(0)
        own = self._scores(rows[place] * torch.from_numpy(kept))
        return (own - torch.logaddexp(own, rivals)).numpy()
