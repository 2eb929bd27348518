import numpy as np
import pandas as pd
import pytest
from synthetic import make_table
from workbench import saved_model

import arglink
from arglink import ArglinkError
from arglink.analysis.evaluation.verdicts import verdicts
from arglink.analysis.weights.study import write_study


@pytest.fixture(scope="module")
def combiner():
    return arglink.fit(make_table(100, seed=1))


@pytest.fixture(scope="module")
def found(combiner):
    return arglink.diagnose(make_table(40), combiner)


@pytest.mark.parametrize(
    ("recoverable", "credits", "linked", "verdict"),
    [
        (True, [1, 0], True, "right link"),
        (False, [0, 0], False, "right abstention"),
        (True, [0, 0], True, "filler not among the candidates"),
        (True, [0, 0], False, "filler not among the candidates"),
        (True, [1, 0], False, "wrong abstention"),
        (False, [0, 0], True, "spurious link"),
        (True, [0, 0.5], True, "wrong entity"),
        (True, [0.5, 0], True, "wrong span"),
    ],
)
def test_each_verdict(recoverable, credits, linked, verdict):
    table = make_table(1, 1, 2).assign(recoverable=recoverable, credit=credits)
    assert list(verdicts(table[:1].assign(linked=linked), table)) == [verdict]


def test_the_errors_account_for_every_role_and_for_the_score(found):
    rows = found.errors.set_index("verdict")
    assert rows["n"].sum() == 1200 and rows["share"].sum() == pytest.approx(1)
    assert rows["n"]["right link"] / found.score.linked == pytest.approx(found.score.precision)
    assert rows["low"]["wrong entity"] < rows["share"]["wrong entity"] < rows["high"]["wrong entity"]


@pytest.mark.parametrize("group", ["construction", "role", "pos", "predicate", "corpus", "distance"])
def test_each_breakdown_is_whole_and_signed(found, group):
    rows = found.by(group)
    assert rows.columns[0] == group and rows["roles"].sum() == 1200
    assert rows["recall"] @ rows["recoverable"] == pytest.approx(found.score.recall * found.score.recoverable)
    assert set(rows["signature"]) == {str(found.score.signature)}


def test_distances_fall_into_bands(combiner):
    table = make_table(4)
    table["distance"] += table["document"].map({"doc000": -1, "doc001": -4, "doc002": -9, "doc003": 2})
    bands = arglink.diagnose(table, combiner).by("distance")["distance"]
    assert bands.tolist() == ["1 back", "3-5 back", "6+ back", "ahead", "no filler"]


@pytest.mark.parametrize("setting", ["full", "link-only"])
def test_calibration_tells_a_sound_model_from_an_overconfident_one(combiner, setting):
    def inside(table):
        bins = arglink.diagnose(table, combiner, setting=setting).calibration
        return bins["predicted"].between(bins["low"], bins["high"])

    table = make_table(40)
    assert (~inside(table)).sum() <= 1
    assert not inside(table.assign(salience=np.roll(table["salience"], 1))).iloc[-1]


def test_link_only_has_no_abstentions_or_spurious_links(combiner):
    counts = arglink.diagnose(make_table(), combiner, setting="link-only").errors.set_index("verdict")["n"]
    assert set(counts[counts > 0].index) == {"right link", "wrong entity"}


def test_training_documents_bring_a_warning_unless_they_are_held_out(tmp_path, caplog):
    table = make_table(4)
    model = saved_model(tmp_path, table)
    write_study(model, table, model.folder, 2, 0)
    both = pd.concat([table, make_table(2, corpus="new")])
    assert "2-fold" in arglink.diagnose(both, model, folds=2).score.signature.model and not caplog.text
    assert arglink.diagnose(both, model).score.signature.model == model.signature
    assert "was trained on 4 of these documents" in caplog.text


def test_a_table_without_labels_is_refused(combiner):
    with pytest.raises(ArglinkError, match="lacks the columns credit"):
        arglink.diagnose(make_table(2).drop(columns="credit"), combiner)
