"""Decisions as plain records."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from ..data.document import Document, Role, Span
from ..data.lexicon import TAG_NAMES, Lexicon
from .reasons import TAKEN, UNLIKELY, why_unlinked
from .table import EXCLUSION, INTERPRETATION_COLUMNS, TYPE_COLUMNS, optional_columns, role_starts, roles_of

FORMAT = 2
"""Of a link's row. Format 1 ends with `candidates`."""
KEPT = 10
"""The candidates that a link lists. The score table has them all."""


@dataclass(frozen=True, slots=True)
class Phrase:
    """A stretch of the input: `text` is `input[start:end]`, and `tokens` is the same place in tokens."""

    text: str
    start: int
    end: int
    tokens: Span

    def to_json(self) -> dict[str, Any]:
        return {"text": self.text, "start": self.start, "end": self.end}


@dataclass(frozen=True, slots=True)
class Ranked(Phrase):
    """A candidate, with the probability that it fills the role."""

    probability: float


@dataclass(frozen=True, slots=True)
class Link:
    """The decision on one role."""

    document: str
    predicate: Phrase
    roleset: str
    role: str
    role_name: str
    construction: str
    probability: float
    """That the decision is right: the filler or, if there is none, leaving the role unlinked."""
    filler: Phrase | None
    candidates: tuple[Ranked, ...]
    """The best first."""
    reason: str | None
    """Why there is no filler."""
    referent: str | None = None
    """For a filler that is a pronoun, the nearest name or noun of its entity, if there is one."""
    frame: str | None = None
    element: str | None = None
    """The first FrameNet element that PropBank links the role to, such as `seller` of the frame `commerce_sell`."""
    description: str | None = None
    """PropBank's words for the role, once its frames are fetched."""
    interpretation_probabilities: Mapping[str, float] = field(default_factory=dict, hash=False)
    """Of DNI, INI and CNI. Empty if the model has no referential status."""
    omission_type_probabilities: Mapping[str, float] = field(default_factory=dict, hash=False)
    """Of Cui and Hershcovich's six finer types."""
    sentence: str | None = None
    """The text of the predicate's sentence, which starts at the character `sentence_start`."""
    sentence_start: int | None = None
    meta: Mapping[str, Any] = field(default_factory=dict, hash=False)
    """What the input says about the document, such as its genre."""

    @property
    def interpretation(self) -> str | None:
        """The likeliest of DNI (definite), INI (indefinite) and CNI (licensed by the construction)."""
        return _likeliest(self.interpretation_probabilities)

    @property
    def omission_type(self) -> str | None:
        """The likeliest of the six finer types, such as `generic`."""
        return _likeliest(self.omission_type_probabilities)

    @property
    def role_label(self) -> str:
        """The role as a reader would know it: FrameNet's element, else PropBank's description, else its name."""
        return label_of(self.role_name, self.element, self.description)

    @property
    def key(self) -> Role:
        """The role, as a corpus names it."""
        return Role(self.predicate.tokens, self.roleset, self.role)

    def to_json(self) -> dict[str, Any]:
        """The link as plain data: a row of `arglink link --format jsonl`."""
        return {
            "format": FORMAT,
            "document": self.document,
            "predicate": self.predicate.to_json(),
            "roleset": self.roleset,
            "role": self.role,
            "role_name": self.role_name,
            "construction": self.construction,
            "probability": self.probability,
            "filler": self.filler and self.filler.to_json(),
            "referent": self.referent,
            "reason": self.reason,
            "candidates": [found.to_json() | {"probability": found.probability} for found in self.candidates],
            "frame": self.frame,
            "element": self.element,
            "description": self.description,
            "interpretation": self.interpretation,
            "interpretation_probabilities": dict(self.interpretation_probabilities),
            "omission_type": self.omission_type,
            "omission_type_probabilities": dict(self.omission_type_probabilities),
            "sentence": self.sentence,
            "sentence_start": self.sentence_start,
            "meta": dict(self.meta),
        }


