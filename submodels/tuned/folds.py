"""Which fold of the training documents a text is in. The tuned parts share these folds."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import torch
from torch import Tensor

from ...annotate.part import Part
from ...data.passages import recognise


class Folds(Part):
    """Hashes of runs of words, each with its fold. A text is known by its words, and never by its name."""

    name = "folds"
    marks: Tensor
    numbers: Tensor

    def __init__(self, settings: dict[str, Any]) -> None:
        super().__init__(settings)
        self.register_buffer("marks", torch.zeros(settings["marks"], dtype=torch.int64))
        self.register_buffer("numbers", torch.zeros(settings["marks"], dtype=torch.int8))

    def of(self, words: Sequence[str]) -> Tensor:
        """Each token's fold, or `UNKNOWN` in a text that was not trained on."""
        return torch.from_numpy(recognise(words, self._index))

    @cached_property
    def _index(self) -> dict[int, int]:
        return dict(zip(self.marks.tolist(), self.numbers.tolist()))
