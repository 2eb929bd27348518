"""Referentiality: would this span be mentioned again?"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from sklearn.metrics import average_precision_score
from torch import Tensor, nn

from ..annotate.part import Features, Part, in_batches, vocabulary
from ..annotate.tree import marker
from ..annotate.workbench import Workbench
from ..data.conllu import head_of
from ..data.document import Mention
from .discourse import Discourse
from .pretraining import discourses
from .protocol import Gap


def describe(discourse: Discourse, mention: Mention) -> list[str]:
    document, head = discourse.document, mention.head
    word = document.parse[head]
    below = [document.parse[token] for token in document.children[head]]
    return [
        f"kind={discourse.kinds[mention]}",
        f"lemma={word.lemma.lower()}",
        f"morphology={word.tag},{word.features}",
        f"relation={word.relation}",
        f"governor={document.parse[word.head].lemma if word.head >= 0 else ''}",
        f"marker={marker(document, head)}",
        f"length={(mention.end - mention.start).bit_length()}",
        *dict.fromkeys(f"dependent={other.relation}" for other in below),
        *dict.fromkeys(f"dependent={other.relation},{other.lemma.lower()}" for other in below),
    ]


class Referentiality(Part):
    """A feed-forward network on a mention's syntax. It gives the log odds of being in some chain."""

    name = "referentiality"

    def __init__(self, settings: dict[str, Any]) -> None:
        super().__init__(settings)
        self.features = Features(settings["features"], 32, 0.15)
        self.output = nn.Sequential(nn.GELU(), nn.Linear(32, 32), nn.GELU(), nn.Linear(32, 1))

    def forward(self, rows: Sequence[Sequence[str]]) -> Tensor:
        return self.output(self.features.of(rows))[:, 0]

    def score(self, discourse: Discourse, gaps: Sequence[Gap]) -> list[np.ndarray]:
        mentions = list(dict.fromkeys(found.mention for gap in gaps for found in gap.candidates))
        odds = dict(zip(mentions, self([describe(discourse, mention) for mention in mentions]).tolist()))
        return [np.array([odds[found.mention] for found in gap.candidates]) for gap in gaps]


def pretrain(bench: Workbench) -> Referentiality:
    examples = _examples(bench, "train", "gum") + _examples(bench, "train", "litbank")
    model = Referentiality({"features": vocabulary((features for features, _ in examples), 10)})

    def loss(batch: list[tuple[list[str], bool]]) -> Tensor:
        rows, labels = zip(*batch)
        return nn.functional.binary_cross_entropy_with_logits(model(rows), torch.tensor(labels).float())

    model.fit(lambda: in_batches(examples, 256), loss, epochs=3, rate=4e-3, decay=0.1)
    for split in ("dev", "test"):
        rows, labels = zip(*_examples(bench, split, "gum"))
        pronouns = [row[2].startswith("morphology=PRON") for row in rows]
        model.measures[f"GUM {split} average precision"] = float(average_precision_score(labels, model(rows)))
        model.measures[f"GUM {split} baseline, is a pronoun"] = float(
            average_precision_score(labels, pronouns)
        )
    return model


def _examples(bench: Workbench, split: str, corpus: str) -> list[tuple[list[str], bool]]:
    """LitBank marks only people and places, so its other phrases teach nothing."""
    golds, examples = (
        {document.id: document.entities or () for document in bench.documents(corpus, split)},
        [],
    )
    for discourse in discourses(bench, split, [corpus]):
        parse, gold = discourse.document.parse, golds[discourse.document.id]
        chained = {
            head_of(m.start, m.end, parse): len(entity) > 1
            for entity in sorted(gold, key=len)
            for m in entity
        }
        for entity in discourse.entities:
            for mention in entity:
                if corpus == "gum" or mention.head in chained:
                    event = discourse.kinds[mention] == "event"
                    label = chained.get(mention.head, False) if event else len(entity) > 1
                    examples.append((describe(discourse, mention), label))
    return examples
