"""Sentences, tags, lemmas and dependencies in Universal Dependencies, from the encoder's vectors."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from ...data.document import Analysis
from ..encoder.roberta import plain
from ..part import Part, Projection, drop_out
from .lemmas import lemmatise

LONGEST_FOUND = 200
"""A longer stretch with no sentence end is cut at its likeliest one."""
REACH = 16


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

    def boundaries(self, vectors: Tensor) -> Tensor:
        """The log odds that each word starts a sentence."""
        return self.boundary(self.boundary_reading(vectors).T)[0]

    def forward(self, vectors: Tensor, heads: Tensor | None = None) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """Scores of tags, arcs and relations, and the heads, for sentences of one length.

        Heads count from 1, with 0 for the root. Relations are for the given heads, or else the best tree.
        """
        words = nn.functional.gelu(self.reading(vectors))
        states = drop_out(words + self.lstm(words)[0], 0.15 * self.training)
        child, parent, child_label, parent_label = nn.functional.gelu(self.views(states)).chunk(4, -1)
        count, length = states.shape[:2]
        parent = torch.cat([self.root[0].expand(count, 1, -1), parent], 1)
        parent_label = torch.cat([self.root[1].expand(count, 1, -1), parent_label], 1)
        offsets = torch.arange(length + 1) - torch.arange(1, length + 1)[:, None]
        nearness = self.distance(child).gather(
            2, (offsets.clamp(-REACH, REACH) + REACH).expand(count, -1, -1)
        )
        arcs = self.arc(child) @ parent.transpose(1, 2) / 4 + nearness * (torch.arange(length + 1) > 0)
        arcs = arcs.masked_fill(offsets == 0, -1e4)
        if heads is None:
            heads = torch.tensor([best_tree(scores.log_softmax(1).numpy()) for scores in arcs])
        chosen = parent_label.gather(1, heads[..., None].expand(-1, -1, 128))
        relations = self.labeller(torch.cat([child_label, chosen, child_label * chosen], -1))
        return self.tagger(states), arcs, relations, heads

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

    def parse(self, words: Sequence[str], vectors: Tensor, first: int = 0) -> list[Analysis]:
        """One sentence, whose first token has the index `first`."""
        tags, _, relations, heads = (output[0] for output in self(vectors[None]))
        relations[:, self.settings["relations"].index("root")] = torch.where(
            heads == 0, torch.inf, -torch.inf
        )
        analyses = []
        for word, tag, head, relation in zip(
            words, tags.argmax(1).tolist(), heads.tolist(), relations.argmax(1).tolist()
        ):
            label = self.settings["tags"][tag]
            lemma = lemmatise(plain(word), label, self.settings["lemmas"])
            parent = first + head - 1 if head else -1
            part_of_speech, features = label.split(" ")
            analyses.append(
                Analysis(lemma, part_of_speech, features, parent, self.settings["relations"][relation])
            )
        return analyses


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
