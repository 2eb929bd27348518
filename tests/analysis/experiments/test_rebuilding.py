"""Rebuilding at a toy size: every part and every combiner, from nothing."""

import pytest
from excerpts import pretraining_corpora, shortest

import arglink
from arglink.ensemble.parts import MODELS, SHIPPED

SIZES = {
    "openroles/data/train/openroles": (8, 130),
    "openroles/data/train/nombank-open": (2, 130),
    "openroles/data/dev/openroles": (2, 130),
    "isrl/data/train/semeval": (1, 0),
    "msamr-open/data/train/msamr": (2, 150),
    "msamr-open/data/validation/msamr": (1, 0),
}


def test_a_rebuild_gives_models_that_link(openroles, tmp_path):
    for corpus, size in SIZES.items():
        shortest(openroles, corpus, tmp_path / "data", *size)
    pretraining_corpora(openroles, tmp_path / "data")
    parts = tmp_path / "out" / "parts"
    arglink.rebuild(tmp_path / "out", data=tmp_path / "data", models=["default", "model1"])
    assert not list((tmp_path / "out").rglob("*large*"))
    arglink.rebuild(tmp_path / "out", data=tmp_path / "data", models=["large"])
    assert {file.name for file in parts.iterdir()} == {file.name for file in (SHIPPED / "parts").iterdir()}
    for name, (design, submodels) in MODELS.items():
        model = arglink.load(tmp_path / "out" / name)
        assert (model.parts.design, model.combiner.submodels) == (design, submodels)
        links = model.decide(model.read("Marta had a boat. The sale was on Monday."), always_link=True)
        assert links and all(link.filler and 0 < link.probability < 1 for link in links)
        assert len(arglink.weights(model=model).table)


def test_a_rebuild_names_a_missing_corpus_before_it_trains(tmp_path):
    with pytest.raises(arglink.ArglinkError, match="arglink data fetch openroles"):
        arglink.rebuild(tmp_path / "out", data=tmp_path)
    assert not (tmp_path / "out").exists()


def test_a_rebuild_names_a_wrong_precision_before_it_trains(tmp_path):
    with pytest.raises(arglink.ArglinkError, match="the precision is one of .*, and not 'int4'"):
        arglink.rebuild(tmp_path / "out", data=tmp_path, precision="int4")


def test_a_rebuild_names_a_model_that_is_not_shipped(tmp_path):
    with pytest.raises(arglink.ArglinkError, match="no shipped model named 'lage'; there are default, large"):
        arglink.rebuild(tmp_path / "out", data=tmp_path, models=["lage"])
