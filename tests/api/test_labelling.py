import json
from pathlib import Path

import pytest
from labelling_kit import ANSWERS, CITY, END, LISBON, PAYEE, START, TEXT, Annotating, trip
from sklearn.metrics import cohen_kappa_score
from typer.testing import CliRunner

import arglink
from arglink import ArglinkError
from arglink.cli.labels import app
from arglink.data.document import Document, Role, Span
from arglink.data.formats.isrl import Answer, read_answers
from arglink.data.formats.isrl_writer import write_document

CONLLU = "".join(
    "".join(
        f"{n}\t{word}\t_\tX\t_\t_\t{min(n - 1, 1)}\t{'dep' if n > 1 else 'root'}\t_\t"
        f"{'Entity=(e1-place)' if word in ('Lisbon', 'sale') else '_'}\n"
        for n, word in enumerate(line.split(), 1)
    )
    + "\n"
    for line in TEXT.split("\n")
)


@pytest.fixture
def folder(tmp_path):
    rows = [{"id": name, "text": TEXT, "genre": "tale"} for name in ("trip", "unread")]
    (tmp_path / "in.jsonl").write_text("\n".join(map(json.dumps, rows)))
    assert arglink.write_sheets(tmp_path / "in.jsonl", tmp_path / "work", model=Annotating()).done == 2
    (tmp_path / "work/answers/trip.txt").write_text(ANSWERS)
    return tmp_path / "work"


def measures(table):
    return dict(zip(table["measure"], table["value"]))


def test_answers_make_a_corpus_without_the_unread_documents(folder, tmp_path, caplog):
    found = arglink.check_answers(folder, corpus := tmp_path / "data/train/mine")
    assert (found.documents, found.unanswered, found.roles, found.links) == (["trip"], ["unread"], 4, 1)
    assert "1 of 2 sheets have no answers" in caplog.text
    (document,) = arglink.read_corpus(corpus)
    assert (document.text, document.meta) == (TEXT, {"genre": "tale"})
    answers = read_answers(corpus / "trip.xml")
    assert (answers[END], answers[START]) == (
        Answer(True, (LISBON, CITY), label="L"),
        Answer(False, label="U"),
    )


def test_the_inputs_own_coreference_comes_first(tmp_path):
    (tmp_path / "trip.conllu").write_text(CONLLU)
    arglink.write_sheets(tmp_path / "trip.conllu", tmp_path / "work", model=Annotating())
    (tmp_path / "work/answers/trip.txt").write_text("1.4 L 0 Lisbon\n1 3U\n2 1E\n2.2 M 0 Ann")
    arglink.check_answers(tmp_path / "work", corpus := tmp_path / "data/train/mine")
    answers = read_answers(corpus / "trip.xml")
    assert (answers[END].mentions, len(answers[PAYEE].mentions)) == ((LISBON, Span(2, 5, 6)), 3)


@pytest.mark.parametrize(
    "name, content, cause",
    [
        ("unread.txt", b"", "no answer for 1.3, 1.4"),
        ("unread.txt", b"1 X\n2 \xe9", "line 2 is not UTF-8"),
        ("unraed.txt", b"1 X\n2 X", "no sheet has this name"),
        ("unread.docx", b"", "no sheet has this name"),
    ],
)
def test_a_fault_is_printed_and_no_corpus_is_written(folder, tmp_path, name, content, cause):
    (folder / "answers" / name).write_bytes(content)
    result = CliRunner().invoke(app, ["check", str(folder), "--out", str(tmp_path / "data/train/mine")])
    assert result.exit_code == 1 and f"{name}: {cause}" in result.stdout
    assert not (tmp_path / "data").exists()


def test_a_sheet_never_changes_under_its_answers(folder, tmp_path):
    sheet, model = (folder / "sheets/trip.txt").read_text(), Annotating()
    (folder / "sheets/trip.txt").unlink()
    assert (arglink.write_sheets(tmp_path / "in.jsonl", folder, model=model).skipped, model.annotated) == (
        2,
        0,
    )
    (tmp_path / "trip.txt").write_text("Another text.")
    assert (
        "is from another input"
        in arglink.write_sheets(tmp_path / "trip.txt", folder, model=model).failures[0][1]
    )
    assert (folder / "sheets/trip.txt").read_text() == sheet


@pytest.mark.parametrize(
    "old, new, cause", [('"format": 1', '"format": 2', "newer"), ("Ann", "Bo", "damaged")]
)
def test_a_changed_key_is_refused(folder, old, new, cause):
    key = folder / "keys/trip.json"
    key.write_text(key.read_text().replace(old, new))
    with pytest.raises(ArglinkError, match=cause):
        arglink.check_answers(folder)


def test_a_corpus_is_labelled_blind_on_its_own_roles(tmp_path):
    people, ours = tmp_path / "people/data/train/c", tmp_path / "ours/data/train/c"
    write_document(people, "a trip", trip(), {END: Answer(True, (CITY, LISBON)), START: Answer(False)})
    arglink.write_sheets(people, tmp_path / "work", model=Annotating())
    sheet = (tmp_path / "work/sheets/a trip.txt").read_text()
    assert (sheet.count("<"), sheet.count("Lisbon")) == (1, 1)
    (tmp_path / "bo").mkdir()
    (tmp_path / "bo/a trip.txt").write_text("1.4 L 0 Lisbon\n1.3 M 0 Ann\n+ 2 sale sell.01 0 L 0 Ann")
    arglink.check_answers(tmp_path / "work", ours, answers=tmp_path / "bo")
    found = measures(arglink.agree(people, ours))
    assert (found["precision"], found["recall"], found["f1 of L"]) == (0.5, 1, 1)
    assert "kappa of label" not in found


