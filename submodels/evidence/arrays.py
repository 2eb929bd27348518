"""Evidence as arrays: named features become hashes, so that they can be stored before any vocabulary is known."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, repeat
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np
import torch
from torch import Tensor


class Lookup(NamedTuple):
    """Vectors that many places share: `table[rows]`."""

    table: Tensor
    rows: Tensor


Values = Mapping[str, Any]
"""Each is a `Tensor` or a `Lookup`, with a row for each role and, if it is about candidates, a column for each."""


def hashed(rows: Sequence[Sequence[str]], width: int) -> Tensor:
    """A row of `width` hashes for each row of names. Shorter rows end in zeros, and longer ones are cut."""
    names = chain.from_iterable(
        row if len(row) == width else [*row, *repeat("", width)][:width] for row in rows
    )
    hashes = np.fromiter(map(crc32, map(str.encode, names)), np.uint32, len(rows) * width)
    return torch.from_numpy(hashes.view(np.int32).reshape(len(rows), width))


def by_candidate(flat: Tensor, counts: Iterable[int], width: int) -> Tensor:
    """Rows that follow each other, as a row for each count, filled up with zeros to `width` columns."""
    present = torch.arange(width) < torch.tensor(list(counts), dtype=torch.long)[:, None]
    return flat.new_zeros(*present.shape, *flat.shape[1:]).index_put_((present,), flat)
