"""Training the coreference resolver on GUM and LitBank, over our own parses."""

from collections import Counter
from collections.abc import Hashable, Sequence, Set
from typing import NamedTuple

import numpy as np
import torch
from scipy.optimize import linear_sum_assignment
from torch import Tensor

from ...data.corpora.litbank import read_quotations
from ...data.document import Document, Mention
from ...data.formats.conllu import head_of
from ..coreference.antecedents import kind, mention_features, pair_up
from ..coreference.mentions import noun_phrases
from ..coreference.resolver import Resolver, summarise
from ..coreference.speakers import find_speech
from ..part import vocabulary
from .context import TrainingContext

Chains = Sequence[Set[Hashable]]
STRETCH = 128


class Stretch(NamedTuple):
    """Some anaphors, and the mentions that they are compared with."""

    summaries: Tensor
    features: list[list[int]]
    anaphors: Tensor
    places: Tensor
    pairs: Tensor
    likeness: Tensor
    right: Tensor


def gold_chains(document: Document, mentions: list[Mention]) -> list[int]:
    """For each of our mentions, the gold entity of the closest span with the same head, or -1."""
    by_head: dict[int, list[int]] = {}
    for place, mention in enumerate(mentions):
        by_head.setdefault(mention.head, []).append(place)
    matches = [
        (abs(mentions[place].start - gold.start) + abs(mentions[place].end - gold.end), place, number, gold)
        for number, entity in enumerate(document.entities or ())
        for gold in entity
        for place in by_head.get(head_of(gold.start, gold.end, document.parse), ())
    ]
    chains, used = [-1] * len(mentions), set()
    for _, place, number, gold in sorted(matches):
        if chains[place] < 0 and gold not in used:
            chains[place] = number
            used.add(gold)
    return chains


def pretrain(training: TrainingContext) -> Resolver:
    gum, litbank = (
        [training.parsed(d) for d in training.documents(name, "train")] for name in ("gum", "litbank")
    )
    speeches = {document.id: find_speech(document) for document in gum}
    described = (mention_features(d, mention, speeches[d.id]) for d in gum for mention in noun_phrases(d))
    resolver = Resolver({"features": vocabulary(described, 10), "reluctance": 1.0})
    sample = torch.cat([training.vectors(document)[::10] for document in gum])
    resolver.head.calibrate(sample)
    resolver.span.calibrate(sample)
    stretches = [
        stretch for document in gum for stretch in _stretches(resolver, training, document, whole=True)
    ]
    stretches += [
        stretch for document in litbank for stretch in _stretches(resolver, training, document, whole=False)
    ]

    def loss(stretch: Stretch) -> Tensor:
        states = resolver.represent(stretch.summaries, stretch.features)
        anaphors, antecedents = states[stretch.anaphors], resolver.as_antecedents(states)
        scores = resolver(anaphors, antecedents, stretch.places, stretch.pairs, stretch.likeness)
        return (scores.logsumexp(1) - scores.masked_fill(~stretch.right, -1e4).logsumexp(1)).sum() / STRETCH

    resolver.fit(lambda: stretches, loss, epochs=6, rate=1.5e-3, decay=0.1, device=training.device)
    on_dev = {}
    for reluctance in (0.7, 1.0, 1.4):
        resolver.settings["reluctance"] = reluctance
        on_dev[reluctance] = _measure(resolver, training, "dev")
    resolver.settings["reluctance"] = best = max(
        on_dev, key=lambda value: on_dev[value]["CoNLL F1, exact spans"]
    )
    for split, scores in (("dev", on_dev[best]), ("test", _measure(resolver, training, "test"))):
        resolver.measures |= {f"GUM {split} {name}": value for name, value in scores.items()}
    resolver.measures |= _measure_speakers(training)
    return resolver


