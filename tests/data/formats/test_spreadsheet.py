import csv
import gzip
import io
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from stand_in import StandIn

from arglink import ArglinkError
from arglink.data.inputs.documents import read_documents
from arglink.data.inputs.finding import read_inputs
from arglink.data.inputs.options import InputOptions

TABLE = 'id,genre,text\na,news,"Ann left, and said ""so""."\nb,,Bob waited.\n'
ROWS = [("a", 'Ann left, and said "so".', {"genre": "news"}), ("b", "Bob waited.", {})]


def read(path, content, **options):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return [(d.id, d.text, d.meta) for d in read_documents(path, StandIn().read, InputOptions(**options))]


@pytest.mark.parametrize(
    "name, content",
    [
        ("t.csv", TABLE),
        ("t.CSV", "\ufeff" + TABLE.replace("\n", "\r\n")),
        ("t.csv", "My corpus,,\n\n" + TABLE + ",,\n\n"),
        ("t.csv", TABLE.replace("id,genre,text", " ID ,genre,Text")),
        ("t.csv", 'sep=;\nid;genre;text\na;news;"Ann left, and said ""so""."\nb;;Bob waited.'),
        ("t.tsv", 'id\tgenre\ttext\na\tnews\tAnn left, and said "so".\nb\t\tBob waited.\n'),
        ("t.csv.gz", gzip.compress(TABLE.encode())),
    ],
    ids=range(7),
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, name, content):
    assert read(tmp_path / name, content) == ROWS


def test_unquoted_tsv_keeps_its_quotation_marks_and_its_rows(tmp_path):
    texts = ['"Go," she said.', '"No end', "Plain.", 'He said "no"']
    found = read(tmp_path / "t.tsv", "\n".join(["text", *texts]))
    assert found == [(f"t-{line}", text, {}) for line, text in enumerate(texts, 2)]


@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(st.lists(st.text('a,;\t"\r\n é'), max_size=4), st.sampled_from(",;\t"))
def test_what_csv_writes_is_read_back(tmp_path_factory, texts, delimiter):
    content = io.StringIO(newline="")
    csv.writer(content, delimiter=delimiter).writerows([("id", "text"), *enumerate(texts)])
    assert [row[1] for row in read(tmp_path_factory.mktemp("t") / "t.csv", content.getvalue())] == texts


def test_the_user_names_the_columns_of_a_table_and_the_fields_of_json_lines(tmp_path):
    row, options = (
        {"key": "k", "body": "Ann left.", "year": "1999"},
        {"text_column": "body", "id_column": "key"},
    )
    expected = [("k", "Ann left.", {"year": "1999"})]
    assert read(tmp_path / "t.csv", "key,body,year\nk,Ann left.,1999", **options) == expected
    assert read(tmp_path / "t.jsonl", json.dumps(row), **options) == expected


def test_a_speaker_column_gives_the_speaker(tmp_path):
    (tmp_path / "t.csv").write_text("speaker,text\nAnn,I left")
    (document,) = read_documents(tmp_path, StandIn().read)
    assert (document.speakers, document.meta) == (("Ann", "Ann"), {"speaker": "Ann"})


@pytest.mark.parametrize(
    "content, cause",
    [
        ("id,body\n1,Ann left.", "has no column 'text', but starts 'id,body'"),
        ("id,text\n1,Ann left, and waited.", "line 2: has 3 cells, and the header has 2"),
        ("id,text\n1,Ann left\nand waited.", "line 3: has 1 cells"),
        ('id,text\n1,"Ann left.\n2,Bob waited.', "line 2: broken CSV"),
        ("text,text\na,b", "two columns are named 'text'"),
        ("id,text\n1,a\n1,b", "line 3: the id '1' is already that of"),
        ("id,text\n1,café".encode("cp1252"), "line 2: holds a NUL or is not UTF-8"),
        (b"PK\x03\x04\0\0", "office file"),
    ],
)
def test_a_bad_table_is_refused_with_its_place(tmp_path, content, cause):
    with pytest.raises(ArglinkError, match=f"t.csv: .*{cause}"):
        read(tmp_path / "t.csv", content)


def test_in_a_folder_a_table_without_texts_is_left_out_and_counted(tmp_path, caplog):
    (tmp_path / "a.txt").write_text("Ann left.")
    (tmp_path / "years.csv").write_text("file,year\na,1999")
    assert [item.id for item in read_inputs(tmp_path)] == ["a"]
    assert "left out 1 entries" in caplog.text and "years.csv" in caplog.text
