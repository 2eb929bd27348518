"""Attention in a pass that holds several texts. Each attends only to itself, just as if it were alone."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

START, END, MASK = 0, 2, 50264


class Probe(NamedTuple):
    """A few pieces, one of them the mask, that stand in for those of a pass from `first` on."""

    first: int
    ids: tuple[int, ...]


class Memory(NamedTuple):
    """What a pass leaves for probes."""

    texts: list[slice]
    layers: list[tuple[Tensor, Tensor]]
    """The keys and values of each."""


def texts_in(ids: Sequence[int]) -> list[slice]:
    """A text runs from one `START` to the next."""
    starts = [0, *(place for place, piece in enumerate(ids) if place and piece == START)]
    return list(map(slice, starts, [*starts[1:], len(ids)]))


def attend(query: Tensor, key: Tensor, value: Tensor, bias: Tensor | None = None) -> Tensor:
    return functional.scaled_dot_product_attention(query[None], key[None], value[None].contiguous(), bias)[0]


def attend_within(texts: Sequence[slice], query: Tensor, key: Tensor, value: Tensor) -> Tensor:
    return joined([attend(query[:, text], key[:, text], value[:, text]) for text in texts])


def joined(parts: Sequence[Tensor]) -> Tensor:
    return parts[0] if len(parts) == 1 else torch.cat(list(parts), 1)


class Sight:
    """What the probes of one text see: the text without what each replaces, and none of each other."""

    def __init__(self, probes: Sequence[Probe], text: slice, row: int, device: torch.device) -> None:
        self.ids = torch.tensor([piece for probe in probes for piece in probe.ids])
        self.text, self.rows = text, slice(row, row + len(self.ids))
        firsts = torch.tensor([probe.first - text.start for probe in probes])
        lengths = torch.tensor([len(probe.ids) for probe in probes])
        owners = torch.arange(len(probes)).repeat_interleave(lengths)
        self.positions = torch.arange(len(owners)) + (firsts + lengths - lengths.cumsum(0))[owners]
        places = torch.arange(text.stop - text.start)
        apart = (places < firsts[:, None]) | (places >= (firsts + lengths)[:, None])
        sees = torch.cat([apart[owners], owners[:, None] == owners], 1)
        self.bias = torch.where(sees, 0.0, -1e9).to(device)
        self.masks = (self.ids == MASK).nonzero()[:, 0].to(device)

    def attend(
        self, projected: Sequence[Tensor], earlier: Sequence[Tensor], *, masks_only: bool
    ) -> tuple[Tensor, Tensor]:
        """The output of attention, and the masks' shares for each piece of the whole pass."""
        query, *own = (part[:, self.rows] for part in projected)
        keys, values = (torch.cat([read[:, self.text], new], 1) for read, new in zip(earlier, own))
        shares = torch.baddbmm(
            self.bias[self.masks], query[:, self.masks], keys.mT, alpha=query.shape[-1] ** -0.5
        ).softmax(-1)
        start, stop = self.text.start, self.text.stop
        return (
            shares @ values if masks_only else attend(query, keys, values, self.bias),
            functional.pad(shares[..., : stop - start], (start, earlier[0].shape[1] - stop)),
        )


def sights(probes: Sequence[Probe], texts: Sequence[slice], device: torch.device) -> list[Sight]:
    starts, found = [text.start for text in texts], list[Sight]()
    for number, own in groupby(probes, lambda probe: bisect_right(starts, probe.first) - 1):
        found.append(Sight(list(own), texts[number], found[-1].rows.stop if found else 0, device))
    return found
