"""Sparing Python's garbage collector the half a million objects that torch, spaCy and a model consist of."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event

own_process = Event()
"""Set by the command and by its workers. Another program's objects must not be put out of the collector's reach."""


@contextmanager
def loading() -> Iterator[None]:
    """Loading makes no garbage, so none is looked for. In our own process, what was imported is never searched."""
    collecting, modules = gc.isenabled(), len(sys.modules)
    gc.disable()
    try:
        yield
    finally:
        if own_process.is_set() and len(sys.modules) > modules:
            gc.freeze()
        if collecting:
            gc.enable()
