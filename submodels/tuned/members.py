"""The network of every tuned part: alone, as it is trained, and side by side with the others of its committee."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding_bag, gelu

from ...annotate.devices import CPU
from ...annotate.part import drop_out

PAIRS = 2048
"""Those that a panel scores at a time on the CPU, so that their states stay in its cache."""
Layer = Callable[[Tensor], Tensor]


class Inputs(NamedTuple):
    """A row for each role. `pair_names`, `pair_values` and `present` have a column for each candidate."""

    role_names: Tensor
    role_values: Tensor
    pair_names: Tensor
    pair_values: Tensor
    present: Tensor

    def rows(self, index: Tensor | slice) -> "Inputs":
        return Inputs(*(tensor[index] for tensor in self))


class Layers(ABC):
    """The role's hidden state shifts and gates each candidate's, and two layers follow."""

    role: Layer
    gated: Layer
    deeper: Layer
    output: Layer

    @abstractmethod
    def read_roles(self, inputs: Inputs, rate: float) -> Tensor: ...

    @abstractmethod
    def read_pairs(self, inputs: Inputs, rate: float) -> Tensor: ...

    def outputs(self, inputs: Inputs, rate: float = 0.0) -> Tensor:
        """For each role and candidate. `rate` is that of dropout."""
        role = self.read_roles(inputs, rate)
        shift, gate = self.role(drop_out(gelu(role) + role, rate / 2)).unsqueeze(-2).chunk(2, -1)
        pair = self.read_pairs(inputs, rate)
        hidden = gelu(pair + shift + gate * self.gated(pair))
        hidden = hidden * drop_out(torch.ones_like(shift), rate / 2) if rate else hidden
        return self.output(hidden + gelu(self.deeper(hidden)))


class Network(nn.Module, Layers):
    """One member of a committee."""

    def __init__(self, names: Sequence[int], values: Sequence[int], hidden: int, outputs: int) -> None:
        super().__init__()
        self.role_names, self.pair_names = (
            nn.EmbeddingBag(count + 1, hidden, mode="sum", padding_idx=0) for count in names
        )
        self.role_values, self.pair_values = (
            nn.Parameter(torch.randn(count, hidden) * 0.02) for count in values
        )
        self.role, self.gated = nn.Linear(hidden, 2 * hidden), nn.Linear(hidden, hidden)
        self.deeper, self.output = nn.Linear(hidden, hidden), nn.Linear(hidden, outputs)
        self.dropout = 0.0
        for table in (self.role_names, self.pair_names):
            nn.init.normal_(table.weight, std=0.03)

    def forward(self, inputs: Inputs) -> Tensor:
        return self.outputs(inputs, self.dropout * self.training)

    def read_roles(self, inputs: Inputs, rate: float) -> Tensor:
        names = inputs.role_names
        names = names * (torch.rand(names.shape) >= rate / 2) if rate else names
        return self.role_names(names) + drop_out(inputs.role_values.float(), rate) @ self.role_values

    def read_pairs(self, inputs: Inputs, rate: float) -> Tensor:
        pair = self.pair_names(inputs.pair_names.flatten(0, 1)).unflatten(0, inputs.present.shape)
        kept = drop_out(
            torch.ones(len(pair), 1, inputs.pair_values.shape[2]), rate
        )  # alike for a role's candidates
        return pair + (inputs.pair_values * kept) @ self.pair_values


class Panel(Layers):
    """Trained members as one wide network, which is quicker than each in turn. Its states have a row for each."""

    def __init__(self, members: Sequence[Network]) -> None:
        self.size, states = len(members), [member.state_dict() for member in members]
        weights = {name: [state[name] for state in states] for name in states[0]}
        self.role_names, self.pair_names, self.role_values, self.pair_values = (
            torch.cat(weights[name], 1)
            for name in ("role_names.weight", "pair_names.weight", "role_values", "pair_values")
        )
        self.role_names[0] = self.pair_names[0] = 0  # `padding_idx` would rule out torch's quick kernel
        self.role, self.gated, self.deeper, self.output = (
            partial(
                _linear_each, torch.stack(weights[f"{name}.weight"]), torch.stack(weights[f"{name}.bias"])
            )
            for name in ("role", "gated", "deeper", "output")
        )

    def mean(self, inputs: Inputs) -> Tensor:
        """Of the members' outputs. It is 0 in a column where no role has a candidate."""
        columns = inputs.present.any(0)
        if not columns.all():
            found = self.mean(Inputs(*inputs[:2], *(tensor[:, columns] for tensor in inputs[2:])))
            whole = found.new_zeros(*inputs.present.shape, found.shape[2])
            whole[:, columns] = found
            return whole
        count = len(inputs.present)
        step = max(PAIRS // len(columns), 1) if columns.device == CPU else count
        blocks = (inputs.rows(slice(first, first + step)) for first in range(0, count, step))
        return torch.cat([self.outputs(block).mean(0) for block in blocks])

    def read_roles(self, inputs: Inputs, rate: float) -> Tensor:
        named = _summed(inputs.role_names, self.role_names)
        return self._by_member(named, inputs.role_values, self.role_values)

    def read_pairs(self, inputs: Inputs, rate: float) -> Tensor:
        named = _summed(inputs.pair_names, self.pair_names)
        return self._by_member(named, inputs.pair_values, self.pair_values)

    def _by_member(self, named: Tensor, values: Tensor, weights: Tensor) -> Tensor:
        states = named.flatten(0, -2).addmm_(values.flatten(0, -2).float(), weights)
        return states.view(*named.shape[:-1], self.size, -1).movedim(-2, 0).contiguous()


def _linear_each(weights: Tensor, biases: Tensor, states: Tensor) -> Tensor:
    return torch.baddbmm(biases[:, None], states.flatten(1, -2), weights.mT).unflatten(1, states.shape[1:-1])


def _summed(names: Tensor, table: Tensor) -> Tensor:
    return embedding_bag(names.flatten(0, -2), table, mode="sum").unflatten(0, names.shape[:-1])
