"""Users' own files through the shipped model. Nothing here depends on particular weights."""

import json
import re
import textwrap
from dataclasses import replace
from pathlib import Path

import pytest
import spacy
from isrl_files import implicit, write_labels
from typer.testing import CliRunner

import arglink
from arglink import models
from arglink.annotate.syntax import pipeline
from arglink.cli.main import app
from arglink.data.document import BLANK
from arglink.data.formats.conllu import conllu_items
from arglink.data.formats.ud import foreign_relations

STORY = (
    'Nora sold the old boat to her neighbour. "I didn\'t want the money," she said. "It\'s Tom\'s now."\n\n'
    "The sale was quick. He paid on Monday and left for the coast, but he never arrived."
)
USAGE = (Path(__file__).parents[2] / "docs" / "usage.md").read_text(encoding="utf-8")


def linked(model, path, content, **options):
    path.write_bytes(content.encode())
    results = list(arglink.link_each(path, model=model, all=True, **options))
    assert not any(result.error for result in results)
    return [link for result in results for link in result.links]


def decisions(links):
    return [(link.key, link.probability, [found.tokens for found in link.candidates]) for link in links]


@pytest.fixture(scope="module")
def clean(model):
    return model.link(STORY, all=True)


@pytest.fixture
def shared(model, monkeypatch):
    monkeypatch.setattr(models, "load", lambda *_, **__: model)
    monkeypatch.setattr(arglink, "load", models.load, raising=False)


@pytest.mark.parametrize(
    "text",
    [
        "\n\n".join(textwrap.fill(paragraph, 30) for paragraph in STORY.split("\n\n")) + "\n",
        "\ufeff" + STORY.replace(" the ", "\nthe ").replace("\n", "\r\n"),
        re.sub(r'"(.*?)"', r"“\1”", STORY).replace("'", "’"),
        "\t" + STORY.replace(". ", ".  ").replace("old ", "old\xa0").replace("\n\n", " \n \n\n"),
    ],
    ids=["hard-wrapped", "CRLF and BOM", "curly quotes", "odd spaces"],
)
def test_text_as_people_save_it_gives_the_same_links(model, clean, tmp_path, text):
    links = linked(model, tmp_path / "story.txt", text)
    assert clean and decisions(links) == decisions(clean)
    for phrase in (phrase for link in links for phrase in (link.predicate, *link.candidates)):
        assert text.removeprefix("\ufeff")[phrase.start : phrase.end] == phrase.text


def test_a_predicate_named_without_a_roleset_gets_the_roles_that_it_would_have_had(model, clean, tmp_path):
    predicate = clean[-1].predicate
    row = {"text": STORY, "predicates": [{"start": predicate.start, "end": predicate.end}]}
    links = linked(model, tmp_path / "in.jsonl", json.dumps(row))
    assert [link.key for link in links] == [link.key for link in clean if link.predicate == predicate]


def test_any_word_can_be_named_as_a_predicate(model, tmp_path):
    named = {"start": 25, "end": 32, "roleset": "zorble.01", "roles": ["arg3"]}
    row = {"text": "Ann met Bob in town. The zorbles ended.", "predicates": [named]}
    (link,) = linked(model, tmp_path / "in.jsonl", json.dumps(row))
    assert (link.predicate.text, link.roleset, link.role) == ("zorbles", "zorble.01", "arg3")


def test_a_change_of_speaker_starts_a_sentence(model):
    document = replace(model.read("I think that I know"), speakers=("Ann",) * 3 + ("Bob",) * 2)
    annotated, _ = model.scorer.annotator.annotate(document)
    assert 3 in annotated.sentence_starts
    assert [annotated.speakers[annotated.sentence_of(token)] for token in (0, 3)] == ["Ann", "Bob"]


