"""Sentences, tags, lemmas and dependencies in Universal Dependencies, from the encoder's vectors."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence, pad_sequence

from ...data.document import Analysis
from ...data.groups import in_groups
from ..devices import on_device
from ..encoder.roberta import plain
from ..part import Part, Projection, drop_out
from .lemmas import lemmatise

LONGEST_FOUND = 200
"""A longer stretch with no sentence end is cut at its likeliest one."""
REACH = 16
BATCH_WORDS = 1024


class Sentence(NamedTuple):
    words: Sequence[str]
    vectors: Tensor
    first: int = 0
    """The index of its first token, from which its heads count."""


class Parser(Part):
    """A BiLSTM with a tagger and a biaffine parser, and a small convolution that finds sentence starts."""

    name = "syntax"

    def __init__(self, settings: dict[str, Any]) -> None:
        super().__init__(settings)
        self.reading, self.boundary_reading = Projection(320, 0.1), Projection(48)
        self.boundary = nn.Sequential(
            nn.ReLU(), nn.Conv1d(48, 48, 3, padding=1), nn.ReLU(), nn.Conv1d(48, 1, 1)
        )
        self.lstm = nn.LSTM(320, 160, batch_first=True, bidirectional=True)
        self.tagger = nn.Linear(320, len(settings["tags"]))
        self.views = nn.Linear(320, 4 * 128)
        self.root = nn.Parameter(torch.zeros(2, 128))
        self.arc = nn.Linear(128, 128)
        self.distance = nn.Linear(128, 2 * REACH + 1)
        self.labeller = nn.Sequential(
            nn.Linear(3 * 128, 128), nn.ReLU(), nn.Linear(128, len(settings["relations"]))
        )

    @on_device
    def boundaries(self, vectors: Tensor) -> Tensor:
        """The log odds that each word starts a sentence."""
        return self.boundary(self.boundary_reading(vectors).T)[0]

    def forward(self, vectors: Tensor, heads: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """For training: scores of tags, of arcs, and of relations to the given heads, for sentences of one length.

        Heads count from 1, with 0 for the root.
        """
        words = nn.functional.gelu(self.reading(vectors))
        states = drop_out(words + self.lstm(words)[0], 0.15 * self.training)
        child, parent, child_label, parent_label = nn.functional.gelu(self.views(states)).chunk(4, -1)
        arcs, relations = self._arcs(child, parent), self._relations(child_label, parent_label, heads)
        return self.tagger(states), arcs, relations

    def _arcs(self, child: Tensor, parent: Tensor) -> Tensor:
        count, length = child.shape[:2]
        parent = torch.cat([self.root[0].expand(count, 1, -1), parent], 1)
        offsets = torch.arange(length + 1) - torch.arange(1, length + 1)[:, None]
        nearness = self.distance(child).gather(
            2, (offsets.clamp(-REACH, REACH) + REACH).expand(count, -1, -1)
        )
        arcs = self.arc(child) @ parent.transpose(1, 2) / 4 + nearness * (torch.arange(length + 1) > 0)
        return arcs.masked_fill(offsets == 0, -1e4)

    def _relations(self, child: Tensor, parent: Tensor, heads: Tensor) -> Tensor:
        parent = torch.cat([self.root[1].expand(len(parent), 1, -1), parent], 1)
        chosen = parent.gather(1, heads[..., None].expand(-1, -1, 128))
        return self.labeller(torch.cat([child, chosen, child * chosen], -1))

    @on_device
    def _decode(self, vectors: Tensor, lengths: list[int]) -> Tensor:
        """The tag, head and relation of each word. The sentences follow each other, from the longest down."""
        words = nn.functional.gelu(self.reading(vectors))
        present = torch.arange(lengths[0]) < torch.tensor(lengths)[:, None]
        sizes = torch.tensor(lengths, device="cpu")  # torch wants these there, wherever the words are
        packed = pack_padded_sequence(pad_sequence(list(words.split(lengths))), sizes)
        states = words + pad_packed_sequence(self.lstm(packed)[0], True)[0][present]
        views = pad_sequence(list(nn.functional.gelu(self.views(states)).split(lengths)), True)
        child, parent, child_label, parent_label = views.chunk(4, -1)
        beyond = ~nn.functional.pad(present, (1, 0), value=True)[:, None]
        arcs = self._arcs(child, parent).masked_fill(beyond, -torch.inf).log_softmax(2).cpu().numpy()
        trees = [best_tree(scores[:length, : length + 1]) for scores, length in zip(arcs, lengths)]
        heads = torch.tensor([tree + [0] * (lengths[0] - len(tree)) for tree in trees])
        relations, heads = self._relations(child_label, parent_label, heads)[present], heads[present]
        relations[:, self.settings["relations"].index("root")] = torch.where(
            heads == 0, torch.inf, -torch.inf
        )
        return torch.stack([self.tagger(states).argmax(1), heads, relations.argmax(1)], 1)

    def split(self, vectors: Tensor, known: Sequence[int]) -> list[int]:
        """The sentence starts, among which are the known ones."""
        odds = torch.cat([self.boundaries(vectors[a:b]) for a, b in zip(known, [*known[1:], len(vectors)])])
        found = sorted({*known, *(odds > 0).nonzero().flatten().tolist()})
        starts: list[int] = []
        for start, end in zip(found, [*found[1:], len(vectors)]):
            starts.append(start)
            while end - starts[-1] > LONGEST_FOUND:
                first = starts[-1] + LONGEST_FOUND // 10
                starts.append(first + int(odds[first : starts[-1] + LONGEST_FOUND].argmax()))
        return starts

    def parse(self, sentences: Sequence[Sentence]) -> list[list[Analysis]]:
        """Sentences of about one length are run together. Each gets the parse that it would get alone."""
        lengths, parses = (
            [len(sentence.words) for sentence in sentences],
            [list[Analysis]() for _ in sentences],
        )
        order = sorted(filter(lengths.__getitem__, range(len(lengths))), key=lambda place: -lengths[place])
        for group in in_groups(order, lengths.__getitem__, BATCH_WORDS):
            vectors = torch.cat([sentences[place].vectors for place in group])
            rows = iter(self._decode(vectors, [lengths[place] for place in group]).tolist())
            for place in group:
                words, _, first = sentences[place]
                parses[place] = [self._analysis(word, first, *next(rows)) for word in words]
        return parses

    def _analysis(self, word: str, first: int, tag: int, head: int, relation: int) -> Analysis:
        label = self.settings["tags"][tag]
        lemma = lemmatise(plain(word), label, self.settings["lemmas"])
        part_of_speech, features = label.split(" ")
        parent = first + head - 1 if head else -1
        return Analysis(lemma, part_of_speech, features, parent, self.settings["relations"][relation])


def best_tree(scores: np.ndarray) -> list[int]:
    """Each word's best head, changed as little as greed allows to make a tree with one root."""
    regret = scores - scores.max(1, keepdims=True)
    heads = scores.argmax(1)
    root = int(scores[:, 0].argmax())
    heads[root] = 0
    attached = np.zeros(len(scores) + 1, bool)
    attached[root + 1] = True
    while not attached[1:].all():
        reached = attached[heads] & ~attached[1:]
        if reached.any():
            attached[1:] |= reached
        else:
            options = np.where(attached & ~attached[1:, None], regret, -np.inf)
            word, head = divmod(int(options.argmax()), options.shape[1])
            heads[word] = head
    return heads.tolist()
