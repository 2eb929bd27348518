import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from synthetic import WEIGHTS, make_table
from workbench import saved_model

import arglink
from arglink import ArglinkError
from arglink.analysis.evaluation.uncertainty import q_values
from arglink.analysis.weights.estimation import estimate
from arglink.analysis.weights.study import FILE, write_study


@pytest.fixture(scope="module")
def table():
    table = make_table(40, 40)
    rare = (table["gap"] == 0) & (table["document"] < "doc005")
    table.loc[rare, "construction"] = "adjectival oblique"
    return table


@pytest.fixture(scope="module")
def found(table):
    return arglink.weights(table, resamples=30)


@pytest.fixture
def stored(tmp_path):
    table = make_table(6)
    model = saved_model(tmp_path, table)
    write_study(model, table, model.folder, 5, 0)
    return model, table


def test_the_table_has_the_weights_counts_and_thin_cells(table, found):
    cells = found.table
    assert list(cells)[:6] == ["construction", "submodel", "weight", "low", "high", "n"]
    assert (
        len(cells) == 9 and (cells["low"] < cells["weight"]).all() and (cells["weight"] < cells["high"]).all()
    )
    assert (
        cells.groupby("construction")["n"].first().to_dict()
        == (table["construction"].value_counts() / 5).to_dict()
    )
    assert set(cells.loc[cells["thin"], "construction"]) == {"adjectival oblique"}
    assert found.biases["weight"].tolist() == [
        found.combiner.weights(c)[-1] for c in found.biases["construction"]
    ]


def test_intervals_allow_for_documents():
    """Copies of a document's roles add nothing, though as many independent roles would halve the interval."""
    once = make_table(20, 40)
    copies = pd.concat([once.assign(gap=once["gap"] + 40 * n) for n in range(4)], ignore_index=True)
    first, second = (estimate(table).table.eval("high - low").mean() for table in (once, copies))
    assert second == pytest.approx(first, rel=0.2)


def test_contrasts_find_the_true_differences_and_no_other(found):
    rows = found.contrasts("nominal agent", "passive agent").set_index("submodel")
    assert rows.loc["salience", "low"] > 0 > rows.loc["narrative", "high"]
    assert (rows["q"] < 0.05).to_dict() == {"salience": True, "narrative": True, "deixis": False}
    assert ((rows["p"] < 0.05) == (rows["low"] * rows["high"] > 0)).all()


def test_thin_constructions_are_contrasted_only_by_name(found):
    assert len(found.contrasts()) == 3
    assert found.contrasts("adjectival oblique", submodel="salience")["thin"].tolist() == [True, True]
    with pytest.raises(ArglinkError, match="no construction 'nominal'; choose from: passive agent"):
        found.contrasts("nominal", "passive agent")


def test_q_values_pass_over_missing_tests():
    assert q_values([0.04, np.nan, 0.01, 0.03]) == pytest.approx([0.04, np.nan, 0.03, 0.04], nan_ok=True)
    assert np.isnan(q_values([np.nan])).all()


def test_controls_answer_to_weights_that_differ_and_not_to_biases(found):
    def losses(weights):
        return weights.controls.query("measure == 'log loss' and variant != 'full'")

    assert losses(found)["variant"].tolist() == ["no construction weights", "shuffled constructions"]
    assert (losses(found)["difference_low"] > 0).all()
    alike = make_table(
        40, weights={name: WEIGHTS["nominal agent"] | {"bias": -n} for n, name in zip((1, 4), WEIGHTS)}
    )
    assert (losses(arglink.weights(alike, resamples=2))["difference"].abs() < 0.01).all()


def test_weights_by_corpus():
    other = {name: row | {"deixis": 1.5} for name, row in WEIGHTS.items()}
    table = pd.concat([make_table(), make_table(weights=other, corpus="talk", seed=1)])
    found = arglink.weights(table, resamples=10, controls=False)
    deixis = found.corpora.query("submodel == 'deixis'").set_index("corpus")
    assert deixis.loc["made", "high"] < deixis.loc["talk", "low"]
    assert deixis["n"].to_dict() == {"(shared)": 1200, "made": 600, "talk": 600}
    assert found.counts.groupby("corpus")["n"].sum().tolist() == [600, 600]


def test_curves_increase_inside_their_bands(found):
    for _, curve in found.curves.groupby("submodel"):
        assert (curve["value"].diff()[1:] > 0).all() and curve["value"].between(
            curve["low"], curve["high"]
        ).all()


