"""Several processes of one machine, and groups of short documents."""

import json
import os
import subprocess
import sys

import joblib
import pytest
import stand_in
from stand_in import StandIn

import arglink
from arglink import ArglinkError, models
from arglink.batch import capacity
from arglink.batch.job import Job
from arglink.data.formats.item import Item, Text
from arglink.data.groups import in_groups
from arglink.ensemble.settings import PRECISE, Settings


class Grouping(StandIn):
    gains_from_groups = True

    def decide_each(self, documents, settings):
        self.groups = [*getattr(self, "groups", ()), [document.id for document in documents]]
        return super().decide_each(documents, settings)


def documents(folder, texts):
    path = folder / "in.jsonl"
    path.write_text("".join(json.dumps({"id": id, "text": text}) + "\n" for id, text in texts.items()))
    return path


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != "lock")
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


@pytest.fixture
def stand_ins(tmp_path, monkeypatch):
    """Here and in every worker, the model is the stand-in."""
    monkeypatch.setenv("STAND_IN_LOG", str(tmp_path / "log"))
    monkeypatch.setattr(models, "load", StandIn)
    monkeypatch.setattr("arglink.batch.workers.work_elsewhere", stand_in.work_elsewhere)
    return tmp_path / "log"


def test_workers_give_the_results_of_one_process_even_if_one_dies(tmp_path, stand_ins):
    texts = {f"d{n}": f"Name{n} waited." for n in range(8)} | {"d3": "KILL waited", "d5": "CRASH"}
    path = documents(tmp_path, texts)
    summary = arglink.link_files(path, tmp_path / "two", workers=2)
    events = [line.split() for line in stand_ins.read_text().splitlines()]
    assert (summary.done, summary.failed) == (7, 1) and "killed" in stand_in.notes()
    deciders = {process for event, process in events if event.startswith("decide")}
    assert len(deciders) >= 2 and str(os.getpid()) not in deciders
    assert arglink.link_files(path, tmp_path / "one").failures == summary.failures
    assert contents(tmp_path / "two") == contents(tmp_path / "one")


def test_a_document_that_kills_every_worker_fails_alone(tmp_path, stand_ins):
    summary = arglink.link_files(
        documents(tmp_path, {"a": "POISON", "b": "Ann left."}), tmp_path / "out", workers=2
    )
    assert summary.done == 1 and [(id, "died" in cause) for id, cause in summary.failures] == [("a", True)]


def test_workers_load_plug_ins_and_the_script_needs_no_guard(tmp_path, model):
    (tmp_path / "named.py").write_text("def TAXONOMY(role):\n    return 'my ' + role.role\n")
    documents(tmp_path, {"a": "Bill left for Paris. He arrived at noon."})
    script = (
        "import arglink\narglink.link_files('in.jsonl', 'out', all=True, workers=2, plugins=['named.py'])\n"
    )
    (tmp_path / "script.py").write_text(script)
    ran = subprocess.run([sys.executable, "script.py"], cwd=tmp_path, capture_output=True, text=True)
    assert ran.returncode == 0 and ran.stderr.count("your taxonomy") == 1, ran.stderr
    rows = [json.loads(line) for line in (tmp_path / "out/a.jsonl").read_text().splitlines()]
    assert rows and all(row["construction"] == f"my {row['role']}" for row in rows)


@pytest.mark.parametrize(
    "sizes, gigabytes, expected",
    [
        ([100] * 5, 64, 1),
        ([500_000], 64, 1),
        ([20_000] * 3, 64, 3),
        ([20_000] * 9, 64, 4),
        ([20_000] * 9, 5, 2),
    ],
)
def test_workers_are_chosen_by_the_work_the_cores_and_the_memory(monkeypatch, sizes, gigabytes, expected):
    monkeypatch.setattr(joblib, "cpu_count", lambda only_physical_cores: 4)
    monkeypatch.setattr(capacity, "_gigabytes", lambda: gigabytes)
    items = [Item(str(n), "", Text("a" * size)) for n, size in enumerate(sizes)]
    count, again = capacity.choose_workers(Job("default", "cpu", Settings()), iter(items))
    assert (count, list(again)) == (expected, items)


@pytest.mark.parametrize(
    "options, cause",
    [
        ({"workers": 0}, "1 or more"),
        ({"workers": 2, "scheduler": "unused"}, "either a scheduler"),
        ({"workers": 2, "model": StandIn()}, "a name or a folder"),
        ({"threshold": "exact"}, "a probability or `precise`"),
        ({"precision": "int4"}, "one of auto, float32"),
    ],
)
def test_bad_options_are_refused(tmp_path, options, cause):
    with pytest.raises(ArglinkError, match=cause):
        arglink.link_files(documents(tmp_path, {"a": "Ann left."}), tmp_path / "out", **options)


def test_precise_is_the_same_run_as_its_number(tmp_path):
    path, out = documents(tmp_path, {"a": "Ann waited."}), tmp_path / "out"
    arglink.link_files(path, out, model=StandIn(), threshold="precise")
    assert arglink.link_files(path, out, model=StandIn(), threshold=PRECISE).skipped == 1


def test_short_documents_go_together_and_one_that_fails_takes_no_other_with_it(tmp_path):
    texts = {
        "a": "Ann waited.",
        "b": "CRASH",
        "c": " ",
        "d": "Rui waited.",
        "e": "word " * 300,
        "f": "Eva waited.",
    }
    model = Grouping()
    results = list(arglink.link_each(documents(tmp_path, texts), model=model))
    assert model.groups == [["a", "b", "d"], ["a"], ["b"], ["d"], ["e"], ["f"]]
    assert results == list(arglink.link_each(tmp_path / "in.jsonl", model=StandIn()))


def test_a_full_group_is_given_before_the_next_item_is_read():
    sizes = iter([1, 2, 9, 3, 1, 7])
    groups = in_groups(sizes, float, 4)
    assert [next(groups) for _ in range(3)] == [[1, 2], [9], [3, 1]] and list(sizes) == [7]
