import json
import subprocess
import sys

import pytest
import spacy
from spacy.tokens import Doc, Span
from stand_in import StandIn

from arglink import ArglinkError, models
from arglink.data.document import BLANK, Mention, Role
from arglink.doc_links import OUTSIDE


@pytest.fixture
def model(monkeypatch):
    model = StandIn()
    monkeypatch.setattr(models, "load", lambda name, device: model)
    return model


@pytest.fixture(scope="module")
def vocab():
    return spacy.blank("en").vocab


def linker(vocab, **config):
    return spacy.Language(vocab).add_pipe("arglink", config=config)


def parsed(vocab, relation="obj"):
    return Doc(
        vocab,
        words=["Bill", "saw", "\n", "New York", "He", "arrived"],
        heads=[1, 1, 1, 2, 5, 5],
        deps=["nsubj", "ROOT", "dep", relation, "nsubj", "ROOT"],
        pos=["PROPN", "VERB", "SPACE", "PROPN", "PRON", "VERB"],
    )


def test_the_entry_point_works_without_importing_arglink_first():
    script = "import spacy; print(spacy.blank('en').add_pipe('arglink').use_parse)"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "True\n"


def test_links_are_spans_and_survive_serialising(model):
    nlp = spacy.blank("en")
    nlp.add_pipe("sentencizer")
    nlp.add_pipe("arglink", config={"all": True})
    doc = Doc(nlp.vocab).from_bytes(nlp("Bill saw\n\n Paris.  He arrived.").to_bytes())
    unlinked, link = doc._.arglink
    predicate, roleset, *_, candidates = link[:]
    assert (predicate, roleset, candidates, link[2]) == (
        link.predicate,
        link["roleset"],
        link.candidates,
        link.role,
    )
    assert (link.predicate.text, link.role, link.filler.text, link.filler.start) == (
        "arrived",
        "arg1",
        "Paris",
        3,
    )
    assert [span.text for span, _ in link.candidates] == ["Paris", "Bill"]
    assert unlinked.filler is None and unlinked.reason
    assert nlp("")._.arglink == [] and nlp.make_doc("a")._.arglink is None


def test_the_docs_tokens_and_layers_are_used(model, vocab):
    doc = parsed(vocab)
    doc.spans["speakers"] = [Span(doc, 4, 6, "Ann")]
    doc.spans["coref_clusters_1"] = [doc[4:5], doc[0:1]]
    doc.spans["arglink_predicates"] = [Span(doc, 1, 2, "see.01"), doc[5:6]]
    linker(vocab)(doc)
    (document,) = model.decided
    assert document.words == ("Bill", "saw", "New York", "He", "arrived")
    assert (document.sentence_starts, document.speakers) == ((0, 3), ("", "Ann"))
    assert document.parse[2] == (BLANK, "PROPN", BLANK, 1, "obj")
    assert document.entities == ((Mention(0, 1, 0), Mention(3, 4, 3)),)
    assert document.roles == (Role((0, 1, 2), "see.01", ""), Role((1, 1, 2), "", ""))


def test_a_parse_in_another_scheme_is_refused_or_set_aside(model, vocab):
    with pytest.raises(ArglinkError, match="not in Universal Dependencies: it has the relations dobj"):
        linker(vocab)(parsed(vocab, "dobj"))
    assert linker(vocab, use_parse=False)(parsed(vocab, "dobj"))._.arglink[0].filler.text == "New York"
    assert {word.relation for word in model.decided[0].parse} == {BLANK}


def test_a_parser_in_another_scheme_is_refused_when_the_component_is_added():
    nlp = spacy.blank("en")
    nlp.add_pipe("parser").add_label("pobj")
    with pytest.raises(ArglinkError, match="the pipeline's parser is not in Universal Dependencies"):
        nlp.add_pipe("arglink")


@pytest.fixture
def nlp(model):
    nlp = spacy.blank("en")
    nlp.add_pipe("arglink")
    return nlp


def places(doc):
    return [
        (link.predicate.text, link.predicate.start, link.filler and link.filler.start)
        for link in doc._.arglink
    ]


def test_links_move_with_a_part_of_the_doc(nlp):
    doc = nlp("Ann waited. Bob waited, and stayed.")
    assert places(doc[3:].as_doc(copy_user_data=True)) == [("waited", 1, 0), ("stayed", 4, 0)]
    (cut,) = doc[6:].as_doc(copy_user_data=True)._.arglink
    assert (cut.predicate.start, cut.filler, cut.candidates, cut.reason) == (1, None, [], OUTSIDE)


@pytest.mark.filterwarnings("error")
def test_links_move_when_docs_are_joined(nlp):
    joined = Doc.from_docs([nlp("Ann waited."), nlp("No."), nlp("Bob stayed.")])
    assert places(joined) == [("waited", 1, 0), ("stayed", 6, 5)]


def test_links_go_to_json_and_back(nlp):
    doc = nlp("Ann waited.")
    content = json.loads(json.dumps(doc.to_json(underscore=["arglink"])))
    assert content["_"]["arglink"][0]["filler"] == {"text": "Ann", "start": 0, "end": 3}
    assert places(Doc(nlp.vocab).from_json(content)) == places(doc) == [("waited", 1, 0)]
