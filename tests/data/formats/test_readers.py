"""The helpers for files, and O'Gorman's format."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from isrl_files import implicit, write_labels

from arglink.data import files
from arglink.data.corpora.survey import Survey, survey
from arglink.data.document import Role, Span
from arglink.data.errors import ArglinkError
from arglink.data.formats.isrl import read_answers, read_corpus, read_document, source_file

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=60)
TEXT = "Ana left for Lyon .\nShe arrived late ."
GOAL = implicit("arg4|arrive.01", 1, 1, (0, 3, 3))


def test_ends_become_exclusive(tmp_path):
    labels = write_labels(tmp_path, "a", GOAL, text=TEXT)
    role, document = Role(Span(1, 1, 2), "arrive.01", "arg4"), read_document(labels)
    assert (document.roles, document.corpus) == ((role,), "toy")
    assert document.text[slice(*document.characters(read_answers(labels)[role].mentions[0]))] == "Lyon"


def test_a_document_does_not_depend_on_the_answers(tmp_path):
    bare = '<implicit role="arg4|arrive.01" sentence="1" predstart="1" predend="1"/>'
    with_answers = read_document(write_labels(tmp_path, "a", GOAL, text=TEXT))
    assert read_document(write_labels(tmp_path, "a", bare)) == with_answers


def test_a_second_annotation_takes_its_twins_text_and_speakers(tmp_path):
    metadata = source_file(write_labels(tmp_path, "a", GOAL, text=TEXT), ".metadata.json")
    metadata.write_text(json.dumps([{"speaker": "UNK"}, {"speaker": "Ben"}]))
    second = read_document(write_labels(tmp_path, "a-alt", GOAL))
    assert (second.text, second.speakers) == (TEXT, ("", "Ben"))
    metadata.write_text("[{}]")
    with pytest.raises(ArglinkError, match="describes 1 sentences"):
        read_document(write_labels(tmp_path, "a", GOAL))


def test_flaws_are_counted_and_reading_goes_on(tmp_path, caplog):
    flawed = [implicit("arg0|leave.11", 0, 9), implicit("arg1|leave.11", 0, 1, (1, 2, 7)), GOAL, GOAL]
    corpus = write_labels(tmp_path, "a", *flawed, text=TEXT + "\n...").parent
    assert [len(document.roles) for document in read_corpus(corpus)] == [3]
    assert "1 predicates run past their sentence and 1 sentences read `...`" in caplog.text
    assert survey(corpus) == Survey(1, 3, 1, 2, 3, 2, 1, 1)


def test_a_recoverable_role_without_a_mention_is_reported(tmp_path, caplog):
    read_answers(write_labels(tmp_path, "a", implicit("arg0|go.02", 0, 0).replace("False", "True")))
    assert "1 roles are recoverable without a <candidate>" in caplog.text


def test_missing_text_is_reported_before_any_document_is_read(tmp_path):
    write_labels(tmp_path, "a", GOAL, text=TEXT)
    with pytest.raises(ArglinkError, match="1 of 2 documents have no text.*b.txt"):
        read_corpus(write_labels(tmp_path, "b", GOAL).parent)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("</implicit>", "", "broken XML.*line 1"),
        ("arg4|", "", "element 1: role='arrive.01'"),
        ('predstart="1"', 'predstart="-1"', "element 1: <implicit> needs a whole number"),
        ('predend="1"', 'predend="0"', "ends at token 0, before its start"),
        ("True", "maybe", "needs recoverable"),
        ("<candidate", "<filler", "holds <filler>"),
        ('sentence="1"', 'sentence="7"', "line 8 of .* is missing"),
    ],
)
def test_bad_labels_are_refused_with_their_place(tmp_path, old, new, cause):
    labels = write_labels(tmp_path, "a", GOAL.replace(old, new), text=TEXT)
    with pytest.raises(ArglinkError, match=f"a.xml: .*{cause}"):
        read_answers(labels)
        read_document(labels)


@seeded
@given(
    st.lists(st.lists(st.text("aZé'.😀\u00a0\u2028", max_size=4).map("w{}x".format), min_size=1), min_size=1),
    st.sampled_from(["\n", "\r\n", " \n"]),
    st.sampled_from(["", "\ufeff"]),
)
def test_offsets_index_the_words(tmp_path_factory, sentences, end, mark):
    text = mark + "".join(" ".join(words) + end for words in sentences)
    document = read_document(write_labels(tmp_path_factory.getbasetemp(), "offsets", text=text))
    found = [[document.text[slice(*document.offsets[t])] for t in tokens] for tokens in document.sentences]
    assert found == sentences


@seeded
@given(st.integers(0, len(GOAL)), st.integers(0, 5), st.text('<>"&=9-| /é', max_size=3))
def test_damaged_labels_are_read_or_refused_in_one_line(tmp_path_factory, at, cut, junk):
    labels = write_labels(
        tmp_path_factory.getbasetemp(), "damaged", GOAL[:at] + junk + GOAL[at + cut :], text=TEXT
    )
    try:
        assert set(read_answers(labels)) == set(read_document(labels).roles)
    except ArglinkError as error:
        assert str(error).startswith(str(labels)) and "\n" not in str(error)


def test_entities_are_refused_and_a_dtd_is_not_opened(tmp_path):
    path, dtd = tmp_path / "a.xml", tmp_path / "a.dtd"
    dtd.write_text('<!ATTLIST a opened CDATA "yes">')
    path.write_text(f'<!DOCTYPE a SYSTEM "{dtd.as_uri()}"><a/>')
    assert files.read_xml(path).attrib == {}
    for value in ('"text"', f'SYSTEM "{dtd.as_uri()}"'):
        path.write_text(f"<!DOCTYPE a [<!ENTITY e {value}>]><a>&e;</a>")
        with pytest.raises(ArglinkError, match="declares XML entities"):
            files.read_xml(path)


def test_nesting_is_limited(tmp_path):
    path = tmp_path / "a"
    path.write_text("<a>" * files.MAX_DEPTH + "</a>" * files.MAX_DEPTH)
    assert len(list(files.read_xml(path).iter())) == files.MAX_DEPTH
    path.write_text("<a>" * (files.MAX_DEPTH + 1))
    with pytest.raises(ArglinkError, match="nested deeper than the limit"):
        files.read_xml(path)
    path.write_text("[" * 100_000)
    with pytest.raises(ArglinkError, match="broken JSON"):
        files.read_json(path)


def test_size_is_limited(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MAX_BYTES", 3)
    (tmp_path / "a").write_text("four")
    with pytest.raises(ArglinkError, match="has 4 bytes, and the limit is 3"):
        files.read_text(tmp_path / "a")


@pytest.mark.parametrize(
    ("content", "cause"), [(b"\xef\xbb\xbfa\n\xe9", "line 2 is not UTF-8"), ("a".encode("utf-16-le"), "NUL")]
)
def test_other_encodings_are_refused(content, cause):
    with pytest.raises(ArglinkError, match=cause):
        files.decode(content, "a.txt")


def test_a_failed_write_leaves_the_old_file_and_no_other(tmp_path):
    files.write_text(tmp_path / "a", "old")
    with pytest.raises(ArglinkError, match="cannot write"):
        files.write_text(tmp_path / "a", "half a pair: \ud800")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("a", "old")]