def _stretches(
    resolver: Resolver, training: TrainingContext, document: Document, *, whole: bool
) -> list[Stretch]:
    """LitBank is not `whole`: it marks only people and places, so only their pronouns and names teach."""
    mentions, speech = noun_phrases(document), find_speech(document)
    pairs, summaries = pair_up(document, mentions, speech), summarise(training.vectors(document), mentions)
    features = [resolver.features.numbers(mention_features(document, m, speech)) for m in mentions]
    likeness, chains = resolver.likeness(summaries, pairs), torch.tensor(gold_chains(document, mentions))
    places, described = map(torch.from_numpy, pairs)
    right = (chains[places] == chains[:, None]) & (chains[:, None] >= 0) & (places >= 0)
    right = torch.cat([~right.any(1, keepdim=True), right], 1)
    personal = ("I", "we", "you", "he", "she", "they", "name")
    taught = [
        n for n, m in enumerate(mentions) if whole or (chains[n] >= 0 and kind(document, m) in personal)
    ]
    stretches = []
    for anaphors in torch.tensor(taught).chunk(len(taught) // STRETCH + 1) if taught else ():
        needed, local = torch.cat([anaphors[:, None], places[anaphors].clamp(0)], 1).unique(
            return_inverse=True
        )
        own, others = local[:, 0], local[:, 1:].masked_fill(places[anaphors] < 0, -1)
        rows = [features[place] for place in needed.tolist()]
        stretches.append(
            Stretch(
                summaries[needed], rows, own, others, described[anaphors], likeness[anaphors], right[anaphors]
            )
        )
    return stretches


def _measure(resolver: Resolver, training: TrainingContext, split: str) -> dict[str, float]:
    """With gold tokens, sentences and speakers, and no singletons on either side."""
    exact, heads = np.zeros((3, 4)), np.zeros((3, 4))
    for gold in training.documents("gum", split):
        document = training.parsed(gold)
        found = resolver.resolve(document, training.vectors(document), find_speech(document))
        sides = [
            [entity for entity in entities if len(entity) > 1] for entities in (gold.entities or (), found)
        ]
        exact += conll_counts(*([{mention[:2] for mention in entity} for entity in side] for side in sides))
        heads += conll_counts(*([{mention.head for mention in entity} for entity in side] for side in sides))
    return {"CoNLL F1, exact spans": conll_f1(exact), "CoNLL F1, heads": conll_f1(heads)}


def conll_counts(gold: Chains, found: Chains) -> np.ndarray:
    """Rows for MUC, B³ and CEAF-e: recall's numerator and denominator, then precision's."""
    shared = np.array([[len(a & b) for b in found] for a in gold], float).reshape(len(gold), len(found))
    sizes = [np.array([len(chain) for chain in side], float) for side in (gold, found)]
    similarity = 2 * shared / np.add.outer(*sizes)
    aligned = similarity[linear_sum_assignment(-similarity)].sum()
    halves = []
    for table, size in zip((shared, shared.T), sizes):
        muc = np.maximum(table - 1, 0).sum(), (size - 1).sum()
        halves.append([muc, (((table**2).sum(1) / size).sum(), size.sum()), (aligned, len(size))])
    return np.hstack(halves)


def conll_f1(counts: np.ndarray) -> float:
    recall, precision = counts[:, 0] / counts[:, 1], counts[:, 2] / counts[:, 3]
    return float(np.mean(2 * recall * precision / (recall + precision)))


def _measure_speakers(training: TrainingContext) -> dict[str, float]:
    """The rules learn nothing, so any split measures them: does the speaker change between two quotations?"""
    counts: Counter[tuple[bool, bool]] = Counter()
    for document in map(
        training.parsed, training.documents("litbank", "dev") + training.documents("litbank", "test")
    ):
        speech, quoted = (
            find_speech(document),
            sorted(read_quotations(training.data, document), key=lambda q: q[0].start),
        )
        for (one, name), (other, next_name) in zip(quoted, quoted[1:]):
            counts[
                name != next_name,
                speech.at(one[len(one) // 2]).speaker != speech.at(other[len(other) // 2]).speaker,
            ] += 1
    changes = counts[True, True] + counts[True, False]
    return {
        "LitBank change of speaker, accuracy": (counts[True, True] + counts[False, False]) / counts.total(),
        "LitBank change of speaker, commonest answer": max(changes, counts.total() - changes)
        / counts.total(),
    }
