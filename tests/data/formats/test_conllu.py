import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arglink import ArglinkError, Document
from arglink.data.document import BLANK, Mention, Role, Span
from arglink.data.formats import conllu
from arglink.data.formats.conllu import conllu_items, read_conllu
from arglink.data.inputs.finding import read_inputs

SAMPLE = """\
# newdoc id = trip
# global.Entity = eid-etype
# speaker = Ann
# text = Bill  won't visit Paris.
1|Bill|Bill|PROPN|_|Number=Sing|4|nsubj|_|Entity=(e1-person)
2-3|won't|_|_|_|_|_|_|_|_
2|will|will|AUX|_|VerbForm=Fin|4|aux|_|_
3|not|not|PART|_|_|4|advmod|_|_
4|visit|visit|VERB|_|VerbForm=Inf|0|root|_|_
5|Paris|Paris|PROPN|_|Number=Sing|4|obj|_|Entity=(e2-place)~SpaceAfter=No
6|.|.|PUNCT|_|_|4|punct|_|_

# newpar
# speaker = Bob
1-2|He's|_|_|_|_|_|_|_|_
1|He|he|PRON|_|Person=3|3|nsubj|_|Entity=(e1-person)
2|'s|have|AUX|_|VerbForm=Fin|3|aux|_|_
3|arrived|arrive|VERB|_|VerbForm=Part|0|root|_|Resolve=arg3,arg4~Roleset=arrive.01~SpaceAfter=No
3.1|there|there|ADV|_|_|_|_|3:advmod|Entity=(e2-place)
4|.|.|PUNCT|_|_|3|punct|_|_

# newdoc
1|Stop|stop|VERB|_|Mood=Imp|0|root|_|_
""".translate(str.maketrans("|~", "\t|"))


def read(text):
    return list(conllu_items(text.split("\n"), "f.conllu", "f"))


def test_documents_keep_their_words_text_and_layers(caplog):
    first, second = read(SAMPLE)
    document = first.content
    assert (first.id, second.id) == ("trip", "f-22")
    assert document.text == "Bill  won't visit Paris.\n\nHe's arrived."
    assert document.words[:3] == ("Bill", "will", "not")
    assert [document.text[a:b] for a, b in document.offsets] == [
        "Bill", "won't", "won't", "visit", "Paris", ".", "He", "'s", "arrived", ".",
    ]  # fmt: skip
    assert document.speakers == ("Ann", "Bob")
    assert [word.head for word in document.parse] == [3, 3, 3, -1, 3, 3, 8, 8, -1, 8]
    assert document.entities == ((Mention(0, 1, 0), Mention(6, 7, 6)), (Mention(4, 5, 4),))
    assert document.roles == tuple(Role(Span(1, 2, 3), "arrive.01", name) for name in ("arg3", "arg4"))
    assert second.content.entities is None and second.content.roles is None
    assert "1 mentions are empty nodes" in caplog.text


def test_a_file_from_windows_reads_the_same(tmp_path):
    (tmp_path / "f.conllu").write_bytes(SAMPLE.replace("\n", " \r\n").rstrip().encode("utf-8-sig"))
    assert [item.content for item in read_inputs(tmp_path)] == [item.content for item in read(SAMPLE)]


def test_columns_left_blank_are_marked_for_the_parser():
    (item,) = read("1\tGo\t_\t_\t_\t_\t_\t_\t_\t_\n2\thome\t_\t_\t_\t_\t_\t_\t_\t_")
    assert item.content.syntax == ((BLANK, BLANK, BLANK, -1, BLANK),) * 2


def test_the_parts_of_a_discontinuous_mention_join_their_entity():
    text = SAMPLE.replace("(e1-person)", "(e1[1/2]-person)", 1).replace("(e2-place)", "(e1[2/2]-person)", 1)
    assert [[m.start for m in entity] for entity in read(text)[0].content.entities] == [[0, 4, 6]]


