from pathlib import Path

import pandas as pd
import pytest
from isrl_files import implicit, write_labels
from telegrams import use_as_annotator, write_corpus
from typer.testing import CliRunner

import arglink
from arglink import ArglinkError
from arglink.analysis.experiments.result_tables import comparison_text
from arglink.analysis.experiments.sets import Sets, sampled
from arglink.cli.main import app
from arglink.ensemble.model import Model

TALES = Path(__file__).parents[3] / "examples/corpus/data/train/tales"


@pytest.fixture
def meals(tmp_path, monkeypatch):
    use_as_annotator(monkeypatch, tmp_path / "parts")
    return write_corpus(tmp_path, documents=4)


def test_raw_text_scores_as_evaluate_raw_does(meals, tmp_path):
    """The lexicon lacks `drink`, so its role is never listed. Nobody labelled the last `eat`."""
    text = "baker buy soup in town\njudge eat\nnurse drink\nsailor buy cake in port\nfarmer eat"
    roles = implicit("arg1|eat.01", 1, 1, (0, 2, 2)), implicit("arg1|drink.01", 2, 1, (0, 2, 2))
    raw = write_labels(tmp_path / "new", "doc9", *roles, corpus="trips", text=text).parent
    model = arglink.train([meals, write_corpus(tmp_path, "trips", 2, filler="place")], "feizabadi-pado")
    scores = arglink.compare_systems(raw=raw, models=[model], timing=False).scores
    alone = arglink.evaluate_raw(raw, model)
    assert scores["f1"].tolist() == pytest.approx([alone.full.f1, alone.link_only.f1])
    assert scores[["roles", "recoverable"]].to_numpy().tolist() == [[3, 2], [2, 2]]
    assert scores["recall"].iloc[1] == 0.5


def test_only_training_on_openroles_is_sampled(meals, tmp_path):
    model, corpora = arglink.load("dense"), [meals, write_corpus(tmp_path, "openroles", documents=5)]
    sets = Sets([model], 2, 0, {})
    for use, expected in {"training": 2, "scored": 5}.items():
        sets.want(corpora, use, [model])
        counts = sets.table(corpora, use, model).groupby("corpus")["document"].nunique()
        assert counts.to_dict() == {"meals": 4, "openroles": expected}


def test_a_sample_follows_its_seed_and_keeps_twins_together():
    names = [f"{n}{twin}" for n in range(20) for twin in ("", "-alt")]
    drawn = sampled(names, 5, 0)
    assert drawn == sampled(names[::-1], 5, 0) != sampled(names, 5, 1)
    assert len(drawn) == 10 and len({name.removesuffix("-alt") for name in drawn}) == 5
    assert sampled(names, None, 0) == sampled(names, 99, 0) == set(names)


def test_a_model_scores_only_what_its_stored_table_lacks(tmp_path, monkeypatch):
    stored = arglink.read_table(Path(__file__).parents[2] / "release/fixtures/tales.parquet")
    stored.attrs = {"model": "earlier"}
    arglink.write_table(stored[stored["document"] != "chess"], tmp_path / "some.parquet")
    asked, model = [], arglink.load()

    def table(self, document, cache):
        asked.append(document.id)
        return stored[stored["document"] == document.id].assign(credit=-1.0)

    monkeypatch.setattr(Model, "table", table)
    sets = Sets([model], None, 0, {"default": tmp_path / "some.parquet"})
    sets.want(TALES, "scored", [model])
    found = sets.table(TALES, "scored", model)
    assert asked == ["chess"]
    assert found.sort_values("document", kind="stable")["credit"].tolist() == stored["credit"].tolist()
    assert found.attrs["model"] == f"earlier&{model.signature}"


def test_wrong_options_say_why(meals, tmp_path):
    with pytest.raises(ArglinkError, match="no model with a combiner named 'impar'"):
        arglink.compare_systems(test=meals, models=["impar"], scores={"impar": "table.parquet"})
    with pytest.raises(ArglinkError, match="at least 1, and not 0"):
        arglink.compare_systems(test=meals, models=["impar"], sample=0)
    with pytest.raises(ArglinkError, match="both trained on and scored"):
        arglink.compare_systems(raw=meals, train=meals, models=["dense"])
    arguments = ["compare", "--crossval", str(meals), "--scores", "table.parquet", "--out", str(tmp_path)]
    with pytest.raises(ArglinkError, match="takes MODEL=FILE"):
        CliRunner().invoke(app, arguments, catch_exceptions=False)


def test_the_table_marks_labels_by_a_model():
    scores = pd.DataFrame({"system": "a", "corpus": ["semeval", "openroles"], "protocol": "test"})
    text = comparison_text(scores.assign(setting="full", f1=0.2, low=0.1, high=0.3, p=None, difference=0.0))
    assert text.startswith("| system | semeval, test, full | openroles (model-labelled), test, full |")


def test_the_table_names_the_systems_that_are_ahead_or_not_significantly_behind():
    tests = {"difference": [None, 0.05, -0.01, -0.1, 0.0], "p": [None, 0.3, 0.05, 0.049, 1.0]}
    scores = pd.DataFrame({"system": list("abcde"), "corpus": "x", "protocol": "test", **tests})
    assert comparison_text(scores.assign(setting="full", f1=0.2, low=0.1, high=0.3)).split("\n\n")[1:] == [
        "b is ahead of a on x (test, full) by 5.0 points (p = 0.300).",
        "Not significantly behind a on x (test, full): c, e.\n",
    ]
