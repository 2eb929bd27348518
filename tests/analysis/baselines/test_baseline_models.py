import json
import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_matrix
from telegrams import telegram, use_as_annotator, write_corpus

import arglink
from arglink import ArglinkError
from arglink.analysis.baselines import NAMES, feizabadi_pado, fitted, readers
from arglink.analysis.baselines.fitted import best_cut
from arglink.data.formats.isrl import read_corpus

LEARNERS = ["gerber-chai", "feizabadi-pado", "dense", "model3", "pointer-reader"]


@pytest.fixture
def meals(tmp_path, monkeypatch):
    use_as_annotator(monkeypatch, tmp_path / "parts")
    monkeypatch.setattr(fitted, "INNER_FOLDS", 2)
    monkeypatch.setattr(readers, "STEPS", 0)
    return write_corpus(tmp_path)


@pytest.fixture
def folder(meals, tmp_path):
    arglink.train(meals, "feizabadi-pado", name="mine").save(tmp_path / "mine")
    return tmp_path / "mine"


def ready(name, corpus):
    return arglink.train(corpus, name) if name in LEARNERS else arglink.load(name)


@pytest.mark.parametrize("name", LEARNERS)
def test_a_learner_finds_the_pattern_in_held_out_documents(name, meals, monkeypatch):
    monkeypatch.setattr(readers, "STEPS", 30)
    scores = arglink.crossval(meals, name, folds=2).scores
    assert scores["link-only"].f1 > 0.8
    assert scores["full"].f1 > 0.8


@pytest.mark.parametrize("name", NAMES)
def test_predictions_score_as_the_table_does_and_read_no_label(name, meals, tmp_path):
    model, test = ready(name, meals), write_corpus(tmp_path / "new", documents=2, first=6)
    arglink.predict(test, tmp_path / "seen", model=model, always_link=True)
    scored = arglink.evaluate(test, tmp_path / "seen", setting="link-only")
    tabled = arglink.compare_systems(test=test, models=[model], timing=False).scores
    assert scored.f1 == tabled.set_index("setting")["f1"]["link-only"]
    assert scored.signature.model == model.signature
    for file in test.iterdir():
        file.write_text(re.sub(r'<candidate[^>]*>| recoverable="\w+"', "", file.read_text()))
    arglink.predict(test, tmp_path / "blind", model=model, always_link=True)
    for file in (tmp_path / "seen").glob("*.json"):
        assert file.read_text() == (tmp_path / "blind" / file.name).read_text()


@pytest.mark.parametrize("name", NAMES)
def test_no_roles_no_candidates_and_unknown_roles(name, meals):
    model = ready(name, meals)
    assert model.decide(telegram("judge run.")) == []
    (link,) = model.decide(telegram("- eat.", (0, "arg0")), always_link=True)
    assert (link.filler, link.reason) == (None, "the text has no candidate")
    (link,) = model.decide(telegram("judge run. - blorf.", (1, "argm")), always_link=True)
    assert link.filler
    assert 0 <= link.probability <= 1


def test_a_rule_lists_its_candidates_in_its_own_order(meals):
    (link,) = arglink.load("recency").decide(
        telegram("nurse see nurse. baker run. judge run. - eat.", (3, "arg0"))
    )
    assert [found.text for found in link.candidates[:3]] == ["judge", "baker", "nurse"]
    assert link.probability == 1


@pytest.mark.parametrize("name", LEARNERS)
def test_a_saved_baseline_decides_as_before(name, meals, tmp_path):
    corpora = [meals, write_corpus(tmp_path, "trips", documents=2, filler="place")]
    trained = arglink.train(corpora, name)
    trained.save(tmp_path / "model")
    loaded, document = arglink.load(tmp_path / "model"), next(read_corpus(meals))
    assert loaded.signature == trained.signature == arglink.train(corpora, loaded).signature
    assert loaded.decide(document) == trained.decide(document)
    loaded.check_corpus("trips")
    with pytest.raises(ArglinkError, match="not trained on a corpus named 'news'"):
        loaded.check_corpus("news")


