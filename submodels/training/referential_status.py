"""Training referential status on O'Gorman's labels, FrameNet and UCCA."""

import random
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from sklearn.metrics import average_precision_score
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from ...annotate.annotator import predicate_token
from ...annotate.part import in_batches, vocabulary
from ...annotate.training.context import TrainingContext
from ...data.corpora.framenet import INTERPRETATIONS, FramenetText, read_exemplars, read_framenet
from ...data.corpora.msamr_open import DOCUMENTS
from ...data.corpora.ucca import TYPES, read_ucca
from ...data.document import Document
from ...data.files import digest
from ...data.formats.frames import read_examples
from ...data.formats.isrl import label_files, read_answers, read_document, twin
from ...data.location import locate
from ...data.progress import track
from ..features.status import (
    RATES,
    Occurrence,
    RoleRates,
    context_features,
    learn_rates,
    role_features,
    roles_of,
)
from ..referential_status import MEMBERS, Case, ReferentialStatus, direct

NO_LABEL = -100
BATCH = 512
DIRECT_PRIOR, HIDDEN_PRIOR = 0.33, 0.2
"""The standard deviations of Gaussian priors on the weights of features."""


class Example(NamedTuple):
    role: list[str]
    context: Sequence[str] = ()
    vector: Tensor | None = None
    corpus: str = ""
    document: str = ""
    weight: float = 1.0
    recoverable: int = NO_LABEL
    interpretation: int = NO_LABEL
    type: int = NO_LABEL


def pretrain(training: TrainingContext) -> ReferentialStatus:
    texts = list(read_framenet(training.data))
    rates = training.remember(
        "habits", digest(RATES, training.data, training.lexicon.rolesets), lambda: _rates(training, texts)
    )
    texts = list(training.benchmarks.exclude(texts, lambda text: " ".join(text.sentences), "framenet-1.7"))
    framenet = [list(_framenet(training, text, rates)) for text in track(texts, "framenet-1.7")]
    labels = list(_labels(training, rates))
    documents = sorted({(example.corpus, example.document) for example in labels})
    members = {name: number % MEMBERS for number, (_, name) in enumerate(documents)}
    examples = [
        *labels,
        *(e for n, text in enumerate(framenet) if n % 8 for e in text),
        *_ucca(training, "train"),
    ]
    model = ReferentialStatus(
        {
            "habits": rates,
            "members": members,
            "roles": vocabulary((example.role for example in examples), 5),
            "direct": vocabulary((direct(example.role, example.corpus) for example in labels), 2),
            "contexts": vocabulary((example.context for example in examples), 10),
        }
    )
    model.reading.calibrate(
        torch.stack([example.vector for example in examples if example.vector is not None])
    )
    rows = [(_case(model, e), _case(model, _without_corpus(e)), e) for e in examples]

    def loss(batch: list[tuple[Case, Case, Example]]) -> Tensor:
        """A fifth of the time the corpus is withheld, as it is for new text."""
        heads = model([general if random.random() < 0.2 else own for own, general, _ in batch])
        gold = torch.tensor([example[-3:] for *_, example in batch])[..., None].expand(-1, -1, MEMBERS)
        weights = torch.tensor(
            [[e.weight * (members.get(e.document) != m) for m in range(MEMBERS)] for *_, e in batch]
        )
        total = binary_cross_entropy_with_logits(
            heads.recoverable, gold[:, 0].clamp(0).float(), weights * (gold[:, 0] >= 0), reduction="sum"
        )
        for scores, wanted in zip(heads[1:], gold.unbind(1)[1:]):
            total = total + cross_entropy(scores.transpose(1, 2), wanted, reduction="sum")
        hidden = (
            model.role.table.weight,
            model.context.table.weight,
            model.reading.project.weight,
            model.heads / 10,
        )
        prior = (model.direct.table.weight**2).sum() / DIRECT_PRIOR**2 + sum(
            (w**2).sum() for w in hidden
        ) / HIDDEN_PRIOR**2
        return (total / BATCH + prior / 2 / len(rows)) / MEMBERS

    model.fit(lambda: in_batches(rows, BATCH), loss, epochs=14, rate=1.5e-2, decay=0, device=training.device)
    for corpus in sorted({example.corpus for example in labels}):
        own = [example for example in labels if example.corpus == corpus]
        odds = model([_case(model, e) for e in own]).recoverable[
            range(len(own)), [members[e.document] for e in own]
        ]
        gold = [example.recoverable for example in own]
        model.measures[f"{corpus} out-of-fold average precision"] = float(average_precision_score(gold, odds))
        model.measures[f"{corpus} baseline, share recoverable"] = float(np.mean(gold))
    model.measures |= _accuracy(
        model, "FrameNet held-out", "interpretation", [e for text in framenet[::8] for e in text], examples
    )
    model.measures |= _accuracy(model, "UCCA test", "type", list(_ucca(training, "test")), examples)
    return model


def _case(model: ReferentialStatus, example: Example) -> Case:
    return model.case(example.role, example.corpus, example.context, example.vector)


