"""Progress bars. The library is silent; the command line turns them on."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

from tqdm import tqdm

T = TypeVar("T")
_shown = ContextVar("progress_shown", default=False)


@contextmanager
def show_progress() -> Iterator[None]:
    """Draw progress bars for long work on standard error, if that is a terminal.

    Returns:
        A context manager. The bars are drawn inside its block.

    Example:
        with arglink.show_progress():
            table = arglink.score_table("examples/corpus/data/train/tales")
    """
    token = _shown.set(True)
    try:
        yield
    finally:
        _shown.reset(token)


def progress_shown() -> bool:
    return _shown.get() and sys.stderr.isatty()


def track(items: Iterable[T], description: str, total: int | None = None) -> Iterable[T]:
    """Yield the items, with a bar once the loop has lasted two seconds, if standard error is a terminal."""
    if not progress_shown():
        return items
    return tqdm(items, description, total=total, delay=2, mininterval=1, leave=False)
