import errno
import json
import os
import subprocess
import sys
import tracemalloc

import pytest
import stand_in
from filelock import FileLock
from hypothesis import given, settings
from hypothesis import strategies as st
from isrl_files import implicit, write_labels
from stand_in import StandIn

import arglink
from arglink import ArglinkError, models
from arglink.batch.results_folder import file_name

TEXT = "Bill left for Paris. He arrived at noon."


@pytest.fixture(autouse=True)
def log(tmp_path, monkeypatch):
    monkeypatch.setenv("STAND_IN_LOG", str(tmp_path / "log"))
    monkeypatch.setattr(models, "load", StandIn)
    return tmp_path / "log"


def documents(folder, texts):
    path = folder / "in.jsonl"
    path.write_text("".join(json.dumps({"id": id, "text": text}) + "\n" for id, text in texts.items()))
    return path


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != "lock")
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


def visible(folder):
    return sorted(set(os.listdir(folder)) - {".arglink"})


def counts(summary):
    return summary.done, summary.failed, summary.skipped


def command(*arguments):
    return subprocess.run(
        [sys.executable, stand_in.__file__, *map(str, arguments)], capture_output=True, text=True
    )


def test_a_killed_run_resumes_and_ends_with_the_same_files(tmp_path):
    path = documents(tmp_path, {"a": TEXT, "b": TEXT, "c": "KILL waited", "d": TEXT})
    assert command("link", path, "--out", tmp_path / "out").returncode == -9
    assert visible(tmp_path / "out") == ["a.jsonl", "b.jsonl"]
    again = command("link", path, "--out", tmp_path / "out")
    assert (again.returncode, again.stderr) == (0, "arglink: 2 done, 0 failed, 2 skipped\n")
    assert [note[7:] for note in stand_in.notes() if note.startswith("decide")] == list("abcd")
    arglink.link_files(path, tmp_path / "whole")
    assert contents(tmp_path / "out") == contents(tmp_path / "whole")


@pytest.mark.parametrize("step", range(11))
def test_a_run_stopped_between_any_two_renames_resumes(tmp_path, monkeypatch, step):
    path, replace, left = documents(tmp_path, {"a": TEXT, "b": TEXT}), os.replace, iter(range(step))

    def stopping(*paths):
        if next(left, None) is None:
            raise KeyboardInterrupt
        replace(*paths)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(os, "replace", stopping)
        arglink.link_files(path, tmp_path / "out", format="brat")
    for folder in ("out", "whole"):
        assert not arglink.link_files(path, tmp_path / folder, format="brat").failed
    assert contents(tmp_path / "out") == contents(tmp_path / "whole")


def test_results_are_reused_only_for_the_same_model_input_and_options(tmp_path):
    path, out = documents(tmp_path, {"a": TEXT, "b": TEXT}), tmp_path / "out"
    assert counts(arglink.link_files(path, out)) == (2, 0, 0)
    documents(tmp_path, {"b": TEXT, "a": TEXT.replace("Paris", "Turin")})
    assert counts(arglink.link_files(path, out)) == (1, 0, 1)
    assert "Turin" in (out / "a.jsonl").read_text()
    (out / "b.jsonl").write_text("{")
    assert counts(arglink.link_files(path, out)) == (1, 0, 1)
    assert counts(arglink.link_files(path, out, model="other")) == (2, 0, 0)
    assert counts(arglink.link_files(path, out, model="other", threshold=0.1)) == (2, 0, 0)


def test_a_folder_with_results_of_two_models_names_neither(tmp_path, caplog):
    out, run = tmp_path / "out", tmp_path / "out" / ".arglink" / "run.json"
    arglink.link_files(documents(tmp_path, {"a": TEXT, "b": TEXT}), out)
    assert json.loads(run.read_text()) == {"format": 1, "model": "stand-in:default"}
    arglink.link_files(documents(tmp_path, {"a": TEXT}), out, model="other")
    assert not run.exists() and "for 1 documents not in this run, some by another model" in caplog.text


def test_a_document_that_now_fails_loses_its_old_result_and_the_rest_go_on(tmp_path):
    arglink.link_files(documents(tmp_path, dict.fromkeys("abc", TEXT)), tmp_path / "out")
    ran = command(
        "link", documents(tmp_path, {"a": "CRASH", "b": 5, "c": TEXT, "d": TEXT}), "--out", tmp_path / "out"
    )
    first, second, removed, summary = ran.stderr.splitlines()
    assert "removed the results of 2 documents" in removed
    assert "line 1" in first and "out of memory" in first and "line 2" in second
    assert (ran.returncode, summary) == (1, "arglink: 1 done, 2 failed, 1 skipped")
    assert visible(tmp_path / "out") == ["c.jsonl", "d.jsonl"]


def test_a_repeated_id_fails_and_leaves_the_first_result(tmp_path):
    path = documents(tmp_path, {"a": TEXT})
    assert counts(arglink.link_files([path, path], tmp_path / "out")) == (1, 1, 0)
    assert visible(tmp_path / "out") == ["a.jsonl"]


def test_a_full_disk_ends_the_run_and_leaves_nothing_half_written(tmp_path, monkeypatch):
    path, out = documents(tmp_path, {"a": TEXT, "b": TEXT * 100, "c": TEXT}), tmp_path / "out"

    def full(descriptor):
        if os.fstat(descriptor).st_size > 2000:
            os.ftruncate(descriptor, 2000)
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch, pytest.raises(ArglinkError, match="No space left"):
        patch.setattr(os, "fsync", full)
        arglink.link_files(path, out)
    assert sorted(contents(out)) == [".arglink/findings/jsonl/a.json.gz", ".arglink/jsonl/a.json", "a.jsonl"]
    assert counts(arglink.link_files(path, out)) == (2, 0, 1)


