"""What a folder of results does with the records that it finds."""

import json
from urllib.parse import unquote

import pytest
from stand_in import StandIn

import arglink
from arglink import ArglinkError
from arglink.data.files import digest
from arglink.data.formats.brat import read_standoff

TEXT = "Bill left for Paris. He arrived at noon."
SETTINGS = "Settings(all={}, threshold=None, corpus='', predicates=(), roles=(), always_link=False)"


def link(tmp_path, name, text=TEXT, **options):
    path = tmp_path / name
    path.parent.mkdir(exist_ok=True)
    path.write_text(text, encoding="utf-8")
    summary = arglink.link_files(path, tmp_path / "out", model=StandIn(), **options)
    return summary.done, summary.skipped, [cause for _, cause in summary.failures]


def as_first_released(out, format, id, text, name, old_name):
    """Give a document's results the name and the record that the first release gave them."""
    record = out / ".arglink" / format / f"{name}.json"
    content = {key: json.loads(record.read_text())[key] for key in ("format", "model", "files")}
    parts = "'0.1.0'", repr(content["model"]), SETTINGS.format(format == "brat"), repr(id)
    content["key"] = digest(*map(str.encode, (*parts, f"Text(text={text!r}, turns=(), targets=None)")))
    record.unlink()
    record.with_name(f"{old_name}.json").write_text(json.dumps(content))
    for suffix in content["files"]:
        (out / f"{name}{suffix}").rename(out / f"{old_name}{suffix}")


def test_another_file_with_the_same_id_does_not_take_the_first_ones_place(tmp_path):
    link(tmp_path, "one/a.txt")
    for text in ("Ann waited.", "\0"):
        done, _, (cause,) = link(tmp_path, "two/a.txt", text)
        assert not done and ("already has results" in cause or "NUL" in cause)
        assert "Paris" in (tmp_path / "out/a.jsonl").read_text()
    assert link(tmp_path, "two/a.txt", threshold=0.1) == (1, 0, [])  # a copy is the same document


def test_a_changed_or_moved_file_replaces_its_results_and_says_so(tmp_path, caplog):
    link(tmp_path, "one/a.txt")
    assert not caplog.text
    (tmp_path / "one/a.txt").unlink()
    assert link(tmp_path, "two/a.txt", "Ann waited.") == (1, 0, [])
    assert "replaced or removed the results of 1 documents" in caplog.text


@pytest.mark.parametrize("format", ["jsonl", "brat"])
@pytest.mark.parametrize("damage", [b"", b"[]", b'{"format": 1, "ke', b'{"format": 1}', b"\0\xff"])
def test_damaged_records_are_made_again(tmp_path, format, damage):
    link(tmp_path, "a.txt", format=format)
    records = [tmp_path / "out/.arglink" / name for name in ("run.json", f"{format}/a.json")]
    before = [record.read_bytes() for record in records]
    for record in records:
        record.write_bytes(damage)
    assert link(tmp_path, "a.txt", format=format) == (1, 0, [])
    assert [record.read_bytes() for record in records] == before


def test_corrections_outlive_a_damaged_record(tmp_path):
    link(tmp_path, "a.txt", format="brat")
    (tmp_path / "out/.arglink/brat/a.json").write_text("{")
    (tmp_path / "out/a.ann").write_text("")
    assert "may have been edited" in link(tmp_path, "a.txt", format="brat")[2][0]
    assert (tmp_path / "out/a.ann").read_text() == ""


def test_brats_names_survive_its_clients_decoding_and_released_names_stay(tmp_path):
    row, out = json.dumps({"id": "my notes/a", "text": TEXT}), tmp_path / "out"
    link(tmp_path, "in.jsonl", row, format="brat")
    (name,) = (path.stem for path in out.glob("*.ann"))
    assert name == unquote(name) == "my~20notes~2Fa"
    as_first_released(out, "brat", "my notes/a", TEXT, name, "my%20notes%2Fa")
    assert link(tmp_path, "in.jsonl", row, format="brat") == (0, 1, [])
    assert [path.stem for path in out.glob("*.ann")] == ["my%20notes%2Fa"]


@pytest.mark.parametrize("text, kept", [(TEXT + " 😀", True), (TEXT + " He ﬁnished.", False)])
def test_released_results_are_kept_unless_their_text_was_misread(tmp_path, text, kept):
    link(tmp_path, "a.txt", text)
    as_first_released(tmp_path / "out", "jsonl", "a", text, "a", "a")
    assert link(tmp_path, "a.txt", text) == (int(not kept), int(kept), [])


def test_a_digest_does_not_depend_on_which_characters_python_knows():
    assert digest("é😀\U0001fae8") == digest(r"'é\U0001f600\U0001fae8'".encode())


@pytest.mark.parametrize("shaking", ["\U0001fae8", r"\U0001fae8"], ids=["Python 3.12", "Python 3.11"])
def test_a_released_brat_folder_opens_whichever_python_wrote_it(tmp_path, shaking):
    link(tmp_path, "a.txt", "Ann waited 😀 \U0001fae8", format="brat")
    tokens = json.loads((tmp_path / "out/a.tokens.json").read_text())
    tokens = {key: value for key, value in tokens.items() if key not in ("check", "entities", "genre")}
    tokens |= {"format": 1, "text": digest(f"'Ann waited 😀 {shaking}'".encode())}
    (tmp_path / "out/a.tokens.json").write_text(json.dumps(tokens | {"check": digest(json.dumps(tokens))}))
    assert read_standoff(tmp_path / "out/a.ann")[0].words[-1] == "\U0001fae8"
    for text in ("Ann waited  😀 \U0001fae8", "Ann waited 😀 \U0001fae8 more"):
        (tmp_path / "out/a.txt").write_text(text, encoding="utf-8")
        with pytest.raises(ArglinkError, match="has changed"):
            read_standoff(tmp_path / "out/a.ann")


@pytest.mark.parametrize(
    "id, name",
    [
        ("hidden_cost", "hidden~5Fcost"),
        ("acme.co", "acme~2Eco"),
        ("v1.2.ann", "v1.2~2Eann"),
        ("why?#50%", "why~3F~2350~25"),
        ("not_hidden_café.com", "not_hidden_café.com"),
    ],
)
def test_brat_lists_and_finds_every_document(tmp_path, id, name):
    link(tmp_path, "in.jsonl", json.dumps({"id": id, "text": TEXT}), format="brat")
    assert read_standoff(tmp_path / "out" / f"{name}.ann")[0].id == id
