"""Training selectional preference on gold and automatic roles, UMR and the examples of PropBank."""

import math
import random
import re
from collections import Counter
from collections.abc import Iterator

import numpy as np
from torch import Tensor

from ...annotate.coreference.antecedents import PRONOUNS
from ...annotate.coreference.speakers import PERSONS
from ...annotate.part import in_batches, vocabulary
from ...annotate.training.context import TrainingContext
from ...data.corpora.ewt import UNLABELLED
from ...data.corpora.umr import read_umr
from ...data.document import Document
from ...data.formats.frames import read_examples, read_rolesets, roleset_key
from ..features.prepositions import PREPOSITIONS
from ..selectional_preference import SelectionalPreference, Triple, head_word, predicate_word


def pretrain(training: TrainingContext) -> SelectionalPreference:
    labelled = [
        training.labelled(d) for corpus in ("gum", "litbank") for d in training.documents(corpus, "train")
    ]
    counts = Counter(
        triple for d in (*training.documents("ewt", "train"), *labelled) for triple in _triples(d)
    )
    examples = Counter(_example_triples(training))
    graphs = training.benchmarks.exclude(read_umr(training.data), lambda found: found.text, "umr-english")
    fillers = (filler for found in graphs for filler in found.fillers)
    concepts = ((roleset, role, re.sub(r"-\d+$", "", concept)) for roleset, role, concept in fillers)
    counts.update(
        [*examples.elements(), *dict.fromkeys(concepts)]
    )  # most of UMR is one game, full of repeats
    counts.update(_description_triples(training))
    triples = [triple for triple, count in counts.items() for _ in range(math.ceil(math.sqrt(count)))]
    triples += 2 * list(examples)  # implicit roles are mostly rare ones, which only the frame files cover
    described = {(roleset, role): training.lexicon.features(roleset, role) for roleset, role, _ in counts}
    model = SelectionalPreference({"features": vocabulary((described[triple[:2]] for triple in triples), 8)})
    words = sorted({word for _, _, word in counts} | {predicate_word(roleset) for roleset, _ in described})
    embeddings, places = training.encoder.embeddings(words), {word: place for place, word in enumerate(words)}
    model.predicate.calibrate(embeddings)
    model.word.calibrate(embeddings)
    numbered = {role: model.features.numbers(features) for role, features in described.items()}
    rows = [
        (places[predicate_word(roleset)], numbered[roleset, role], places[word])
        for roleset, role, word in triples
    ]

    def loss(batch: list[tuple[int, list[int], int]]) -> Tensor:
        """Hinge loss against the other words of the batch, so a word gains nothing by being common."""
        predicates, features, fillers = map(list, zip(*batch))
        role_vectors, word_vectors = model(embeddings[predicates], features, embeddings[fillers])
        scores = role_vectors @ word_vectors.T
        return (1 + scores - scores.diagonal()[:, None]).relu().mean()

    model.fit(lambda: in_batches(rows, 512), loss, epochs=5, rate=4e-3, decay=0.1, device=training.device)
    for split in ("dev", "test"):
        held_out = [triple for document in training.documents("ewt", split) for triple in _triples(document)]
        model.measures |= {
            f"EWT {split} {name}": v for name, v in _measure(model, training, held_out, counts).items()
        }
    return model


def _triples(document: Document) -> Iterator[Triple]:
    for predicate in document.predicates or ():
        if predicate.roleset not in (UNLABELLED, "be.01"):
            for role, head in predicate.arguments:
                yield roleset_key(predicate.roleset), role, head_word(document, head)


def _example_triples(training: TrainingContext) -> Iterator[Triple]:
    """The frame files cover rolesets that no corpus here has. Only plain noun phrases give a head without a parse."""
    examples = read_examples(training.data)
    for example in training.benchmarks.exclude(
        examples, lambda found: " ".join(found.words), "propbank-frames"
    ):
        for role, tokens in example.arguments:
            words = [example.words[token] for token in tokens]
            words = words[words[0].lower() in PREPOSITIONS :]
            ends = [
                n
                for n, word in enumerate(words)
                if n and word in {*PREPOSITIONS, ",", "'s", "who", "which", "that"}
            ]
            phrase = words[: min(ends, default=len(words))]
            if 0 < len(phrase) <= 4 and phrase[-1].isalpha():
                lower = phrase[-1].lower()
                yield example.roleset, role, PERSONS.get(lower) or PRONOUNS.get(lower, phrase[-1])


def _description_triples(training: TrainingContext) -> Iterator[Triple]:
    """PropBank describes a role by a word that could fill it: hearer, place, thing."""
    for _, key, roleset in read_rolesets(training.data):
        for role in roleset.iter("role"):
            if role.get("n", "").isdigit() and (word := re.search("[a-z]+", role.get("descr", "").lower())):
                yield key, f"arg{role.get('n')}", word[0]


def _measure(
    model: SelectionalPreference, training: TrainingContext, held_out: list[Triple], counts: Counter[Triple]
) -> dict[str, float]:
    """How often the true head beats the head of a random other argument."""
    words = [word for _, _, word in held_out]
    rivals = random.Random(0).sample(range(len(words)), len(words))
    roles, vectors = model.embed(
        [triple[:2] for triple in held_out], words, training.lexicon, training.encoder
    )
    frequency: Counter[str] = Counter()
    for (_, _, word), count in counts.items():
        frequency[word] += count
    common = np.array([frequency[word] for word in words])
    margins = (roles * (vectors - vectors[rivals])).sum(1), common - common[rivals]
    accuracy, baseline = (float(np.mean(np.sign(margin)) + 1) / 2 for margin in margins)
    return {"pairwise accuracy": accuracy, "baseline, commoner word": baseline}
