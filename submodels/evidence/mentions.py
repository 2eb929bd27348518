"""For the pruner: the mentions that could answer for a predicate, described by a few numbers each."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from ...annotate.syntax.tree import marker
from ..discourse import Discourse
from ..features.syntax import syntactic_context
from ..salience import SCALE, scale
from .arrays import hashed

BEFORE, AFTER, LARGEST = 130, 70, 16
"""The pool: so many mentions on each side, and the nearest two of each of so many of the largest entities."""
STEP = 100
"""Features that are numbers are told apart by adding multiples of this."""


class MentionPool:
    """A document's mentions, in the order of their heads."""

    def __init__(self, discourse: Discourse, corpus: str) -> None:
        self.discourse, self.corpus = discourse, corpus
        document, ordered = discourse.document, discourse.ordered
        self.mentions = [mention for _, mention in ordered]
        self.owners = np.array([entity for entity, _ in ordered], int)
        self.starts, self.ends, self.heads = np.array(self.mentions, int).reshape(-1, 3).T
        self.sentences = np.asarray(np.searchsorted(document.sentence_starts or (), self.heads, "right"))
        self.voices = np.array([discourse.speech.at(head).speaker for head in self.heads.tolist()], int)
        chains = np.argsort(self.owners, kind="stable")
        sizes = np.bincount(self.owners)
        self.ranks = np.empty(len(chains), int)
        self.ranks[chains] = np.arange(len(chains))
        """Each mention's place when they are sorted by entity, and within it by head."""
        self.chains, self.keys = chains, (self.owners * len(document.words) + self.heads)[chains]
        self.largest = np.argsort(-sizes, kind="stable")[:LARGEST]
        rows, places = [], list(zip(self.owners.tolist(), self.sentences.tolist()))
        counts, seen = Counter(places), set()
        for (entity, mention), place in zip(ordered, places):
            word, sort = document.parse[mention.head], discourse.kinds[mention]
            length = scale(mention.end - mention.start)
            rows.append(
                [
                    f"kind={sort},{corpus}",
                    f"length={length},{corpus}",
                    f"relation={word.relation},{sort == 'event'}",
                    f"chain={scale(sizes[entity])},{word.tag}",
                    f"topic={scale(discourse.topicality(mention))}",
                    f"marker={marker(document, mention.head)}",
                    f"tag={word.tag},{corpus},{min(document.sentence_of(mention.head), 2)}",
                    f"in its sentence={place not in seen},{counts[place] > 1},{corpus}",
                ]
            )
            seen.add(place)
        self.names = hashed(rows, 8)

    def arrays(self, tokens: Sequence[int]) -> dict[str, Tensor]:
        """A row for each predicate. `mention` has the places of its pool in `mentions`."""
        document, token, last = self.discourse.document, np.array(tokens)[:, None], len(self.heads) - 1
        middle = np.asarray(np.searchsorted(self.heads, token))
        after = np.asarray(np.searchsorted(self.keys, self.largest * len(document.words) + token))
        far = self.chains[np.hstack([after - 1, after]).clip(0, last)]
        outside = (self.owners[far] == np.tile(self.largest, 2)) & (
            (far < middle - BEFORE) | (far >= middle + AFTER)
        )
        far = np.pad(
            np.where(outside, far, -1), ((0, 0), (0, 2 * (LARGEST - len(self.largest)))), constant_values=-1
        )
        pool = np.hstack([middle + np.arange(-BEFORE, AFTER), far])
        present, pool = (pool >= 0) & (pool <= last), pool.clip(0, last)
        owners, offsets = self.owners[pool], self.heads[pool] - token
        own = owners * len(document.words) + token
        following = np.asarray(np.searchsorted(self.keys, own))
        present &= self.keys[following.clip(0, last)] != own  # the predicate's own entity is no candidate
        voice = np.array([self.discourse.speech.at(place).speaker for place in tokens])[:, None]
        numbers = [
            np.take(SCALE, np.abs(offsets), mode="clip") * 2 + (offsets > 0),
            (self.sentences[pool] - np.searchsorted(document.sentence_starts or (), token, "right")).clip(
                -8, 5
            )
            + 8,
            (self.ranks[pool] - following).clip(-4, 3) + 4,
            2 * ((self.starts[pool] <= token) & (token < self.ends[pool])) + (self.voices[pool] == voice),
        ]
        places = np.stack([number + STEP * kind for kind, number in enumerate(numbers, 1)], -1).astype(
            np.int32
        )
        contexts = [
            [
                f"context={syntactic_context(document, t)[0]}",
                f"relation={document.parse[t].relation}",
                self.corpus,
            ]
            for t in tokens
        ]
        return {
            "present": torch.from_numpy(present),
            "mention": torch.from_numpy(pool),
            "mention_names": torch.cat([self.names[pool], torch.from_numpy(places)], -1),
            "predicate_names": hashed(contexts, 3),
        }
