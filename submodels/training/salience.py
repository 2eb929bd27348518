"""Training salience on gaps made in GUM and LitBank."""

import torch
from torch import Tensor

from ...annotate.part import in_batches
from ...annotate.training.context import TrainingContext
from ..salience import Salience, describe
from .gaps import accuracies, corefering, marginal_loss

WEIGHTS = {"gum": 1.0, "litbank": 0.3}
"""LitBank marks only people and places, so at full weight it teaches that little else is salient."""


def pretrain(training: TrainingContext) -> Salience:
    names: dict[str, int] = {}
    examples = []
    for discourse, exercises in corefering(training, "train"):
        for gap, right in exercises:
            rows = [[names.setdefault(name, len(names)) for name in row] for row in describe(discourse, gap)]
            examples.append(
                (
                    torch.tensor(rows, dtype=torch.int),
                    torch.from_numpy(right),
                    WEIGHTS[discourse.document.corpus],
                )
            )
    counts = torch.cat([rows.flatten() for rows, _, _ in examples]).bincount()
    model = Salience({"features": sorted(name for name, number in names.items() if counts[number] >= 100)})
    renumbered = model.numbers([list(names)])[0]

    def loss(batch: list[tuple[Tensor, Tensor, float]]) -> Tensor:
        gaps, right, weights = zip(*batch)
        return marginal_loss(model([renumbered[rows] for rows in gaps]), right, weights)

    model.fit(lambda: in_batches(examples, 64), loss, epochs=3, rate=3e-3, decay=0.1, device=training.device)
    scored = [
        (model.score(d, [found.gap])[0], found)
        for d, exercises in corefering(training, "test")
        for found in exercises
    ]
    model.measures = accuracies(scored, "GUM and LitBank test")
    return model
