"""Training the head of the cloze on gaps made in GUM and LitBank."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import torch
from scipy.optimize import minimize
from scipy.special import softmax
from torch import Tensor

from ...annotate.annotator import Annotator
from ...annotate.cache import cached_tensors
from ...annotate.part import in_batches
from ...annotate.training.context import TrainingContext
from ...data.formats.isrl import dice, label_files, read_answers, read_document
from ...data.location import locate
from ...data.progress import track
from ..cloze import AFTER, BEFORE, FEATURES, LEAD, SHAPES, TAIL, WINDOW, Cloze
from ..discourse import Discourse
from ..gap import Gap
from .gaps import Exercise, accuracies, marginal_loss, omissible
from .markings import markings

DOCUMENTS = {"train": 100, "test": 8}
"""Of GUM and LitBank. Reading them is the cost, so those are taken that offer most gaps for their length."""
COMMON, COMMON_WEIGHT = {"I", "we", "you", "he", "she", "they", "name"}, 0.3
"""People's pronouns, names and controlled subjects are far commoner in made gaps than in real ones."""
OFFSET_PRIOR = 1.5
Batch = list[tuple[Discourse, list[Exercise]]]


def pretrain(training: TrainingContext) -> Cloze:
    model = Cloze({"markings": markings(training)})
    examples = [example for example in read(model, densest(training, "train")) if example[1].right.any()]
    model.deviation, model.mean = torch.std_mean(torch.cat([features for features, _, _ in examples]), 0)
    model.deviation.clamp_(min=0.1)

    def loss(batch: list[tuple[Tensor, Exercise, float]]) -> Tensor:
        gaps, exercises, weights = zip(*batch)
        return marginal_loss(model(gaps), [torch.from_numpy(found.right) for found in exercises], weights)

    model.fit(lambda: in_batches(examples, 64), loss, epochs=10, rate=5e-3, decay=0.1, device=training.device)
    model.settings["offsets"] = _offsets(model, training)
    scored = [(model([rows])[0].numpy(), found) for rows, found, _ in read(model, densest(training, "test"))]
    model.measures = accuracies(scored, "GUM and LitBank test")
    return model


def _offsets(model: Cloze, training: TrainingContext) -> dict[str, list[float]]:
    """From SemEval's training split: under `""` from all of it, and under each document's name from the rest."""
    annotator, roles = Annotator(training.parts, training.device), []
    for file in label_files(locate(training.data, "isrl") / "data" / "train" / "semeval"):
        document, vectors = annotator.annotate(read_document(file))
        discourse, answers = (
            Discourse(document, vectors, training.lexicon, training.encoder),
            read_answers(file),
        )
        gaps = [gap for gap in discourse.gaps() if answers[gap.role].recoverable and gap.candidates]
        for place, features in model.read(discourse, gaps):
            spans = (document.span(*found.mention[:2]) for found in gaps[place].candidates)
            credit = np.array([dice(span, answers[gaps[place].role].mentions) for span in spans])
            if credit.any():
                roles.append(
                    (document.id, model([features])[0].numpy(), features[:, : len(SHAPES)].numpy(), credit)
                )

    def loss(values: np.ndarray, without: str) -> float:
        """The first value is a scale, which the combiner will fit again."""
        total = (values[1:] ** 2).sum() / 2 / OFFSET_PRIOR**2
        for _, logs, shapes, credit in (role for role in roles if role[0] != without):
            total -= credit.max() * np.log(softmax(values[0] * (logs + shapes @ values[1:])) @ credit**2)
        return total

    names, start = ["", *sorted({role[0] for role in roles})], np.array([0.5, *[0.0] * len(SHAPES)])
    return {name: minimize(loss, start, (name,), "L-BFGS-B").x[1:].round(3).tolist() for name in names}


def densest(training: TrainingContext, split: str) -> Batch:
    offers = list(omissible(training, split))
    offers.sort(key=lambda offer: -len(offer[1]) / len(offer[0].vectors))
    return offers[: DOCUMENTS[split]]


def _features(model: Cloze, discourse: Discourse, gaps: list[Gap]) -> dict[str, Tensor]:
    return {str(place): features for place, features in model.read(discourse, gaps)}


def read(model: Cloze, documents: Batch) -> Iterator[tuple[Tensor, Exercise, float]]:
    """Each exercise with its features and its weight."""
    for discourse, exercises in track(documents, "cloze"):
        gaps, document = [found.gap for found in exercises], discourse.document
        edits = [model.edits(discourse, gap) for gap in gaps]
        key = discourse.encoder.spec, WINDOW, BEFORE, AFTER, LEAD, TAIL, FEATURES, document, gaps, edits
        features = cached_tensors("cloze", key, partial(_features, model, discourse, gaps))
        for place, found in enumerate(exercises):
            common = found.gap.hidden is None or discourse.kinds[found.gap.hidden] in COMMON
            yield features[str(place)], found, COMMON_WEIGHT if common else 1.0
