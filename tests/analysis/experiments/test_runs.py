import pandas as pd
import pytest
from telegrams import use_as_annotator, write_corpus
from typer.testing import CliRunner

import arglink
from arglink.analysis.baselines.fitted import BaselineLearner
from arglink.analysis.experiments.comparison import Plan
from arglink.cli.main import app
from arglink.data.formats.isrl import source_file


@pytest.fixture
def meals(tmp_path, monkeypatch):
    use_as_annotator(monkeypatch, tmp_path / "parts")
    return write_corpus(tmp_path, documents=4)


@pytest.fixture
def ran(monkeypatch):
    """The names of the systems that were run. `impar` is interrupted the first time."""
    names, run = [], Plan.run

    def recorded(self, sets, model):
        names.append(model.name)
        if names.count("impar") == 1 and model.name == "impar":
            raise KeyboardInterrupt
        return run(self, sets, model)

    monkeypatch.setattr(Plan, "run", recorded)
    return names


def test_a_stopped_comparison_goes_on_and_gives_the_same(meals, tmp_path, ran):
    new = write_corpus(tmp_path / "new", documents=2, first=9)
    options = {"test": new, "raw": new, "train": meals, "crossval": meals, "folds": 2, "timing": False}
    options["models"] = ["feizabadi-pado", "recency", "impar"]
    with pytest.raises(KeyboardInterrupt):
        arglink.compare_systems(**options, resume=tmp_path / "kept")
    resumed = arglink.compare_systems(**options, resume=tmp_path / "kept")
    assert ran == ["feizabadi-pado", "recency", "impar", "impar"]
    whole = arglink.compare_systems(**options)
    pd.testing.assert_frame_equal(resumed.scores, whole.scores)
    pd.testing.assert_frame_equal(resumed.decisions, whole.decisions)


def test_the_command_keeps_its_systems_and_their_times(meals, tmp_path, ran):
    arguments = f"compare --model recency --model prominence --folds 2 --crossval {meals} --out {tmp_path}"
    first, second = (CliRunner().invoke(app, arguments.split(), catch_exceptions=False) for _ in range(2))
    assert ran == ["recency", "prominence"]
    assert "| time |" in first.stdout and second.stdout == first.stdout


def edit(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


@pytest.mark.parametrize("change", ["labels", "text", "seed", "training", "damage"])
def test_a_system_is_run_again_after_a_change(change, meals, tmp_path, ran, caplog):
    options = {"crossval": meals, "models": ["recency"], "folds": 2, "resume": tmp_path / "kept"}
    arglink.compare_systems(**options)
    if change == "labels":
        edit(meals / "doc1.xml", "sleep.01", "sleep.02")
    elif change == "text":
        edit(source_file(meals / "doc1.xml"), "town3", "city3")
    elif change == "seed":
        options["seed"] = 1
    elif change == "training":
        options["also_train"] = write_corpus(tmp_path, "trips", documents=2)
    else:
        (file,) = options["resume"].iterdir()
        file.write_bytes(file.read_bytes()[:-20])
    arglink.compare_systems(**options)
    assert ran == ["recency"] * 2
    assert ("is damaged" in caplog.text) == (change == "damage")


def test_other_weights_under_the_same_name_are_another_system(meals, tmp_path, ran):
    trips = write_corpus(tmp_path, "trips", documents=2, filler="place")
    for corpus in (meals, trips, trips):
        model = arglink.train(corpus, "feizabadi-pado", name="mine")
        arglink.compare_systems(test=meals, models=[model], timing=False, resume=tmp_path / "kept")
    assert ran == ["mine"] * 2


def test_openroles_is_learned_once_for_the_test_and_all_the_folds(meals, tmp_path, monkeypatch):
    sample, found, pretrain = write_corpus(tmp_path, "openroles", 4), [], BaselineLearner._pretrain
    monkeypatch.setattr(
        BaselineLearner, "_pretrain", lambda *given: found.append(pretrain(*given)) or found[-1]
    )
    sets = {"train": [sample, meals], "crossval": meals, "also_train": sample, "folds": 2}
    new = write_corpus(tmp_path / "new", documents=1, first=9)
    arglink.compare_systems(test=new, **sets, models=["gerber-chai"], timing=False)
    assert len(found) == 3 and len(set(map(id, found))) == 1
