import json
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from stand_in import StandIn

import arglink
from arglink import ArglinkError
from arglink.data.document import Role, Span
from arglink.data.formats import brat
from arglink.data.formats.isrl import read_answers

TEXT = "Bill saw New\r\nYork. He arrived."
WRITTEN = """\
T1\tPredicate 23 30\tarrived
#1\tAnnotatorNotes T1\tarrived.01
A1\tUnstated-arg0 T1
A2\tUnstated-arg1 T1
T2\tFiller 14 18\tYork
R1\targ1 Arg1:T1 Arg2:T2\t
"""


def export(folder, model=None, **row):
    (folder / "in.jsonl").write_text(json.dumps({"id": "trip"} | (row or {"text": TEXT})))
    return arglink.link_files(folder / "in.jsonl", folder / "brat", format="brat", model=model or StandIn())


def bring_back(folder, annotations=None):
    if annotations is not None:
        (folder / "brat" / "trip.ann").write_text(annotations)
    corpus = folder / "data" / "train" / "mine"
    assert arglink.import_brat(folder / "brat", corpus, chains=False) == 1
    return corpus


def test_links_are_written_as_standoff_and_score_perfectly_against_themselves(tmp_path, caplog):
    export(tmp_path)
    assert (tmp_path / "brat" / "trip.ann").read_text() == WRITTEN
    assert (tmp_path / "brat" / "trip.txt").read_bytes() == b"Bill saw New \nYork. He arrived."
    corpus = bring_back(tmp_path)
    assert "1 of 1 documents are still as the model wrote them" in caplog.text
    arglink.predict(corpus, tmp_path / "out", model=StandIn())
    score = arglink.evaluate(corpus, tmp_path / "out")
    assert (score.f1, score.roles, score.recoverable) == (1, 2, 1)


def test_corrections_become_the_gold_labels(tmp_path):
    export(tmp_path)
    corrected = WRITTEN.replace("14 18\tYork", "9 12;14 17\tNew Yor").replace(
        "arrived.01", "arrive.01 (sure)"
    )
    corpus = bring_back(tmp_path, corrected + "R2\targ3 Arg1:T1 Arg2:T3\nT3\tFiller 0 4\tBill\n")
    answers = {role: answer.mentions for role, answer in read_answers(corpus / "trip.xml").items()}
    assert answers == {
        Role(Span(1, 1, 2), "arrive.01", "arg0"): (),
        Role(Span(1, 1, 2), "arrive.01", "arg1"): (Span(0, 2, 4),),
        Role(Span(1, 1, 2), "arrive.01", "arg3"): (Span(0, 0, 1),),
    }
    assert next(arglink.read_corpus(corpus)).text == "Bill saw New York .\nHe arrived ."


def test_the_users_sentences_tokens_and_speakers_come_back(tmp_path):
    export(tmp_path, sentences=[["New York", "won't", "do"], ["it", "failed"]], speakers=["Ann", "Bob"])
    (document,) = arglink.read_corpus(bring_back(tmp_path))
    assert (document.text, document.speakers) == ("New_York won't do\nit failed", ("Ann", "Bob"))


def test_a_later_run_keeps_corrections(tmp_path):
    export(tmp_path)
    (tmp_path / "brat" / "trip.ann").write_text("")
    assert export(tmp_path).skipped == 1
    assert "has been edited" in export(tmp_path, StandIn("other")).failures[0][1]
    assert (tmp_path / "brat" / "trip.ann").read_text() == ""


@pytest.mark.parametrize(
    "suffix, old, new, cause",
    [
        (".ann", "14 18", "15 19", "line 5: says 'York', but the text at those offsets is 'ork.'"),
        (".ann", "14 18\tYork", "0 4;14 18\tBill York", "line 5: the span leaves out words"),
        (".ann", "Arg2:T2", "Arg2:T9", "line 6: T9 is not a Filler"),
        (".ann", "T2\tFiller", "T1\tFiller", "defined twice"),
        (".ann", "Filler", "Person", "line 5: .* none of the annotations"),
        (".ann", "\tarrived.01", "\t", "needs a note with its roleset"),
        (".ann", "arrived.01", "come", "not like arrive.01"),
        (".txt", "Bill", "William", "trip.txt: has changed"),
        (".tokens.json", '"format": 2', '"format": 3', "newer arglink"),
        (".tokens.json", "[0, 4]", "4", "is damaged"),
    ],
)
def test_a_fault_is_named_and_nothing_is_written(tmp_path, suffix, old, new, cause):
    export(tmp_path)
    path = tmp_path / "brat" / f"trip{suffix}"
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(ArglinkError, match=cause):
        bring_back(tmp_path)
    assert not (tmp_path / "data").exists()


def test_the_corpus_must_be_in_ogormans_layout(tmp_path):
    with pytest.raises(ArglinkError, match="data/<split>/<corpus>"):
        arglink.import_brat(tmp_path, tmp_path / "mine")


words = st.tuples(
    st.text("aé😀;#", min_size=1, max_size=3),
    st.sampled_from([" ", "\t", "\r\n", "\r", "\n\n", "\u2028", "\xa0"]),
)


@settings(max_examples=50, derandomize=True, deadline=None, database=None)
@given(st.lists(words, min_size=1, max_size=6), st.data())
def test_any_spans_survive_the_round_trip(pairs, data):
    document = StandIn().read("".join(map("".join, pairs)))
    spans = st.lists(st.sampled_from(document.offsets), min_size=1).map(lambda o: (min(o)[0], max(o)[1]))
    arc = st.builds(
        brat.Arc, spans, st.sampled_from(["go.01", "go.02"]), st.sampled_from(brat.ROLES), st.none() | spans
    )
    arcs = data.draw(st.lists(arc, max_size=4))
    with tempfile.TemporaryDirectory() as folder:
        for suffix, content in zip(brat.SUFFIXES, brat.standoff(document, arcs)):
            Path(folder, f"a.b{suffix}").write_bytes(content)
        back, found, changed = brat.read_standoff(Path(folder, "a.b.ann"))
    assert back.offsets == document.offsets and not changed
    assert set(found) == {*arcs, *(arc._replace(filler=None) for arc in arcs)}
