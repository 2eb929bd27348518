"""Training referentiality on the chains of GUM and LitBank."""

import torch
from sklearn.metrics import average_precision_score
from torch import Tensor, nn

from ...annotate.part import in_batches, vocabulary
from ...annotate.training.context import TrainingContext
from ...data.formats.conllu import head_of
from ..referentiality import Referentiality, describe
from .chains import discourses


def pretrain(training: TrainingContext) -> Referentiality:
    examples = _examples(training, "train", "gum") + _examples(training, "train", "litbank")
    model = Referentiality({"features": vocabulary((features for features, _ in examples), 10)})

    def loss(batch: list[tuple[list[str], bool]]) -> Tensor:
        rows, labels = zip(*batch)
        return nn.functional.binary_cross_entropy_with_logits(model(rows), torch.tensor(labels).float())

    model.fit(lambda: in_batches(examples, 256), loss, epochs=3, rate=4e-3, decay=0.1, device=training.device)
    for split in ("dev", "test"):
        rows, labels = zip(*_examples(training, split, "gum"))
        pronouns = [row[2].startswith("morphology=PRON") for row in rows]
        model.measures[f"GUM {split} average precision"] = float(average_precision_score(labels, model(rows)))
        model.measures[f"GUM {split} baseline, is a pronoun"] = float(
            average_precision_score(labels, pronouns)
        )
    return model


def _examples(training: TrainingContext, split: str, corpus: str) -> list[tuple[list[str], bool]]:
    """LitBank marks only people and places, so its other phrases teach nothing."""
    golds, examples = (
        {document.id: document.entities or () for document in training.documents(corpus, split)},
        [],
    )
    for discourse in discourses(training, split, [corpus]):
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
