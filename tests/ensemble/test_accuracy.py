"""The shipped models' F1 on a small corpus of our own, so that a change in their results shows."""

from pathlib import Path

import pytest

import arglink
from arglink.analysis.evaluation.outcomes import decision_outcomes
from arglink.analysis.evaluation.scoring import SETTINGS, score

CORPUS = Path(__file__).parents[2] / "examples" / "corpus" / "data" / "train" / "tales"
PINNED = {"default": [0.529, 0.786], "large": [0.611, 0.786], "model1": [0.556, 0.714]}


@pytest.mark.parametrize("name", PINNED)
def test_f1_is_as_it_was_when_the_weights_were_shipped(name):
    model = arglink.load(name, precision="float32")
    decided = model.combiner.decide(arglink.score_table(CORPUS, model))
    found = [score(decision_outcomes(decided, setting), setting=setting).f1 for setting in SETTINGS]
    assert found == pytest.approx(PINNED[name], abs=0.01)
