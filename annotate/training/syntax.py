"""Training the parser on EWT and GUM."""

from collections import Counter, defaultdict
from itertools import chain

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from ...data.document import Analysis, Document
from ..encoder.roberta import plain
from ..part import f1, in_batches, vocabulary
from ..syntax.lemmas import learn_lemmas
from ..syntax.parser import Parser, Sentence
from .context import TrainingContext

KEPT_FEATURES = {
    *("Case", "Definite", "Degree", "Gender", "Mood", "Number", "Person", "Poss"),
    *("PronType", "Reflex", "Tense", "VerbForm", "Voice"),
}
BATCH_WORDS = 600


def _tag(analysis: Analysis) -> str:
    kept = [feature for feature in analysis.features.split("|") if feature.split("=")[0] in KEPT_FEATURES]
    return f"{analysis.tag} {'|'.join(kept)}"


def pretrain(training: TrainingContext) -> Parser:
    documents = training.documents("ewt", "train") + training.documents("gum", "train")
    tokens = [pair for document in documents for pair in zip(document.words, document.parse)]
    tags = vocabulary([(_tag(analysis) for _, analysis in tokens)], 5)
    relations = vocabulary([(analysis.relation for _, analysis in tokens)], 1)
    lemmas = learn_lemmas((plain(word), _tag(analysis), analysis.lemma) for word, analysis in tokens)
    parser = Parser({"tags": tags, "relations": relations, "lemmas": lemmas})
    tag_numbers = {tag: number for number, tag in enumerate(tags)}
    by_length, passages = defaultdict(list), []
    for document in documents:
        vectors, starts = training.vectors(document), torch.zeros(len(document.words))
        starts[list(document.sentence_starts or ())] = 1
        passages.append((vectors, starts))
        for sentence in document.sentences:
            labels = [
                (
                    tag_numbers.get(_tag(word), -100),
                    max(word.head - sentence.start + 1, 0),
                    relations.index(word.relation),
                )
                for word in document.parse[sentence.start : sentence.stop]
            ]
            by_length[len(sentence)].append((vectors[sentence.start : sentence.stop], torch.tensor(labels)))
    sample = torch.cat([vectors[::10] for vectors, _ in passages])
    parser.reading.calibrate(sample)
    parser.boundary_reading.calibrate(sample)

    def batches() -> list[list[tuple[Tensor, Tensor]]]:
        return [
            batch
            for length, group in by_length.items()
            for batch in in_batches(group, BATCH_WORDS // length + 1)
        ]

    def loss(batch: list[tuple[Tensor, Tensor]]) -> Tensor:
        vectors, labels = map(torch.stack, zip(*batch))
        scores = parser(vectors, labels[..., 1])
        total = sum(
            cross_entropy(score.flatten(0, 1), gold.flatten(), reduction="sum")
            for score, gold in zip(scores, labels.unbind(-1))
        )
        passage, starts = passages[int(torch.randint(len(passages), ()))]
        boundaries = binary_cross_entropy_with_logits(parser.boundaries(passage), starts, reduction="sum")
        return (total + boundaries) / BATCH_WORDS

    parser.fit(batches, loss, epochs=6, rate=2.5e-3, decay=0.05, device=training.device)
    for split in ("dev", "test"):
        scores = _measure(parser, training, training.documents("ewt", split))
        parser.measures |= {f"EWT {split} {name}": value for name, value in scores.items()}
    return parser


def _measure(parser: Parser, training: TrainingContext, documents: list[Document]) -> dict[str, float]:
    """With gold tokens, punctuation included. LAS compares whole relations, subtypes too."""
    right: Counter[str] = Counter()
    words = shared = found = sentences = 0
    for document in documents:
        vectors = training.vectors(document)
        parts = [slice(sentence.start, sentence.stop) for sentence in document.sentences]
        parses = parser.parse([Sentence(document.words[part], vectors[part], part.start) for part in parts])
        for guess, gold in zip(chain.from_iterable(parses), document.parse):
            right["LAS"] += (guess.head, guess.relation) == (gold.head, gold.relation)
            right["UAS"] += guess.head == gold.head
            right["UPOS"] += guess.tag == gold.tag
            right["lemma"] += guess.lemma.lower() == gold.lemma.lower()
        starts = set(parser.split(vectors, [0])[1:])
        words, found, sentences = (
            words + len(vectors),
            found + len(starts),
            sentences + len(document.sentences) - 1,
        )
        shared += len(starts.intersection(document.sentence_starts or ()))
    return {name: count / words for name, count in right.items()} | {
        "sentence start F1": f1(shared, found, sentences)
    }
