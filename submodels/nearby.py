"""The mentions and events of many candidates at once, as arrays."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from ..annotate.syntax.tree import paths
from ..data.document import Mention
from .discourse import NEARBY, Discourse
from .features.chains import Chains
from .gap import Gap

LONGEST_ROUTE = 6


class Nearby:
    """What `Discourse.mentions` or `Discourse.events` gives for each pair, laid end to end.

    For each entry, `pair` says whose it is, `row` is its row in the chains, and `offset` is how far it comes after
    the predicate. The methods take a mask over the entries, and give a value for each pair.
    """

    def __init__(self, chains: Chains, pairs: "Pairs") -> None:
        own, self.size = pairs.entity * chains.words, len(pairs.entity)
        start, middle, end = (
            np.asarray(np.searchsorted(chains.keys, own + token)) for token in (0, pairs.token, chains.words)
        )
        start = np.maximum(start, middle - NEARBY)
        counts = np.minimum(end, middle + NEARBY) - start
        pair = np.arange(self.size).repeat(counts)
        row = np.arange(len(pair)) + (start + counts - counts.cumsum())[pair]
        hidden = np.array([gap.hidden or (0, 0, 0) for gap in pairs.gaps])[pairs.gap[pair]]
        seen = (chains.head[row] < hidden[:, 0]) | (chains.head[row] >= hidden[:, 1])
        self.pair, self.row = pair[seen], row[seen]
        self.offset = chains.token[self.row] - pairs.token[self.pair]

    def count(self, mask: np.ndarray) -> np.ndarray:
        return np.bincount(self.pair[mask], minlength=self.size)

    def any(self, mask: np.ndarray) -> np.ndarray:
        return self.count(mask) > 0

    def first(self, mask: np.ndarray, by: np.ndarray | None = None) -> np.ndarray:
        """The row of the first entry, or of the first that is least `by` some measure. It is -1 if there is none."""
        entries = np.flatnonzero(mask) if by is None else self.sorted(mask, by)
        return self.table(entries, self.row, 1)[:, 0]

    def last(self, mask: np.ndarray) -> np.ndarray:
        return self.first(mask, -self.row)

    def sorted(self, mask: np.ndarray, by: np.ndarray) -> np.ndarray:
        """The places of some entries, pair by pair, and within a pair `by` a measure."""
        entries = np.flatnonzero(mask)
        return entries[np.lexsort((by[entries], self.pair[entries]))]

    def ranks(self, entries: np.ndarray) -> np.ndarray:
        """For entries that come pair by pair, the place of each within its pair."""
        return np.arange(len(entries)) - np.searchsorted(self.pair[entries], self.pair[entries])

    def table(self, entries: np.ndarray, values: np.ndarray, width: int) -> np.ndarray:
        """For each pair, the values of its first so many of those entries, filled up with -1."""
        found, ranks = np.full((self.size, width), -1), self.ranks(entries)
        kept = entries[ranks < width]
        found[self.pair[kept], ranks[ranks < width]] = values[kept]
        return found


class Pairs:
    """Each of some gaps with each of its candidates. Every array has a place for each such pair."""

    def __init__(self, discourse: Discourse, gaps: Sequence[Gap]) -> None:
        self.discourse, self.gaps = discourse, gaps
        self.gap = np.arange(len(gaps)).repeat([len(gap.candidates) for gap in gaps])
        self.token = self.of_gap([gap.token for gap in gaps])
        self.entity = np.array([found.entity for gap in gaps for found in gap.candidates], int)
        self.answers = [found.mention for gap in gaps for found in gap.candidates]

    def of_gap(self, values: Sequence[Any] | np.ndarray) -> np.ndarray:
        return np.asarray(values)[self.gap]

    @cached_property
    def best(self) -> np.ndarray:
        """The row of the mention by which the candidate would answer."""
        return np.array([self.discourse.mention_chains.row_of[mention] for mention in self.answers], int)

    @cached_property
    def sentence(self) -> np.ndarray:
        return self.of_gap([self.discourse.document.sentence_of(gap.token) for gap in self.gaps])

    @cached_property
    def mentions(self) -> Nearby:
        return Nearby(self.discourse.mention_chains, self)

    @cached_property
    def events(self) -> Nearby:
        return Nearby(self.discourse.event_chains, self)

    @cached_property
    def kinds(self) -> np.ndarray:
        """Of each entry of `mentions`."""
        return self.discourse.mention_chains.kind[self.mentions.row].astype(str)

    def is_called(self, *kinds: str) -> np.ndarray:
        """Whether the candidate has a nearby mention of one of these kinds."""
        return self.mentions.any(np.isin(self.kinds, kinds))

    @cached_property
    def pronouns(self) -> list[dict[str, Mention]]:
        """What `Discourse.participant` gives. Few candidates have a mention that could make them one."""
        discourse, near = self.discourse, self.mentions
        cues = self.of_gap([discourse.speech.at(gap.token).cue for gap in self.gaps])
        cued = near.any(discourse.mention_chains.head[near.row] == cues[near.pair])
        possible = (cued | self.is_called("I", "we", "you")).tolist()
        return [
            discourse.participant(entity, self.gaps[gap]) if may else {}
            for entity, gap, may in zip(self.entity.tolist(), self.gap.tolist(), possible)
        ]

    def routes(self, longest: int, mask: np.ndarray | bool = True) -> list[tuple[str, ...]]:
        """The shortest route through the tree to one of the candidate's mentions. It is empty if none is in reach."""
        near, lengths = (
            self.mentions,
            np.array([LONGEST_ROUTE + 1 if r is None else len(r) for r in self._routes]),
        )
        entries = near.sorted((lengths <= longest) & mask, lengths)
        chosen = near.table(entries, np.arange(len(lengths)), 1)[:, 0]
        return [(entry >= 0 and self._routes[entry]) or () for entry in chosen.tolist()]

    @cached_property
    def _routes(self) -> list[tuple[str, ...] | None]:
        near, document = self.mentions, self.discourse.document
        reached = [paths(document, gap.token, LONGEST_ROUTE) for gap in self.gaps]
        heads = self.discourse.mention_chains.head[near.row].tolist()
        return [reached[gap].get(head) for gap, head in zip(self.gap[near.pair].tolist(), heads)]
