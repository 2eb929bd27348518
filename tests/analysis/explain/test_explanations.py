import json

import numpy as np
import pandas as pd
import pytest
import shap
from matplotlib import pyplot
from synthetic import WEIGHTS, make_table
from workbench import with_candidateless_role

import arglink
from arglink import ArglinkError
from arglink.analysis.explain import shapley

SEVEN = {name: row | {"a": 0.5, "b": -0.7, "c": 0.2, "d": 1.0} for name, row in WEIGHTS.items()}


@pytest.fixture(scope="module")
def found():
    table = pd.concat([make_table(10, weights=SEVEN), make_table(10, weights=SEVEN, corpus="more", seed=1)])
    table = with_candidateless_role(table.assign(a=np.exp(table["a"])).reset_index(drop=True))
    return arglink.explain(corpus=table, model=arglink.fit(table))


def totals(explanation):
    return explanation.base_values + explanation.values.sum(-1)


def black_box(found, decision, read):
    """shap's own exact values, from nothing but the combiner's probabilities for changed raw scores."""
    rows, names = found.candidates(decision), list(found.combiner.submodels)

    def output(masks):
        copies = pd.concat([rows] * len(masks), ignore_index=True)
        copies["gap"] = np.arange(len(masks)).repeat(len(rows))
        copies[names] = np.where(masks.repeat(len(rows), 0) > 0, copies[names], found.background)
        shares = found.combiner.probabilities(copies).reshape(len(masks), -1)
        return read(shares, 1 - shares.sum(1))

    return shap.explainers.Exact(output, np.zeros((1, len(names))))(np.ones((1, len(names))), silent=True)[0]


def test_base_and_values_sum_to_the_models_output(found):
    decided = found.combiner.decide(found.table)
    assert decided["linked"].any() and not decided["linked"].all()
    assert totals(found.shap("probability")) == pytest.approx(decided["probability"].to_numpy(), abs=1e-5)
    assert totals(found.shap("no-link")) == pytest.approx(decided["no_link"].to_numpy(), abs=1e-5)
    odds = (decided["probability"] / decided["no_link"]).where(decided["candidate"] >= 0, 1)
    assert totals(found.shap("score")) == pytest.approx(np.log(odds).to_numpy(), abs=1e-5)


@pytest.mark.parametrize("linked", [True, False])
def test_values_agree_with_shaps_exact_explainer(found, linked):
    number = int(np.flatnonzero(found.decisions["linked"] == linked)[-1])
    questions = [
        (found.shap("score")[number], lambda p, none: np.log(p[:, 0] / none)),
        (found.shap("probability")[number], lambda p, none: p[:, 0]),
        (found.shap("no-link")[number], lambda p, none: none),
        (found.contrast(number, 1, 3), lambda p, none: np.log(p[:, 0] / p[:, 2])),
        (found.contrast(number, None, 2, scale="probability"), lambda p, none: none - p[:, 1]),
    ]
    for ours, read in questions:
        theirs = black_box(found, number, read)
        assert ours.values == pytest.approx(theirs.values, abs=1e-5)
        assert ours.base_values == pytest.approx(theirs.base_values, abs=1e-5)


def test_values_do_not_depend_on_how_roles_are_batched(found, monkeypatch):
    whole = found.parts("probability")
    monkeypatch.setattr(shapley, "CELLS", 3000)
    assert arglink.explain(corpus=found.table, model=found.combiner).parts("probability") == pytest.approx(
        whole
    )


def test_shaps_own_plots_take_the_explanations(found):
    pyplot.switch_backend("agg")
    plots = {shap.plots.beeswarm: found.shap(), shap.plots.waterfall: found.contrast(0, 1, 2)}
    for draw, explanation in {**plots, shap.plots.bar: found.shap("probability")[0]}.items():
        draw(explanation, show=False)
        assert any("salience" in label.get_text() for label in pyplot.gcf().axes[0].get_yticklabels())
        pyplot.close("all")


def test_a_candidate_is_named_by_rank_or_text(found):
    second = found.candidates(0)["filler"][2]
    assert found.contrast(0, second).values == pytest.approx(found.contrast(0, 2).values)
    for arguments, message in {
        (0, "Paris"): "no candidate 'Paris'",
        (1,): "it has 0",
        (-1,): "no decision",
    }.items():
        with pytest.raises(ArglinkError, match=message):
            found.contrast(*arguments)


def test_the_summary_shows_what_each_construction_leans_on(found):
    rows = found.summary().set_index(["construction", "submodel"])
    assert rows.loc[("nominal agent", "salience"), "low"] > rows.loc[("passive agent", "salience"), "high"]
    inside = (found.decisions["construction"] == "passive agent") & (found.decisions["candidate"] >= 0)
    mean = np.abs(found.shap().values[inside, 1]).mean()
    assert rows.loc[("passive agent", "narrative"), "importance"] == pytest.approx(mean)


@pytest.mark.parametrize("scale", ["score", "probability", "no-link"])
def test_records_are_json_for_every_decision(found, scale):
    records = json.loads(json.dumps(list(found.records(scale)), allow_nan=False))
    assert len(records) == 600 and records[1]["best"] is None
    assert all(r["base"] + sum(r["shap"].values()) == pytest.approx(r["output"]) for r in records)


def test_an_override_changes_the_weights_that_are_used(found, caplog):
    changed = arglink.explain(corpus=found.table, model=found.combiner, constructions=lambda role: "mine")
    assert changed.shap().base_values[0] == found.combiner.weights("", "made")[-1]
    assert "shared weights: mine" in caplog.text


@pytest.mark.parametrize("count", [0, 4, 22])
def test_feature_values_are_exact_for_pairwise_interactions(count):
    weights = np.random.default_rng(0).normal(size=(count, count))
    base, values, exact = shapley.feature_values(lambda kept: 3 + ((kept @ weights) * kept).sum(1), count)
    assert (base, exact) == (3, count < 22)
    assert values == pytest.approx((weights.sum(0) + weights.sum(1)) / 2)


def test_what_cannot_be_explained_is_refused(found):
    calls = {
        "either a text": lambda: arglink.explain(),
        "bare combiner": lambda: arglink.explain("Some text.", found.combiner),
        "lacks the columns gap": lambda: arglink.explain(corpus=found.table.drop(columns="gap")),
        "no scale 'odds'": lambda: found.shap("odds"),
        "holds no evidence": lambda: found.evidence(0),
    }
    for message, call in calls.items():
        with pytest.raises(ArglinkError, match=message):
            call()
