"""What the neural baselines share: the loss, the draw of roles, and the stages of training."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
import pandas as pd
import torch
from torch import Tensor
from torch.nn import functional

from ...data.errors import ArglinkError
from .protocol import Weights

ABSENT = -1e4
"""In a grid of scores, a place that has no candidate."""
UNLINKED = 2
"""Each epoch draws so many roles with no filler for each that has one, and weighs them to stand for all."""


class Schedule(NamedTuple):
    epochs: int
    rate: float
    """Of the first epoch. It falls in even steps."""
    decay: float


Train = Callable[[Weights, np.ndarray, Schedule], Weights]
"""Trains a copy of one network on the roles that a mask chooses."""


@contextmanager
def seeded() -> Iterator[None]:
    """Training that is the same each time, and leaves the caller's random numbers alone."""
    with torch.random.fork_rng([]), torch.enable_grad():
        torch.manual_seed(0)
        yield


def check_fillers(table: pd.DataFrame) -> None:
    if not (table["credit"] > 0).any():
        raise ArglinkError("there is nothing to learn from: no role has a gold filler among its candidates")


def jointly_then_alone(
    train: Train, start: Weights, corpora: np.ndarray, joint: Schedule, alone: Schedule
) -> dict[str, Weights]:
    """O'Gorman's training: a network for all corpora under `""`, and a copy of it that is tuned on each.

    `corpora` has each role's corpus.
    """
    shared, names = train(start, np.ones(len(corpora), bool), joint), sorted(set(corpora))
    return {"": shared} | {
        name: train(shared, corpora == name, alone) if len(names) > 1 else shared for name in names
    }


def stored(networks: dict[str, Weights]) -> Weights:
    """The weights under `corpus/name`. A corpus whose network is the general one needs no copy."""
    return {
        f"{corpus}/{name}": array
        for corpus, network in networks.items()
        for name, array in network.items()
        if not corpus or network is not networks.get("")
    }


def adapted(start: Weights, networks: dict[str, Weights]) -> Weights:
    """`start`, which goes on serving all other text, with the networks that have a corpus."""
    return start | stored({corpus: network for corpus, network in networks.items() if corpus})


def network_of(weights: Weights, corpus: str) -> Weights:
    parts = ((key.rpartition("/"), array) for key, array in weights.items())
    return {name: array for (owner, slash, name), array in parts if slash and owner == corpus}


class Draw:
    """The roles of each epoch: all that have a filler, and a sample of the others."""

    def __init__(self, linked: np.ndarray, chosen: np.ndarray) -> None:
        self.rng = np.random.default_rng(0)
        self._linked, self._others = np.flatnonzero(chosen & linked), np.flatnonzero(chosen & ~linked)
        self._drawn = min(UNLINKED * len(self._linked), len(self._others))
        self.counts = torch.from_numpy(np.where(linked, 1, len(self._others) / max(self._drawn, 1))).float()
        """How many roles each stands for."""

    def epochs(self, optimiser: torch.optim.Optimizer, schedule: Schedule) -> Iterator[np.ndarray]:
        """The roles of each epoch, shuffled. This also sets the epoch's learning rate."""
        for epoch in range(schedule.epochs):
            for group in optimiser.param_groups:
                group["lr"] = schedule.rate * (1 - epoch / schedule.epochs)
            others = self.rng.choice(self._others, self._drawn, replace=False)
            yield self.rng.permutation(np.append(self._linked, others))


def link_losses(scores: Tensor, credit: Tensor) -> Tensor:
    """For each row: minus the log likelihood of its candidates, summed by their credit, or of no link."""
    grid = functional.pad(scores, (0, 1))
    right = torch.cat([credit, (credit.sum(1, keepdim=True) == 0).float()], 1)
    return grid.logsumexp(1) - (grid + right.log()).logsumexp(1)
