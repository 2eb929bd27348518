"""The workbench with the shipped model, on the text in examples/."""

import json
import re
import runpy
import shutil
from pathlib import Path

import pandas as pd
import pytest
from typer.testing import CliRunner

import arglink
from arglink.cli.main import app
from arglink.submodels.features.realisation import BLANK

EXAMPLES = Path(__file__).parents[2] / "examples"
CORPUS = EXAMPLES / "corpus/data/train/tales"
TEXT = "Ines left the island for Porto. She arrived at dusk."


@pytest.fixture(scope="module")
def found(model):
    return arglink.explain(TEXT, model)


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    def run(script):
        monkeypatch.chdir(tmp_path)
        monkeypatch.setenv("MPLBACKEND", "agg")
        monkeypatch.setattr("sys.argv", [script])
        runpy.run_path(str(EXAMPLES / script))
        return capsys.readouterr().out

    return run


def page_data(page):
    return json.loads(re.search(r'type="application/json">(.*?)</script>', page)[1])


@pytest.mark.parametrize("name", ["default", "model1"])
def test_the_shipped_models_come_with_intervals_and_controls(name):
    weights = arglink.weights(model=name)
    assert (weights.table["low"] < weights.table["high"]).all()
    assert weights.controls["variant"].nunique() == 3


def test_explanations_are_of_the_decisions_that_link_makes(model, found):
    links, best, none = model.link(TEXT, all=True), found.records("probability"), found.records("no-link")
    assert len(links) == len(found) > 0
    for link, *records in zip(links, best, none):
        record = records[link.filler is None]
        assert (record["role"], record["filler"]) == (link.role, link.to_json()["filler"])
        assert record["base"] + sum(record["shap"].values()) == pytest.approx(link.probability, abs=1e-5)


def test_evidence_adds_up_to_the_submodels_scores(found):
    number = int(found.decisions["predicate"].tolist().index("arrived"))
    for rank, row in found.candidates(number).iterrows():
        evidence = found.evidence(number, rank)
        assert set(evidence.features) == {"salience", "referentiality", "referential_status"}
        for name, split in evidence.features.items():
            assert split.base + sum(value for _, value in split.values) == pytest.approx(row[name], abs=1e-3)
        assert "arrived" in evidence.cloze and BLANK in evidence.cloze
    assert any(r.startswith("leave") for r, _ in found.evidence(number, "the island").chain)


def test_the_report_of_a_corpus_has_verdicts_and_limited_evidence(model):
    roles = page_data(arglink.explain(corpus=CORPUS, model=model).html(evidence=3))["roles"]
    assert len(roles) == 26 and all(role["verdict"] for role in roles)
    with_evidence = [role for role in roles if "evidence" in role["candidates"][0]]
    assert len(with_evidence) == 3 and all(role["linked"] or role["gold"] for role in with_evidence)


def test_a_corpus_needs_no_labels_to_be_explained(model, tmp_path):
    shutil.copytree(EXAMPLES / "corpus", tmp_path / "corpus")
    for file in tmp_path.rglob("*.xml"):
        file.write_text(re.sub(r' recoverable="\w+"|<candidate[^>]*>', "", file.read_text()))
    bare, labelled = (
        arglink.explain(None, model, corpus=c) for c in (tmp_path / "corpus/data/train/tales", CORPUS)
    )
    assert "verdict" not in bare.decisions and bare.parts("score") == pytest.approx(labelled.parts("score"))


@pytest.mark.parametrize("text", [TEXT, ""])
def test_the_command_explains_standard_input(text, found, tmp_path):
    arguments = ["explain", "-", "--format", "jsonl", "--evidence", "--html", str(tmp_path / "page.html")]
    lines = CliRunner().invoke(app, arguments, input=text, catch_exceptions=False).stdout.splitlines()
    data = page_data((tmp_path / "page.html").read_text(encoding="utf-8"))
    assert len(lines) == len(data["roles"]) == (len(found) if text else 0)
    assert data["documents"][0]["text"] == text and all(
        json.loads(line)["evidence"]["cloze"] for line in lines
    )


def test_an_own_submodel_shows_up_in_weights_shap_and_ablation(run):
    printed = run("own_submodel.py")
    assert re.search(r"passive agent +brevity", printed) and re.search(r"tales +brevity", printed)
    assert re.search(r"without brevity +zeroed", printed)


def test_the_taxonomy_example(run, tmp_path):
    assert "shuffled constructions" in run("own_taxonomy.py")
    assert "nominal & other & salience" in (tmp_path / "contrasts.tex").read_text()


def test_the_ablation_example(run, tmp_path):
    assert "without cloze" in run("ablation.py")
    assert pd.read_csv(tmp_path / "ablation.csv")["variant"].nunique() == 11


def test_the_shap_example(run, tmp_path):
    assert "salience" in run("shap_plots.py")
    assert {file.name for file in tmp_path.glob("*.png")} == {"beeswarm.png", "waterfall.png"}
