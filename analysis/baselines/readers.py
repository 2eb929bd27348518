"""Baselines whose network reads a whole document: their column of the table, their training and their scores."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import ClassVar

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn
from torch.nn import functional

from ...submodels.gap import Gap
from .indexed import IndexedDiscourse
from .linear import by_corpus
from .networks import (
    ABSENT,
    Draw,
    Schedule,
    adapted,
    check_fillers,
    jointly_then_alone,
    network_of,
    seeded,
    stored,
)
from .protocol import OUT, Baseline, Weights

BATCH = 96
"""Roles, all of one document."""
BUCKETS = 2**15
SCALE = 0.15
"""The deviation of the encoder's vectors as a network gets them. At 1, it memorises words before it learns the rest."""
GAIN = 4.0
"""A few common features are multiplied by this, so that they are learned faster than the many rare ones."""
STEPS = 60
"""A corpus of a few documents gets more epochs, so that a new network takes at least so many steps."""


@dataclass(frozen=True, eq=False)
class Passage:
    """A document as one network reads it. Every row of the document's table holds the same one."""

    vectors: Tensor
    """The frozen encoder's."""
    candidates: Tensor
    """For each gap and each place among its candidates, what the network knows the candidate by; -1 for none."""
    arrays: dict[str, Tensor]


class Reader(nn.Module, ABC):
    """A network that scores some gaps of a passage. `gaps` are their numbers in the document."""

    schedules: ClassVar[tuple[Schedule, Schedule]]
    """For training from nothing, and for each stage of tuning."""
    mean: Tensor
    deviation: Tensor

    def __init__(self, width: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(width))
        self.register_buffer("deviation", torch.ones(width))

    def standardised(self, vectors: Tensor) -> Tensor:
        return (vectors - self.mean) * (SCALE / self.deviation)

    @abstractmethod
    def forward(self, passage: Passage, gaps: Tensor) -> tuple[Tensor, Tensor]:
        """The score and the probability of each candidate of each gap. One that is left out scores `ABSENT`."""

    @abstractmethod
    def losses(self, passage: Passage, gaps: Tensor, credit: Tensor) -> Tensor:
        """One for each gap. `credit` has each candidate's."""


class Bag(nn.Module):
    """The sum of the embeddings of hashed features. A hash of 0 is no feature, and an unseen one adds nothing."""

    def __init__(self, width: int, buckets: int = BUCKETS, gain: float = 1.0) -> None:
        super().__init__()
        self.table, self.gain = nn.Parameter(torch.zeros(buckets, width)), gain

    def forward(self, hashes: Tensor) -> Tensor:
        rows = (hashes % len(self.table)).flatten()
        found = self.table.index_select(0, rows).view(*hashes.shape, self.table.shape[1])
        return (found * (hashes != 0)[..., None]).sum(-2) * self.gain


def padded(rows: Sequence[Sequence[int]], width: int = 0) -> Tensor:
    """Rows of unequal length as one array, filled up with -1. It has at least one column."""
    width = width or max([1, *map(len, rows)])
    array = np.array([[*row[:width], *[-1] * (width - len(row))] for row in rows], np.int64)
    return torch.from_numpy(array.reshape(len(rows), width))


def reader_baseline(
    name: str, read: Callable[[IndexedDiscourse, Sequence[Gap]], Passage], kind: type[Reader]
) -> Baseline:
    def columns(indexed: IndexedDiscourse, gaps: Sequence[Gap]) -> dict[str, np.ndarray]:
        return {
            "passage": np.full(sum(len(gap.candidates) or 1 for gap in gaps), read(indexed, gaps), object)
        }

    return Baseline(name, columns, partial(_assess, kind), partial(_learn, kind), partial(_adapt, kind))


