"""Training the rankers, and the two parts that follow the cloze. Those two learn from its out-of-fold shares."""

from collections.abc import Mapping, Sequence

import torch
from sklearn.metrics import average_precision_score
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, pad

from ...evidence.arrays import Values
from ...tuned import joint, rankers
from ...tuned.network import ABSENT, Inputs, log_shares
from ...tuned.offsets import Offsets, Terms
from ...tuned.status import link_odds
from .committee import Rows, Schedule, credit_loss, train_committee
from .lessons import Course, Lesson
from .offsets import fit_offsets

SINGLE, CLOZE = Schedule(3, 64, 0.15, 8e-3, least=8), Schedule(4, 48, 0.2, 3e-3, 0.3, least=10)
CORRECTION = Schedule(3, 64, 0.3, 2e-3, 0.3, least=10)


def train_ranker(course: Course, name: str) -> rankers.Ranker:
    def loss(outputs: Tensor, inputs: Inputs, targets: Mapping[str, Tensor]) -> Tensor:
        return (
            targets["weight"]
            * credit_loss(log_shares(targets["start"] + outputs[..., 0], inputs.present), targets["credit"])
        ).mean()

    submodel = name.removeprefix("tuned_")
    single = submodel in rankers.RECIPES
    cloze = rankers.LARGE_CLOZE if course.toolkit.design.size else rankers.CLOZE
    recipe = rankers.RECIPES.get(submodel, cloze)
    documents = []
    for lesson in _with_gaps(course.train):
        start = rankers.starting_shares(lesson.evidence, recipe)
        weight = torch.full((len(lesson.gaps),), lesson.weight)
        documents.append(
            _rows(
                lesson,
                lesson.evidence,
                lesson.credits.any(1),
                credit=lesson.credits,
                weight=weight,
                start=start,
            )
        )
    schedule = SINGLE if single else CORRECTION if rankers.START in recipe.pair_values else CLOZE
    part = train_committee(rankers.Ranker, name, recipe, documents, loss, schedule, course.toolkit.device)
    people = [lesson for lesson in course.train if not lesson.open]
    groups: dict[str, list[Lesson]] = {"dev": course.dev} | {lesson.discourse.habits: [] for lesson in people}
    for corpus, lessons in groups.items():
        earned = []
        for lesson in _with_gaps(lessons or [one for one in people if one.discourse.habits == corpus]):
            lesson.evidence.scores.pop(name, None)
            shares, present = (
                array[: len(lesson.gaps)]
                for array in (part.shares(lesson.evidence), lesson.evidence["present"])
            )
            best = lesson.credits.gather(1, shares.argmax(1, keepdim=True))[:, 0]
            earned.append(torch.stack([best, lesson.credits.sum(1) / present.sum(1)], 1)[lesson.recoverable])
        names = f"{corpus} first candidate's credit", f"{corpus} baseline, a random candidate"
        part.measures |= dict(zip(names, torch.cat(earned).mean(0).tolist()))
    if not single:
        corpora = sorted({lesson.discourse.habits for lesson in people})
        part.settings["offsets"] = {
            corpus: _offsets(part, [one for one in _with_gaps(people) if one.discourse.habits == corpus])
            for corpus in corpora
        }
    return part


def _offsets(part: rankers.Ranker, lessons: Sequence[Lesson]) -> Offsets:
    columns = []
    for lesson in lessons:
        rows, evidence = lesson.credits.any(1).nonzero()[:, 0], lesson.evidence
        arrays = *rankers.habit_terms(evidence, part.shares(evidence)), lesson.credits, evidence["fold"]
        columns.append([array[rows] for array in arrays])
    *terms, credits, folds = map(torch.cat, zip(*columns))
    return fit_offsets(Terms(*terms), credits, torch.ones(len(folds)), folds)


