"""Training the pruner, and each corpus's choice of the mention that answers for an entity."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from ....data.document import Role
from ...discourse import Discourse
from ...tuned import pruner
from ...tuned.network import ABSENT, Inputs, log_shares
from ...tuned.offsets import Offsets, Terms
from .committee import Rows, Schedule, credit_loss, train_committee
from .lessons import Course, Lesson
from .offsets import fit_offsets

CHOICES = 16
"""Of a right entity, the likeliest mentions that the choice of answer is learned among."""


def train_pruner(course: Course) -> pruner.Pruner:
    def loss(outputs: Tensor, inputs: Inputs, targets: Mapping[str, Tensor]) -> Tensor:
        """A mention's quality is its credit, given that some mention of its entity is right."""
        shares = credit_loss(log_shares(outputs[..., 0], inputs.present), targets["credit"])
        quality = binary_cross_entropy_with_logits(outputs[..., 1], targets["credit"], reduction="none")
        chosen = (quality * targets["right"]).sum(1) / targets["right"].sum(1).clamp(min=1).sqrt()
        return (targets["weight"] * (shares + chosen)).mean()

    pools = {lesson: rows for lesson in course.train if (rows := _pools(lesson))}
    part = train_committee(
        pruner.Pruner,
        "pruner",
        pruner.RECIPE,
        list(pools.values()),
        loss,
        Schedule(2, 48, 0.0, 1e-2, least=12),
        course.toolkit.device,
    )
    part.settings["offsets"] = {
        corpus: _offsets(part, {one: rows for one, rows in pools.items() if one.discourse.habits == corpus})
        for corpus in sorted({lesson.discourse.habits for lesson in pools})
    }
    by_corpus = defaultdict(list)
    for lesson in (*course.dev, *(lesson for lesson in course.train if not lesson.open)):
        discourse, roles = lesson.discourse, _linked(lesson)
        tokens = [discourse.token_of(role) for role in roles]
        plain = [Discourse.candidates(discourse, token) for token in tokens]
        for role, *both in zip(roles, part.candidates(discourse.pool, tokens, discourse.folds), plain):
            spans = (np.array([found.mention[:2] for found in row], int).reshape(-1, 2).T for row in both)
            by_corpus[discourse.habits or "dev"].append(
                [lesson.credit(role, *row).max(initial=0) for row in spans]
            )
    for corpus, credits in by_corpus.items():
        names = f"{corpus} best candidate's credit", f"{corpus} baseline, many mentions close by"
        part.measures |= dict(zip(names, np.mean(credits, 0).tolist()))
    return part


def _offsets(part: pruner.Pruner, pools: Mapping[Lesson, Rows]) -> Offsets | None:
    columns = [row for lesson, rows in pools.items() for row in _choices(part, lesson, rows)]
    if not columns:
        return None
    start, names, values, credits, weights, folds = map(torch.stack, zip(*columns))
    return fit_offsets(Terms(start, names, values), credits, weights, folds)


def _choices(part: pruner.Pruner, lesson: Lesson, rows: Rows) -> Iterator[tuple[Tensor, ...]]:
    """A row for each right entity that has several mentions. Roles with the same answer teach less."""
    shares, terms = part.judge(rows.evidence, rows.folds)
    owners = torch.from_numpy(lesson.discourse.pool.owners)[rows.evidence["mention"]]
    answers = [tuple(lesson.answers[role].mentions) for role in _linked(lesson)]
    repeats = Counter(answers)
    for row, answer in enumerate(answers):
        for entity in owners[row, rows.targets["right"][row]].unique():
            own = (owners[row] == entity) & rows.evidence["present"][row]
            if own.sum() > 1:
                places = shares[row].masked_fill(~own, ABSENT).topk(CHOICES).indices
                start, names, values, credits = (
                    array[row, places] for array in (*terms, rows.targets["credit"])
                )
                absent, weight = ~own[places], torch.tensor(repeats[answer] ** -0.5)
                yield (
                    start.masked_fill(absent, ABSENT),
                    names,
                    values * ~absent[:, None],
                    credits * ~absent,
                    weight,
                    rows.folds[row],
                )


def _linked(lesson: Lesson) -> list[Role]:
    return [role for role in lesson.discourse.roles if lesson.answers[role].recoverable]


def _pools(lesson: Lesson) -> Rows | None:
    discourse, pool, roles = lesson.discourse, lesson.discourse.pool, _linked(lesson)
    if not roles or not pool.mentions:
        return None
    tokens = [discourse.token_of(role) for role in roles]
    arrays = pool.arrays(tokens)
    mentions = arrays["mention"].numpy()
    credit = np.array(
        [lesson.credit(role, pool.starts[row], pool.ends[row]) for role, row in zip(roles, mentions)]
    )
    credit *= arrays["present"].numpy()
    right = np.array(
        [np.isin(owners, owners[row > 0.6]) for owners, row in zip(pool.owners[mentions], credit)]
    )
    targets = {
        "credit": torch.from_numpy(credit),
        "right": torch.from_numpy(right) & arrays["present"],
        "weight": torch.full((len(roles),), lesson.weight),
    }
    return Rows(arrays, torch.arange(len(roles)), discourse.folds[tokens], targets)
