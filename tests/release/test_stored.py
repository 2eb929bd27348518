"""All that the release stored still opens, with the same content."""

import json
import shutil

import pytest
from release import FIXTURES, FORMATS, TALES, doc_links, imported, plain, studied, with_parts

import arglink

NETWORKS = 1e-3
"""How far the networks' results may differ between processors."""


def assert_holds(now, before, tolerance=1e-6, place=""):
    """All of `before` is in `now`, which may have more keys."""
    if isinstance(before, dict):
        assert set(before) <= set(now), place
        for key, value in before.items():
            assert_holds(now[key], value, tolerance, f"{place}.{key}")
    elif isinstance(before, list):
        assert len(now) == len(before), place
        for number, pair in enumerate(zip(now, before)):
            assert_holds(*pair, tolerance, f"{place}[{number}]")
    else:
        assert now == (
            pytest.approx(before, tolerance, tolerance) if isinstance(before, float) else before
        ), place


def decisions(links):
    """Without the version of the row, and without the cause that now follows a reason's colon.

    Runners-up that are all but tied may swap, so they go by their places.
    """
    return [
        {key: value for key, value in link.items() if key != "format"}
        | {"reason": link["reason"] and link["reason"].partition(":")[0]}
        | {"candidates": {f"{found['start']}-{found['end']}": found for found in link["candidates"][:5]}}
        for link in links
    ]


@pytest.fixture(scope="module")
def folders(tree, tmp_path_factory):
    work = tmp_path_factory.mktemp("models")
    own = {name: with_parts(FIXTURES / name, tree, work / name) for name in ("trained", "baseline")}
    return own | {name: tree / "ensemble/shipped" / name for name in ("default", "model1")}


@pytest.mark.parametrize("name", ["default", "model1", "trained", "baseline"])
def test_a_model_folder_gives_the_links_that_it_gave(recorded, tree, folders, name):
    model = arglink.load(folders[name])
    links = model.link((tree / "examples/story.txt").read_text(encoding="utf-8"), all=True)
    assert_holds(decisions(link.to_json() for link in links), decisions(recorded["links"][name]), NETWORKS)
    assert model.signature == recorded["signatures"][name]


def test_a_model_folder_is_the_same_model_when_saved_again(recorded, tree, released, tmp_path):
    released.save(tmp_path)
    links = arglink.load(tmp_path).link((tree / "examples/story.txt").read_text(encoding="utf-8"), all=True)
    assert_holds(
        decisions(link.to_json() for link in links), decisions(recorded["links"]["default"]), NETWORKS
    )


@pytest.mark.parametrize("name", ["default", "trained"])
def test_a_model_folder_keeps_its_weights_and_intervals(recorded, folders, name):
    assert_holds(studied(folders[name]), recorded["studies"][name])


def test_a_score_table_opens_and_is_what_its_model_still_gives(recorded, tree, released):
    stored = arglink.read_table(FIXTURES / "tales.parquet")
    assert_holds(plain(stored), recorded["table"])
    assert stored.attrs["model"] == recorded["signatures"]["default"]
    assert_holds(plain(arglink.score_table(tree / TALES, released)), recorded["table"], NETWORKS)


def test_predictions_get_the_same_score(recorded, tree):
    now, before = arglink.evaluate(tree / TALES, FIXTURES / "predictions").to_dict(), recorded["score"]
    now["signature"]["version"] = before["signature"]["version"]
    assert_holds(json.loads(json.dumps(now)), before)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


@pytest.mark.parametrize("format", FORMATS)
def test_a_folder_of_results_is_resumed(released, tmp_path, format):
    folder = shutil.copytree(FIXTURES / "results" / format, tmp_path / "out")
    summary = arglink.link_files(FIXTURES / "note.txt", folder, format=format, model=released)
    assert (summary.done, summary.skipped, summary.failures) == (0, 1, [])
    assert contents(FIXTURES / "results" / format).items() <= contents(folder).items()


def test_a_folder_of_predictions_is_resumed(tree, released, tmp_path):
    folder = shutil.copytree(FIXTURES / "predictions", tmp_path / "out")
    summary = arglink.predict(tree / TALES, folder, model=released)
    assert (summary.done, summary.skipped, summary.failures) == (0, 5, [])


def test_a_brat_folder_becomes_the_same_corpus(recorded, tmp_path):
    assert_holds(imported(FIXTURES / "results/brat", tmp_path), recorded["brat"])


def test_a_stored_spacy_doc_keeps_its_links(recorded):
    assert_holds(doc_links(FIXTURES / "note.spacy"), recorded["doc"])