def train_recoverability(course: Course, name: str) -> joint.Recoverability:
    def loss(outputs: Tensor, _: Inputs, targets: Mapping[str, Tensor]) -> Tensor:
        return binary_cross_entropy_with_logits(outputs[:, 0, 0] + targets["status"], targets["found"])

    design, documents = course.toolkit.design, []
    recipe = joint.LARGE_RECOVERABILITY if design.size else joint.RECOVERABILITY
    for lesson in (lesson for lesson in _with_gaps(course.train) if lesson.open):
        arrays = joint.best_candidate(lesson.evidence, recipe, design.size)
        status, found = joint.starting_odds(lesson.evidence, design.size), lesson.credits.amax(1)
        documents.append(_rows(lesson, arrays, torch.ones(len(lesson.gaps)), status=status, found=found))
    part = train_committee(
        joint.Recoverability,
        name,
        recipe,
        documents,
        loss,
        Schedule(2, 128, 0.15, 3e-3, 0.5, least=12),
        course.toolkit.device,
    )
    dev = _with_gaps(course.dev)
    gold = torch.cat([lesson.recoverable for lesson in dev])
    for lesson in dev:
        lesson.evidence.scores.pop(name, None)
    odds = {
        "dev average precision": [part.odds(lesson.evidence) for lesson in dev],
        "dev baseline, referential status": [link_odds(lesson.evidence["outcomes"]) for lesson in dev],
    }
    for measure, rows in odds.items():
        scores = torch.cat([row[: len(lesson.gaps)] for row, lesson in zip(rows, dev)])
        part.measures[measure] = float(average_precision_score(gold, scores))
    return part


def train_exclusion(course: Course, name: str) -> joint.Exclusion:
    def loss(outputs: Tensor, inputs: Inputs, targets: Mapping[str, Tensor]) -> Tensor:
        scores = targets["before"] + joint.penalties(outputs, targets["contested"])
        return _link_loss(scores.masked_fill(~inputs.present, ABSENT), targets["credit"]).mean()

    def rows(lesson: Lesson) -> Rows:
        arrays = joint.rivalry(lesson.evidence)
        at_stake = (arrays["contested"] * arrays["claims"][..., 0]).amax(1)[: len(lesson.gaps)] > 1e-3
        return _rows(
            lesson,
            arrays,
            at_stake,
            credit=lesson.credits,
            before=arrays["before"],
            contested=arrays["contested"],
        )

    documents = [rows(lesson) for lesson in _with_gaps(course.train) if lesson.open]
    part = train_committee(
        joint.Exclusion,
        name,
        joint.EXCLUSION,
        documents,
        loss,
        Schedule(3, 128, 0.05, 5e-3, least=12),
        course.toolkit.device,
    )
    losses = []
    for found in map(rows, _with_gaps(course.dev)):
        outputs = part(part.inputs(found.evidence).rows(found.places), found.folds)
        before, credit = found.targets["before"], found.targets["credit"]
        after = before + joint.penalties(outputs, found.targets["contested"])
        losses.append(torch.stack([_link_loss(scores, credit) for scores in (after, before)], 1))
    names = "dev likelihood of a contested role", "dev baseline, each role alone"
    part.measures = dict(zip(names, (-torch.cat(losses).mean(0)).exp().tolist()))
    return part


def _link_loss(scores: Tensor, credits: Tensor) -> Tensor:
    """As the combiner's: no link scores 0, and is right as far as the best candidate is not."""
    logs = pad(scores, (1, 0)).log_softmax(1)
    return credit_loss(logs[:, 1:], credits) - (1 - credits.amax(1)) * logs[:, 0]


def _with_gaps(lessons: Sequence[Lesson]) -> list[Lesson]:
    return [lesson for lesson in lessons if lesson.gaps]


def _rows(lesson: Lesson, arrays: Values, taken: Tensor, **targets: Tensor) -> Rows:
    places = taken.nonzero()[:, 0]
    return Rows(
        arrays, places, lesson.evidence["fold"][places], {key: rows[places] for key, rows in targets.items()}
    )
