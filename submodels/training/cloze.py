"""Training the head of the cloze on gaps made in GUM and LitBank."""

from collections.abc import Iterator

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor

from ...annotate.encoder import REVISION
from ...annotate.part import in_batches
from ...annotate.workbench import Workbench
from ...data.files import cache_folder, digest, replacing
from ...data.progress import track
from ..cloze import AFTER, BEFORE, FEATURES, LEAD, TAIL, WINDOW, Cloze
from ..discourse import Discourse
from .gaps import Exercise, accuracies, marginal_loss, omissible
from .markings import markings

DOCUMENTS = {"train": 100, "test": 8}
"""Of GUM and LitBank. Reading them is the cost, so those are taken that offer most gaps for their length."""
Batch = list[tuple[Discourse, list[Exercise]]]


def pretrain(bench: Workbench) -> Cloze:
    model = Cloze({"markings": markings(bench)})
    examples = list(read(model, densest(bench, "train")))
    model.deviation, model.mean = torch.std_mean(torch.cat([features for features, _ in examples]), 0)
    model.deviation.clamp_(min=0.1)

    def loss(batch: list[tuple[Tensor, Exercise]]) -> Tensor:
        right = [torch.tensor([not found.right.any(), *found.right]) for _, found in batch]
        return marginal_loss(model([features for features, _ in batch]), right, [1.0] * len(batch), 0.05)

    model.fit(lambda: in_batches(examples, 32), loss, epochs=12, rate=4e-3, decay=0.1)
    scored = [(model([rows])[0, 1:].numpy(), found) for rows, found in read(model, densest(bench, "test"))]
    model.measures = accuracies(scored, "GUM and LitBank test")
    return model


def densest(bench: Workbench, split: str) -> Batch:
    offers = list(omissible(bench, split))
    offers.sort(key=lambda offer: -len(offer[1]) / len(offer[0].vectors))
    return offers[: DOCUMENTS[split]]


def read(model: Cloze, documents: Batch) -> Iterator[tuple[Tensor, Exercise]]:
    for discourse, exercises in track(documents, "cloze"):
        gaps, document = [found.gap for found in exercises], discourse.document
        edits = [model.edits(discourse, gap) for gap in gaps]
        key = digest(REVISION, WINDOW, BEFORE, AFTER, LEAD, TAIL, FEATURES, document, gaps, edits)
        path = cache_folder() / "cloze" / f"{key}.safetensors"
        if not path.exists():
            with replacing(path) as scratch:
                save_file({str(place): features for place, features in model.read(discourse, gaps)}, scratch)
        features = load_file(path)
        yield from ((features[str(place)], found) for place, found in enumerate(exercises))
