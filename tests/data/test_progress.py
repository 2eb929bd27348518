import sys
from functools import partial

import pytest

from arglink.data import progress


@pytest.mark.parametrize("terminal", [True, False])
def test_bars_are_drawn_only_on_a_terminal(monkeypatch, capsys, terminal):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    monkeypatch.setattr(progress, "tqdm", partial(without_delay, progress.tqdm))
    with progress.show_progress():
        assert list(progress.track(range(3), "counting")) == [0, 1, 2]
    assert bool(capsys.readouterr().err) == terminal


def without_delay(tqdm, *arguments, **options):
    return tqdm(*arguments, **options | {"delay": 0})
