"""Selectional preference: does this head word suit this predicate's role?"""

import math
import random
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from torch import Tensor, nn

from ..annotate.antecedents import PRONOUNS
from ..annotate.encoder import Encoder
from ..annotate.part import Features, Part, Reading, in_batches, vocabulary
from ..annotate.speakers import PERSONS
from ..annotate.workbench import Workbench
from ..data.corpora.ewt import UNLABELLED
from ..data.corpora.frames import read_examples, roleset_key
from ..data.corpora.umr import read_umr
from ..data.document import Document
from ..data.lexicon import Lexicon
from .discourse import Discourse
from .prepositions import PREPOSITIONS
from .protocol import Gap

SIZE = 128
Triple = tuple[str, str, str]
"""Roleset, role and head word."""
CLAUSE = "happen"
"""The head word of every clause: that a role takes clauses matters more than which."""


def head_word(document: Document, token: int) -> str:
    """Pronouns lose their case, which tells of the position that they stood in and not of their referent."""
    word, lower = document.parse[token], document.words[token].lower()
    if word.tag == "PRON":
        return PERSONS.get(lower) or PRONOUNS.get(lower, lower)
    return CLAUSE if word.tag in ("VERB", "AUX", "ADJ") else word.lemma


def predicate_word(roleset: str) -> str:
    return roleset.rpartition(".")[0].replace("_", " ") or roleset


class SelectionalPreference(Part):
    """A feed-forward network for the role and one for the word, joined by a dot product."""

    name = "selectional_preference"

    def __init__(self, settings: dict[str, Any]) -> None:
        super().__init__(settings)
        self.predicate, self.word = Reading(SIZE, 0.2), Reading(SIZE, 0.2)
        self.features = Features(settings["features"], SIZE, 0.25)
        self.role_tower, self.word_tower = (
            nn.Sequential(nn.GELU(), nn.Linear(SIZE, SIZE), nn.GELU(), nn.Linear(SIZE, 64)) for _ in range(2)
        )

    def forward(
        self, predicates: Tensor, features: Sequence[Sequence[int]], words: Tensor
    ) -> tuple[Tensor, Tensor]:
        return self.role_tower(self.predicate(predicates) + self.features(features)), self.word_tower(
            self.word(words)
        )

    def embed(
        self, roles: Sequence[tuple[str, str]], words: Sequence[str], lexicon: Lexicon, encoder: Encoder
    ) -> tuple[np.ndarray, np.ndarray]:
        """Vectors for roles and for words, whose dot product is the preference."""
        predicates = encoder.embeddings([predicate_word(roleset) for roleset, _ in roles])
        features = [self.features.numbers(lexicon.features(*role)) for role in roles]
        role_vectors, word_vectors = self(predicates, features, encoder.embeddings(words))
        return role_vectors.numpy(), word_vectors.numpy()

    def score(self, discourse: Discourse, gaps: Sequence[Gap]) -> list[np.ndarray]:
        """The mean over the head words of the entity's nearby mentions."""
        numbers: dict[str, int] = {}
        heads = {
            (gap.token, found.entity): [
                numbers.setdefault(head_word(discourse.document, mention.head), len(numbers))
                for mention in discourse.mentions(found.entity, gap.token, gap.hidden)
            ]
            for gap in {gap.token: gap for gap in gaps}.values()
            for found in gap.candidates
        }
        roles = [(gap.role.roleset, gap.role.name) for gap in gaps]
        role_vectors, word_vectors = self.embed(roles, list(numbers), discourse.lexicon, discourse.encoder)
        means = {key: word_vectors[sorted(set(words))].mean(0) for key, words in heads.items()}
        return [
            np.array([means[gap.token, found.entity] @ vector for found in gap.candidates])
            for gap, vector in zip(gaps, role_vectors)
        ]


def pretrain(bench: Workbench) -> SelectionalPreference:
    labelled = [bench.labelled(d) for corpus in ("gum", "litbank") for d in bench.documents(corpus, "train")]
    counts = Counter(triple for d in (*bench.documents("ewt", "train"), *labelled) for triple in _triples(d))
    counts.update(_example_triples(bench))
    for graphs in bench.benchmarks.exclude(read_umr(bench.data), lambda graphs: graphs.text, "umr-english"):
        for roleset, role, concept in graphs.fillers:
            counts[roleset, role, re.sub(r"-\d+$", "", concept)] |= (
                1  # most of UMR is one game: do not count repeats
            )
    triples = [triple for triple, count in counts.items() for _ in range(math.ceil(count**0.75))]
    described = {(roleset, role): bench.lexicon.features(roleset, role) for roleset, role, _ in counts}
    model = SelectionalPreference({"features": vocabulary((described[triple[:2]] for triple in triples), 8)})
    words = sorted({word for _, _, word in counts} | {predicate_word(roleset) for roleset, _ in described})
    embeddings, places = bench.encoder.embeddings(words), {word: place for place, word in enumerate(words)}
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

    model.fit(lambda: in_batches(rows, 512), loss, epochs=8, rate=3e-3, decay=0.1)
    for split in ("dev", "test"):
        held_out = [triple for document in bench.documents("ewt", split) for triple in _triples(document)]
        model.measures |= {
            f"EWT {split} {name}": v for name, v in _measure(model, bench, held_out, counts).items()
        }
    return model


def _triples(document: Document) -> Iterator[Triple]:
    for predicate in document.predicates or ():
        if predicate.roleset not in (UNLABELLED, "be.01"):
            for role, head in predicate.arguments:
                yield roleset_key(predicate.roleset), role, head_word(document, head)


def _example_triples(bench: Workbench) -> Iterator[Triple]:
    """The frame files cover rolesets that no corpus here has. Only plain noun phrases give a head without a parse."""
    examples = read_examples(bench.data)
    for example in bench.benchmarks.exclude(examples, lambda found: " ".join(found.words), "propbank-frames"):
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


def _measure(
    model: SelectionalPreference, bench: Workbench, held_out: list[Triple], counts: Counter[Triple]
) -> dict[str, float]:
    """How often the true head beats the head of a random other argument."""
    words = [word for _, _, word in held_out]
    rivals = random.Random(0).sample(range(len(words)), len(words))
    roles, vectors = model.embed([triple[:2] for triple in held_out], words, bench.lexicon, bench.encoder)
    frequency: Counter[str] = Counter()
    for (_, _, word), count in counts.items():
        frequency[word] += count
    common = np.array([frequency[word] for word in words])
    margins = (roles * (vectors - vectors[rivals])).sum(1), common - common[rivals]
    accuracy, baseline = (float(np.mean(np.sign(margin)) + 1) / 2 for margin in margins)
    return {"pairwise accuracy": accuracy, "baseline, commoner word": baseline}
