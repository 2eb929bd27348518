"""Short runs of the simulations that docs/intervals.md reports."""

import pytest

from arglink.analysis.weights.simulation import LARGE, SCENARIOS, control_trials, power_trials, trials


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_intervals_cover_the_truth_and_discoveries_are_true(scenario):
    found = trials(scenario, 5).mean()
    assert found["covered"] > 0.87 and found["thin_covered"] > 0.83  # five runs; the docs have more
    assert found["false"] <= 0.05
    if scenario == "one large difference":
        assert found["planted"] == pytest.approx(LARGE, abs=0.3) and found["discoveries"] > 10


def test_the_controls_detect_a_planted_difference():
    assert control_trials("one large difference", 1).iloc[0].tolist() == [True, True]


def test_a_difference_is_found_where_it_is_said_to_be_detectable():
    few, many = (power_trials(links, 2).query("true == 0.5") for links in (20, 500))
    assert (few["detectable"] > 0.5).all() and (few["q"] > 0.05).all()
    assert (many["detectable"] < 0.3).all() and (many["q"] <= 0.05).all()
