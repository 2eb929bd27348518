"""A folder of results as an input."""

import json
import shutil

import pytest
from release import FIXTURES
from stand_in import StandIn

import arglink
from arglink import ArglinkError, models

ROWS = [
    {"id": "a/1", "text": "Bill left for Paris.\r\nHe arrived at noon.", "genre": "note"},
    {"id": "b", "sentences": [["Ann", "waited", "."]], "speakers": ["Rui"], "year": 1990},
    {"id": "blank", "text": " "},
]
FORMATS = ("jsonl", "csv", "parquet", "brat")


def write(path, rows=ROWS):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def files(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


@pytest.fixture
def texts(tmp_path):
    return write(tmp_path / "in.jsonl")


@pytest.fixture
def results(texts, tmp_path, monkeypatch):
    """Made without `all`. No model can be loaded afterwards."""
    arglink.link_files(texts, tmp_path / "results", model=StandIn())
    monkeypatch.delattr(models, "load")
    return tmp_path / "results"


@pytest.mark.parametrize("format", FORMATS)
def test_another_format_is_what_the_texts_would_give(texts, results, tmp_path, format):
    arglink.link_files(texts, tmp_path / "direct", format=format, model=StandIn(), all=True)
    runs = [arglink.link_files(results, tmp_path / "again", format=format, all=True) for _ in "12"]
    assert [(run.done, run.skipped) for run in runs] == [(3, 0), (0, 3)]
    assert files(tmp_path / "again") == files(tmp_path / "direct")
    assert list(arglink.link_each(tmp_path / "again")) == list(arglink.link_each(results))


def test_options_choose_among_stored_links(results):
    found = [link for result in arglink.link_each(results, all=True, roles="arg0") for link in result.links]
    assert [(link.predicate.text, link.role, link.meta) for link in found] == [
        ("arrived", "arg0", {"genre": "note"}),
        ("waited", "arg0", {"year": 1990}),
    ]


def test_a_document_in_two_formats_counts_once_and_a_deleted_one_not_at_all(texts, results):
    arglink.link_files(texts, results, format="brat", model=StandIn())
    for path in results.glob("b.*"):
        path.unlink()
    assert [result.document for result in arglink.link_each(results)] == ["a/1", "blank"]


def test_changed_metadata_is_linked_again(texts, results):
    write(texts, [ROWS[0] | {"genre": "letter"}, *ROWS[1:]])
    assert arglink.link_files(texts, results, model=StandIn()).done == 1
    assert next(arglink.link_each(results)).links[0].meta == {"genre": "letter"}


def test_damage_is_reported_and_the_same_run_mends_it(texts, results):
    (results / ".arglink/findings/jsonl/b.json.gz").write_bytes(b"broken")
    assert [bool(result.error) for result in arglink.link_each(results)] == [False, True, False]
    assert arglink.link_files(texts, results, model=StandIn()).done == 1
    assert not any(result.error for result in arglink.link_each(results))


def test_edits_in_brat_are_not_passed_over_in_silence(results, tmp_path, caplog):
    arglink.link_files(results, tmp_path / "brat", format="brat")
    (tmp_path / "brat/b.ann").write_text("")
    list(arglink.link_each(tmp_path / "brat"))
    assert "the edits to 1 documents" in caplog.text


@pytest.mark.parametrize(
    "options, cause",
    [
        ({"threshold": 0.5}, "are decided"),
        ({"model": "model1"}, "are decided"),
        ({"transcript": True}, "reading"),
    ],
)
def test_options_that_need_the_texts_are_refused(results, options, cause):
    with pytest.raises(ArglinkError, match=cause):
        arglink.link_each(results, **options)


def test_results_go_with_neither_texts_nor_themselves(texts, results):
    for inputs, cause in (
        ([results, texts], "either such folders or texts"),
        ([results] * 2, "is already that of"),
    ):
        with pytest.raises(ArglinkError, match=cause):
            arglink.link_each(inputs)
    with pytest.raises(ArglinkError, match="both the input and the output"):
        arglink.link_files(results, results, format="csv")


@pytest.mark.parametrize("format", FORMATS)
def test_an_older_folder_says_what_it_lacks(tmp_path, format):
    with pytest.raises(ArglinkError, match="older arglink, which kept neither"):
        arglink.link_each(shutil.copytree(FIXTURES / "results" / format, tmp_path / "old"))