def make_links(
    table: pd.DataFrame,
    probabilities: np.ndarray,
    linked: np.ndarray,
    document: Document | Sequence[Document] | None = None,
) -> list[Link]:
    """A `Link` for each role, from a probability for each row of the table and a decision for each role.

    A table has neither sentences nor metadata. They come from `document`: one for all roles, or one for each.
    """
    starts = role_starts(table)
    firsts = table.iloc[starts]
    texts, referents = table["filler"].tolist(), table["referent"].tolist()
    numbers = table[["filler_from", "filler_to", "filler_sentence", "filler_start", "filler_end"]].to_numpy()
    links, optional = [], optional_columns(table)
    rows: list[Any] = list(firsts.itertuples())
    sources = document if isinstance(document, Sequence) else [document] * len(rows)
    entities = table["entity"].tolist()
    taken: set[tuple[str, int, int]] = set()
    if EXCLUSION in table:
        bests = (
            first + probabilities[first:last].argmax()
            for first, last in zip(starts, [*starts[1:], len(table)])
        )
        taken = {
            (row.document, row.predicate_from, entities[n])
            for row, n, link in zip(rows, bests, linked)
            if link
        }
    for row, role, first, last, link, source in zip(
        rows, roles_of(firsts), starts, [*starts[1:], len(table)], linked, sources
    ):
        best = first + np.argsort(-probabilities[first:last], kind="stable")[: KEPT * (row.candidate >= 0)]
        ranked = tuple(
            Ranked(texts[place], start, end, Span(*tokens), float(probabilities[place]))
            for place, (start, end, *tokens) in zip(best, numbers[best].tolist())
        )
        none = max(1 - float(probabilities[first:last].sum()), 0.0)
        known = {name: getattr(row, name) for name in optional}
        readings = _shares(known, INTERPRETATION_COLUMNS)
        reason = why_unlinked(len(ranked), none, known.get("likeliest_label"), _likeliest(readings))
        if ranked and none <= UNLIKELY and (row.document, row.predicate_from, entities[best[0]]) in taken:
            reason = f"{reason.partition(':')[0]}: {TAKEN}"
        links.append(
            Link(
                row.document,
                Phrase(row.predicate, row.predicate_from, row.predicate_to, role.predicate),
                row.roleset,
                row.role,
                row.role_name,
                row.construction,
                ranked[0].probability if link else none,
                Phrase(ranked[0].text, ranked[0].start, ranked[0].end, ranked[0].tokens) if link else None,
                ranked,
                None if link else reason,
                referents[best[0]] if link and referents[best[0]] != ranked[0].text else None,
                frame=known.get("frame") or None,
                element=known.get("element") or None,
                interpretation_probabilities=readings,
                omission_type_probabilities=_shares(known, TYPE_COLUMNS),
                sentence=source.text[row.sentence_from : row.sentence_to] if source else None,
                sentence_start=known.get("sentence_from"),
                meta=source.meta if source else {},
            )
        )
    return links


def label_of(name: str, element: str | None, description: str | None) -> str:
    """A role's element or else, from its description, the first phrase that says more than its name does.

    Descriptions hold lists, tags and notes to annotators, as in `agent, hitter - animate only!`.
    """
    if element:
        return element
    words = re.sub(r"\([^()]*\)", "", description or "")
    for phrase in map(str.split, re.split(r"[,;:()]", re.split(r"--| - ", words)[0])):
        label = " ".join(phrase)
        if phrase and phrase[0] not in ("if", "when") and label not in TAG_NAMES and label.lower() != name:
            return label[0].lower() + label[1:] if label[1:2].islower() else label
    return name


def with_descriptions(links: Iterable[Link], lexicon: Lexicon) -> list[Link]:
    """The links with PropBank's descriptions, if its frames are fetched."""
    described = ((link, lexicon.description(link.roleset, link.role)) for link in links)
    return [replace(link, description=words) if words else link for link, words in described]


def _shares(known: Mapping[str, Any], columns: Mapping[str, str]) -> dict[str, float]:
    return {name: float(known[column]) for name, column in columns.items() if column in known}


def _likeliest(shares: Mapping[str, float]) -> str | None:
    return max(shares, key=shares.__getitem__, default=None)