def test_the_parser_fills_only_the_columns_that_a_user_left_blank(model):
    rows = [("The", "DET", "Entity=(e1"), ("sale", "X", "Entity=e1)"), ("ended", "VERB", "_")]
    lines = [f"{n}\t{word}\t_\t{tag}\t_\t_\t_\t_\t_\t{misc}" for n, (word, tag, misc) in enumerate(rows, 1)]
    (item,) = conllu_items(lines, "f", "f")
    annotated, _ = model.scorer.annotator.annotate(item.content)
    assert [word.tag for word in annotated.parse] == ["DET", "X", "VERB"]
    assert not any(BLANK in word for word in annotated.parse)
    assert annotated.entities == (((0, 2, 1),),)


def test_the_pipeline_parses_a_doc_and_the_component_agrees_with_the_model(model, clean, shared):
    doc = model.scorer.annotator.pipeline.nlp(" " + STORY)
    assert not foreign_relations(token.dep_ for token in doc)
    assert all(token.pos_ and token.lemma_ for token in doc if not token.is_space)
    assert all(sum(token.dep_ == "ROOT" for token in sentence) == 1 for sentence in doc.sents)
    nlp = spacy.blank("en")
    nlp.add_pipe("arglink", config={"all": True})
    expected = [(link.predicate.text, link.role, link.probability) for link in clean]
    for given in (doc, STORY):
        assert [
            (link.predicate.text, link.role, link.probability) for link in nlp(given)._.arglink
        ] == expected


def test_links_come_back_from_brat_as_a_corpus(model, clean, tmp_path):
    (tmp_path / "story.txt").write_text(STORY)
    arglink.link_files(tmp_path / "story.txt", tmp_path / "brat", format="brat", model=model, threshold=0)
    corpus = tmp_path / "data" / "train" / "mine"
    arglink.import_brat(tmp_path / "brat", corpus)
    assert arglink.predict(corpus, tmp_path / "out", model=model, always_link=True).done == 1
    score = arglink.evaluate(corpus, tmp_path / "out")
    assert score.roles == score.recoverable == len(clean) and score.f1 > 0.5


def test_the_examples_in_the_manual_run(model, shared, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "notes").mkdir()
    lines = "".join(re.findall(r"```jsonl\n(.*?)```", USAGE, re.S))
    assert linked(model, tmp_path / "in.jsonl", lines)
    (tmp_path / "notes" / "a.txt").write_text("Ann paid.")
    for example in re.findall(r"```python\n(.*?)```", USAGE, re.S):
        exec(example, {})
        assert "arrived" in capsys.readouterr().out


@pytest.mark.parametrize(
    "name, text",
    [
        ("story.txt", STORY.replace('"', "'").replace("neighbour", "neigh-\nbour").replace("arr", "ar\xadr")),
        ("story.md", "---\ntitle: Sold\n---\n" + STORY.replace("old boat", "[old **boat**](sold.md)")),
        ("story.txt", STORY.upper()),
    ],
    ids=["single quotes and hyphens", "Markdown", "capitals"],
)
def test_text_that_needs_normalising_gives_the_same_links(model, clean, tmp_path, name, text):
    links = linked(model, tmp_path / name, text)
    assert decisions(links) == decisions(clean)
    assert all(text[one.start : one.end] == one.text for link in links for one in link.candidates)


@pytest.mark.parametrize(
    "text, cause",
    [(None, "not None"), (float("nan"), "not nan"), (b"Ann left.", "decode it"), ("A \ud800", "surrogate")],
    ids=range(4),
)
def test_what_is_not_text_is_refused(model, text, cause):
    with pytest.raises(arglink.ArglinkError, match=cause):
        model.link(text)


def test_a_text_in_another_language_gets_a_warning(model, caplog):
    model.link(text := "Nora verkaufte ihr altes Boot, aber der Nachbar wollte nicht zahlen.")
    arglink.explain(text, model)
    assert caplog.text.count("does not look like English") == 2


