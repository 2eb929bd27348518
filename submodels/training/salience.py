"""Training salience on gaps made in GUM and LitBank."""

import random
from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor, nn

from ...annotate.part import in_batches
from ...annotate.tree import base_relation
from ...annotate.workbench import Workbench
from ..discourse import Discourse
from ..protocol import Gap
from ..salience import Salience, describe
from .gaps import arguments, discourses, make_gap, nearest_earlier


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
