from dataclasses import replace

import pytest
from labelling_kit import ANN, ANSWERS, CITY, END, FOUND, LISBON, MONEY, PAYEE, SALE, START, trip

from arglink import ArglinkError
from arglink.data.document import Document, Mention, Role, Span
from arglink.data.labelling.answers import read_answers
from arglink.data.labelling.chains import Chains, with_chains
from arglink.data.labelling.labels import Label, read_labels
from arglink.data.labelling.sheet import format_sheet, roleset_note
from arglink.ensemble.rolesets import shipped_lexicon

LABELS = {END: Label("L", (LISBON,)), START: Label("U"), MONEY: Label("E"), PAYEE: Label("U")}
FRAME = """<frameset><predicate lemma="arrive"><roleset id="arrive.01" name="come to"><roles>
<role n="3" descr="where from"/><role n="4" descr="where&#10;to"/></roles></roleset></predicate></frameset>"""
ECHO = Document.from_sentences(
    "echo", [["he", "paid", "and", "he", "paid"]], roles=(Role(Span(0, 4, 5), "pay.01", "arg2"),)
)


def read(folder, text, document=None):
    (folder / "a.txt").write_bytes(text.encode())
    return read_answers(folder / "a.txt", document or trip(), shipped_lexicon())


def test_a_sheet_has_the_text_and_propbanks_words_and_no_filler(tmp_path, monkeypatch):
    (tmp_path / "propbank-frames/frames").mkdir(parents=True)
    (tmp_path / "propbank-frames/frames/arrive.xml").write_text(FRAME)
    monkeypatch.setenv("ARGLINK_DATA", str(tmp_path))
    document = trip(roles=(END, START), speakers=("", "Bo  Li", ""), entities=FOUND)
    assert format_sheet(document, shipped_lexicon()) == (
        "# trip\n[0] Ann left for Lisbon .\n[1] (Bo Li) She arrived , and she paid .\n"
        "    1 arrived <arrive.01: come to> 3=where from | 4=where to\n[2] The city slept after the sale .\n"
    )
    note = roleset_note(shipped_lexicon(), "arrive.01")
    assert note.startswith("arrive.01 (come to) 1=") and note.endswith("3=where from | 4=where to")
    assert "    1 paid#2 <pay.01> 2=" in format_sheet(ECHO, shipped_lexicon())


@pytest.mark.parametrize(
    "text", [ANSWERS, "\ufeff# mine\r\n\r\n" + ANSWERS.replace(" ", "\t ").replace("\n", " \r\n") + "done"]
)
def test_answers_become_labels(tmp_path, text):
    assert read(tmp_path, text) == (LABELS, [])


def test_a_labeller_adds_roles_and_predicates_and_rejects_others(tmp_path):
    labels, faults = read(tmp_path, "1 X\n2 1E 2U\n2.3 M 2 The city\n+ 2 sale sell.01 0 L 0 Ann")
    assert not faults
    assert labels[START] == labels[END] == Label("X")
    assert labels[MONEY._replace(name="arg3")] == Label("M", (CITY,))
    assert labels[Role(SALE, "sell.01", "arg0")] == Label("L", (ANN,))


def test_a_repeated_word_needs_a_number_unless_it_is_one_thing(tmp_path):
    assert "has 'he' 2 times" in read(tmp_path, "1.2 L 0 he", ECHO)[1][0]
    assert "no #3" in read(tmp_path, "1.2 L 0 he#3", ECHO)[1][0]
    assert read(tmp_path, "1.2 L 0 he#2", ECHO) == ({ECHO.roles[0]: Label("L", (Span(0, 3, 4),))}, [])
    same = replace(ECHO, entities=((Mention(0, 1, 0), Mention(3, 4, 3)),))
    assert read(tmp_path, "1.2 L 0 he", same) == ({ECHO.roles[0]: Label("L", (Span(0, 0, 1),))}, [])


@pytest.mark.parametrize(
    "line, cause",
    [
        ("3 0G", "the sheet has no predicate 3"),
        ("2.9 G", "no arg9"),
        ("2.3 Q", "Q is none of the labels"),
        ("2 3L", "need a line of their own"),
        ("2.3 G 0 Ann", "no other label takes those"),
        ("2.3 L 7 Ann", "no sentence 7"),
        ("2.3 L 1 Ann", "sentence 1 does not have these words"),
        ("1 3G", "an earlier line gives arg3"),
        ("+ 2 sale sale.77 0 G", "no roleset sale.77"),
        ("Lisbon", "is not like"),
    ],
)
def test_each_bad_line_is_named(tmp_path, line, cause):
    (fault,) = read(tmp_path, ANSWERS + line)[1]
    assert fault.startswith(f"{tmp_path / 'a.txt'}: line 4: ") and cause in fault


def test_silence_is_no_answer(tmp_path):
    labels, (fault,) = read(tmp_path, "1 X\n2 1E")
    assert PAYEE not in labels and "no answer for 2.2" in fault
    assert "write `done`" in read(tmp_path, "", trip(roles=()))[1][0]
    assert read(tmp_path, "done", trip(roles=())) == ({}, [])


@pytest.mark.parametrize(
    "start, end, found",
    [(0, 6, True), (0, 2, True), (1, 6, True), (0, 1, False), (1, 2, False), (4, 6, False)],
)
def test_a_span_stands_for_a_mention_that_it_nearly_matches_or_opens(start, end, found):
    words = ["the", "man", "who", "sold", "the", "boat", "said", "he", "left"]
    document = Document.from_sentences("d", [words], entities=((Mention(0, 6, 1), Mention(7, 8, 7)),))
    assert Chains(document).of(Span(0, start, end)) == ((Span(0, 0, 6), Span(0, 7, 8)) if found else ())


def test_a_gold_chain_comes_before_a_predicted_one():
    gold, ours = trip(entities=((Mention(3, 4, 3),),)), trip(entities=FOUND)
    answers = with_chains({END: Label("L", (LISBON,)), PAYEE: Label("M", (Span(1, 4, 5),))}, gold, ours)
    assert answers[END].mentions == (LISBON,)
    assert answers[PAYEE].mentions == (Span(1, 4, 5), ANN, Span(1, 0, 1))


def test_stand_off_labels_give_places_in_tokens(tmp_path):
    (path := tmp_path / "run.tsv").write_text(
        "document\tsentence\ttoken\troleset\trole\tlabel\tfiller\n"
        "trip\t0\t1-3\tleave.11\targ1\tM\t2:0-2 0:3-4\n"
        "trip\t1\t1\tarrive.01\targ3\tU\t\n"
    )
    assert read_labels(path) == {
        "trip": {
            Role(Span(0, 1, 3), "leave.11", "arg1"): Label("M", (Span(2, 0, 2), Span(0, 3, 4))),
            Role(Span(1, 1, 2), "arrive.01", "arg3"): Label("U"),
        }
    }
    path.write_text(path.read_text().replace("0:3-4", "0:4-3"))
    with pytest.raises(ArglinkError, match="line 2: '0:4-3' is no place"):
        read_labels(path)
