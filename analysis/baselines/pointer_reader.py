"""Cheng and Erk's (2019) Pointer Attentive Reader: the role is a query, answered by pointing into the document."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from ...annotate.syntax.tree import base_relation, marker
from ...submodels.evidence.arrays import hashed
from ...submodels.gap import Gap
from .features import RIGHT
from .gerber_chai import filler_independent
from .indexed import IndexedDiscourse
from .networks import ABSENT, Schedule
from .readers import GAIN, Bag, Passage, Reader, padded, reader_baseline

WIDTH, STATE, DROPOUT, HOPS = 48, 24, 0.2, 2
STRETCH = 24
"""The document's GRU reads so many tokens at a time."""
QUERY = 5
"""The most tokens in a query."""
POINTERS = 3
"""An entity can be pointed at through so many of its tokens, the nearest to the query."""
FARTHEST = 12
"""Distances are told apart by their number of binary digits, up to this."""
TARGET = "TARGET"


class Token(NamedTuple):
    """A word with its place in an event, as `company-subj` or `build-pred`."""

    word: str
    slots: tuple[str, ...]
    entity: int | None = None


def event_sequence(indexed: IndexedDiscourse) -> tuple[list[Token], list[int]]:
    """Each predicate and then its arguments, with the word of the text at which each token stands.

    A mention that is no predicate and no argument stands alone, so that every candidate can be pointed at.
    """
    discourse, document = indexed.discourse, indexed.document
    placed, used = [], set()
    for token, _, arguments in document.predicates or ():
        for head, slot in [(token, "pred"), *((head, role) for role, head in sorted(arguments))]:
            placed.append((token, _token(indexed, head, slot, discourse.entity_at.get(head))))
            used.add((head, discourse.entity_at.get(head)))
    for entity, mention in discourse.ordered:
        if (mention.head, entity) not in used:
            placed.append((mention.head, _token(indexed, mention.head, "alone", entity)))
    placed.sort(key=lambda pair: pair[0])
    return [token for _, token in placed], [word for word, _ in placed]


def query(indexed: IndexedDiscourse, gap: Gap) -> list[Token]:
    """The predicate, the placeholder for the role, and the stated arguments."""
    _, roleset, role = gap.role
    target = Token(
        TARGET, (f"slot={role}", TARGET, f"tag={indexed.discourse.lexicon.slot(roleset, role).tag}")
    )
    stated = [_token(indexed, head, name) for name, head in sorted(indexed.arguments(gap).items())]
    return [_token(indexed, gap.token, "pred"), target, *stated][:QUERY]


def _token(indexed: IndexedDiscourse, head: int, slot: str, entity: int | None = None) -> Token:
    document, word = indexed.document, indexed.document.parse[head]
    slots = f"slot={slot}", f"relation={base_relation(document, head)}", f"marker={marker(document, head)}"
    return Token(word.lemma if word.tag == "PROPN" else word.lemma.lower(), slots, entity)


def read(indexed: IndexedDiscourse, gaps: Sequence[Gap]) -> Passage:
    sequence, words = event_sequence(indexed)
    tokens, queries = list(sequence), []
    for gap in gaps:
        asked = query(indexed, gap)
        queries.append(range(len(tokens), len(tokens) + len(asked)))
        tokens += asked
    places = defaultdict(list)
    for place, token in enumerate(sequence):
        places[token.entity].append(place)

    @cache
    def nearest(entity: int, here: int) -> list[int]:
        middle = bisect_left(places[entity], here)
        near = places[entity][max(middle - POINTERS, 0) : middle + POINTERS]
        return sorted(near, key=lambda place: abs(place - here))

    asked_at = [bisect_left(words, gap.token) for gap in gaps]
    numbers: dict[tuple[int, int], int] = {}
    candidates = [
        [numbers.setdefault((entity, here), len(numbers)) for entity, _ in gap.candidates]
        for gap, here in zip(gaps, asked_at)
    ]
    vocabulary = {
        word: n for n, word in enumerate(dict.fromkeys([TARGET, *(token.word for token in tokens)]))
    }
    arrays = {
        "word": torch.tensor([vocabulary[token.word] for token in tokens]),
        "slots": hashed([token.slots for token in tokens], 3),
        "length": torch.tensor(len(sequence)),
        "query": padded(queries, QUERY),
        "asked at": torch.tensor(asked_at),
        "pointers": padded([nearest(*key) for key in numbers], POINTERS),
        "fill": hashed([filler_independent(indexed, gap) for gap in gaps], 13),
    }
    return Passage(indexed.discourse.encoder.embeddings(list(vocabulary)).half(), padded(candidates), arrays)


