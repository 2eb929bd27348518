"""A discourse whose roles and candidates are chosen by trained parts."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any, TypeVar

import torch
from torch import Tensor
from torch.nn.functional import normalize

from ...annotate.annotator import Annotator
from ...annotate.cache import cached_tensors, code_digest
from ...annotate.encoder.roberta import Encoder, load_encoder
from ...annotate.part import Part
from ...data.corpora.names import OWN_HABITS
from ...data.document import Document, Mention, Role
from ...data.files import digest, read_bytes
from ..catalogue import Design
from ..discourse import Discourse
from ..evidence.arrays import Lookup, Values
from ..evidence.mentions import MentionPool
from ..evidence.pairs import PairDescriber
from ..evidence.roles import RoleDescriber
from ..gap import Candidate, Gap
from ..markings import Markings
from ..referential_status import ReferentialStatus
from .folds import Folds
from .pruner import Pruner
from .status import Status, is_gap, is_hopeful

P = TypeVar("P", bound=Part)
FEATURE_CODE = (
    "data/corpora/names.py",
    "submodels/evidence/*.py",
    "submodels/features/*.py",
    "submodels/discourse.py",
    "submodels/nearby.py",
    "submodels/[rs]*.py",
)
"""With the pretrained submodels whose features and scores are evidence."""
ROLES = 2048
"""Described at a time. Until their features' names are hashed, those of a whole novel would fill the memory."""


class Toolkit:
    """The parts of one folder, each loaded when first needed, so that training can make them one by one."""

    def __init__(
        self, annotator: Annotator, folder: Path, design: Design, device: str, precision: str
    ) -> None:
        self.annotator, self.folder, self.design = annotator, folder, design
        self.device, self.precision = device, precision
        self.content = cache(lambda name: digest(read_bytes(folder / f"{name}.safetensors")))
        self._parts: dict[str, Any] = {}

    def part(self, kind: type[P], name: str = "") -> P:
        name = name or kind.name
        if name not in self._parts:
            self._parts[name] = kind.load(self.folder, name, self.device)
        return self._parts[name]

    def encoder(self, number: int) -> Encoder:
        return load_encoder(self.device, self.design.encoders[number], self.precision)

    def discourse(self, document: Document, *, cache: bool = False) -> "TunedDiscourse":
        return self.discourse_of(document, *self.annotator.annotate(document, cache=cache), cache)

    def discourse_of(
        self, given: Document, annotated: Document, vectors: Tensor, cache: bool
    ) -> "TunedDiscourse":
        return TunedDiscourse(
            merge_twins(annotated) if given.entities is None else annotated, vectors, self, cache
        )


