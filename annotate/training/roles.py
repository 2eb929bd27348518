"""Training the role labeller on PropBank's annotation of EWT, over our own parses."""

from collections import Counter, defaultdict
from dataclasses import replace
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy
from torch.nn.utils.rnn import pad_sequence

from ...data.corpora.ewt import UNLABELLED
from ...data.document import Document, Predicate
from ...data.formats.frames import roleset_key
from ...data.lexicon import Lexicon
from ..part import f1, in_batches, vocabulary
from ..roles.features import (
    PREDICATE_TAGS,
    Choice,
    Frame,
    describe_choice,
    describe_frame,
    role_names,
    senses,
    shift,
)
from ..roles.labeller import Labeller
from .context import TrainingContext


class Sentence(NamedTuple):
    vectors: Tensor
    choices: list[Choice]
    senses: list[int]
    frames: list[Frame]
    heads: list[Tensor]


def gold_predicates(document: Document) -> dict[int, list[Predicate]]:
    """The predicates of each sentence that has labels."""
    sentences: dict[int, list[Predicate]] = {number: [] for number in range(len(document.sentences))}
    for predicate in document.predicates or ():
        if predicate.roleset == UNLABELLED:
            del sentences[document.sentence_of(predicate.token)]
        else:
            sentences[document.sentence_of(predicate.token)].append(
                predicate._replace(roleset=roleset_key(predicate.roleset))
            )
    return sentences


def pretrain(training: TrainingContext) -> Labeller:
    lexicon = training.lexicon
    documents = [training.parsed(document) for document in training.documents("ewt", "train")]
    seen = defaultdict(list)
    pairs = (
        (document.parse[predicate.token].lemma.lower(), predicate.roleset)
        for document in documents
        for predicates in gold_predicates(document).values()
        for predicate in predicates
    )
    for (lemma, roleset), count in Counter(pairs).items():
        if count > 1 and roleset not in lexicon.senses(lemma) and "_" not in roleset:
            seen[lemma].append(roleset)
    sentences = []
    for document in documents:
        vectors = training.vectors(document)
        for number, predicates in gold_predicates(document).items():
            sentences.append(
                _sentence(document, vectors, document.sentences[number], predicates, lexicon, seen)
            )
    choices = [choice for sentence in sentences for choice in sentence.choices]
    frames = [frame for sentence in sentences for frame in sentence.frames]
    labeller = Labeller(
        {
            "seen": seen,
            "words": vocabulary((choice.features for choice in choices), 3),
            "senses": vocabulary((sense for choice in choices for sense in choice.senses), 3),
            "roles": vocabulary((role for frame in frames for role in frame.roles), 5),
            "pairs": vocabulary((pair for frame in frames for pair in frame.pairs), 25),
        }
    )
    labeller.reading.calibrate(torch.cat([sentence.vectors for sentence in sentences[::5]]))
    sentences = [
        sentence._replace(
            choices=[labeller.number_choice(choice) for choice in sentence.choices],
            frames=[labeller.number_frame(frame) for frame in sentence.frames],
        )
        for sentence in sentences
        if sentence.choices
    ]
    labeller.fit(
        lambda: in_batches(sentences, 32),
        lambda batch: _loss(labeller, batch),
        epochs=7,
        rate=3e-3,
        device=training.device,
    )
    for split in ("dev", "test"):
        labeller.measures |= {
            f"EWT {split} {name}": value for name, value in _measure(labeller, training, split).items()
        }
    return labeller


def _sentence(
    document: Document,
    vectors: Tensor,
    tokens: range,
    predicates: list[Predicate],
    lexicon: Lexicon,
    seen: dict[str, list[str]],
) -> Sentence:
    sentence = Sentence(vectors[tokens.start : tokens.stop], [], [], [], [])
    rolesets = {predicate.token: predicate.roleset for predicate in predicates}
    for token in tokens:
        options = (
            senses(document, token, lexicon, seen) if document.parse[token].tag in PREDICATE_TAGS else []
        )
        if options and (token not in rolesets or rolesets[token] in options):
            sentence.choices.append(
                describe_choice(document, token, options, lexicon)._replace(token=token - tokens.start)
            )
            sentence.senses.append(options.index(rolesets[token]) + 1 if token in rolesets else 0)
    for predicate in predicates:
        frame, heads = (
            describe_frame(document, predicate.token, predicate.roleset, lexicon),
            dict(predicate.arguments),
        )
        places = {token: place for place, token in enumerate(frame.candidates, 1)}
        if frame.roles:
            sentence.frames.append(shift(frame, -tokens.start))
            names = role_names(predicate.roleset, lexicon)
            sentence.heads.append(
                torch.tensor([places.get(heads[n], -100) if n in heads else 0 for n in names])
            )
    return sentence


def _loss(labeller: Labeller, batch: list[Sentence]) -> Tensor:
    choices, frames, first = [], [], 0
    for sentence in batch:
        choices += [choice._replace(token=choice.token + first) for choice in sentence.choices]
        frames += [shift(frame, first) for frame in sentence.frames]
        first += len(sentence.vectors)
    states = labeller.read(torch.cat([sentence.vectors for sentence in batch]))
    gold = torch.tensor([sense for sentence in batch for sense in sentence.senses])
    loss = cross_entropy(labeller.score_senses(states, choices), gold)
    if not frames:
        return loss
    heads = pad_sequence([heads for sentence in batch for heads in sentence.heads], True, -100)
    return loss + 3 * cross_entropy(labeller.score_arguments(states, frames).transpose(1, 2), heads)


def _measure(labeller: Labeller, training: TrainingContext, split: str) -> dict[str, float]:
    """Arguments and rolesets with the predicates' places given; the parse and the rolesets are ours."""
    counts: Counter[str] = Counter()
    for document in map(training.parsed, training.documents("ewt", split)):
        labelled, vectors = gold_predicates(document), training.vectors(document)
        gold = {predicate.token: predicate for predicates in labelled.values() for predicate in predicates}
        bare = replace(document, predicates=None)
        for found in labeller.label(bare, vectors, training.lexicon, dict.fromkeys(gold)):
            if found.token in gold:
                wanted = gold[found.token]
                counts.update(predicates=1, rolesets=int(found.roleset == wanted.roleset))
                counts.update(found=len(found.arguments), wanted=len(wanted.arguments))
                counts.update(right=len(set(found.arguments) & set(wanted.arguments)))
        for found in labeller.label(bare, vectors, training.lexicon, {}):
            if document.sentence_of(found.token) in labelled:
                counts.update(spotted=1, real=int(found.token in gold))
    return {
        "argument-head F1": f1(counts["right"], counts["found"], counts["wanted"]),
        "roleset accuracy": counts["rolesets"] / counts["predicates"],
        "predicate F1": f1(counts["real"], counts["spotted"], counts["predicates"]),
    }