def test_correlations_tell_ranking_from_linking():
    table = make_table()
    table["echo"] = table["salience"] + table["narrative"] / 3
    table["status"] = table.groupby(["document", "gap"])["salience"].transform("mean")
    found = arglink.weights(table, resamples=2, controls=False)
    rows = found.correlations.set_index(["scope", "first", "second"])
    values = found.combiner.curves(table[list(found.combiner.submodels)].to_numpy())
    pair = rows.loc["all candidates", "salience", "echo"]
    assert pair["low"] < pair["correlation"] == pytest.approx(np.corrcoef(values.T)[0, 3])
    assert rows.loc[("all candidates", "salience", "status"), "low"] > 0.3
    assert np.isnan(rows.loc[("within roles", "salience", "status"), "correlation"])


def test_a_stored_study_gives_the_tables_of_a_fresh_one(stored):
    model, table = stored
    kept, fresh = arglink.weights(model=model.folder), arglink.weights(table, resamples=5)
    for name in ("table", "corpora", "counts", "curves", "correlations", "controls", "decisions"):
        first, second = (
            getattr(side, name).drop(columns="signature", errors="ignore") for side in (kept, fresh)
        )
        pd.testing.assert_frame_equal(first, second, atol=5e-3, check_dtype=False)
    assert kept.contrasts()["detectable"].notna().all()
    assert model.signature in kept.controls["signature"][0]


def test_a_study_of_other_weights_is_never_shown(stored, caplog):
    model, _ = stored
    model.combiner = replace(model.combiner, shared=model.combiner.shared + 1)
    model.write_manifest(model.folder, "parts")
    found = arglink.weights(model=model.folder)
    assert found.table["low"].isna().all() and found.table["weight"].notna().all()
    assert "is not used" in caplog.text and "are missing" in caplog.text
    with pytest.raises(ArglinkError, match="without its contrasts"):
        found.contrasts()


@pytest.mark.parametrize(
    ("change", "message"),
    [({"format": 99}, "newer arglink"), ({"shared": [[1]]}, "damaged"), ({"tables": {}}, "damaged")],
)
def test_a_newer_or_damaged_study_is_refused(stored, change, message):
    path = stored[0].folder / FILE
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(ArglinkError, match=f"{FILE} .*{message}"):
        arglink.weights(model=path.parent)


def test_a_study_needs_the_models_own_training_data(stored):
    with pytest.raises(ArglinkError, match="not trained on just these"):
        write_study(stored[0], make_table(6, seed=1), stored[0].folder, 2, 0)


def test_one_document_has_intervals_but_no_controls(caplog):
    found = arglink.weights(make_table(1), resamples=3)
    assert "by sentence" in found.note and "controls are left out" in caplog.text
    with pytest.raises(ArglinkError, match="controls were not run"):
        len(found.controls)


def test_a_taxonomy_refits_from_the_table(table):
    found = arglink.weights(table, constructions=lambda role: role.context, resamples=2, controls=False)
    assert set(found.table["construction"]) == {"nominal", "passive"}


def test_an_edited_list_of_constructions_overrides_them(tmp_path):
    table = make_table(3).replace({"document": {"doc000": "=1+1"}})
    roles = arglink.constructions(table)
    assert len(roles) == 90 and set(roles["construction_reason"]) == {"it was drawn"}
    arglink.export(roles[:7].assign(construction="-ing"), tmp_path / "mine.csv")
    for rows in (tmp_path / "mine.csv", roles[:7].assign(construction="-ing")):
        counts = arglink.weights(table, constructions=rows, resamples=2, controls=False).combiner.counts
        assert counts["-ing"][0] == 7 and len(counts) == 3


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("made,doc000,999,arg0,x", "line 2: there is no gap 999 in made/doc000"),
        ("made,doc000,0,arg1,x", "line 2: that gap's role is arg0, not arg1"),
        ("made,doc000,0,arg0, ", "line 2: the construction is empty"),
        ("made,doc000,0,arg0,x\nmade,doc000,0,arg0,y", "line 3: an earlier row"),
        ("made,doc000", "line 2: has 2 cells"),
        ('made,"doc', "line 2: broken CSV"),
    ],
)
def test_a_bad_list_of_constructions_names_its_line(table, tmp_path, rows, message):
    (tmp_path / "mine.csv").write_text(f"corpus,document,gap,role,construction\n{rows}\n")
    with pytest.raises(ArglinkError, match=f"mine.csv: {message}"):
        arglink.weights(table, constructions=tmp_path / "mine.csv")
