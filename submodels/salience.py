"""Salience: would a pronoun at the gap pick this entity?"""

import random
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from ..annotate.part import Part, in_batches
from ..annotate.tree import base_relation, child, paths
from ..annotate.workbench import Workbench
from .discourse import Discourse
from .pretraining import arguments, discourses, make_gap, nearest_earlier
from .protocol import Gap

SIZE = 64


def _scale(number: int) -> int:
    return min(int(1.5 * np.log2(abs(number) + 1)), 14) if number else 0


def describe(discourse: Discourse, gap: Gap) -> list[list[str]]:
    """The same number of features for each candidate."""
    document, token, name = discourse.document, gap.token, gap.role.name
    here, turn = document.sentence_of(token), discourse.speech.at(token)
    routes = paths(document, token, 4)
    verbal = document.parse[token].tag == "VERB"
    shared = [
        f"role={name},{discourse.lexicon.slot(gap.role.roleset, name).tag}",
        f"predicate={document.parse[token].tag}",
    ]
    rows = []
    for entity, best in gap.candidates:
        mentions, events = discourse.mentions(entity, token, gap.hidden), discourse.events(entity, gap)
        before = [mention.head for mention in mentions if mention.head < token]
        after = [mention.head for mention in mentions if mention.head > token]
        last, following = (
            (document.parse[before[-1]] if before else None),
            (document.parse[after[0]] if after else None),
        )
        route = min((routes[m.head] for m in mentions if m.head in routes), key=len, default=())
        earlier = [event for event in events if event.token < token]
        sorts = {discourse.kinds[mention] for mention in mentions}
        voice = discourse.speech.at(best.head)
        rows.append(
            [
                *shared,
                f"kind={discourse.kinds[best]}",
                f"personal={bool(sorts & {'I', 'we', 'you', 'he', 'she'})},{'name' in sorts},{bool(sorts & {'it', 'they'})}",
                f"words since={_scale(token - before[-1]) if before else None}",
                f"words until={_scale(after[0] - token) if after else None}",
                f"sentences since={_scale(here - document.sentence_of(before[-1])) if before else None}",
                f"words since the mention before={_scale(token - before[-2]) if len(before) > 1 else None}",
                f"mentions before={_scale(len(before))}",
                f"mentions after={_scale(len(after))}",
                f"recent mentions={sum(token - head < 60 for head in before)}",
                f"last relation={last and last.relation}",
                f"next relation={following and following.relation}",
                f"last clause={last and last.head >= 0 and base_relation(document, last.head)}",
                f"route={' '.join(step.split(':')[0] for step in route)}",
                f"route ends={len(route)},{route[-1:]},{verbal}",
                f"last role={earlier[-1].role if earlier else None},{name}",
                f"parallel roles={min(sum(event.role == name for event in earlier), 4)}",
                f"fills another role={any(event.token == token and event.role != name for event in events)}",
                f"participant={','.join(sorted(discourse.participant(entity, gap)))},{turn.quoted}",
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
        self.features = nn.EmbeddingBag(len(self.index) + 1, SIZE, mode="sum")
        self.output = nn.Sequential(nn.ReLU(), nn.Linear(SIZE, 32), nn.ReLU(), nn.Linear(32, 1))
        nn.init.normal_(self.features.weight, std=0.05)

    def numbers(self, rows: Sequence[Sequence[str]]) -> Tensor:
        return torch.tensor([[self.index.get(name, 0) for name in row] for row in rows], dtype=torch.int)

    def forward(self, gaps: Sequence[Tensor]) -> Tensor:
        scores = self.output(self.features(torch.cat(list(gaps))))[:, 0]
        return pad_sequence(list(scores.split([len(gap) for gap in gaps])), True, -1e4).log_softmax(1)

    def score(self, discourse: Discourse, gaps: Sequence[Gap]) -> list[np.ndarray]:
        table = self([self.numbers(describe(discourse, gap)) for gap in gaps]).numpy()
        return [row[: len(gap.candidates)] for gap, row in zip(gaps, table)]


def pretrain(bench: Workbench) -> Salience:
    names: dict[str, int] = {}
    examples = []
    for discourse, gap, answer in _gaps(bench, "train"):
        rows = [[names.setdefault(name, len(names)) for name in row] for row in describe(discourse, gap)]
        examples.append((torch.tensor(rows, dtype=torch.int), answer))
    counts = torch.cat([rows.flatten() for rows, _ in examples]).bincount()
    model = Salience({"features": sorted(name for name, number in names.items() if counts[number] >= 100)})
    renumbered = model.numbers([list(names)])[0]
    examples = [(renumbered[rows], answer) for rows, answer in examples]

    def loss(batch: list[tuple[Tensor, int]]) -> Tensor:
        gaps, answers = zip(*batch)
        return nn.functional.nll_loss(model(gaps), torch.tensor(answers))

    model.fit(lambda: in_batches(examples, 64), loss, epochs=4, rate=3e-3, decay=0.1)
    for split in ("dev", "test"):
        right = [
            (model.score(discourse, [gap])[0].argmax() == answer, nearest_earlier(gap) == answer)
            for discourse, gap, answer in _gaps(bench, split)
        ]
        accuracy, baseline = np.mean(right, 0).tolist()
        model.measures[f"GUM and LitBank {split} accuracy"] = accuracy
        model.measures[f"GUM and LitBank {split} baseline, nearest earlier"] = baseline
    return model


def _gaps(bench: Workbench, split: str) -> Iterator[tuple[Discourse, Gap, int]]:
    """Arguments that corefer with another mention, pronouns or not, each taken out in turn.

    Subjects outnumber all the rest, but are seldom what English leaves unsaid: a third of them are kept.
    """
    chance = random.Random(bench.seed)
    for discourse in discourses(bench, split):
        for role, token, entity, mention in arguments(discourse):
            subject = base_relation(discourse.document, mention.head) == "nsubj"
            if len(discourse.entities[entity]) > 1 and (not subject or chance.random() < 1 / 3):
                gap, answer = make_gap(discourse, role, token, entity, mention)
                if answer >= 0:
                    yield discourse, gap, answer
