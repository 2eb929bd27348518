"""Corpora, starting points and split chains."""

import json

import numpy as np
import pandas as pd
import pytest
from synthetic import WEIGHTS, make_table

from arglink import ArglinkError, fit
from arglink.ensemble.combiner import objective
from arglink.ensemble.combiner.combiner import Combiner
from arglink.ensemble.combiner.fitting import Fit
from arglink.ensemble.combiner.likelihood import added_credit
from arglink.ensemble.combiner.thresholds import best_threshold

SPARING = {
    "nominal agent": WEIGHTS["nominal agent"] | {"deixis": 1.0, "bias": -5.0},
    "passive agent": WEIGHTS["passive agent"] | {"deixis": 1.0, "bias": -3.0},
}


@pytest.fixture(scope="module")
def two():
    sparing = make_table(40, 100, weights=SPARING, corpus="msamr", seed=1)
    return pd.concat([make_table(60, 100, corpus="openroles"), sparing], ignore_index=True)


@pytest.fixture(scope="module")
def combiner(two):
    return fit(two)


def test_a_corpus_has_its_own_weights_and_its_own_bias_for_each_construction(combiner):
    for corpus, true in {"openroles": WEIGHTS, "msamr": SPARING}.items():
        for construction, weights in true.items():
            assert combiner.weights(construction, corpus) == pytest.approx(list(weights.values()), abs=0.2)


def test_new_text_is_decided_as_one_corpus_is(two, combiner):
    rows = make_table(5, corpus="openroles", seed=2)
    for name in ("", "unheard of"):
        found = combiner.decide(rows.assign(corpus=name)).assign(corpus="openroles")
        pd.testing.assert_frame_equal(found, combiner.decide(rows))
    sparing, average = fit(two, new_text="msamr"), fit(two, new_text="")
    assert sparing.threshold() == sparing.threshold("msamr") != combiner.threshold()
    deixis = [one.weights("nominal agent")[2] for one in (combiner, average, sparing)]
    assert deixis == pytest.approx([0, 0.5, 1], abs=0.12)
    with pytest.raises(
        ArglinkError, match="no corpus 'gum' to serve new text; choose from: msamr, openroles"
    ):
        fit(two, new_text="gum")


def test_a_start_keeps_its_curves_and_steadies_a_small_corpus(combiner):
    small, true = make_table(2, 20, corpus="mine", seed=3), list(WEIGHTS["passive agent"].values())
    started, alone = fit(small, start=combiner), fit(small)
    scores = np.linspace(-4, 4, 27).reshape(9, 3)
    assert started.curves(scores) == pytest.approx(combiner.curves(scores))
    errors = [np.abs(one.weights("passive agent") - true)[:-1].sum() for one in (started, alone)]
    assert errors[0] < 0.7 * errors[1]


def test_enough_data_outweighs_the_start_and_may_bring_a_new_submodel(combiner):
    mine = {"nominal agent": {"salience": 0.5, "narrative": 0.4, "mine": 1.0, "bias": -1.0}}
    started = fit(make_table(50, 100, weights=mine, corpus="mine"), start=combiner)
    assert started.weights("nominal agent") == pytest.approx([0.5, 0.4, 1, -1], abs=0.12)
    kept = combiner.weights("passive agent")[1]
    assert started.weights("passive agent")[1] == pytest.approx(kept, abs=0.15)


def test_the_later_terms_survive_json_and_a_newer_format_is_refused(two, combiner):
    for one in (combiner, fit(two[:3000], start=combiner, prior=np.inf)):
        content = json.loads(json.dumps(one.to_json(), allow_nan=False))
        restored = Combiner.from_json(content)
        assert (restored.probabilities(two) == one.probabilities(two)).all()
        assert restored.to_json() == content and content["format"] == 2
    with pytest.raises(ArglinkError, match="needs a newer arglink"):
        Combiner.from_json(content | {"format": 3})


def test_a_candidate_is_taught_the_credit_that_it_adds():
    credit, owners = np.array([0.4, 1, 1, 0.5, 0.2, 0.7]), np.array([0, 0, 0, 3, 3, 3])
    assert added_credit(credit, owners) == pytest.approx([0.4, 0.6, 0, 0.5, 0, 0.2])


def split_chains(seed):
    """Each entity comes as two candidates with like scores, and both earn its credit."""
    whole = make_table(100, 100, seed=seed)
    table = whole.loc[whole.index.repeat(2)].reset_index(drop=True)
    table["candidate"] = table.index % 10
    names = ["salience", "narrative", "deixis"]
    table[names] += np.random.default_rng(seed).normal(0, 0.7, (len(table), 3))
    return table


def test_probability_is_expected_credit_when_chains_are_split():
    decisions = fit(split_chains(0)).decide(split_chains(1))
    bins = decisions.groupby(pd.cut(decisions["probability"], [0, 0.1, 0.2, 0.3, 0.5, 1]))
    assert bins["credit"].mean().to_numpy() == pytest.approx(bins["probability"].mean().to_numpy(), abs=0.07)


def test_the_threshold_serves_real_f1_when_probabilities_are_too_high():
    chance = np.random.default_rng(0)
    stated = chance.beta(1, 3, 20_000)
    credit = (chance.random(len(stated)) < stated**2).astype(float)

    def f1(cut):
        return 2 * credit[stated >= cut].sum() / ((stated >= cut).sum() + 5000)

    best = max(map(f1, np.linspace(0, 1, 101)))
    assert f1(best_threshold(stated, stated, 5000)) < best - 0.005 < f1(best_threshold(stated, credit, 5000))


def test_first_steps_on_some_roles_lead_to_the_same_fit(two, combiner, monkeypatch):
    monkeypatch.setattr(objective, "ROUGH", 3000)
    assert fit(two).weights("nominal agent") == pytest.approx(combiner.weights("nominal agent"), abs=0.02)


def test_a_constant_column_and_a_perfect_one_get_finite_weights():
    table = make_table(3)
    weights = fit(table.assign(flat=7.0, perfect=table["credit"]), ["flat", "perfect"]).weights(
        "nominal agent"
    )
    assert weights[0] == pytest.approx(0, abs=1e-3) and 1 < weights[1] < 10


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({}, {"prior": -1}, "0 or more"),
        ({}, {"submodels": []}, "at least one submodel"),
        ({"credit": 2.0}, {}, "not from 0 to 1"),
        ({"credit": 0.0}, {}, "nothing to learn from"),
    ],
)
def test_a_bad_request_is_refused(change, options, message):
    with pytest.raises(ArglinkError, match=message):
        fit(make_table(2).assign(**change), **options)


def test_a_step_that_would_undo_the_last_one_stops_halfway():
    made = Fit(make_table(4))
    point = objective.Point(made.objective, made.optimum.values / 2, made.objective.likelihood)
    given = point, made.optimum.trust, made.spreads(made.optimum.effects), *point.normal(made.optimum.trust)
    whole = objective._step(*given, np.inf)[0] - point.values
    for last, share in ((whole, 1), (-whole, 0.5)):
        assert objective._step(*given, np.inf, last)[0] - point.values == pytest.approx(share * whole)
