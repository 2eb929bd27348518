import gzip
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from stand_in import StandIn

import arglink
from arglink.data.document import Role, Span
from arglink.data.formats.jsonl import jsonl_items
from arglink.data.inputs import streams
from arglink.data.inputs.finding import read_inputs
from arglink.data.limits import MAX_CHARACTERS, MAX_SENTENCE

TEXT = "Bill left for Paris. He arrived at noon."
quick = settings(max_examples=60, derandomize=True, deadline=None, database=None)


def jsonl(folder, *rows):
    path = folder / "in.jsonl"
    path.write_text("".join((row if isinstance(row, str) else json.dumps(row)) + "\n" for row in rows))
    return path


def results(path, model=None, **options):
    return list(arglink.link_each(path, model=model or StandIn(), **options))


def seen_by_model(path):
    model = StandIn()
    assert [result.error for result in results(path, model)] == [None]
    return model.decided[0]


def test_offsets_index_the_text_with_its_line_ends_and_without_its_bom(tmp_path):
    text = "“Bill” left\r\nfor 😀 Paris.\r\n\r\n  He arrived."
    (tmp_path / "a.txt").write_bytes(text.encode("utf-8-sig"))
    (link,) = results(tmp_path / "a.txt")[0].links
    assert text[link.predicate.start : link.predicate.end] == "arrived"
    assert text[link.filler.start : link.filler.end] == "Paris"


def test_a_folder_is_read_in_order_and_what_is_left_out_is_counted(tmp_path, caplog):
    (tmp_path / "sub").mkdir()
    for name in ("b.TXT", "a.md", "sub/a.txt", "photo.png", ".DS_Store"):
        (tmp_path / name).write_text(TEXT)
    (tmp_path / "loop").symlink_to(tmp_path)
    (tmp_path / "gone.txt").symlink_to(tmp_path / "nowhere")
    found = results(tmp_path)
    assert [(r.document, bool(r.error)) for r in found] == [
        ("a", False), ("b", False), ("gone", True), ("sub/a", False),
    ]  # fmt: skip
    assert "left out 2 entries" in caplog.text


@pytest.mark.parametrize(
    "name, content, cause",
    [
        ("a.txt", "café".encode("latin-1"), "line 1 is not UTF-8"),
        ("a.txt", TEXT.encode("utf-16-le"), "NUL"),
        ("a.jsonl", '{"text": "a"}\n{"text": "b"}\n'.encode("utf-16"), "NUL"),
        ("a.json", b'[{"text": "a"}]', "--input-format"),
        ("a.txt", b"a" * (MAX_CHARACTERS + 1), "the limit is 6,000,000"),
        ("a.txt", b"a" * (5 * MAX_CHARACTERS), "limit of 6,000,000"),
        ("a.jsonl", json.dumps({"sentences": [["a"] * (MAX_SENTENCE + 1)]}).encode(), "the limit is 2,000"),
    ],
    ids=range(7),
)
def test_a_bad_file_is_refused_before_a_model_is_loaded(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    (result,) = arglink.link_each(tmp_path / name, model="no such model")
    assert name in result.error and cause in result.error


def test_an_endless_line_ends_its_file(tmp_path, monkeypatch):
    monkeypatch.setattr(streams, "MAX_LINE", 30)
    first, second = results(jsonl(tmp_path, {"text": "Ann waited."}, {"text": TEXT}))
    assert first.links and "line 2 is over the limit" in second.error


def test_a_missing_input_is_refused_at_once_and_an_empty_folder_fails(tmp_path):
    with pytest.raises(arglink.ArglinkError, match="nope.txt: No such file"):
        read_inputs([tmp_path, tmp_path / "nope.txt"])
    assert "holds no .txt" in results(tmp_path)[0].error


def test_turns_are_joined_and_give_each_word_its_speaker(tmp_path):
    turns = [{"speaker": "Ann", "text": "I paid"}, {"speaker": 7, "text": "So did I."}]
    document = seen_by_model(jsonl(tmp_path, {"id": 12, "turns": turns}))
    assert (document.id, document.text) == ("12", "I paid\n\nSo did I.")
    assert document.split([0, 2]).speakers == ("Ann", "7")


def test_tokens_are_kept_and_aligned_with_the_text(tmp_path):
    row = {
        "text": " New York\tsold out!\nIt won't last",
        "sentences": [["New York", "sold", "out!"], ["It", "won't", "last"]],
        "speakers": ["a", None],
        "predicates": [{"sentence": 1, "token": 2.0, "roles": ["ARG2"]}, {"start": 10, "end": 19}],
    }
    document = seen_by_model(jsonl(tmp_path, row))
    assert [document.text[a:b] for a, b in document.offsets] == sum(row["sentences"], [])
    assert document.speakers == ("a", "")
    assert document.roles == (Role(Span(1, 2, 3), "", "arg2"), Role(Span(0, 1, 3), "", ""))


def test_named_predicates_are_the_only_ones_resolved(tmp_path):
    named = {"start": 35, "end": 39, "text": "noon", "roleset": "noon.01", "roles": ["arg1"]}
    (link,) = results(jsonl(tmp_path, {"text": TEXT, "predicates": [named]}), all=True)[0].links
    assert link.key == Role(Span(1, 3, 4), "noon.01", "arg1")


@pytest.mark.parametrize(
    "row, cause",
    [
        ('{"text": "a"', "broken JSON at column 13"),
        ("[" * 100_000, "nesting too deep"),
        ('"text"', "expected an object"),
        ({"body": "a"}, "only for ['body']"),
        ({"text": 3}, "must be a string"),
        ({"text": "\ud800"}, "not valid Unicode"),
        ({"id": 1.5, "text": "a"}, '"id" must be'),
        ({"id": "first", "text": "a"}, "already that of"),
        ({"format": 2, "text": "a"}, "newer arglink"),
        ({"text": "a", "turns": []}, "has both"),
        ({"text": "a", "speakers": ["b"]}, 'goes with "sentences"'),
        ({"turns": [{"speaker": "a"}]}, "turn 1"),
        ({"sentences": ["a b"]}, "sentence 1 must be a list"),
        ({"sentences": [["a"]], "speakers": []}, "one for each sentence"),
        ({"sentences": [["a"]], "text": "a b"}, "the tokens have ended"),
        ({"sentences": [["a"]], "predicates": [{"sentence": 0, "token": 1}]}, "has no token 1"),
        ({"text": TEXT, "predicates": [{"start": 6, "end": 10}]}, "'eft ', does not start and end"),
        ({"text": TEXT, "predicates": [{"start": 0, "end": 4, "text": "left"}]}, "are 'Bill'"),
        ({"text": TEXT, "predicates": [{"start": 5, "end": 9, "role": "arg0"}]}, "unknown field 'role'"),
        ({"text": TEXT, "predicates": [{"start": 5, "end": 9, "roles": ["agent"]}]}, "like arg0"),
        ({"text": TEXT, "predicates": [{"start": 5, "end": 9, "roleset": "leave"}]}, "like arrive.01"),
    ],
    ids=range(21),
)
def test_a_bad_line_is_named_and_the_rest_go_on(tmp_path, row, cause):
    before, bad, after = results(jsonl(tmp_path, {"id": "first", "text": TEXT}, row, {"text": TEXT}))
    assert "in.jsonl: line 2" in bad.error and cause in bad.error
    assert before.links and after.links and after.document == "in-3"


def test_a_line_that_is_not_utf8_fails_alone(tmp_path):
    (tmp_path / "a.jsonl").write_bytes(b'\xef\xbb\xbf{"text": "a"}\r\n\r\n{"text": "\xe9"}\r\n{"text": "b"}')
    errors = [result.error for result in results(tmp_path / "a.jsonl")]
    assert errors[::2] == [None, None] and "line 3: holds a NUL or is not UTF-8" in errors[1]


KEYS = "id text turns speaker speakers sentences predicates start end sentence token roleset roles format"
leaves = st.none() | st.booleans() | st.integers(-1, 3) | st.sampled_from(["", "a", "a b", "arg0", "go.01"])
values = st.recursive(
    leaves,
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(KEYS.split()), inner, max_size=3)
    ),
    max_leaves=6,
)


