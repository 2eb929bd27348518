"""O'Gorman's (2019) Model 3: light features choose a few candidates, and contextual vectors choose among those."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from zlib import crc32

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ...annotate.syntax.tree import paths
from ...submodels import referentiality
from ...submodels.evidence.arrays import hashed
from ...submodels.features.status import context_features
from ...submodels.gap import Candidate, Gap
from .features import binned
from .indexed import IndexedDiscourse
from .networks import ABSENT, Schedule, link_losses
from .readers import GAIN, Bag, Passage, Reader, padded, reader_baseline

LIGHT, CONTEXT, HIDDEN, DROPOUT = 24, 64, 48, 0.3
KEPT = 10
"""The candidates that pass the preliminary score."""
SPAN = 10
"""Attention reads at most so many words of a mention, around its head."""
NUMBERS = [f"arg{number}" for number in range(6)]
PAIR_FEATURES, VALUES, PAIR_BUCKETS = 9, 64, 4096
"""A pair's features are small numbers, told apart by adding multiples of `VALUES`. Its path takes the other buckets."""


def read(indexed: IndexedDiscourse, gaps: Sequence[Gap]) -> Passage:
    discourse, document = indexed.discourse, indexed.document
    numbers = {found: n for n, found in enumerate(dict.fromkeys(c for gap in gaps for c in gap.candidates))}
    candidates = padded([[numbers[found] for found in gap.candidates] for gap in gaps])
    mentions = [
        [
            f"type={indexed.chain_type(entity, mention, mention.head)}",
            f"mentions={binned(len(discourse.entities[entity]))}",
            *referentiality.describe(discourse, mention),
        ]
        for entity, mention in numbers
    ]
    spans = [_words(indexed, found) for found in numbers]
    arrays = {
        "role": hashed([_role_features(indexed, gap) for gap in gaps], 24),
        "number": torch.tensor([[*NUMBERS, gap.role.name].index(gap.role.name) for gap in gaps]),
        "token": torch.tensor([gap.token for gap in gaps]),
        "mention": hashed(mentions, 16),
        "span": padded(spans, SPAN),
        "pair": _pair_features(indexed, gaps, candidates.shape[1]),
        "sentence": torch.tensor(indexed.sentence),
        "bounds": torch.tensor([(tokens.start, tokens.stop) for tokens in document.sentences]),
    }
    return Passage(discourse.vectors, candidates, arrays)