@pytest.mark.parametrize(
    "old, new, cause",
    [
        ("\tnot\tPART", " not PART", "line 8: expected 10 columns"),
        ("4\tobj", "4\tdobj", "line 10: the relation 'dobj' is not in Universal Dependencies"),
        ("\tPART\t", "\tRB\t", "line 8: the UPOS 'RB'"),
        ("4\tobj", "_\t_", "line 10: DEPREL must be given for all"),
        ("4\tobj", "x\tobj", "line 10: HEAD is 'x'"),
        ("4\tobj", "7\tobj", "sentence at line 5: has 6 words"),
        ("Inf\t0\troot", "Inf\t5\tdep", "cycle"),
        ("\n\n# newpar", "\n# newpar", "word 7 of the sentence is due"),
        ("(e2-place)|", "(e2-place|", "entity e2 opens, and does not close"),
        ("(e2-place)|", "e2)|", "line 10: entity e2 closes"),
        ("visit Paris", "see Paris", "where the next token is 'visit'"),
        ("Resolve=arg3", "Resolve=goal", "like arg0"),
        ("Resolve=arg3,arg4|", "", "Roleset needs Resolve"),
        ("Ann", "Ann\udce9", "line 3: holds a NUL or is not UTF-8"),
    ],
)
def test_a_bad_document_is_named_and_the_next_is_read(old, new, cause):
    bad, good = read(SAMPLE.replace(old, new, 1))
    assert bad.id == "trip" and str(bad.content).startswith("f.conllu: ") and cause in str(bad.content)
    assert good.content.words == ("Stop",)


@pytest.mark.parametrize("limit", ["MAX_SENTENCE", "MAX_CHARACTERS"])
def test_a_document_past_a_limit_is_refused_without_reading_on(monkeypatch, limit):
    monkeypatch.setattr(conllu, limit, 5)
    lines = iter(SAMPLE.split("\n"))
    assert "over the limit of 5" in str(next(conllu_items(lines, "f", "f")).content)
    assert "# newpar" in lines


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(
    st.lists(
        st.tuples(st.integers(0, len(SAMPLE)), st.integers(0, 3), st.text("\t\n0129-._()# =a", max_size=2)),
        max_size=3,
    )
)
def test_any_damage_gives_sound_documents_or_errors(edits):
    text = SAMPLE
    for start, length, new in edits:
        text = text[:start] + new + text[start + length :]
    for item in read(text):
        document = item.content
        assert isinstance(document, Document | ArglinkError)
        if isinstance(document, Document):
            assert len(document.offsets) == len(document.words) == len(document.parse)
            assert all(0 <= start < end <= len(document.text) for start, end in document.offsets)
            assert all(
                w.head in (-1, *s) for s in document.sentences for w in document.parse[s.start : s.stop]
            )


def test_comments_that_hold_for_a_whole_document_are_its_metadata():
    header = "# meta::genre = travel\n# newdoc year = 1999\n# s_type = decl\n# sent_id = 1\n# speaker = Ann"
    first, second = read(SAMPLE.replace("# speaker = Ann", header).replace("# newpar", "# s_type = frag"))
    assert (first.id, first.meta, second.meta) == ("trip", {"genre": "travel", "year": "1999"}, {})


def test_a_speakers_role_stands_in_for_a_name():
    text = SAMPLE.replace("speaker = Bob", "speaker_role = Mother").replace(
        "Ann", "Ann\n# speaker_role = Child"
    )
    assert read(text)[0].content.speakers == ("Ann", "Mother")


@pytest.mark.parametrize("declared", ["", "# global.Entity = entity-GRP-identity\n"])
def test_gums_older_entities_go_by_their_numbers(declared):
    newer = SAMPLE.replace("(e2-place)", "(e2-person)")
    older = newer.replace("# global.Entity = eid-etype\n", declared)
    older = older.replace("(e1-person)", "(person-1-Bill)").replace("(e2-person)", "(person-2)")
    assert len(read(newer)[0].content.entities) == 2
    assert read(older)[0].content.entities == read(newer)[0].content.entities


def test_a_blank_column_is_named():
    bad, _ = read(SAMPLE.replace("3\tnot\tnot", "3\t \t "))
    assert "line 8: the FORM is blank" in str(bad.content)


def test_a_corpus_is_read_by_the_same_rules_and_a_fault_in_it_is_an_error(tmp_path):
    (tmp_path / "f.conllu").write_text(SAMPLE)
    assert list(read_conllu(tmp_path / "f.conllu")) == [item.content for item in read(SAMPLE)]
    (tmp_path / "f.conllu").write_text(SAMPLE.replace("4\tobj", "7\tobj"))
    with pytest.raises(ArglinkError, match="points past them"):
        list(read_conllu(tmp_path / "f.conllu"))
