"""The committee that every tuned part is: one network, trained once without each fold."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple, cast

import torch
from torch import Tensor, nn

from ...annotate.devices import on_device
from ...annotate.part import Part
from ...data.passages import UNKNOWN
from ..evidence.arrays import Lookup, Values
from .members import Inputs as Inputs
from .members import Network, Panel

FOLDS = 5
ABSENT = -1e4
"""The score of a place that holds no candidate."""


class Recipe(NamedTuple):
    """Which evidence a part reads, by its keys. A key of values comes with the principal components to keep, or 0."""

    role_names: Sequence[str]
    role_values: Mapping[str, int]
    pair_names: Sequence[str]
    pair_values: Mapping[str, int]
    hidden: int
    outputs: int = 1

    @property
    def reads(self) -> tuple[str, ...]:
        return "present", *self.role_names, *self.role_values, *self.pair_names, *self.pair_values


class Reduction(nn.Module):
    """Standardises values and, if they are many, keeps their first principal components."""

    mean: Tensor
    deviation: Tensor
    basis: Tensor

    def __init__(self, size: int, kept: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(size))
        self.register_buffer("deviation", torch.ones(size))
        self.register_buffer("basis", torch.zeros(size, kept))

    def calibrate(self, sample: Tensor) -> None:
        deviation, self.mean = torch.std_mean(sample.float(), 0, correction=0)
        self.deviation = deviation.clamp(min=0.02)
        if kept := min(self.basis.shape[1], len(sample)):
            _, strengths, axes = torch.svd_lowrank((sample - self.mean) / self.deviation, kept, niter=4)
            spreads = (strengths / len(sample) ** 0.5).clamp(min=0.1)
            self.basis[:, :kept] = (
                axes / (spreads * spreads.median()).sqrt()
            )  # half whitened: the first count more
        self.half().float()

    def forward(self, values: Tensor | Lookup) -> Tensor:
        if isinstance(values, Lookup):
            return self(values.table)[values.rows]
        standard = (values - self.mean) / self.deviation
        return (standard @ self.basis if self.basis.shape[1] else standard).clamp(-8, 8).half()


class Committee(Part):
    """`FOLDS` networks. A text that they were trained on is scored by the one that never saw it; others by all."""

    role_vocabulary: Tensor
    pair_vocabulary: Tensor

    def __init__(self, settings: dict[str, Any]) -> None:
        """`sizes` has the length of each key of values, and `names` those of the two vocabularies."""
        super().__init__(settings)
        self.recipe = recipe = Recipe(**settings["recipe"])
        for side, count in zip(("role", "pair"), settings["names"]):
            self.register_buffer(f"{side}_vocabulary", torch.zeros(count, dtype=torch.int32))
        sizes, sides = settings["sizes"], (recipe.role_values, recipe.pair_values)
        self.reductions = nn.ModuleDict(
            {key: Reduction(sizes[key], kept) for side in sides for key, kept in side.items()}
        )
        values = [sum(kept or sizes[key] for key, kept in side.items()) for side in sides]
        self.members = nn.ModuleList(
            Network(settings["names"], values, recipe.hidden, recipe.outputs) for _ in range(FOLDS)
        )

    def reduction(self, key: str) -> Reduction:
        return cast(Reduction, self.reductions[key])

    def inputs(self, evidence: Values) -> Inputs:
        """Evidence may be computed when it is first asked for, so it is fetched before going to the device."""
        return self._inputs({key: evidence[key] for key in self.recipe.reads})

    @on_device
    def _inputs(self, evidence: Values) -> Inputs:
        recipe, present = self.recipe, evidence["present"]

        def names(keys: Sequence[str], vocabulary: Tensor, shape: Sequence[int]) -> Tensor:
            hashes = torch.cat(
                [torch.zeros(*shape, 1, dtype=torch.int32), *(evidence[key] for key in keys)], -1
            )
            if not len(vocabulary):
                return torch.zeros_like(hashes)
            places = torch.searchsorted(vocabulary, hashes, out_int32=True).clamp_(max=len(vocabulary) - 1)
            return (places + 1) * (vocabulary[places] == hashes)

        def values(keys: Mapping[str, int], shape: Sequence[int]) -> Tensor:
            nothing = torch.zeros(*shape, 0, dtype=torch.float16)
            return torch.cat([nothing, *(self.reduction(key)(evidence[key]) for key in keys)], -1)

        return Inputs(
            names(recipe.role_names, self.role_vocabulary, present.shape[:1]),
            values(recipe.role_values, present.shape[:1]),
            names(recipe.pair_names, self.pair_vocabulary, present.shape),
            values(recipe.pair_values, present.shape),
            present,
        )

    def forward(self, inputs: Inputs, folds: Tensor) -> Tensor:
        """The outputs for each role and candidate, by the members that may score the role's fold."""
        if inputs.present.any() and (folds == UNKNOWN).all():
            return self._panel.mean(inputs)
        return vote(folds, lambda fold, rows: self.members[fold](inputs.rows(rows)))

    @cached_property
    def _panel(self) -> Panel:
        """It copies the weights, so it is made only when the committee is trained and on its device."""
        return Panel([cast(Network, member) for member in self.members])


def vote(folds: Tensor, member: Callable[[int, Tensor | slice], Tensor]) -> Tensor:
    """For each row, what the member that was trained without its fold gives or, if it is in none, their mean."""
    total, weights = None, torch.where(folds == UNKNOWN, 1 / FOLDS, 1.0)
    for fold, rows in _voters(folds):
        outputs = member(fold, rows)
        total = outputs.new_zeros(len(folds), *outputs.shape[1:]) if total is None else total
        total[rows] += outputs * weights[rows].view(-1, *[1] * (outputs.dim() - 1))
    return member(0, slice(None)) if total is None else total


def _voters(folds: Tensor) -> Iterator[tuple[int, Tensor | slice]]:
    for fold in range(FOLDS):
        rows = (folds == fold) | (folds == UNKNOWN)
        if rows.any():
            yield fold, slice(None) if rows.all() else rows


def log_shares(scores: Tensor, present: Tensor) -> Tensor:
    return scores.masked_fill(~present, ABSENT).log_softmax(1)
