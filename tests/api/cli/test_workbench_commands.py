import io
import json
import subprocess
import sys

import pandas as pd
import pytest
from synthetic import make_table
from typer.testing import CliRunner
from workbench import saved_model

import arglink
from arglink import ArglinkError
from arglink.cli.main import app


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, table = tmp_path_factory.mktemp("workbench"), make_table(6)
    arglink.write_table(table, folder / "table.parquet")
    model = saved_model(folder, table)
    arguments = ["weights", folder / "table.parquet", "--model", model.folder, "--store", "--resamples", 5]
    CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    return folder


@pytest.fixture
def run(folder, monkeypatch):
    monkeypatch.chdir(folder)

    def run(line, *more):
        result = CliRunner().invoke(app, [*line.split(), *more, "--model", "model"], catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return pd.read_csv(io.StringIO(result.stdout)) if "--format csv" in line else result.stdout

    return run


def test_weights_need_no_corpus_and_no_torch(folder):
    code = (
        "import sys, arglink.cli.main as m; m.app(standalone_mode=False); assert 'torch' not in sys.modules"
    )
    command = [sys.executable, "-c", code, "weights", "--format", "csv", "--model", folder / "model"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    table = pd.read_csv(io.StringIO(done.stdout))
    assert list(table)[:6] == ["construction", "submodel", "weight", "low", "high", "n"]
    assert len(table) == 6 and table["low"].notna().all() and "5 posterior draws" in done.stderr


@pytest.mark.parametrize(
    "show", ["biases", "corpora", "counts", "contrasts", "curves", "correlations", "controls"]
)
def test_each_view_of_the_weights(run, show):
    found = arglink.weights(model="model")
    table = found.contrasts() if show == "contrasts" else getattr(found, show)
    pd.testing.assert_frame_equal(run(f"weights --show {show} --format csv"), table, check_dtype=False)


def test_one_question_gives_one_row_and_a_figure(run, folder):
    text = run(
        "weights --submodel salience --format latex --plot a.svg --contrast", "nominal agent", "passive agent"
    )
    assert text.count("nominal agent & passive agent & salience") == 1 and "narrative" not in text
    assert "nominal agent − passive agent" in (folder / "a.svg").read_text(encoding="utf-8")


def test_constructions_go_out_and_come_back(run, folder):
    (folder / "mine.csv").write_text(run("constructions table.parquet").replace("passive agent", "mine"))
    table = run("weights table.parquet --constructions mine.csv --resamples 2 --format csv")
    assert set(table["construction"]) == {"nominal agent", "mine"}


def test_explain(run):
    records = [
        json.loads(line)
        for line in run("explain table.parquet --format jsonl --scale probability").splitlines()
    ]
    assert [r["output"] for r in records] == pytest.approx([r["best"]["probability"] for r in records])
    table = run("explain table.parquet --scale probability --format csv")
    assert table["salience"].tolist() == pytest.approx([r["shap"]["salience"] for r in records], rel=1e-4)
    contrast = json.loads(run("explain table.parquet --format jsonl --decision 4 --why none --why-not e2"))
    ours = arglink.explain(corpus="table.parquet", model="model").contrast(4, None, "e2")
    assert list(contrast["shap"].values()) == pytest.approx(ours.values)
    row = run("explain table.parquet --format csv --decision 4 --why none --why-not e2").iloc[0]
    assert (row["why"], row["why_not"], row["output"]) == (
        "none",
        "e2",
        pytest.approx(contrast["output"], 1e-4),
    )
    assert len(run("explain table.parquet --summary construction --format csv")) == 6


def test_ablate_and_diagnose(run):
    table = run("ablate table.parquet --keep salience,deixis --method zeroed --folds 2 --seed 3 --format csv")
    assert set(table["variant"]) == {"full", "without narrative"} and set(table["seed"]) == {3}
    assert run("diagnose table.parquet --by construction --by pos --format csv")["roles"].sum() == 180
    assert run("diagnose table.parquet --calibration --folds 2 --format csv")["n"].sum() == 180
    assert "signature data:made:" in run("diagnose table.parquet")


def test_the_prior_and_its_sweep(run, folder):
    def spread(rows):
        return rows.groupby("submodel")["weight"].std().sum()

    fit = "weights table.parquet --resamples 5 --format csv"
    assert spread(run(f"{fit} --prior 0")) < 1e-6
    sweep = run(f"{fit} --show sweep --prior 0.05 --no-pooling --plot sweep.svg")
    spreads = {name: spread(rows) for name, rows in sweep.groupby("prior")}
    assert spreads["prior 0.05"] < spreads["learned prior"] < spreads["no pooling"]
    assert spreads["no pooling"] == pytest.approx(spread(run(f"{fit} --no-pooling")))
    assert "no pooling" in (folder / "sweep.svg").read_text()


def test_outputs_for_a_paper(run):
    assert run("weights --format latex").count(r"\\" + "\n") == 3
    assert "180 roles in 6 documents" in run("weights --show methods")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("weights --plot a.gif", "must end in .svg"),
        ("weights --constructions mine.csv", "need a corpus"),
        ("weights --submodel cloze", "no submodel 'cloze'"),
        ("weights --store", "takes the training corpora"),
        ("weights table.parquet --store --prior 1", "no option that changes the fit"),
        ("weights --no-pooling", "needs a corpus"),
        ("weights --show sweep", "needs corpora"),
        ("weights table.parquet --prior 1 --no-pooling", "or add --show sweep"),
        ("weights table.parquet --labels model", "none of these corpora has labels by a model"),
        ("weights table.parquet --genre news", "no document has a genre"),
        ("weights --show methods --format csv", "plain text"),
        ("ablate table.parquet --folds 1", "needs other corpora to train on"),
        ("explain nowhere.txt", "nowhere.txt: No such file"),
        ("explain table.parquet --why 2", "need --decision"),
        ("explain table.parquet --decision 999", "no decision 999"),
        ("explain table.parquet --html a.html", "a score table has none"),
        ("diagnose table.parquet --by genre", "no breakdown 'genre'"),
    ],
)
def test_a_bad_request_names_its_cause(run, line, message):
    with pytest.raises(ArglinkError, match=message):
        run(line)
