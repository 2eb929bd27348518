"""Training narrative on the chains of GUM and LitBank."""

import random

import torch
from torch import Tensor

from ...annotate.part import in_batches, vocabulary
from ...annotate.training.context import TrainingContext
from ..gap import Gap
from ..narrative import NEGATIVES, History, Narrative, Pair, history
from ..selectional_preference import predicate_word
from .chains import arguments, discourses


def pretrain(training: TrainingContext) -> Narrative:
    examples = _examples(training, "train")
    model = Narrative(
        {"features": vocabulary((training.lexicon.features(*target) for target, _ in examples), 10)}
    )
    model.predicate.calibrate(
        training.encoder.embeddings(sorted({predicate_word(target[0]) for target, _ in examples}))
    )

    def scores(batch: list[tuple[Pair, list[History]]]) -> Tensor:
        targets, rows = zip(*batch)
        return model(targets, rows, training.lexicon, training.encoder).view(len(batch), -1)

    def loss(batch: list[tuple[Pair, list[History]]]) -> Tensor:
        table = scores(batch)
        return (1 + table[:, 1:] - table[:, :1]).relu().mean()

    model.fit(lambda: in_batches(examples, 128), loss, epochs=3, rate=4e-3, decay=0.1, device=training.device)
    for split in ("dev", "test"):
        held_out = _examples(training, split)
        lengths = torch.tensor([[len(found.chain) for found in row] for _, row in held_out])
        model.measures[f"GUM and LitBank {split} accuracy, one in ten"] = _first_wins(scores(held_out))
        model.measures[f"GUM and LitBank {split} baseline, longest chain"] = _first_wins(lengths)
    return model


def _first_wins(table: Tensor) -> float:
    """Ties share the credit."""
    best = table == table.max(1, keepdim=True).values
    return float((best[:, 0] / best.sum(1)).mean())


def _examples(training: TrainingContext, split: str) -> list[tuple[Pair, list[History]]]:
    """Each role with the true history first, then nine of other entities nearby that have one."""
    examples, chance = [], random.Random(training.seed)
    for discourse in discourses(training, split):
        for role, token, entity, mention in arguments(discourse):
            gap = Gap(role, token, (), mention)
            true = history(discourse, gap, entity)
            if true.chain:
                others = [
                    found.entity for found in discourse.candidates(token, mention) if found.entity != entity
                ]
                false = [found for other in others if (found := history(discourse, gap, other)).chain]
                if false:
                    examples.append(((role.roleset, role.name), [true, *chance.choices(false, k=NEGATIVES)]))
    return examples