def test_ids_stay_in_the_folder_and_apart(tmp_path):
    ids = [
        "../up",
        str(tmp_path / "abs"),
        "..",
        ".arglink",
        "a/b",
        "a%2Fb",
        "A",
        "a",
        "é" * 300,
        "é" * 301,
        "-r",
    ]
    out = tmp_path / "deep" / "out"
    assert arglink.link_files(documents(tmp_path, dict.fromkeys(ids, TEXT)), out).done == len(ids)
    assert visible(tmp_path) == ["deep", "in.jsonl", "log"] and visible(out.parent) == ["out"]
    assert len({name.lower() for name in visible(out)}) == len(ids)
    assert {json.loads((out / name).read_text())["document"] for name in visible(out)} == set(ids)


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(st.lists(st.text("a./\\%2F~\0é _", max_size=4) | st.text(), unique=True, max_size=5))
def test_any_ids_get_distinct_plain_names(ids):
    names = set(map(file_name, ids))
    assert len(names) == len(ids)
    assert all(
        name[0] not in "._-" and not set(name) & set("/\\\0") and len(name.encode()) < 200 for name in names
    )


def test_a_file_of_the_users_is_never_overwritten(tmp_path):
    path = documents(tmp_path, {"in": TEXT})
    before = path.read_bytes()
    assert "was not written by arglink" in arglink.link_files(path, tmp_path).failures[0][1]
    assert path.read_bytes() == before
    with pytest.raises(ArglinkError, match="both the input and the output"):
        arglink.link_files(tmp_path, tmp_path)


def test_results_inside_the_input_folder_are_not_read_as_input(tmp_path):
    documents(tmp_path, {"a": TEXT})
    assert [counts(arglink.link_files(tmp_path, tmp_path / "out")) for _ in "12"] == [(1, 0, 0), (0, 0, 1)]


def test_a_newer_record_is_refused(tmp_path):
    path = documents(tmp_path, {"a": TEXT})
    arglink.link_files(path, tmp_path / "out")
    (tmp_path / "out/.arglink/jsonl/a.json").write_text('{"format": 3}')
    with pytest.raises(ArglinkError, match="newer arglink"):
        arglink.link_files(path, tmp_path / "out")


def test_two_runs_cannot_share_a_folder(tmp_path):
    (tmp_path / ".arglink").mkdir()
    with FileLock(tmp_path / ".arglink" / "lock"), pytest.raises(ArglinkError, match="another run"):
        arglink.link_files(documents(tmp_path, {"a": TEXT}), tmp_path)


def test_memory_does_not_grow_with_the_number_of_documents(tmp_path):
    class Forgetful(StandIn):
        def decide(self, document, **options):
            return []

    peaks = []
    for count in (1, 20, 200):
        path = documents(tmp_path, {f"d{n}": "a" * 20_000 for n in range(count)})
        tracemalloc.start()
        arglink.link_files(path, tmp_path / f"out{count}", model=Forgetful())
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < peaks[1] + 1_000_000  # keeping the texts would add 3,600,000


def test_predict_writes_only_predictions_and_goes_on_past_a_bad_document(tmp_path):
    role, text = implicit("arg1|arrive.01", 1, 1, (0, 2, 2)), "Bill saw Paris .\nHe arrived .\n"
    good = write_labels(tmp_path, "good one", role, text=text)
    write_labels(tmp_path, "broken", "<implicit", text=text)
    write_labels(tmp_path, "textless", role)
    out = tmp_path / "out"
    summary = arglink.predict(good.parent, out)
    assert [id for id, _ in summary.failures] == ["broken", "textless"]
    assert sorted(os.listdir(out)) == [".arglink", "good one.predicted.json"]
    assert arglink.evaluate(good, out / "good one.predicted.json").f1 == 1
    assert counts(arglink.predict(good, out)) == (0, 0, 1)
    assert counts(arglink.predict(good, out, always_link=True)) == (1, 0, 0)


def test_predict_says_once_that_a_corpus_has_no_text(tmp_path):
    labels = [write_labels(tmp_path, name, implicit("arg1|go.01", 0, 0)) for name in "ab"]
    with pytest.raises(ArglinkError, match="2 of 2 documents have no text"):
        arglink.predict(labels[0].parent, tmp_path / "out")


def test_a_cluster_that_loses_a_worker_gives_the_local_results(tmp_path, log):
    distributed = pytest.importorskip("distributed")
    texts = {f"d{n}": f"Name{n} waited." for n in range(12)} | {"d5": "KILL waited", "d8": "CRASH"}
    path = documents(tmp_path, texts)
    with distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None,
        preload=[stand_in.__file__], local_directory=tmp_path,
    ) as cluster:  # fmt: skip
        address = cluster.scheduler_address
        summary = arglink.link_files(path, tmp_path / "far", scheduler=address)
        events = [line.split() for line in log.read_text().splitlines()]
        assert counts(arglink.link_files(path, tmp_path / "far", scheduler=address)) == (0, 1, 11)
        with (
            pytest.MonkeyPatch.context() as patch,
            pytest.raises(ArglinkError, match="a worker has the model"),
        ):
            patch.setattr(models, "load", lambda name, device: StandIn("changed"))
            arglink.link_files(path, tmp_path / "other", scheduler=address)
    assert counts(summary) == (11, 1, 0) and "killed" in stand_in.notes()
    loads = [process for event, process in events if event == "load"]
    assert len(loads) == len(set(loads)) >= 3
    assert str(os.getpid()) not in {process for event, process in events if event.startswith("decide")}
    assert arglink.link_files(path, tmp_path / "here").failures == summary.failures
    assert contents(tmp_path / "far") == contents(tmp_path / "here")