class PointerReader(Reader):
    """s_t = v · tanh(W [d_t; q]), and a second hop with q' = q + Σ_t a_t d_t.

    Whether to fill the role at all is a logistic regression's decision.
    """

    schedules = Schedule(4, 0.01, 0.3), Schedule(1, 0.002, 0)

    def __init__(self, width: int) -> None:
        super().__init__(width)
        self.reduce, self.slots, self.drop = (
            nn.Linear(width, WIDTH),
            Bag(WIDTH, 1024, GAIN),
            nn.Dropout(DROPOUT),
        )
        self.document, self.query = (nn.GRU(WIDTH, STATE, batch_first=True, bidirectional=True) for _ in "dq")
        self.keys = nn.ModuleList(nn.Linear(2 * STATE, STATE) for _ in range(HOPS))
        self.asks = nn.ModuleList(nn.Linear(2 * STATE, STATE, bias=False) for _ in range(HOPS))
        self.outputs = nn.ModuleList(nn.Linear(STATE, 1, bias=False) for _ in range(HOPS))
        self.distance, self.fill = Bag(STATE, 2 * FARTHEST + 2, GAIN), Bag(1)

    def forward(self, passage: Passage, gaps: Tensor) -> tuple[Tensor, Tensor]:
        """A candidate's probability is that of filling the role, times its tokens' share of the attention."""
        logs = self.attention(passage, gaps)
        return logs.amax(2).clamp(min=ABSENT), logs.exp().sum(2) * self._fill(passage, gaps).sigmoid()[
            :, None
        ]

    def losses(self, passage: Passage, gaps: Tensor, credit: Tensor) -> Tensor:
        """Minus the log of the highest attention on a right token, and the loss of the choice to fill."""
        right = credit >= RIGHT
        linked = right.any(1)
        losses = functional.binary_cross_entropy_with_logits(
            self._fill(passage, gaps), linked.float(), reduction="none"
        )
        if not linked.any():
            return losses
        logs = self.attention(passage, gaps[linked]).amax(2).masked_fill(~right[linked], ABSENT)
        return losses.index_add(0, linked.nonzero()[:, 0], -logs.amax(1))

    def attention(self, passage: Passage, gaps: Tensor) -> Tensor:
        """The log of the last hop's attention, by gap, candidate and token."""
        arrays, candidates = passage.arrays, passage.candidates[gaps]
        pointers = arrays["pointers"][candidates].masked_fill(candidates[..., None] < 0, -1).flatten(1)
        stretches, rows = (pointers.clamp(min=0) // STRETCH).unique(return_inverse=True)
        read = stretches[:, None] * STRETCH + torch.arange(STRETCH)
        states = self.document(self._embed(passage, read.masked_fill(read >= arrays["length"], -1)))[0]
        states, places = states.flatten(0, 1), rows * STRETCH + pointers % STRETCH
        asked = self.query(self._embed(passage, arrays["query"][gaps]))[1].transpose(0, 1).flatten(1)
        offsets = pointers - arrays["asked at"][gaps][:, None]
        digits = (offsets.abs() + 1).log2().ceil().clamp(max=FARTHEST).long()
        distance = self.distance((offsets.sign() * digits + FARTHEST + 1)[..., None])
        for key, ask, output in zip(self.keys, self.asks, self.outputs):
            keys = key(states).index_select(0, places.flatten()).view_as(distance)
            scores = output((keys + distance + ask(asked)[:, None]).tanh())[..., 0]
            logs = scores.masked_fill(pointers < 0, 2 * ABSENT).log_softmax(1)
            asked = asked + logs.new_zeros(len(gaps), len(states)).scatter_add(1, places, logs.exp()) @ states
        return logs.view(*candidates.shape, POINTERS)

    def _embed(self, passage: Passage, tokens: Tensor) -> Tensor:
        """Zeros where `tokens` has -1."""
        words, places = passage.arrays["word"][tokens].unique(return_inverse=True)
        vectors = functional.embedding(places, self.reduce(self.standardised(passage.vectors[words])))
        return (self.drop(vectors) + self.slots(passage.arrays["slots"][tokens])) * (tokens >= 0)[..., None]

    def _fill(self, passage: Passage, gaps: Tensor) -> Tensor:
        return self.fill(passage.arrays["fill"][gaps])[:, 0]


BASELINE = reader_baseline("pointer-reader", read, PointerReader)
