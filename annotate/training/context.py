"""What every pretraining command shares: corpora cleared of benchmark text, and cached encoder output."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from torch import Tensor

from ...data.corpora.ewt import read_ewt
from ...data.corpora.gum import read_gum
from ...data.corpora.litbank import read_litbank
from ...data.corpora.overlap import Benchmarks
from ...data.document import Analysis, Document, Entity, Mention, Predicate
from ...data.files import digest
from ...data.lexicon import Lexicon
from ..annotator import ANNOTATION_CODE
from ..cache import cached_json, cached_vectors, code_digest
from ..coreference.resolver import Resolver
from ..coreference.speakers import find_speech
from ..encoder import roberta as encoder
from ..part import Part
from ..roles.labeller import Labeller
from ..syntax.parser import Parser
from ..syntax.pipeline import Pipeline

READERS = {"ewt": read_ewt, "gum": read_gum, "litbank": read_litbank}


@dataclass(frozen=True)
class TrainingContext:
    data: Path
    parts: Path
    """The folder that trained parts are written to, and that later parts read earlier ones from."""
    seed: int = 0
    device: str = "cpu"

    @cached_property
    def benchmarks(self) -> Benchmarks:
        return Benchmarks.read(self.data)

    @property
    def encoder(self) -> encoder.Encoder:
        return encoder.load_encoder(self.device)

    @cached_property
    def lexicon(self) -> Lexicon:
        return Lexicon.load(self.parts)

    @cached_property
    def pipeline(self) -> Pipeline:
        return Pipeline(self.encoder, Parser.load(self.parts, device=self.device))

    @cached_property
    def labeller(self) -> Labeller:
        return Labeller.load(self.parts, device=self.device)

    @cached_property
    def resolver(self) -> Resolver:
        return Resolver.load(self.parts, device=self.device)

    def documents(self, corpus: str, split: str) -> list[Document]:
        """A split of `ewt`, `gum` or `litbank`. Test splits only measure, so they stay whole."""
        documents = READERS[corpus](self.data, split)
        if split == "test":
            return list(documents)
        return list(self.benchmarks.exclude(documents, lambda document: document.text, f"{corpus} {split}"))

    def vectors(self, document: Document) -> Tensor:
        return cached_vectors(self.encoder, document.words)

    def parsed(self, document: Document) -> Document:
        """The document with our parse in place of its own, since later parts will see ours when they are used."""
        rows = self.remember(
            "parses",
            digest(_state(self.pipeline.parser), document.words, document.sentence_starts),
            lambda: self.pipeline.parse(replace(document, syntax=None), self.vectors(document)).syntax,
        )
        return replace(document, syntax=tuple(Analysis(*row) for row in rows))

    def labelled(self, document: Document) -> Document:
        """The document with our parse and our explicit roles."""
        parsed = self.parsed(document)
        rows = self.remember(
            "roles",
            digest(_state(self.labeller), parsed.words, parsed.syntax),
            lambda: self.labeller.label(parsed, self.vectors(parsed), self.lexicon, {}),
        )
        predicates = (Predicate(token, roleset, tuple(map(tuple, found))) for token, roleset, found in rows)
        return replace(parsed, predicates=tuple(predicates))

    def entities(self, parsed: Document) -> tuple[Entity, ...]:
        """Our chains for a document that has our parse."""
        rows = self.remember(
            "entities",
            digest(
                _state(self.resolver), self.resolver.settings, parsed.words, parsed.syntax, parsed.speakers
            ),
            lambda: self.resolver.resolve(parsed, self.vectors(parsed), find_speech(parsed)),
        )
        return tuple(tuple(Mention(*mention) for mention in entity) for entity in rows)

    def remember(self, kind: str, key: str, compute: Callable[[], object]) -> Any:
        """What `compute` gives, as JSON gives it back, once for each key, encoder and state of the code."""
        return cached_json(kind, (key, self.encoder.spec, code_digest(*ANNOTATION_CODE)), compute)


_state = cache(Part.content)
