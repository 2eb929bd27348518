from collections import Counter

import pandas as pd
import pytest
from synthetic import make_table
from telegrams import use_as_annotator, write_corpus
from typer.testing import CliRunner

import arglink
from arglink import ArglinkError
from arglink.analysis.experiments import combination
from arglink.analysis.experiments.result_tables import ahead, markdown
from arglink.cli.main import app


@pytest.fixture
def meals(tmp_path, monkeypatch):
    use_as_annotator(monkeypatch, tmp_path / "parts")
    return write_corpus(tmp_path, documents=4)


@pytest.fixture
def few_points(monkeypatch):
    monkeypatch.setattr(combination, "SHARES", (0, 50, 100))
    monkeypatch.setattr(combination, "MIXTURES", (0, 50, 100))


def run(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0
    return result.stdout


def test_compare_writes_the_table_the_scores_and_the_decisions(meals, tmp_path):
    test, out = write_corpus(tmp_path / "new", documents=2, first=9), tmp_path / "out"
    corpora = ["--test", test, "--train", meals, "--crossval", meals, "--folds", 2]
    printed = run("compare", *corpora, "--model", "recency", "--model", "feizabadi-pado", "--out", out)
    assert printed == (out / "table.md").read_text()
    assert "feizabadi-pado is ahead of recency on meals (test, link-only)" in printed
    scores, decisions = pd.read_csv(out / "scores.csv"), pd.read_csv(out / "decisions.csv")
    assert len(scores) == 8
    assert scores["p"].isna().tolist() == [True] * 4 + [False] * 4
    assert scores["time"].tolist()[:4] == [1] * 4
    for row in scores[scores["setting"] == "full"].itertuples():
        own = decisions[(decisions["system"] == row.system) & (decisions["protocol"] == row.protocol)]
        f1 = 2 * own["credit"][own["linked"]].sum() / (own["linked"].sum() + own["recoverable"].sum())
        assert row.f1 == pytest.approx(f1, abs=1e-5)


def test_compare_agrees_with_crossval(meals, tmp_path):
    trips = write_corpus(tmp_path, "trips", documents=2, filler="place")
    options = {"also_train": trips, "folds": 2, "seed": 3}
    scores = arglink.compare_systems(crossval=meals, models=["gerber-chai"], timing=False, **options).scores
    alone = arglink.crossval(meals, "gerber-chai", **options).scores
    assert scores[["f1", "low"]].to_numpy().tolist() == [[score.f1, score.low] for score in alone.values()]


def test_compare_refuses_what_would_mislead(meals):
    with pytest.raises(ArglinkError, match="both trained on and scored"):
        arglink.compare_systems(test=meals / "doc1.xml", train=meals, models=["dense"])
    with pytest.raises(ArglinkError, match="dense has no weights"):
        arglink.compare_systems(test=meals, models=["dense"])
    with pytest.raises(ArglinkError, match="a name of its own"):
        arglink.compare_systems(test=meals, models=["impar", "impar"])
    with pytest.raises(ArglinkError, match="nothing to score"):
        arglink.compare_systems(models=["impar"])


def test_the_table_marks_significance_and_keeps_text_in_its_cell():
    scores = pd.DataFrame(
        {"system": ["a|b", "c"], "corpus": "x", "protocol": "test", "setting": "full", "f1": [0.2, 0.1]}
    ).assign(low=0.05, high=0.3, p=[None, 0.02], difference=[None, -0.1])
    assert markdown(scores, ["system"], ["corpus", "setting"]).splitlines()[2:] == [
        r"| a\|b | 20.0 (5.0–30.0) |",
        "| c | 10.0 (5.0–30.0) **p=.020** |",
    ]
    assert ahead(scores) == []


def contrary_corpora(documents):
    return pd.concat(
        make_table(
            documents, 20, weights={"finite agent": {"salience": sign, "bias": -1}}, corpus=name, seed=n
        )
        for n, (name, sign) in enumerate({"here": 4, "there": -4}.items())
    )


def test_augmentation_survives_a_contrary_corpus_and_concatenation_does_not(few_points):
    found = combination.experiments(contrary_corpora(20), arglink.fit, "combiner", folds=2, draws=1)
    rows = found.conditions.query("corpus == 'here' and group == 'all' and setting == 'link-only'")
    f1, p = (rows.set_index("training")[column] for column in ("f1", "p"))
    assert f1["augmentation"] == pytest.approx(f1["in-domain"], abs=0.02)
    assert f1["out-of-domain"] < 0.1 < 0.7 < f1["in-domain"]
    assert p["out-of-domain"] < 0.01
    full = found.conditions.query("group == 'all' and setting == 'full'").groupby("training")["f1"].mean()
    assert full["concatenation"] < full["augmentation"] - 0.2
    ends = found.shares.query("corpus == 'here' and setting == 'link-only'")["f1"].tolist()[::2]
    assert ends == [f1["in-domain"], f1["augmentation"]]


def test_mixtures_have_one_size_and_no_training_set_has_a_scored_document(few_points):
    sizes = []

    class Spy:
        def __init__(self, table):
            pooled = table["corpus"] == ""
            self.seen = set(table["document"].where(pooled, table["corpus"] + "/" + table["document"]))
            sizes.append(len(table) // 5)

        def decide(self, table):
            assert not self.seen & set(table["corpus"] + "/" + table["document"])
            return table[table["candidate"] == 0].assign(linked=True)

    test = make_table(6, 20, corpus="there").query("document > 'doc003'")
    found = combination.experiments(contrary_corpora(4), Spy, "spy", test=test, folds=2, draws=2)
    assert found.mixtures.groupby(["corpus", "protocol"])["predicates"].max().to_dict() == {
        ("here", "2-fold"): 40,
        ("there", "test"): 80,
    }
    here = {40: 2 + 12, 80: 1 + 4, 120: 4}  # 40: in-domain and the mixtures; 120: both corpora whole
    there = {80: 2 + 6, 120: 2, 160: 2}
    assert Counter(sizes) == Counter(here) + Counter(there)


def test_combine_writes_tables_and_plots(meals, tmp_path, few_points):
    trips, out = write_corpus(tmp_path, "trips", documents=4, filler="place"), tmp_path / "out"
    printed = run(
        "combine", meals, trips, "--model", "feizabadi-pado", "--folds", 2, "--draws", 1, "--out", out
    )
    assert printed == (out / "tables.md").read_text()
    assert set(pd.read_csv(out / "conditions.csv")["group"]) == {"all", "arg1", "verbal"}
    assert pd.read_csv(out / "mixtures.csv")["percent"].tolist() == [0, 50, 100] * 4
    assert "trips (2-fold), link-only" in (out / "mixtures.svg").read_text()


def test_combine_wants_two_domains(meals, tmp_path):
    with pytest.raises(ArglinkError, match="two different names, not: meals"):
        arglink.combine_corpora([meals])
    with pytest.raises(ArglinkError, match="the test corpus news is neither meals nor trips"):
        arglink.combine_corpora([meals, tmp_path / "trips"], test=tmp_path / "news")