def _words(indexed: IndexedDiscourse, found: Candidate) -> range:
    start, end, head = found.mention
    sentence = indexed.document.sentences[indexed.sentence[head]]
    return range(max(start, sentence.start, head - SPAN // 2), min(end, sentence.stop, head + SPAN // 2))


def _role_features(indexed: IndexedDiscourse, gap: Gap) -> list[str]:
    _, roleset, role = gap.role
    return [
        *indexed.discourse.lexicon.features(roleset, role),
        f"stated,role={sorted(indexed.arguments(gap))},{role}",
        f"usually stated={indexed.expected(gap)}",
        *(f"predicate's {name}" for name in context_features(indexed.document, gap.token, role)),
    ]


def _pair_features(indexed: IndexedDiscourse, gaps: Sequence[Gap], width: int) -> Tensor:
    discourse, first_path = indexed.discourse, (PAIR_FEATURES - 1) * VALUES
    pairs = np.zeros((len(gaps), width, PAIR_FEATURES), np.int16)
    bin_of = cache(lambda count: min(max(binned(count), -15), 15))
    of_predicate: dict[int, np.ndarray] = {}
    for number, gap in enumerate(gaps):
        if not gap.candidates:
            continue
        if gap.token not in of_predicate:
            routes, voice = paths(indexed.document, gap.token, 3), discourse.speech.at(gap.token).speaker
            buckets = {head: crc32(repr(route).encode()) for head, route in routes.items()}
            rows = [
                (
                    bin_of(indexed.back(gap, mention.head)),
                    bin_of(gap.token - mention.head),
                    bin_of(place),
                    bin_of(len(near)),
                    discourse.speech.at(mention.head).speaker == voice,
                    buckets.get(mention.head, 0) % (PAIR_BUCKETS - first_path - VALUES),
                )
                for place, ((_, mention), near) in enumerate(zip(gap.candidates, indexed.window(gap)))
            ]
            of_predicate[gap.token] = np.array(rows)
        taken = {discourse.entity_at.get(head) for head in indexed.arguments(gap).values()}
        same, never = {entity for _, entity in indexed.statements(gap)}, Counter[str]()
        own = [
            (entity in taken, entity in same, bin_of(indexed.filled.get(entity, never)[gap.role.name]))
            for entity, _ in gap.candidates
        ]
        values = np.hstack([own, of_predicate[gap.token]])
        pairs[number, : len(own)] = values + VALUES // 2 + VALUES * np.arange(PAIR_FEATURES)
    return torch.from_numpy(pairs)


def _feed_forward(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, HIDDEN), nn.ReLU(), nn.Linear(HIDDEN, outputs))


class Model3(Reader):
    """preliminary = FFNN(g_r) · FFNN(g_m) + FFNN(φ);  final = preliminary + FFNN([h_r; g_r]) · FFNN([h_m; g_m])"""

    schedules = Schedule(3, 0.005, 0.3), Schedule(1, 0.001, 0)

    def __init__(self, width: int) -> None:
        super().__init__(width)
        self.light, self.pairs = Bag(LIGHT), Bag(LIGHT // 2, PAIR_BUCKETS, GAIN)
        self.light_role, self.light_mention = _feed_forward(LIGHT, LIGHT), _feed_forward(LIGHT, LIGHT)
        self.pair = _feed_forward(LIGHT // 2, 1)
        self.reduce, self.lstm = nn.Linear(width, CONTEXT), nn.LSTM(CONTEXT, CONTEXT, batch_first=True)
        self.attention, self.number = nn.Linear(CONTEXT, 1), nn.Embedding(len(NUMBERS) + 1, LIGHT)
        self.role = _feed_forward(CONTEXT + 2 * LIGHT, LIGHT)
        self.mention = _feed_forward(CONTEXT + LIGHT, LIGHT)
        self.drop = nn.Dropout(DROPOUT)

    def forward(self, passage: Passage, gaps: Tensor) -> tuple[Tensor, Tensor]:
        final = self.scores(passage, gaps)[1]
        return final, functional.pad(final, (0, 1)).softmax(1)[:, :-1]

    def losses(self, passage: Passage, gaps: Tensor, credit: Tensor) -> Tensor:
        """The preliminary score has a loss of its own, or a filler that it prunes would teach it nothing."""
        preliminary, final = self.scores(passage, gaps)
        return link_losses(preliminary, credit) + link_losses(final, credit * (final > ABSENT))

    def scores(self, passage: Passage, gaps: Tensor) -> tuple[Tensor, Tensor]:
        """The preliminary and the final ones."""
        arrays, present = passage.arrays, passage.candidates[gaps] >= 0
        mentions, places = passage.candidates[gaps].clamp(min=0).unique(return_inverse=True)
        g_role, g_mention = (
            self.drop(self.light(hashes)) for hashes in (arrays["role"][gaps], arrays["mention"][mentions])
        )
        products = (self.light_role(g_role) @ self.light_mention(g_mention).T).gather(1, places)
        preliminary = products + self.pair(self.pairs(arrays["pair"][gaps].long()))[..., 0]
        preliminary = preliminary.masked_fill(~present, ABSENT)
        best = preliminary.topk(min(KEPT, preliminary.shape[1])).indices
        kept, kept_places = places.gather(1, best).unique(return_inverse=True)
        h_role, h_mention = self._in_context(passage, arrays["token"][gaps], arrays["span"][mentions[kept]])
        role = self.role(torch.cat([h_role, self.number(arrays["number"][gaps]), g_role], 1))
        mention = self.mention(torch.cat([h_mention, g_mention[kept]], 1))
        final = preliminary.gather(1, best) + (role @ mention.T).gather(1, kept_places)
        final = torch.full_like(preliminary, ABSENT).scatter(1, best, final)
        return preliminary, final.masked_fill(~present, ABSENT)

    def _in_context(self, passage: Passage, predicates: Tensor, spans: Tensor) -> tuple[Tensor, Tensor]:
        """The LSTM's output at each predicate, and an attention-weighted sum of its outputs over each span."""
        tokens = torch.cat([predicates, spans.where(spans >= 0, spans[:, :1]).flatten()])
        sentences, rows = passage.arrays["sentence"][tokens].unique(return_inverse=True)
        starts, ends = passage.arrays["bounds"][sentences].T
        words = starts[:, None] + torch.arange(int((ends - starts).max()))
        real = words < ends[:, None]
        reduced = self.drop(self.reduce(self.standardised(passage.vectors[words[real]])))
        states = self.lstm(reduced.new_zeros(*real.shape, CONTEXT).index_put((real,), reduced))[0]
        found = states.flatten(0, 1).index_select(0, rows * real.shape[1] + tokens - starts[rows])
        inside = found[len(predicates) :].view(*spans.shape, CONTEXT)
        shares = self.attention(inside).masked_fill(spans[..., None] < 0, ABSENT).softmax(1)
        return self.drop(found[: len(predicates)]), self.drop((shares * inside).sum(1))


BASELINE = reader_baseline("model3", read, Model3)