def test_feature_augmentation_keeps_contrary_corpora_apart(meals, tmp_path):
    trips = write_corpus(tmp_path, "trips", filler="place")
    model = arglink.train([meals, trips], "feizabadi-pado")
    eaten = [model.decide(next(read_corpus(corpus)), always_link=True)[0].filler for corpus in (meals, trips)]
    assert [filler.tokens.start for filler in eaten] == [2, 4]


def test_naive_bayes_ratios_are_those_of_the_counts(monkeypatch):
    monkeypatch.setattr(feizabadi_pado, "SMOOTHING", 1e-9)
    indicators = csr_matrix([[1, 0, 0], [0, 1, 0], [1, 0, 0], [0, 1, 0], [0, 1, 0], [0, 1, 0]])
    ratios = feizabadi_pado.log_ratios(indicators, np.arange(6) < 2)
    assert np.exp(ratios) == pytest.approx([2, 2 / 3, 1])


def test_the_cut_takes_ties_together_and_never_links_a_refused_role():
    rows = pd.DataFrame({"probability": [0.9, 0.4, 0.4, 0.4, 0.4, 0.4, 0], "credit": [1.0, 1, 0, 0, 0, 0, 1]})
    assert best_cut(rows.assign(recoverable=rows["credit"] > 0)) == 0.9


def test_what_cannot_be_done_says_why(meals, tmp_path):
    with pytest.raises(ArglinkError, match="arglink train CORPUS --model gerber-chai"):
        arglink.predict(meals, tmp_path / "out", model="gerber-chai")
    with pytest.raises(ArglinkError, match="no weights yet"):
        arglink.load("dense").link("Some text.")
    with pytest.raises(ArglinkError, match="nothing to learn: use it as it is"):
        arglink.train(meals, "impar")
    with pytest.raises(ArglinkError, match="no text for a baseline"):
        arglink.crossval(tmp_path / "table.parquet", "impar")
    with pytest.raises(ArglinkError, match="no combiner to take"):
        arglink.load("impar", taxonomy=str)
    with pytest.raises(ArglinkError, match="nor one of default, .*model1, recency"):
        arglink.load("impair")
    with pytest.raises(ArglinkError, match="from 0 to 1"):
        arglink.load("impar").decide(telegram("judge run."), threshold=2)
    with pytest.raises(ArglinkError, match="needs a model with a combiner"):
        arglink.score_table(meals, arglink.load("impar"))


@pytest.mark.parametrize("name", LEARNERS)
def test_one_document_is_enough_to_train_but_no_filler_is_not(name, meals, monkeypatch):
    monkeypatch.setattr(readers, "STEPS", 30)
    assert arglink.train(meals / "doc0.xml", name).decide(next(read_corpus(meals)))[0].filler
    for file in meals.iterdir():
        file.write_text(re.sub(r"<candidate[^>]*>", "", file.read_text()).replace("True", "False"))
    with pytest.raises(ArglinkError, match="nothing to learn from"):
        arglink.train(meals, name)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 99}, "needs a newer arglink"),
        ({"name": "os"}, "needs a newer arglink"),
        ({"knowledge": "other"}, "train it again"),
        ({"weights": "other"}, "baseline.safetensors is damaged"),
        ({"thresholds": {}}, "model.json is damaged"),
        ({"thresholds": {"": 7}}, "not a probability"),
    ],
)
def test_a_changed_folder_is_refused(folder, change, message):
    content = json.loads((folder / "model.json").read_text())
    content["baseline"] |= change
    (folder / "model.json").write_text(json.dumps(content))
    with pytest.raises(ArglinkError, match=message):
        arglink.load(folder)


def test_loading_default_imports_no_baseline(model):
    code = "import arglink, sys; arglink.load(); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"sklearn", "arglink.analysis.baselines.model"} & set(modules.split())


def test_impar_links_raw_text(model):
    links = arglink.load("impar").link("The company sold its factory. The sale surprised everyone.")
    assert ("sale", "arg1", "its factory") in {(k.predicate.text, k.role, k.filler.text) for k in links}