@quick
@given(
    st.dictionaries(st.sampled_from(KEYS.split()), values, max_size=2),
    st.sampled_from([{"text": "a b"}, {"sentences": [["a", "b"]]}]),
)
def test_any_json_gives_a_document_or_an_error_with_its_place(row, base):
    (item,) = jsonl_items([json.dumps(base | row)], "f", "f")
    assert hasattr(item.content, "text") or str(item.content).startswith("f: line 1")


@quick
@given(
    st.lists(st.tuples(st.text("ab.é😀", min_size=1), st.text(" \t\r\n\xa0\u2028", max_size=2)), min_size=1)
)
def test_tokens_are_found_in_any_spacing(pairs):
    tokens, text = [token for token, _ in pairs], "".join(map("".join, pairs))
    (item,) = jsonl_items([json.dumps({"text": text, "sentences": [tokens]})], "f", "f")
    assert [text[start:end] for start, end in item.content.offsets] == tokens


def test_other_fields_of_json_lines_are_the_documents_metadata(tmp_path):
    row = {"id": "a", "text": TEXT, "genre": "news", "year": 1999, "note": None}
    assert seen_by_model(jsonl(tmp_path, row)).meta == {"genre": "news", "year": 1999}


@pytest.mark.parametrize("indent", [None, 2])
def test_a_json_array_is_one_error(tmp_path, indent):
    (result,) = results(jsonl(tmp_path, json.dumps([{"text": TEXT}] * 3, indent=indent)))
    assert "is a JSON array" in result.error


def test_compressed_files_are_read_as_what_they_hold(tmp_path):
    (tmp_path / "a.txt.gz").write_bytes(gzip.compress(TEXT.encode()))
    (tmp_path / "b.jsonl.GZ").write_bytes(gzip.compress(json.dumps({"text": TEXT}).encode()))
    assert [(item.id, item.content.text) for item in read_inputs(tmp_path)] == [("a", TEXT), ("b-1", TEXT)]


@pytest.mark.parametrize(
    "name, content, cause",
    [
        ("a.txt.gz", gzip.compress(TEXT.encode())[:-12], "broken gzip"),
        ("a.jsonl.gz", TEXT.encode(), "broken gzip"),
        ("a.txt.gz", gzip.compress(b"a" * 5 * MAX_CHARACTERS, 1), "over the limit"),
        ("a.txt", gzip.compress(TEXT.encode()), "compressed with gzip"),
        ("a.jsonl", gzip.compress(TEXT.encode()), "compressed with gzip"),
        ("a.xlsx", b"PK\x03\x04", "a .xlsx file"),
        ("a.tar.gz", b"", "a .tar file"),
        ("a", b"%PDF-1.7\n\xe2\xe3", "a PDF file"),
    ],
    ids=range(8),
)
def test_a_file_of_another_kind_is_named_as_that(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    (item,) = read_inputs(tmp_path / name)
    assert cause in str(item.content)