def test_a_mistyped_roleset_gets_no_made_up_roles(model, tmp_path, caplog):
    named = {"start": 3, "end": 10, "roleset": "arive.01"}
    rows = [{"text": "He arrived.", "predicates": [one]} for one in (named, named | {"roles": ["arg4"]})]
    (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, rows)))
    refused, listed = arglink.link_each(tmp_path / "a.jsonl", model=model, all=True)
    assert "no roleset arive.01 (the nearest is arrive.01)" in refused.error
    assert [link.role for link in listed.links] == ["arg4"]
    assert "PropBank lacks 1 of the rolesets" in caplog.text


def test_a_very_long_given_sentence_is_one_tree_with_its_last_verb(model, monkeypatch):
    monkeypatch.setattr(pipeline, "LONGEST_PARSED", 20)
    words = model.read(STORY).words
    document, _ = model.scorer.annotator.annotate(arglink.Document.from_sentences("", [words]))
    assert len(document.sentences) == [word.head for word in document.parse].count(-1) == 1
    assert document.parse[-2].lemma == "arrive" and document.predicates[-1].token == len(words) - 2


def test_explain_reads_what_link_reads(model, shared, tmp_path):
    (tmp_path / "a.csv").write_text("key,body\ntrip,Bill arrived.\nsale,The sale closed.")
    options = [str(tmp_path), "--text-column", "body", "--id-column", "key", "--format", "jsonl"]
    found = [
        [
            (row["document"], row["predicate"]["text"], row["role"])
            for row in map(json.loads, output.splitlines())
        ]
        for output in (
            CliRunner().invoke(app, [*line, *options]).stdout for line in (["link", "--all"], ["explain"])
        )
    ]
    assert found[0] == found[1] and {row[0] for row in found[0]} == {"trip", "sale"}


def test_a_piped_text_keeps_the_name_that_explain_first_gave_it(model, shared):
    output = CliRunner().invoke(app, ["explain", "-", "--format", "jsonl"], input="Bill arrived.").stdout
    assert {json.loads(line)["document"] for line in output.splitlines()} == {"stdin"}


@pytest.mark.parametrize(
    "command", [["crossval", "--folds", "2"], ["train", "--resamples", "2", "--out", "m"]]
)
def test_training_counts_unknown_rolesets_in_one_warning(tmp_path, monkeypatch, caplog, command):
    monkeypatch.chdir(tmp_path)
    roles = implicit("arg4|arive.01", 1, 1, (0, 3, 3)), implicit("arg3|arrive.01", 1, 1)
    for name in ("Ann", "Bob", "Eve"):
        path = write_labels(tmp_path, name, *roles, text=f"{name} left for Paris .\nThey arrived .")
    assert CliRunner().invoke(app, [*command, str(path.parent)], catch_exceptions=False).exit_code == 0
    (warning,) = (message for message in caplog.messages if "PropBank lacks" in message)
    assert "1 of the rolesets named, in 3 places" in warning and "the nearest is arrive.01" in warning


def test_explain_says_that_results_are_not_its_input(model, shared, tmp_path):
    (tmp_path / "a.txt").write_text("Bill arrived.")
    arglink.link_files(tmp_path / "a.txt", tmp_path / "links", model=model)
    with pytest.raises(arglink.ArglinkError, match="is a folder of results"):
        CliRunner().invoke(app, ["explain", str(tmp_path / "links")], catch_exceptions=False)


@pytest.mark.parametrize("kept", [0, 0.5])
def test_whatever_is_cut_in_the_cache_is_made_again(model, tmp_path, monkeypatch, kept):
    monkeypatch.setenv("ARGLINK_CACHE", str(tmp_path))
    document = model.read("Bill left for Paris. He arrived at noon.")
    table = model.table(document, cache=True)
    sizes = {path: path.stat().st_size for path in tmp_path.rglob("*.*")}
    assert {".parquet", ".json", ".safetensors"} <= {path.suffix for path in sizes}
    for path, size in sizes.items():
        path.write_bytes(path.read_bytes()[: int(kept * size)])
    assert model.table(document, cache=True).equals(table)
    assert {path: path.stat().st_size for path in sizes} == sizes
