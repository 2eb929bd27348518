"""Putting small pieces of work together."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")


def in_groups(items: Iterable[T], size: Callable[[T], float], most: float) -> Iterator[list[T]]:
    """Runs of items whose sizes sum to at most `most`. A larger item is alone, and a full group is given at once."""
    group: list[T] = []
    total = 0.0
    for item in items:
        own = size(item)
        if group and total + own > most:
            yield group
            group, total = [], 0
        group.append(item)
        total += own
        if total >= most:
            yield group
            group, total = [], 0
    if group:
        yield group