def _without_corpus(example: Example) -> Example:
    return example._replace(role=[name for name in example.role if not name.startswith("corpus=")], corpus="")


def _accuracy(
    model: ReferentialStatus, name: str, head: str, held_out: list[Example], training: list[Example]
) -> dict[str, float]:
    gold = np.array([getattr(example, head) for example in held_out])
    guesses = getattr(model([_case(model, example) for example in held_out]), head).mean(1).argmax(1).numpy()
    commonest = Counter(getattr(e, head) for e in training if getattr(e, head) != NO_LABEL).most_common(1)[0][
        0
    ]
    return {
        f"{name} accuracy": float(np.mean(guesses == gold)),
        f"{name} baseline, commonest": float(np.mean(gold == commonest)),
    }


def _rates(training: TrainingContext, texts: list[FramenetText]) -> RoleRates:
    """Exemplars that repeat a sentence of a full text are left out, those of the benchmark stories among them."""
    repeated = {sentence.strip() for text in texts for sentence in text.sentences}
    exemplars = (text for text in read_exemplars(training.data) if text.sentences[0].strip() not in repeated)
    clean = training.benchmarks.exclude(exemplars, lambda text: text.sentences[0], "framenet-1.7-exemplars")
    examples = training.benchmarks.exclude(
        read_examples(training.data), lambda found: " ".join(found.words), "propbank-frames"
    )
    predicates = [(found.roleset, list(dict(found.arguments))) for found in examples]
    predicates += [
        (p.roleset, list(dict(p.arguments)))
        for d in training.documents("ewt", "train")
        for p in d.predicates or ()
    ]
    return learn_rates(
        training.lexicon, predicates, (omission for text in clean for omission in text.omissions)
    )


def label_sources(data: Path) -> list[Path]:
    """No test split, and no document of msamr-open, so that cross-validation over those is clean."""
    root = locate(data, "isrl") / "data"
    folders = [root / split / corpus for split in ("train", "validation") for corpus in ("msamr", "nombank")]
    files = [file for folder in (*folders, root / "train" / "semeval") for file in label_files(folder)]
    return [file for file in files if twin(file.stem) not in DOCUMENTS]


def _labels(training: TrainingContext, rates: RoleRates) -> Iterator[Example]:
    """A role that comes again in a document mostly has the same answer, so it counts for less."""
    for file in label_sources(training.data):
        corpus, answers = file.parent.name, read_answers(file)
        document = training.parsed(replace(read_document(file), roles=None)) if corpus == "semeval" else None
        vectors = training.vectors(document) if document else torch.empty(0)
        repeats, again = (
            Counter(roleset for _, roleset in {role[:2] for role in answers}),
            Counter(role[1:] for role in answers),
        )
        sentences = max((role.predicate.sentence + 1 for role in answers), default=0)
        for role, answer in answers.items():
            tag = "NOUN" if corpus == "nombank" else answer.tag
            example = Example(
                [], (), None, corpus, twin(file.stem), again[role[1:]] ** -0.5, answer.recoverable
            )
            if document:
                token = predicate_token(document, role, training.lexicon)
                tag = document.parse[token].tag
                example = example._replace(
                    context=context_features(document, token, role.name), vector=vectors[token]
                )
            found = Occurrence(role.roleset, role.name, tag, corpus, sentences, repeats[role.roleset])
            yield example._replace(role=role_features(found, training.lexicon, rates))


def _framenet(training: TrainingContext, text: FramenetText, rates: RoleRates) -> Iterator[Example]:
    """The omissions that PropBank has a role for. Only their sentences are read."""
    linked = [
        (omission, roles[0]) for omission in text.omissions if (roles := roles_of(omission, training.lexicon))
    ]
    parts = {o.sentence: training.pipeline.tokenise(text.sentences[o.sentence], text.id) for o, _ in linked}
    document = training.parsed(Document.from_sentences(text.id, [part.words for part in parts.values()]))
    firsts, vectors = dict(zip(parts, document.sentence_starts or ())), training.vectors(document)
    for omission, (roleset, role) in linked:
        token = (
            firsts[omission.sentence]
            + bisect_right([start for start, _ in parts[omission.sentence].offsets], omission.character)
            - 1
        )
        features = role_features(
            Occurrence(roleset, role, document.parse[token].tag), training.lexicon, rates
        )
        label = INTERPRETATIONS.index(omission.interpretation)
        yield Example(features, context_features(document, token, role), vectors[token], interpretation=label)


def _ucca(training: TrainingContext, split: str) -> Iterator[Example]:
    """UCCA has no role numbers, so these teach through the context alone."""
    passages = [passage for passage in read_ucca(training.data, split) if passage.participants]
    passages = list(training.benchmarks.exclude(passages, lambda passage: " ".join(passage.words), "ucca"))
    bare = Document.from_sentences(split, [passage.words for passage in passages])
    document = training.parsed(bare)
    vectors = training.vectors(document)
    for passage, tokens in zip(passages, document.sentences):
        for token, kind in passage.participants:
            yield Example(
                [],
                context_features(document, tokens[token], ""),
                vectors[tokens[token]],
                type=TYPES.index(kind),
            )
