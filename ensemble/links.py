"""Decisions as plain records."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..data.document import Role, Span
from .table import role_starts, roles_of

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

    @property
    def key(self) -> Role:
        """The role, as a corpus names it."""
        return Role(self.predicate.tokens, self.roleset, self.role)

    def to_json(self) -> dict[str, Any]:
        """The link as plain data: a row of `arglink link --format jsonl`."""
        return {
            "format": 1,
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
        }


def make_links(table: pd.DataFrame, probabilities: np.ndarray, linked: np.ndarray) -> list[Link]:
    """A `Link` for each role, from a probability for each row of the table and a decision for each role."""
    starts = role_starts(table)
    firsts = table.iloc[starts]
    texts, referents = table["filler"].array, table["referent"].array
    numbers = table[["filler_from", "filler_to", "filler_sentence", "filler_start", "filler_end"]].to_numpy()
    links = []
    rows: list[Any] = list(firsts.itertuples())
    for row, role, first, last, link in zip(
        rows, roles_of(firsts), starts, [*starts[1:], len(table)], linked
    ):
        best = first + np.argsort(-probabilities[first:last], kind="stable")[: KEPT * (row.candidate >= 0)]
        ranked = tuple(
            Ranked(texts[place], start, end, Span(*tokens), float(probabilities[place]))
            for place, (start, end, *tokens) in zip(best, numbers[best].tolist())
        )
        none = max(1 - float(probabilities[first:last].sum()), 0.0)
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
                None if link else _reason(ranked, none),
                referents[best[0]] if link and referents[best[0]] != ranked[0].text else None,
            )
        )
    return links


def _reason(ranked: tuple[Ranked, ...], none: float) -> str:
    if not ranked:
        return "the text has no candidate"
    return "unlikely to be recoverable" if none > 0.85 else "no candidate is likely enough"
