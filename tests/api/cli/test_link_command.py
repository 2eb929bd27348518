import csv
import io
import json
import os
import subprocess
import sys

import pandas as pd
import pytest
import stand_in
from stand_in import StandIn

import arglink
from arglink import models
from arglink.cli.main import main

TEXT = "Bill left for Paris. He arrived at noon."


@pytest.fixture
def link(monkeypatch, capsys, caplog):
    """Runs `arglink link -` on a text, and gives the exit status, the output and the messages."""
    monkeypatch.setattr(models, "load", StandIn)

    def run(text, *options):
        monkeypatch.setattr(sys, "argv", ["arglink", "link", "-", *map(str, options)])
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
        with pytest.raises(SystemExit) as stopped:
            main()
        out, err = capsys.readouterr()
        return stopped.value.code, out, err + caplog.text

    return run


def rows(link, text, *options):
    code, out, _ = link(text, "--format", "jsonl", *options)
    assert code == 0
    return list(map(json.loads, out.splitlines()))


def test_jsonl_has_a_row_for_each_link_and_all_adds_the_rest(link):
    (row,) = rows(link, TEXT)
    assert (row["document"], row["role"]) == ("text", "arg1")
    assert row["filler"] == {"text": "Paris", "start": 14, "end": 19}
    assert [row["filler"] is None for row in rows(link, TEXT, "--all")] == [True, False]


@pytest.mark.parametrize(
    "options, expected",
    [
        (["--threshold", "0.6"], []),
        (["--threshold", "0.1"], ["waited arg0", "waited arg1", "Phoned arg0", "Phoned arg1"]),
        (["--predicate", "phoned"], ["Phoned arg1"]),
        (["--predicate", "waited.01", "--all", "--role", "agent"], ["waited arg0"]),
        (["--all", "--role", "ARG0", "--corpus", "toy"], ["waited arg0", "Phoned arg0"]),
    ],
)
def test_options_choose_the_rows(link, options, expected):
    found = rows(link, "Ann waited. Phoned too.", *options)
    assert [f"{row['predicate']['text']} {row['role']}" for row in found] == expected


def test_a_role_that_nothing_is_named_gets_a_warning_with_the_nearest(link):
    assert "no role is named" not in link(TEXT, "--role", "seller", "--role", "Agent", "--role", "arg7")[2]
    assert "no role is named 'recepient'; the nearest is 'recipient'" in link(TEXT, "--role", "recepient")[2]


def test_the_table_names_the_role_the_reason_and_the_runners_up(link):
    lines = [" ".join(line.split()) for line in link(TEXT, "--all")[1].splitlines()]
    assert lines[2:] == [
        "arrived (arrived.01) arg0 agent (none: no candidate is likely enough) 0.12 Paris 0.12; Bill 0.06",
        "arrived (arrived.01) arg1 theme Paris 0.50 Bill 0.25",
    ]


def test_text_stays_text_in_the_table(link):
    out = link("A[/b]:smile: Z\x1b[2J\u202e waited")[1]
    assert "A[/b]:smile:" in out and r"Z\x1b[2J\u202e" in out and "\x1b" not in out


@pytest.mark.parametrize("word", ["=1+1", "+A1", "-A1", "@SUM(A1)", "'=A1"])
def test_text_stays_text_in_a_spreadsheet(link, word):
    (row,) = csv.DictReader(io.StringIO(link(f"{word} waited", "--format", "csv")[1]))
    assert row["filler"] == f"'{word}" and json.loads(row["candidates"])[0]["text"] == word


@pytest.mark.parametrize("text", ["", "\ufeff \r\n"])
def test_empty_text_gives_an_empty_result(link, text):
    assert link(text)[:2] == link(text, "--format", "jsonl")[:2] == (0, "")
    assert pd.read_csv(io.StringIO(link(text, "--format", "csv")[1])).empty


def test_an_empty_stream_still_gives_csv_its_header(link):
    assert link("", "--input-format", "jsonl", "--format", "csv")[1].startswith("document,")


def test_a_failure_shows_in_the_summary_and_the_exit_status(link):
    lines = "\n".join(json.dumps({"text": text}) for text in (TEXT, "CRASH", TEXT))
    code, out, err = link(lines, "--input-format", "jsonl", "--format", "csv")
    assert code == 1 and list(pd.read_csv(io.StringIO(out))["document"]) == ["text-1", "text-3"]
    assert "2 done, 1 failed" in err and "line 2: the model failed on it: MemoryError" in err


@pytest.mark.parametrize(
    "options, cause",
    [
        (["--threshold", "nan"], "from 0 to 1"),
        (["--corpus", "other"], "not trained on"),
        (["--role", "4"], "'4' is not like arg0"),
        (["--format", "parquet"], "needs --out"),
        (["--scheduler", "x"], "needs --out"),
        (["--format", "table", "--out", "x"], "not 'table'"),
        (["--out", "x.csv"], "is a folder"),
    ],
)
def test_options_that_cannot_work_are_refused(link, options, cause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    code, out, _ = link(TEXT, *options)
    assert cause in code and not out and not os.listdir()


def test_parquet_and_csv_hold_the_same_as_jsonl(tmp_path):
    (tmp_path / "in").mkdir()
    for name, text in (("_a", TEXT), ("empty", "")):
        (tmp_path / "in" / f"{name}.txt").write_text(text)
    for format in ("jsonl", "csv", "parquet"):
        arglink.link_files(tmp_path / "in", tmp_path / format, format=format, model=StandIn(), all=True)
    expected = list(map(json.loads, (tmp_path / "jsonl" / "%5Fa.jsonl").read_text().splitlines()))
    unset = ("referent", "frame", "element", "description", "interpretation", "omission_type")
    table, sheet = (
        pd.read_parquet(tmp_path / "parquet"),
        pd.read_csv(tmp_path / "csv" / "%5Fa.csv", dtype=dict.fromkeys(unset, "str")),
    )
    assert list(map(list, table["candidates"])) == [row["candidates"] for row in expected]
    assert list(map(json.loads, sheet["candidates"])) == [row["candidates"] for row in expected]
    assert list(sheet["sentence"]) == [row["sentence"] for row in expected] == ["He arrived at noon."] * 2
    pd.testing.assert_frame_equal(table.drop(columns="candidates"), sheet.drop(columns="candidates"))


def test_a_missing_file_gives_one_line_and_imports_no_torch():
    command = [sys.executable, "-X", "importtime", "-c", "from arglink.cli.main import main; main()"]
    ran = subprocess.run([*command, "link", "nope.txt"], capture_output=True, text=True)
    messages = [line for line in ran.stderr.splitlines() if not line.startswith("import time")]
    assert ran.returncode == 1 and messages == ["arglink: nope.txt: No such file or directory"]
    assert " torch\n" not in ran.stderr


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
@pytest.mark.parametrize(
    "arguments",
    [[stand_in.__file__, "link", "-"], ["-c", "from arglink.cli.main import main; main()", "weights"]],
)
def test_a_full_disk_under_standard_output_is_reported(arguments):
    with open("/dev/full", "w") as full:
        command = [sys.executable, *arguments]
        ran = subprocess.run(command, input=TEXT, stdout=full, stderr=subprocess.PIPE, text=True)
    assert ran.returncode == 1
    assert ran.stderr == "arglink: cannot write to standard output: No space left on device\n"