def two_labellings(folder, first, second):
    """Each code is a role of a sentence of its own. The second's fillers have one token of the first's three."""
    document = Document.from_sentences("d", [["a", "b", "c", "went"]] * len(first))
    for name, codes, end in (("one", first, 3), ("two", second, 1)):
        answers = {
            Role(Span(n, 3, 4), "go.01", f"arg{n % 2}"): Answer(
                code in "LM", (Span(n, 0, end),) * (code in "LM"), label=code
            )
            for n, code in enumerate(codes)
        }
        write_document(folder / "data/train" / name, "d", document, answers)
    return folder / "data/train/one", folder / "data/train/two"


def test_agreement_has_the_values_worked_out_by_hand_and_by_scikit_learn(tmp_path):
    first, second = "LLMGGNNESL" * 3, "LMGGLMNEXL" * 3
    corpora = two_labellings(tmp_path, first, second)
    table = arglink.agree(*corpora)
    assert measures(table) == pytest.approx(
        {
            "f1": 3 / 9, "precision": 1.5 / 5, "recall": 1.5 / 4, "f1 of L": 2 / 7, "same filler": 0.5,
            "kappa of recoverable": cohen_kappa_score(*([c in "LM" for c in one] for one in (first, second))),
            "kappa of label": cohen_kappa_score(list(first), list(second)),
        }
    )  # fmt: skip
    assert table["low"][0] < table["value"][0] < table["high"][0]
    by_role = arglink.agree(*corpora, by="role").query("measure == 'recall'")
    assert dict(zip(by_role["role"], by_role["value"])) == {"arg0": 0.25, "arg1": 0.5}
    printed = CliRunner().invoke(app, ["agree", *map(str, corpora), "--by", "genre", "--format", "csv"])
    assert "not given,f1,0.333333" in printed.stdout


def test_agreement_leaves_out_what_one_did_not_judge_and_refuses_another_text(tmp_path, caplog):
    one, two = two_labellings(tmp_path, "LG", "LG")
    write_document(one, "more", trip(), {END: Answer(True, (LISBON,))})
    assert set(arglink.agree(one, two)["roles"]) == {2}
    assert "1 documents are in one labelling only" in caplog.text
    (tmp_path / "source/train/two/d.txt").write_text("a b went\na b c went\n")
    with pytest.raises(ArglinkError, match="differ in their tokens"):
        arglink.agree(one, two)


def test_the_real_model_writes_sheets_and_names_constructions(model, tmp_path):
    (tmp_path / "trip.txt").write_text("Ann left for Lisbon. She arrived at noon.")
    arglink.write_sheets(tmp_path / "trip.txt", tmp_path / "work", model=model)
    assert " arrived <arrive.01" in (tmp_path / "work/sheets/trip.txt").read_text()
    file = Path(__file__).parents[2] / "examples/corpus/data/train/tales/ferry.xml"
    table = arglink.agree(file, file, by="construction", model=model).query(
        "measure == 'f1' and first_links > 0"
    )
    assert "finite oblique" in set(table["construction"]) and set(table["value"]) == {1}


def export(folder, name, content):
    (folder / name).write_text(content)
    arglink.link_files(folder / name, folder / "brat", format="brat", model=Annotating())


@pytest.mark.parametrize(
    "name, content, chain, runs", [("trip.txt", TEXT, CITY, 1), ("trip.conllu", CONLLU, Span(2, 5, 6), 0)]
)
def test_one_mention_is_enough_in_brat(tmp_path, name, content, chain, runs):
    export(tmp_path, name, content)
    marked = "T1\tPredicate 26 33\tarrived\n#1\tAnnotatorNotes T1\tarrive.01 (come to) 4=end point\n"
    (tmp_path / "brat/trip.ann").write_text(marked + "T2\tFiller 13 19\tLisbon\nR1\targ4 Arg1:T1 Arg2:T2\n")
    arglink.import_brat(
        tmp_path / "brat", corpus := tmp_path / "data/train/mine", model=(model := Annotating())
    )
    assert (read_answers(corpus / "trip.xml"), model.annotated) == (
        {END: Answer(True, (LISBON, chain))},
        runs,
    )


def test_brat_describes_roles_and_can_leave_out_unedited_documents(tmp_path, caplog):
    for name in ("a", "b"):
        export(tmp_path, f"{name}.jsonl", json.dumps({"id": name, "text": "They need Ann."}))
    written = (tmp_path / "brat/a.ann").read_text()
    assert "AnnotatorNotes T1\tneed.01 " in written and " | 1=" in written
    corpus = tmp_path / "data/train/mine"
    (tmp_path / "brat/a.ann").write_bytes(written.replace("\n", "\r\n").encode())
    with pytest.raises(ArglinkError, match="no document has been edited"):
        arglink.import_brat(tmp_path / "brat", corpus, only_edited=True, chains=False)
    (tmp_path / "brat/b.ann").write_text(written + "A9\tUnstated-arg2 T1\n")
    assert arglink.import_brat(tmp_path / "brat", corpus, only_edited=True, chains=False) == 1
    assert [file.name for file in corpus.iterdir()] == [
        "b.xml"
    ] and "such as a.ann, and are left out" in caplog.text
