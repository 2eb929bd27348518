"""What loading a model does to Python's garbage collector."""

import gc
import sys
from threading import Event

import pytest

from arglink.batch import garbage


@pytest.mark.parametrize("own, imports", [(True, True), (True, False), (False, True)])
def test_only_our_own_process_is_frozen_and_only_after_imports(monkeypatch, own, imports):
    """A worker loads for each group. Were it frozen each time, its earlier documents would never be freed."""
    frozen = []
    monkeypatch.setattr(gc, "freeze", lambda: frozen.append(True))
    monkeypatch.setattr(garbage, "own_process", Event())
    if own:
        garbage.own_process.set()
    with garbage.loading():
        assert not gc.isenabled()
        if imports:
            monkeypatch.setitem(sys.modules, "newly_imported", garbage)
    assert gc.isenabled() and bool(frozen) == (own and imports)
