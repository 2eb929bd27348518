import json
import math

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import approx_fprime
from synthetic import WEIGHTS, make_table

from arglink import ArglinkError, fit, read_table, with_constructions, write_table
from arglink.analysis.evaluation.outcomes import decision_outcomes
from arglink.ensemble import table as tables
from arglink.ensemble.combiner.combiner import Combiner
from arglink.ensemble.combiner.fitting import Fit
from arglink.ensemble.combiner.objective import Point
from arglink.ensemble.combiner.thresholds import best_threshold
from arglink.ensemble.constructions import CONSTRUCTIONS
from arglink.ensemble.training.folds import assign_folds, held_out_decisions


@pytest.fixture(scope="module")
def large():
    return make_table(documents=100, roles=200)


@pytest.fixture(scope="module")
def combiner(large):
    return fit(large)


def test_training_recovers_known_weights(combiner):
    for construction, weights in WEIGHTS.items():
        assert combiner.weights(construction, "made") == pytest.approx(list(weights.values()), abs=0.1)


def test_training_recovers_a_corpus_term():
    shifted = {name: row | {"narrative": row["narrative"] + 0.7} for name, row in WEIGHTS.items()}
    table = pd.concat([make_table(50, 200), make_table(50, 200, weights=shifted, corpus="other", seed=1)])
    difference = np.subtract(*(fit(table).by_corpus[name] for name in ("other", "made")))
    assert difference == pytest.approx([0, 0.7, 0, 0], abs=0.12)


def test_weights_do_not_depend_on_a_submodels_scale(large, combiner):
    rescaled = fit(large.assign(salience=large["salience"] * 1000 - 50))
    assert rescaled.weights("nominal agent") == pytest.approx(combiner.weights("nominal agent"), abs=0.02)


def test_curves_increase_and_are_standardised(large, combiner):
    values = combiner.curves(large[list(combiner.submodels)].to_numpy())
    assert values.mean(0) == pytest.approx(0, abs=1e-3)
    assert values.std(0) == pytest.approx(1, abs=1e-3)
    assert (np.diff(combiner.curves(np.linspace(-9, 9, 50)[:, None]), axis=0) > 0).all()


def test_probabilities_are_calibrated_on_new_data(combiner):
    decisions = combiner.decide(make_table(250, 200, seed=5))
    bins = decisions.groupby(pd.cut(decisions["probability"], [0, 0.1, 0.3, 0.5, 0.7, 1]))
    assert bins["credit"].mean().to_numpy() == pytest.approx(bins["probability"].mean().to_numpy(), abs=0.04)


def test_the_gradient_is_that_of_the_loss():
    table = make_table(3, 10)
    table.loc[table["recoverable"] & (table["candidate"] == 1), "credit"] = 0.5
    made, rng = Fit(table), np.random.default_rng(0)
    objective, values = made.objective, rng.normal(0, 0.3, len(made.optimum.values))
    numeric = approx_fprime(
        values, lambda v: Point(objective, v, objective.likelihood).found.losses.sum(), 2e-3
    )
    curvature, pull = Point(objective, values, objective.likelihood).normal(np.ones(2))
    assert curvature @ values - pull == pytest.approx(numeric, abs=0.03)


def test_a_thin_construction_falls_back_on_the_shared_weights_where_the_others_agree():
    table = make_table(60, weights=dict.fromkeys(CONSTRUCTIONS[:6], WEIGHTS["nominal agent"]))
    table.loc[(table["document"] == "doc000") & (table["gap"] < 3), "construction"] = "rare"
    pooled, alone = (fit(table, prior=prior) for prior in (None, math.inf))
    assert pooled.weights("rare")[:-1] == pytest.approx(pooled.shared[:-1], abs=0.05)
    assert abs(alone.weights("rare") - alone.shared)[:-1].max() > 0.5
    assert (pooled.weights("unseen") == pooled.shared).all()


def test_decisions_read_no_label(large, combiner):
    bare = combiner.decide(large.drop(columns=list(tables.LABELS)))
    pd.testing.assert_frame_equal(bare, combiner.decide(large).drop(columns=list(tables.LABELS)))


def test_a_role_without_candidates_is_never_linked(combiner):
    table = make_table(1, 2).iloc[4:].copy()
    table.loc[4, "candidate"] = -1
    decisions = combiner.decide(table, always_link=True)
    assert decisions["linked"].tolist() == [False, True]
    assert decisions["no_link"].iloc[0] == 1


def test_an_empty_table_gives_no_decisions(combiner):
    assert combiner.decide(make_table(1, 1).iloc[:0]).empty


def test_the_threshold_is_half_the_best_expected_f1():
    assert best_threshold(*[np.array([0.1, 0.9, 0.6])] * 2, 2) == pytest.approx(1.5 / 4)


def test_a_combiner_survives_json(large, combiner):
    restored = Combiner.from_json(json.loads(json.dumps(combiner.to_json())))
    assert (restored.probabilities(large) == combiner.probabilities(large)).all()


def test_twins_share_a_fold():
    table = make_table(10, 2)
    table["document"] = table["document"].replace({f"doc00{n + 5}": f"doc00{n}-alt" for n in range(5)})
    folds = assign_folds(table)
    assert (folds[:50] == folds[50:]).all()
    assert set(folds) == set(range(5))


def test_a_folds_labels_do_not_reach_its_decisions():
    table = make_table()
    inside = assign_folds(table) == 0
    blinded = table.assign(credit=table["credit"] * ~inside, recoverable=table["recoverable"] & ~inside)
    before, after = (
        held_out_decisions(t).query("fold == 0")[["probability", "linked"]] for t in (table, blinded)
    )
    pd.testing.assert_frame_equal(before, after)


def test_a_document_cannot_be_trained_on_and_scored():
    with pytest.raises(ArglinkError, match="made/doc000 would be both"):
        held_out_decisions(make_table(), also_train=make_table(1))


def test_outcomes_credit_only_links(large, combiner):
    decisions = combiner.decide(large, threshold=1.0)
    assert decision_outcomes(decisions)["credit"].sum() == 0
    assert decision_outcomes(decisions, "link-only")["credit"].sum() == decisions["credit"].sum() > 0


def test_a_taxonomy_renames_constructions_and_sees_no_label():
    table = with_constructions(make_table(2, 3), lambda role: f"{role.gap} {hasattr(role, 'recoverable')}")
    assert table["construction"].tolist() == [f"{gap} False" for gap in (0, 1, 2) for _ in range(5)] * 2


def test_a_table_survives_parquet_and_a_damaged_or_newer_one_is_refused(tmp_path, monkeypatch):
    table, path = make_table(2, 3), tmp_path / "scores.parquet"
    write_table(table, path)
    pd.testing.assert_frame_equal(read_table(path), table)
    monkeypatch.setattr(tables, "FORMAT", 0)
    with pytest.raises(ArglinkError, match="format 1, which needs a newer"):
        read_table(path)
    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(ArglinkError, match="scores.parquet is damaged"):
        read_table(path)
