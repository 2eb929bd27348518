"""Training the head of the cloze on gaps made in GUM and LitBank."""

import random
from collections.abc import Iterator

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from ...annotate.encoder import REVISION
from ...annotate.part import in_batches
from ...annotate.tree import base_relation, child
from ...annotate.workbench import Workbench
from ...data.files import cache_folder, digest, replacing
from ...data.progress import track
from ..cloze import (
    AFTER,
    BEFORE,
    FEATURES,
    LEAD,
    TAIL,
    WINDOW,
    Cloze,
)
from ..discourse import Discourse
from ..protocol import Gap
from .gaps import arguments, discourses, make_gap, nearest_earlier
from .markings import learn_markings


def pretrain(bench: Workbench) -> Cloze:
    model = Cloze({"markings": learn_markings(bench)})
    examples = [(features, answer) for features, answer, _ in _examples(model, bench, "train", 50)]
    model.deviation, model.mean = torch.std_mean(torch.cat([features for features, _ in examples]), 0)
    model.deviation.clamp_(min=0.1)

    def loss(batch: list[tuple[Tensor, int]]) -> Tensor:
        gaps, answers = zip(*batch)
        return nn.functional.nll_loss(model(gaps), torch.tensor(answers) + 1)

    model.fit(lambda: in_batches(examples, 32), loss, epochs=12, rate=4e-3, decay=0.1)
    right = [
        (int(model([features])[0, 1:].argmax()) == answer, nearest_earlier(gap) == answer)
        for features, answer, gap in _examples(model, bench, "test", 8)
        if answer >= 0
    ]
    accuracy, baseline = np.mean(right, 0).tolist()
    model.measures = {
        "GUM and LitBank test accuracy": accuracy,
        "GUM and LitBank test baseline, nearest earlier": baseline,
    }
    return model


def _examples(
    model: Cloze, bench: Workbench, split: str, documents: int
) -> Iterator[tuple[Tensor, int, Gap]]:
    """Gaps in the documents that offer most of them for their length, since reading is the cost."""
    offers = [(discourse, _removals(discourse, bench.seed)) for discourse in discourses(bench, split)]
    offers.sort(
        key=lambda offer: (offer[0].document.corpus == "litbank") / 50 - len(offer[1]) / len(offer[0].vectors)
    )
    for discourse, removals in track(offers[:documents], f"cloze {split}"):
        gaps = [gap for gap, _ in removals]
        edits = [model.edits(discourse, gap) for gap in gaps]
        key = digest(
            REVISION, WINDOW, BEFORE, AFTER, LEAD, TAIL, FEATURES, discourse.document.words, gaps, edits
        )
        path = cache_folder() / "cloze" / f"{key}.safetensors"
        if not path.exists():
            with replacing(path) as scratch:
                save_file({str(place): features for place, features in model.read(discourse, gaps)}, scratch)
        features = load_file(path)
        yield from ((features[str(place)], answer, gap) for place, (gap, answer) in enumerate(removals))


def _removals(discourse: Discourse, seed: int) -> list[tuple[Gap, int]]:
    """Arguments that English could leave out, a few words apart, and the subjects that it did leave out.

    The latter are those of infinitives and participles. Half of the objects are kept, and a fifth of the
    arguments that nothing else mentions.
    """
    document, chance, last = discourse.document, random.Random(seed), -100
    removals = []
    for role, token, entity, mention in arguments(discourse):
        word, relation = document.parse[mention.head], base_relation(document, mention.head)
        if word.head != token:
            open_verb = document.parse[token].tag == "VERB" and child(document, token, "nsubj") is None
            if role.name == "arg0" and open_verb and chance.random() < 0.25:
                removals.append(make_gap(discourse, role, token, entity, None))
        elif (
            relation in ("obl", "nmod", "iobj", "obj", "compound")
            and mention.start - last > 5
            and mention.end - mention.start < 9
        ):
            share = (0.5 if relation == "obj" else 1.0) * (
                1.0 if len(discourse.entities[entity]) > 1 else 0.2
            )
            if chance.random() < share:
                removals.append(make_gap(discourse, role, token, entity, mention))
                last = mention.end
    return [(gap, answer) for gap, answer in removals if gap.candidates]
