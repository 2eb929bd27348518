import json
import pickle
import subprocess
import sys

import pytest
import spacy
import srsly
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
    given = doc.to_json(underscore=["arglink"])
    content = json.loads(json.dumps(given))
    assert content == srsly.json_loads(srsly.json_dumps(given)) == pickle.loads(pickle.dumps(given))
    assert content == srsly.msgpack_loads(srsly.msgpack_dumps(given))
    assert content["_"]["arglink"][0]["filler"] == {"text": "Ann", "start": 0, "end": 3}
    assert places(Doc(nlp.vocab).from_json(content)) == places(doc) == [("waited", 1, 0)]


def test_a_link_is_the_named_tuple_of_the_first_release(nlp):
    doc = nlp("Ann waited.")
    (link,) = doc._.arglink
    predicate, roleset, role, name, construction, probability, filler, reason, candidates = link
    assert (predicate, role, filler, reason) == (doc[1:2], "arg1", doc[0:1], None)
    assert link == tuple(link) == (predicate, roleset, role, name, construction, probability, *link[6:])
    assert isinstance(link, tuple) and link._replace(role="arg2")._asdict()["role"] == "arg2"
    assert [span for span, _ in candidates] == [filler]


def test_get_gives_the_json_fields_with_the_same_attributes(nlp):
    doc = nlp("Ann waited.")
    (link,) = doc._.get("arglink")
    assert link["predicate"] == {"text": "waited", "start": 4, "end": 10}
    assert (link.predicate, link[6], link[:]) == (doc[1:2], doc[0:1], doc._.arglink[0])


def test_some_of_a_docs_own_links_can_be_kept(nlp):
    doc = nlp("Ann waited. Bob stayed.")
    doc._.arglink = doc._.arglink[1:]
    assert [link.predicate.text for link in doc._.arglink] == ["stayed"]
    with pytest.raises(ArglinkError, match="links that this Doc has, unchanged"):
        doc._.arglink = [doc._.arglink[0]._replace(role="arg2")]
