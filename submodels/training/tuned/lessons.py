"""The labelled documents that the tuned parts learn from, annotated as new text would be."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from zlib import crc32

import numpy as np
import torch
from torch import Tensor

from ....annotate.annotator import Annotator
from ....data.corpora.names import OPEN
from ....data.corpora.splits import open_corpus, people_corpora
from ....data.document import Document, Role
from ....data.formats.isrl import Answers, label_files, read_answers, read_corpus
from ....data.progress import track
from ...catalogue import Design
from ...evidence.arrays import by_candidate
from ...evidence.pairs import CANDIDATES
from ...gap import Gap
from ...tuned.discourse import Toolkit, TunedDiscourse
from ...tuned.gathering import Evidence

PEOPLE_WEIGHT = 3.0
"""A link that people labelled counts as so many model-labelled ones."""


def as_new_text(toolkit: Toolkit, document: Document) -> Document:
    """A document of openroles with our own annotation, and with those of its roles that we would list ourselves."""
    found, labelled = toolkit.discourse(replace(document, roles=None), cache=True), set(document.roles or ())
    return replace(found.document, roles=tuple(role for role in found.missing_roles if role in labelled))


def is_taught(document: Document, design: Design) -> bool:
    """The large encoder is costly, so of GUM's training documents it reads a fixed third. It reads all the others."""
    return not (design.size and document.id.startswith("GUM_") and crc32(document.id.encode()) % 3)


class Lesson:
    """One document with its answers."""

    def __init__(self, discourse: TunedDiscourse, answers: Answers) -> None:
        self.discourse, self.answers = discourse, answers
        self.open = discourse.document.corpus == OPEN
        self.weight = 1.0 if self.open else PEOPLE_WEIGHT

    @cached_property
    def gaps(self) -> list[Gap]:
        return [gap for gap in self.discourse.gaps() if gap.candidates]

    @cached_property
    def evidence(self) -> Evidence:
        return Evidence(self.discourse, self.gaps)

    @cached_property
    def recoverable(self) -> Tensor:
        return torch.tensor([self.answers[gap.role].recoverable for gap in self.gaps])

    @cached_property
    def credits(self) -> Tensor:
        """What each candidate of each gap would earn."""
        rows = [
            self.credit(gap.role, *np.array([found.mention[:2] for found in gap.candidates]).T)
            for gap in self.gaps
        ]
        return by_candidate(torch.from_numpy(np.concatenate(rows)), map(len, rows), CANDIDATES)

    def credit(self, role: Role, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
        """The best Dice overlap of each span with one of the role's gold mentions."""
        sentences = self.discourse.document.sentences
        gold = [
            (sentences[n].start + start, sentences[n].start + end)
            for n, start, end in self.answers[role].mentions
            if n < len(sentences)
        ]
        first, last = np.array(gold, int).reshape(-1, 2).T[..., None]
        shared = np.minimum(ends, last) - np.maximum(starts, first)
        return (2 * shared / (ends - starts + last - first)).max(0, initial=0).astype(np.float32)


class Course:
    """What every tuned part is trained with. One course can train many, and then annotates each document once."""

    def __init__(
        self, data: Path, parts: Path, design: Design, device: str = "cpu", precision: str = "auto"
    ) -> None:
        self.data = data
        self.toolkit = Toolkit(Annotator(parts, device, design.encoders[0]), parts, design, device, precision)

    @cached_property
    def train(self) -> list[Lesson]:
        corpora = [open_corpus(self.data, "train"), *people_corpora(self.data)]
        return list(self._lessons(corpora, partial(is_taught, design=self.toolkit.design)))

    @cached_property
    def dev(self) -> list[Lesson]:
        return list(self._lessons([open_corpus(self.data, "dev")], bool))

    def _lessons(self, corpora: Sequence[Path], taken: Callable[[Document], bool]) -> Iterator[Lesson]:
        for corpus in corpora:
            files = label_files(corpus)
            for file, document in track(zip(files, read_corpus(corpus)), corpus.name, len(files)):
                if not taken(document):
                    continue
                document = as_new_text(self.toolkit, document) if document.corpus == OPEN else document
                if document.roles:
                    yield Lesson(self.toolkit.discourse(document, cache=True), read_answers(file))
