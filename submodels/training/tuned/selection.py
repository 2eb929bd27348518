"""Training the parts that come before the candidates: the folds and referential status."""

import random
from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from ....data.passages import UNKNOWN, index_texts, recognise
from ...gap import Gap
from ...tuned import status
from ...tuned.folds import Folds
from ...tuned.network import FOLDS, Inputs
from .committee import Rows, Schedule, train_committee
from .lessons import Course, Lesson


def train_folds(course: Course) -> Folds:
    """Each corpus is dealt out evenly. A text that is there already, as a second annotation's is, keeps its fold."""
    index: dict[int, int] = {}
    documents = [lesson.discourse.document for lesson in course.train]
    random.shuffle(documents)
    for number, document in enumerate(sorted(documents, key=lambda document: document.corpus)):
        known = np.median(recognise(document.words, index))
        index = index_texts([(document.words, number % FOLDS if known == UNKNOWN else int(known))]) | index
    folds = Folds({"marks": len(index)})
    folds.marks, folds.numbers = (
        torch.tensor(list(index)),
        torch.tensor(list(index.values()), dtype=torch.int8),
    )
    folds.measures = {"documents": len(documents)}
    return folds


def train_status(course: Course) -> status.Status:
    def loss(outputs: Tensor, _: Inputs, targets: Mapping[str, Tensor]) -> Tensor:
        """Which reason a role has for lacking a filler is the less sure label, so the link counts twice."""
        logs = outputs[:, 0].log_softmax(1)
        linked = binary_cross_entropy_with_logits(status.link_odds(logs), (targets["outcome"] == 0).float())
        return cross_entropy(logs, targets["outcome"]) + linked

    documents = []
    for lesson in (lesson for lesson in course.train if lesson.open):
        arrays, places = lesson.discourse.role_arrays, _places(lesson)
        documents.append(
            Rows(
                status.as_one_candidate(arrays),
                places,
                arrays["fold"][places],
                {"outcome": _outcomes(lesson)},
            )
        )
    part = train_committee(
        status.Status,
        "tuned_status",
        status.RECIPE,
        documents,
        loss,
        Schedule(2, 128, 0.1, decay=0.3),
        course.toolkit.device,
    )
    _blend(part, course.train)
    logs, gold = (
        torch.cat([_predict(part, lesson) for lesson in course.dev]),
        torch.cat(list(map(_outcomes, course.dev))),
    )
    unfilled = gold > 2
    part.measures = {
        "dev average precision": float(average_precision_score(gold == 0, logs[:, 0])),
        "dev baseline, share recoverable": _mean(gold == 0),
        "dev accuracy of the reason for no filler": _mean(logs[unfilled, 3:].argmax(1) + 3 == gold[unfilled]),
        "dev baseline, commonest reason": float(gold[unfilled].bincount().max() / unfilled.sum()),
    }
    return part


def _blend(part: status.Status, lessons: Sequence[Lesson]) -> None:
    """Beyond NomBank has no text to fit a blend to, and keeps the pretrained odds, which its labels taught."""
    part.blend[:, status.CORPORA.index("nombank")] = torch.tensor([0.0, 1, 0])
    by_corpus = defaultdict(list)
    for lesson in (lesson for lesson in lessons if not lesson.open):
        arrays, places = lesson.discourse.role_arrays, _places(lesson)
        terms = status.blend_terms(_predict(part, lesson), arrays["pretrained_status"][places])
        gold = torch.tensor([lesson.answers[role].recoverable for role in lesson.discourse.roles])
        by_corpus[lesson.discourse.habits].append((terms[:, :2], gold, arrays["fold"][places]))
    for corpus, found in by_corpus.items():
        terms, gold, folds = map(torch.cat, zip(*found))
        for fold in (fold for fold in range(FOLDS) if len(gold[folds != fold].unique()) == 2):
            fitted = LogisticRegression().fit(terms[folds != fold], gold[folds != fold])
            part.blend[fold, status.CORPORA.index(corpus)] = torch.tensor(
                [*fitted.coef_[0], *fitted.intercept_]
            )


def _places(lesson: Lesson) -> Tensor:
    discourse = lesson.discourse
    return torch.tensor(discourse.rows([Gap(role, discourse.token_of(role), ()) for role in discourse.roles]))


def _outcomes(lesson: Lesson) -> Tensor:
    return torch.tensor(
        [
            status.OUTCOMES.index(lesson.answers[role].label.replace("M", "L"))
            for role in lesson.discourse.roles
        ]
    )


def _predict(part: status.Status, lesson: Lesson) -> Tensor:
    return part.outcomes(lesson.discourse.role_arrays, lesson.discourse.role_arrays["fold"])[_places(lesson)]


def _mean(values: Tensor) -> float:
    return float(values.float().mean())