class _Roles:
    """The roles of a table that have candidates."""

    def __init__(self, table: pd.DataFrame) -> None:
        self.rows = np.flatnonzero(table["candidate"].to_numpy() >= 0)
        self.places = table["candidate"].to_numpy()[self.rows]
        self.owners = np.cumsum(self.places == 0) - 1
        """For each of `rows`, its role."""
        firsts = table[["corpus", "gap", "passage"]].iloc[self.rows[self.places == 0]]
        self.corpora, self.gaps = firsts["corpus"].to_numpy(), torch.tensor(firsts["gap"].tolist())
        self.documents, self.passages = pd.factorize(firsts["passage"].to_numpy())
        self.shape = len(firsts), self.places.max(initial=0) + 1

    def batches(self, roles: np.ndarray) -> Iterator[tuple[Passage, np.ndarray]]:
        """Neighbours go together, since they need the same sentences."""
        roles = np.sort(roles)
        for same in np.split(roles, np.flatnonzero(np.diff(self.documents[roles])) + 1) if len(roles) else ():
            for batch in np.array_split(same, -(-len(same) // BATCH)):
                yield self.passages[self.documents[batch[0]]], batch


def _learn(kind: type[Reader], table: pd.DataFrame) -> Weights:
    check_fillers(table)
    roles = _Roles(table)
    vectors = torch.cat([passage.vectors[:100] for passage in roles.passages]).float()
    with seeded():
        network = kind(vectors.shape[1])
        network.mean, network.deviation = vectors.mean(0), vectors.std(0, correction=0) + 1e-3
        train = partial(_train, kind, roles, _credit(roles, table))
        joint, alone = kind.schedules
        joint = joint._replace(epochs=max(joint.epochs, STEPS // len(roles.passages)))
        return stored(jointly_then_alone(train, _weights(network), roles.corpora, joint, alone))


def _adapt(kind: type[Reader], start: Weights, table: pd.DataFrame) -> Weights:
    roles, tuning = _Roles(table), kind.schedules[1]
    with seeded():
        train = partial(_train, kind, roles, _credit(roles, table))
        return adapted(start, jointly_then_alone(train, network_of(start, ""), roles.corpora, tuning, tuning))


def _credit(roles: _Roles, table: pd.DataFrame) -> Tensor:
    grid = np.zeros(roles.shape, np.float32)
    grid[roles.owners, roles.places] = table["credit"].to_numpy()[roles.rows]
    return torch.from_numpy(grid)


def _train(
    kind: type[Reader], roles: _Roles, credit: Tensor, start: Weights, chosen: np.ndarray, schedule: Schedule
) -> Weights:
    network, draw = _network(kind, start), Draw(credit.any(1).numpy(), chosen)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=schedule.decay, fused=True)
    for drawn in draw.epochs(optimiser, schedule):
        batches = list(roles.batches(drawn))
        for passage, batch in (batches[n] for n in draw.rng.permutation(len(batches))):
            right = functional.pad(credit[batch], (0, passage.candidates.shape[1] - credit.shape[1]))
            losses = network.losses(passage, roles.gaps[batch], right)
            optimiser.zero_grad()
            (losses @ draw.counts[batch] / BATCH).backward()
            optimiser.step()
    return _weights(network)


@torch.no_grad()
def _assess(kind: type[Reader], weights: Weights, table: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    roles = _Roles(table)
    grids = np.zeros((2, *roles.shape))
    for corpus, chosen in by_corpus(weights, pd.DataFrame({"corpus": roles.corpora}), "mean"):
        network = _network(kind, network_of(weights, corpus)).eval()
        for passage, batch in roles.batches(np.flatnonzero(chosen)):
            found = torch.stack(network(passage, roles.gaps[batch]))[..., : roles.shape[1]]
            grids[:, batch, : found.shape[2]] = found.numpy()
    scores, probabilities = np.full(len(table), OUT), np.zeros(len(table))
    scores[roles.rows], probabilities[roles.rows] = grids[:, roles.owners, roles.places]
    return np.where(scores > ABSENT, scores, OUT), probabilities


def _network(kind: type[Reader], weights: Weights) -> Reader:
    with torch.random.fork_rng([]):
        network = kind(len(weights["mean"]))
    network.load_state_dict({name: torch.tensor(array) for name, array in weights.items()})
    return network


def _weights(network: Reader) -> Weights:
    return {name: tensor.numpy() for name, tensor in network.state_dict().items()}