class TunedDiscourse(Discourse):
    exact = True
    least_chance = 0.0
    """A search for links sets it. A role with less of a chance is not scored, and is no other role's rival."""

    def __init__(self, document: Document, vectors: Tensor, toolkit: Toolkit, cache: bool) -> None:
        super().__init__(document, vectors, toolkit.annotator.lexicon, toolkit.annotator.encoder)
        self.toolkit, self.cache = toolkit, cache
        self.habits = OWN_HABITS.get(document.corpus, "")
        self.evidence: Any = None
        """About the gaps that were last asked about, which the submodels share."""

    @cached_property
    def roles(self) -> Sequence[Role]:
        """Those that the document lists or, if it has no list, the missing ones that status takes for real gaps."""
        if self.document.roles is not None:
            return self.document.roles
        return [role for role, real in zip(self.missing_roles, is_gap(self.outcomes).tolist()) if real]

    @cached_property
    def folds(self) -> Tensor:
        return self.toolkit.part(Folds).of(self.document.words)

    @cached_property
    def known(self) -> dict[tuple[int, str, str], int]:
        """The missing roles and then the listed ones, by token, roleset and name, with their rows in `role_arrays`."""
        keys = (
            (self.token_of(role), *role[1:]) for role in (*self.missing_roles, *(self.document.roles or ()))
        )
        return {key: row for row, key in enumerate(dict.fromkeys(keys))}

    def rows(self, gaps: Sequence[Gap]) -> list[int]:
        return [self.known[gap.token, gap.role.roleset, gap.role.name] for gap in gaps]

    @cached_property
    def role_describer(self) -> RoleDescriber:
        toolkit = self.toolkit
        certainty = toolkit.annotator.labeller.certainty(self.document, self.vectors, self.lexicon)
        return RoleDescriber(
            self, toolkit.part(ReferentialStatus), toolkit.part(Markings).settings["markings"], certainty
        )

    @cached_property
    def pair_describer(self) -> PairDescriber:
        reading = self.toolkit.annotator.labeller.reading
        return PairDescriber(
            self, lambda vectors: normalize(reading.standardise(vectors)), self.role_describer.overlooked
        )

    @cached_property
    def pool(self) -> MentionPool:
        return MentionPool(self, self.habits)

    @cached_property
    def role_arrays(self) -> Values:
        gaps = [Gap(Role(self.document.span(t, t + 1), *names), t, ()) for t, *names in self.known]
        arrays = self.remember(
            "roles",
            ("roles", "referential_status", "markings"),
            None,
            lambda: self._describe_roles(gaps),
        )
        tokens = torch.tensor([gap.token for gap in gaps], dtype=torch.long)
        return arrays | {
            "predicate": Lookup(self.vectors[tokens], torch.arange(len(gaps))),
            "fold": self.folds[tokens],
        }

    @cached_property
    def outcomes(self) -> Tensor:
        """For each of `known`, the log probabilities of referential status's outcomes."""
        return self.toolkit.part(Status).outcomes(self.role_arrays, self.role_arrays["fold"])

    @cached_property
    def claimants(self) -> dict[int, list[Role]]:
        """By predicate, the missing roles that may well have a filler. A corpus's list has no say in it."""
        found = defaultdict(list)
        for role, hopeful in zip(self.missing_roles, is_hopeful(self.outcomes).tolist()):
            if hopeful:
                found[self.token_of(role)].append(role)
        return found

    @cached_property
    def chances(self) -> list[float]:
        """For each of `known`, referential status's probability of a filler, by the rules of the document's corpus."""
        arrays, status = self.role_arrays, self.toolkit.part(Status)
        odds = status.odds(self.outcomes, arrays["pretrained_status"], self.habits, arrays["fold"])
        return odds.sigmoid().tolist()

    def hopeless(self, role: Role) -> bool:
        least = self.least_chance
        return least > 0 and self.chances[self.known[self.token_of(role), role.roleset, role.name]] < least

    def candidates(self, token: int, hidden: Mention | None = None) -> tuple[Candidate, ...]:
        return self.candidates_at([token])[0]

    def candidates_at(self, tokens: Sequence[int]) -> list[tuple[Candidate, ...]]:
        return self.toolkit.part(Pruner).candidates(self.pool, tokens, self.folds)

    def _describe_roles(self, gaps: Sequence[Gap]) -> dict[str, Tensor]:
        firsts = range(0, max(len(gaps), 1), ROLES)
        parts = [self.role_describer.arrays(gaps[first : first + ROLES]) for first in firsts]
        return {key: torch.cat([part[key] for part in parts]) for key in parts[0]}

    def remember(
        self, kind: str, parts: Sequence[str], key: object, compute: Callable[[], dict[str, Tensor]]
    ) -> dict[str, Tensor]:
        """What `compute` makes of this document with these parts, kept on disk if the discourse is cached."""
        if not self.cache:
            return compute()
        content = self.toolkit.annotator.content, [self.toolkit.content(name) for name in parts]
        return cached_tensors(
            kind, (code_digest(*FEATURE_CODE), content, replace(self.document, id=""), key), compute
        )


def merge_twins(document: Document) -> Document:
    """The document with one chain in place of those that have the same name in them."""
    first: dict[tuple[str, ...], int] = {}
    entities = document.entities or ()
    joined = list(range(len(entities)))

    def root(number: int) -> int:
        while joined[number] != number:
            number = joined[number]
        return number

    for number, entity in enumerate(entities):
        for mention in entity:
            if document.parse[mention.head].tag == "PROPN":
                name = tuple(
                    word.lower()
                    for word in document.words[mention.start : mention.end]
                    if word not in ("'s", "’s")
                )
                low, high = sorted((root(first.setdefault(name, number)), root(number)))
                joined[high] = low
    chains: dict[int, list[Mention]] = defaultdict(list)
    for number, entity in enumerate(entities):
        chains[root(number)] += entity
    return replace(document, entities=tuple(tuple(sorted(chain)) for chain in chains.values()))
