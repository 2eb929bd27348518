import gzip
import json
import zipfile
from collections import Counter

import pytest

import arglink
from arglink import ArglinkError
from arglink.data.corpora import openroles, sources
from arglink.data.corpora.qanom import read_wikinews
from arglink.data.corpora.tne import read_tne
from arglink.data.document import Document, Mention, Role, Span
from arglink.data.files import digest
from arglink.data.formats.isrl import Answer, read_answers
from arglink.data.labelling.labels import CODES

TEXT = "Acme grew .\n\nIt praised the sale ."
SELLER, BUYER = (Role(Span(1, 3, 4), "sell.01", name) for name in ("arg0", "arg2"))
EXTENT = Role(Span(0, 1, 2), "grow.01", "arg2")


def write_tne(data, text=TEXT):
    """One file lists its noun phrases, and the other keys them. White space can be a token."""
    phrases = [
        {"id": "np0", "first_token": 0, "last_token": 0},
        {"id": "np1", "first_token": 4, "last_token": 4},
    ]
    tokens = text.replace("\n\n", " \n\n ").split(" ")
    record = {"text": text, "tokens": tokens, "coref": [{"members": ["np1", "np0"]}]}
    (data / "tne/data").mkdir(parents=True, exist_ok=True)
    for name, id, nps in (("dev-v1.1", "a", phrases), ("test", "b", {one["id"]: one for one in phrases})):
        line = json.dumps(record | {"id": id, "nps": nps})
        (data / f"tne/data/{name}.jsonl.gz").write_bytes(gzip.compress(line.encode()))


@pytest.fixture
def stand_off(tmp_path):
    write_tne(tmp_path)
    seen = Document.from_sentences("", [line.split() for line in TEXT.split("\n\n")])
    entry = openroles.Entry("tne_a", "tne", "news", "dev", openroles.checksum(seen), "r", [], [0, 3], [6])
    (tmp_path / "labels").mkdir()
    (tmp_path / "labels/r.tsv").write_text(
        "document\tsentence\ttoken\troleset\trole\tlabel\tfiller\n"
        "tne_a\t0\t1\tgrow.01\targ2\tM\t1:2-4 1:1-2\n"
        "tne_a\t1\t3\tsell.01\targ0\tL\t1:0-1\n"
        "tne_a\t1\t3\tsell.01\targ2\tS\t\n"
    )
    (tmp_path / "labels/index.json").write_text(json.dumps({"format": 1, "documents": [entry._asdict()]}))
    return tmp_path / "labels"


def test_tne_has_words_and_chains_without_its_white_space(tmp_path):
    write_tne(tmp_path)
    first, second = read_tne(tmp_path)
    assert (first.id, first.words, first.offsets[3]) == ("tne_a", tuple(TEXT.split()), (13, 15))
    assert first.entities == second.entities == ((Mention(0, 1, 0), Mention(3, 4, 3)),)


def test_qanoms_rows_become_articles_in_order(tmp_path):
    rows = {
        "train": "Wiki1k:wikinews:7:10:0,Last -LRB- late -RRB- .\nWiki1k:wikipedia:8:0:0,Not news .",
        "dev": "Wiki1k:wikinews:7:2:1,\"`` Two , '' .\"\nWiki1k:wikinews:7:2:1,\"`` Two , '' .\"",
        "test": "Wiki1k:wikinews:7:2:0,One .",
    }
    (tmp_path / "qanom").mkdir()
    with zipfile.ZipFile(tmp_path / "qanom/qanom_dataset.zip", "w") as archive:
        for split, lines in rows.items():
            archive.writestr(f"annot.{split}.csv", f"qasrl_id,sentence\n{lines}\n")
    (article,) = read_wikinews(tmp_path)
    assert (article.id, article.text) == ("wikinews_7", 'One .\n" Two , " .\nLast ( late ) .')


def test_labels_are_joined_to_text_and_gold_chains(stand_off, tmp_path):
    for path, content in openroles.build(tmp_path, stand_off):
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).write_bytes(content)
    (document,) = arglink.read_corpus(tmp_path / "data/dev/openroles")
    assert (document.text, document.meta) == (TEXT.replace("\n\n", "\n"), {"genre": "news"})
    nominal = {
        SELLER: Answer(True, (Span(1, 0, 1), Span(0, 0, 1)), label="L"),
        BUYER: Answer(False, label="S"),
    }
    assert read_answers(tmp_path / "data/dev/nombank-open/tne_a.xml") == nominal
    assert read_answers(tmp_path / "data/dev/openroles/tne_a.xml") == nominal | {
        EXTENT: Answer(True, (Span(1, 2, 4), Span(1, 1, 2)), label="M")
    }


def test_another_text_is_refused(stand_off, tmp_path):
    write_tne(tmp_path, TEXT.replace("grew", "fell"))
    with pytest.raises(ArglinkError, match="tne_a is missing, or is not the text that was labelled"):
        list(openroles.build(tmp_path, stand_off))


def test_every_document_has_one_run_and_every_role_a_code():
    entries = openroles.read_index()
    assert max(Counter(entry.id for entry in entries).values()) == 1
    for run in {entry.run for entry in entries}:
        labelled = openroles.read_runs([run])
        assert set(labelled) == {entry.id for entry in entries if entry.run == run}
        assert {label.code for labels in labelled.values() for label in labels.values()} <= set(CODES)
    assert {entry.split for entry in entries if entry.seen_by} == {"train"}


def test_the_corpus_is_built_as_pinned_and_has_none_of_gums_test_documents(data):
    if not all((data / name).is_dir() for name in openroles.NEEDS):
        pytest.skip(f"needs {', '.join(openroles.NEEDS)}")
    built = {path: (len(content), digest(content)) for path, content in openroles.build(data)}
    assert built == sources.pins("openroles")
    held_out = (data / "gum/splits.md").read_text().split("## test\n")[1].split("##")[0].split()
    assert len(held_out) > 30 and not {entry.id for entry in openroles.read_index()} & set(held_out)
