"""Gaps to pretrain on: arguments taken out of GUM and LitBank."""

import random
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from ...annotate.syntax.tree import base_relation, child
from ...annotate.training.context import TrainingContext
from ...data.document import Mention
from ...data.progress import track
from ..discourse import Discourse
from ..gap import Gap
from .chains import CORPORA, arguments, as_in_use

OMISSIBLE = {"obl": 1.0, "nmod": 1.0, "iobj": 1.0, "compound": 1.0, "obj": 0.8, "nsubj": 0.2}
"""The share of each relation that is taken out."""
SMOOTHING = 0.05
"""Spread over all candidates, since real fillers include kinds, such as clauses, that these seldom are."""


class Exercise(NamedTuple):
    gap: Gap
    right: np.ndarray
    """For each candidate, whether its answer would be right."""


def exercise(discourse: Discourse, gold: Mapping[Mention, int], gap: Gap, filler: int) -> Exercise:
    gap = gap._replace(candidates=discourse.candidates(gap.token, gap.hidden))
    return Exercise(gap, np.array([gold[found.mention] == filler for found in gap.candidates], bool))


def corefering(training: TrainingContext, split: str) -> Iterator[tuple[Discourse, list[Exercise]]]:
    """Arguments that corefer with another mention, each taken out in turn.

    Subjects outnumber all the rest, but are seldom what English leaves unsaid: a quarter of them are kept.
    """
    chance = random.Random(training.seed)
    for discourse, gold, sizes in _chained(training, split):
        exercises = []
        for role, token, _, mention in arguments(discourse):
            subject = base_relation(discourse.document, mention.head) == "nsubj"
            if sizes[gold[mention]] > 1 and (not subject or chance.random() < 1 / 4):
                exercises.append(exercise(discourse, gold, Gap(role, token, (), mention), gold[mention]))
        yield discourse, [found for found in exercises if found.right.any()]


def omissible(training: TrainingContext, split: str) -> Iterator[tuple[Discourse, list[Exercise]]]:
    """Arguments that English could leave out, a few words apart so that all can go at once.

    A tenth of those that nothing else mentions are kept. Beside them stand the subjects that English did
    leave out, of infinitives and participles, which need no change to the text.
    """
    for discourse, gold, sizes in _chained(training, split):
        document, chance, last, exercises = discourse.document, random.Random(training.seed), -100, []
        for role, token, _, mention in arguments(discourse):
            size, hidden = sizes[gold[mention]], None
            if document.parse[mention.head].head != token:
                open_verb = document.parse[token].tag == "VERB" and child(document, token, "nsubj") is None
                share = 0.6 * (role.name == "arg0" and open_verb)
            else:
                apart = mention.start - last > 3 and mention.end - mention.start < 9
                share = (
                    OMISSIBLE.get(base_relation(document, mention.head), 0) * apart * (1 if size > 1 else 0.1)
                )
                share *= not document.parse[mention.head].relation.endswith(":pass")
                hidden = mention
            if size and chance.random() < share:
                exercises.append(exercise(discourse, gold, Gap(role, token, (), hidden), gold[mention]))
                last = mention.end if hidden else last
        yield discourse, [found for found in exercises if found.gap.candidates]


def _chained(
    training: TrainingContext, split: str
) -> Iterator[tuple[Discourse, dict[Mention, int], Counter[int]]]:
    for corpus in CORPORA:
        for document in track(training.documents(corpus, split), f"annotating {corpus} {split}"):
            discourse, gold = as_in_use(training, document, corpus)
            yield discourse, gold, Counter(entity for entity in gold.values() if entity >= 0)


def marginal_loss(logs: Tensor, right: Sequence[Tensor], weights: Sequence[float]) -> Tensor:
    """The weighted mean of -log of the probability that the right answers have together."""
    found = logs.masked_fill(~pad_sequence(list(right), True), -1e4).logsumexp(1)
    return -((found + SMOOTHING * (logs * (logs > -1e3)).mean(1)) * torch.tensor(weights)).mean()


def accuracies(scored: Sequence[tuple[np.ndarray, Exercise]], name: str) -> dict[str, float]:
    """Beside the trivial baseline: the candidate whose mention is closest before the predicate."""
    rows = []
    for scores, (gap, right) in scored:
        nearest = np.argmin([(gap.token - found.mention.head) % 10**9 for found in gap.candidates])
        rows += [(right[scores.argmax()], right[nearest])] * bool(right.any())
    accuracy, baseline = np.mean(rows, 0).tolist()
    return {f"{name} accuracy": accuracy, f"{name} baseline, nearest earlier": baseline}
