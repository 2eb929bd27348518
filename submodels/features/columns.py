"""Named features in columns: each distinct name is spelt out once, and not once for each candidate."""

from collections.abc import Iterable, Sequence
from typing import Any
from zlib import crc32

import numpy as np


class Feature:
    """A name for each candidate: a template, filled from one place in each column. An empty name is no feature."""

    def __init__(self, template: str, *columns: np.ndarray | Sequence[Any]) -> None:
        self.template = template
        self.columns = [column.tolist() if isinstance(column, np.ndarray) else column for column in columns]

    def names(self) -> list[str]:
        return list(map(self.template.format, *self.columns))

    def hashes(self) -> np.ndarray:
        rows = list(zip(*self.columns))
        known = {row: crc32(self.template.format(*row).encode()) for row in set(rows)}
        return np.fromiter(map(known.__getitem__, rows), np.uint32, len(rows)).view(np.int32)


def names_by_candidate(features: Sequence[Feature]) -> list[list[str]]:
    return [list(filter(None, row)) for row in zip(*(feature.names() for feature in features))]


def objects(values: Iterable[Any]) -> np.ndarray:
    """A column of any values, which stay as they are."""
    return np.fromiter(values, object)


def or_none(present: np.ndarray, values: np.ndarray) -> np.ndarray:
    return np.where(present, values, np.array(None))
