"""What one corpus adds to a network's scores: a weight for each of a few coarse features, and for some values.

People labelled too few links for a network to learn their habits from, but enough for these.
"""

from typing import Any, NamedTuple

import torch
from torch import Tensor

from ...data.passages import UNKNOWN

Offsets = dict[str, list[Any]]
"""`names` has the features' hashes, in order. `weights` has a row that was fitted without each fold."""


class Terms(NamedTuple):
    """Each has a row for each role, and a column for each choice."""

    start: Tensor
    names: Tensor
    values: Tensor

    def places(self, hashes: Tensor) -> Tensor:
        """Each name's place among sorted hashes, from 1, or else 0."""
        places = torch.searchsorted(hashes, self.names.contiguous()).clamp_(max=len(hashes) - 1)
        return (places + 1) * (hashes[places] == self.names)

    def total(self, places: Tensor, weights: Tensor) -> Tensor:
        """`weights` has a row for each role: first for the names, and then for the values."""
        of_names, of_values = weights.tensor_split([weights.shape[1] - self.values.shape[2]], 1)
        named = torch.nn.functional.pad(of_names, (1, 0)).gather(1, places.flatten(1)).view_as(places)
        return self.start + named.sum(-1) + (self.values * of_values[:, None]).sum(-1)


def adjusted(offsets: Offsets | None, terms: Terms, folds: Tensor) -> Tensor:
    """A text that was trained on gets the weights that were fitted without its fold, and any other their mean."""
    if not offsets:
        return terms.start
    weights = torch.tensor(offsets["weights"])
    own = torch.where(folds[:, None] == UNKNOWN, weights.mean(0), weights[folds.long()])
    return terms.total(terms.places(torch.tensor(offsets["names"], dtype=torch.int32)), own)
