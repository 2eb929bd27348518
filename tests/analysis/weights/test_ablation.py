from functools import partial

import numpy as np
import pandas as pd
import pytest
from synthetic import WEIGHTS, make_table

import arglink
from arglink import ArglinkError
from arglink.analysis.evaluation.outcomes import decision_outcomes
from arglink.analysis.evaluation.scoring import score
from arglink.analysis.weights.held_out import Variant, shuffle_constructions, zero
from arglink.ensemble.training.folds import held_out_decisions


@pytest.fixture(scope="module")
def table():
    return make_table(24)


@pytest.fixture(scope="module")
def rows(table):
    return arglink.ablate(table, folds=3).set_index(["variant", "method", "setting", "measure"]).sort_index()


def test_leaving_out_a_submodel_costs_only_if_it_matters(rows):
    for method in ("refitted", "zeroed"):
        lost, idle = (
            rows.loc[f"without {name}", method, "link-only", "f1"] for name in ("salience", "deixis")
        )
        assert lost["difference_high"] < 0 and lost["p"] <= lost["q"] < 0.01
        assert idle["difference_low"] <= 0 <= idle["difference_high"] and idle["p"] > 0.05
        assert rows.loc["without salience", method, "full", "log loss"]["difference_low"] > 0


def test_a_refit_is_the_cross_validation_of_the_subset(table, rows):
    decisions = held_out_decisions(table, partial(arglink.fit, submodels=["narrative", "deixis"]), folds=3)
    row = rows.loc["without salience", "refitted", "full", "f1"]
    assert row["value"] == pytest.approx(score(decision_outcomes(decisions)).f1)
    assert row["difference"] == pytest.approx(
        row["value"] - rows.loc["full", "refitted", "full", "f1"]["value"]
    )
    assert "without salience,refitted|setting:full" in row["signature"]


def test_a_twin_makes_up_for_a_submodel_only_when_refitted(table):
    subset = ["salience", "narrative", "deixis"]
    rows = arglink.ablate(table.assign(twin=table["salience"]), subsets=[subset], folds=3)
    loss = rows.query("variant == 'without twin' and measure == 'log loss'").set_index("method")
    assert abs(loss["difference"]["refitted"]) < 0.02 < loss["difference_low"]["zeroed"]


def test_presets_name_each_variant_once():
    presets = [
        "all-subsets",
        "one-alone",
        "no-construction-weights",
        "no-corpus-weights",
        "shuffled-constructions",
    ]
    rows = arglink.ablate(make_table(4), presets=presets, folds=2).query("measure == 'log loss'")
    methods = rows.groupby("variant")["method"].agg(list)
    assert len(methods) == 10 and methods["only deixis"] == methods["no corpus weights"] == [
        "refitted",
        "zeroed",
    ]
    assert methods["shuffled constructions"] == methods["full"] == ["refitted"]


def test_a_seed_decides_the_result():
    run = partial(arglink.ablate, make_table(6), presets="no-corpus-weights", methods="zeroed", folds=2)
    both = run(seeds=[0, 1])
    pd.testing.assert_frame_equal(both[both["seed"] == 1].reset_index(drop=True), run(seeds=[1]))
    assert both.query("variant == 'full' and measure == 'log loss'")["value"].nunique() == 2


def test_more_training_data_is_used_and_not_scored(table):
    small = make_table(2, 12, corpus="small", seed=3)
    run = partial(arglink.ablate, small, subsets=["salience"], methods="zeroed", folds=2)
    alone, helped = run().iloc[2], run(also_train=table).iloc[2]
    assert helped["value"] < alone["value"] and helped["signature"].startswith("data:small:")
    with pytest.raises(ArglinkError, match="both trained on and scored"):
        run(also_train=small)


def test_a_shuffle_keeps_roles_whole_and_corpora_as_mixed_as_they_were(table):
    both = pd.concat([table, make_table(2, corpus="more").assign(construction="other")], ignore_index=True)
    shuffled = shuffle_constructions(both, 0)
    assert 0.3 < np.mean(shuffled["construction"] != both["construction"]) < 0.7
    assert shuffled.groupby(["corpus", "document", "gap"])["construction"].nunique().max() == 1
    assert shuffled.value_counts(["corpus", "construction"]).equals(
        both.value_counts(["corpus", "construction"])
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"subsets": [["cloze"]]}, "no submodel 'cloze'; choose from: salience"),
        ({"subsets": [[]]}, "at least one submodel"),
        ({"presets": ["some"]}, "no preset 'some'"),
        ({"seeds": []}, "one seed"),
        ({"folds": 99}, "cannot make 99 folds"),
    ],
)
def test_a_bad_request_is_refused(table, options, message):
    with pytest.raises(ArglinkError, match=message):
        arglink.ablate(table, **options)


def test_one_fold_scores_a_dev_set_by_a_fit_to_other_corpora(table):
    dev = make_table(8, corpus="dev", seed=4)
    rows = arglink.ablate(dev, subsets=["salience"], also_train=table, folds=1)
    expected = score(decision_outcomes(arglink.fit(table).decide(dev))).f1
    assert rows["value"][0] == pytest.approx(expected)
    with pytest.raises(ArglinkError, match="both trained on and scored"):
        arglink.ablate(dev, also_train=dev, folds=1)


def test_model_labels_and_peoples_are_scored_apart():
    noise = {name: dict.fromkeys(row, 0.0) for name, row in WEIGHTS.items()}
    both = pd.concat([make_table(10), make_table(10, weights=noise, corpus="openroles", seed=1)])
    rows = arglink.ablate(both, presets="priors", methods="refitted", folds=2).query("setting == 'link-only'")
    f1 = rows.set_index(["variant", "labels"])["value"]
    assert f1["full", "model"] < 0.3 < 0.45 < f1["full", "people"]
    assert {"no construction weights", "prior 0.05", "no pooling"} <= set(rows["variant"])


def test_exclusion_is_ablated_with_its_step_and_the_full_row_is_the_models_own():
    train, dev = (
        make_table(10, corpus=corpus, seed=seed)
        .rename(columns={"deixis": "exclusion"})
        .assign(predicate_from=lambda rows: rows["gap"] // 6)
        for seed, corpus in enumerate(["train", "dev"])
    )

    def f1(combiner):
        return score(decision_outcomes(combiner.decide(dev))).f1

    whole, rest = arglink.fit(train), ("salience", "narrative")
    decided = whole.decide(dev)
    assert (~decided["linked"] & (decided["probability"] > whole.threshold())).sum() > 10
    rows = arglink.ablate(dev, subsets=[rest], also_train=train, folds=1)
    values = rows.query("setting == 'full' and measure == 'f1'")["value"].tolist()
    zeroed = zero(whole, Variant(rest))
    assert values == pytest.approx([f1(whole), f1(arglink.fit(train, rest)), f1(zeroed)])
    decided = zeroed.decide(dev)
    assert decided["linked"].equals(decided["probability"] >= zeroed.threshold())
    with pytest.raises(ArglinkError, match="lacks the columns entity"):
        whole.decide(dev.drop(columns="entity"))
