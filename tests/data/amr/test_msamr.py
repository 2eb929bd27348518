"""Native MS-AMR, from its files through a stand-in for the model and back to scores."""

import json
import re
from types import SimpleNamespace
from xml.etree.ElementTree import canonicalize

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

import arglink
from arglink.cli.main import app
from arglink.data.amr.alignment import align
from arglink.data.amr.msamr import Node, Slot, read_annotation, write_implicit_roles
from arglink.data.amr.msamr_document import AlignedDocument
from arglink.data.amr.release import Amr, read_amrs
from arglink.data.document import Mention, Predicate, Role, Span
from arglink.data.errors import ArglinkError
from arglink.data.lexicon import Lexicon

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=40)
XML = """<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE msamr SYSTEM "msamr.dtd">
<document>
  <!-- checked twice -->
  <sentences docid="trip">
    <amr id="t.2" order="10" speaker="Bo"/>
    <amr id="t.1" order="9" speaker="unk"/>
  </sentences>
  <relations>
    <identity>
      <identchain relationid="rel-0">
        <mention concept="person" id="t.1" variable="p">Ana_Silva</mention>
        <mention concept="she" id="t.2" variable="s"/>
      </identchain>
      <identchain relationid="rel-1">
        <mention concept="city" id="t.1" variable="c"/>
        <implicitrole argument="ARG4" id="t.2" parentconcept="arrive-01" parentvariable="a"/>
      </identchain>
    </identity>
    <singletons>
      <identchain relationid="singleton-2">
        <mention concept="home" id="t.1" variable="h"/>
      </identchain>
    </singletons>
    <bridging>
      <partwhole relationid="rel-2"><whole id="rel-1"/><part id="singleton-2"/></partwhole>
    </bridging>
  </relations>
</document>
"""
GRAPHS = """# ::id t.1
# ::tok Ana Silva left home for Lyon
(l / leave-11~e.2 :ARG0 (p / person :name (n / name :op1 "Ana"~e.0 :op2 "Silva"~e.1))
   :ARG1 (h / home~e.3) :ARG2~e.4 (c / city :name (n2 / name :op1 "Lyon"~e.5)))

# ::id t.2
# ::tok She arrived with a teacher
(a / arrive-01~e.1 :ARG1 (s / she~e.0) :accompanier (p / person :ARG0-of (t / teach-01~e.4)))
"""
PLAIN = re.sub(r"~e\.\d", "", GRAPHS).replace("::tok", "::snt")
NUMBERS = {"leave.11": "012", "arrive.01": "134", "teach.01": "012"}
LEXICON = Lexicon({key: {"roles": {f"arg{n}": [] for n in numbers}} for key, numbers in NUMBERS.items()})
SOURCE, GOAL = (Role(Span(1, 1, 2), "arrive.01", name) for name in ("arg3", "arg4"))
SUBJECT, PUPIL = (Role(Span(1, 4, 5), "teach.01", name) for name in ("arg1", "arg2"))


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "gold").mkdir()
    (tmp_path / "gold/trip.xml").write_text(XML)
    (tmp_path / "graphs.txt").write_text(GRAPHS)
    LEXICON.save(tmp_path)
    return tmp_path


def aligned(folder, xml=XML, graphs=GRAPHS):
    (folder / "gold/trip.xml").write_text(xml)
    (folder / "graphs.txt").write_text(graphs)
    annotation = read_annotation(folder / "gold/trip.xml")
    return AlignedDocument(annotation, read_amrs(folder / "graphs.txt", annotation.speakers), LEXICON)


def stand_in(folder, fillers):
    """A model that gives these fillers, and keeps the documents that it is shown."""

    def decide(document, always_link):
        model.seen.append(document)
        phrases = {role: SimpleNamespace(tokens=span) for role, span in fillers.items()}
        return [SimpleNamespace(key=role, filler=phrases.get(role)) for role in document.roles]

    model = SimpleNamespace(decide=decide, seen=[], signature="fixed:1", parts=SimpleNamespace(folder=folder))
    return model


def predict(folder, fillers, out="out"):
    return arglink.predict_msamr(
        folder / "gold", folder / "graphs.txt", folder / out, model=stand_in(folder, fillers)
    )


@pytest.mark.parametrize("graphs", [GRAPHS, PLAIN])
def test_layers_are_the_same_with_and_without_alignments(folder, graphs):
    bare = aligned(folder, graphs=graphs).document()
    assert (bare.words[:2], bare.speakers) == (("Ana", "Silva"), ("", "Bo"))
    assert (bare.roles, bare.predicates, bare.entities) == ((SOURCE, GOAL, SUBJECT, PUPIL), None, None)
    full = aligned(folder, graphs=graphs).document(gold_roles=True, gold_chains=True)
    assert full.predicates[0] == Predicate(2, "leave.11", (("arg0", 1), ("arg1", 3), ("arg2", 5)))
    assert full.entities[0] == (Mention(0, 2, 1), Mention(6, 7, 6))
    assert [full.words[entity[0].head] for entity in full.entities] == ["Silva", "home", "Lyon", "teacher"]


def test_the_model_is_not_shown_the_gold_implicit_roles(folder):
    without = aligned(folder, re.sub("<implicitrole.*/>", "", XML)).document(
        gold_roles=True, gold_chains=True
    )
    assert aligned(folder).document(gold_roles=True, gold_chains=True) == without


def test_alignments_outrank_spelling_and_titles_stand_for_their_holders():
    notation = (
        "(s / see-01 :ARG0 (p / person :ARG0-of (h / have-rel-role-91 :ARG2 (a / aunt))) :ARG1 (c / cat~e.4))"
    )
    amr = Amr(("Cat", "aunts", "saw", "a", "feline"), True, notation, "here")
    tokens = {
        variable: found[0] for variable, found in align(amr.graph(), amr.words, LEXICON, "here").items()
    }
    assert tokens == {"s": 2, "p": 1, "a": 1, "c": 4}


def test_predicting_the_gold_link_gives_back_the_same_file(folder):
    (path,) = predict(folder, {GOAL: Span(0, 4, 6)})
    assert canonicalize(path.read_text(), with_comments=True) == canonicalize(XML, with_comments=True)
    assert "msamr.dtd" in path.read_text()
    assert arglink.evaluate_msamr(folder / "gold", folder / "out").f1 == 1


def test_links_join_chains_promote_singletons_and_start_new_chains(folder):
    (path,) = predict(folder, {PUPIL: Span(1, 0, 1), SOURCE: Span(0, 3, 4), SUBJECT: Span(0, 0, 6)})
    arrive, teach = Node("t.2", "a"), Node("t.2", "t")
    assert {chain.mentions[0].variable: chain.implicit for chain in read_annotation(path).chains} == {
        "p": (Slot(teach, "ARG2"),),
        "c": (),
        "h": (Slot(arrive, "ARG3"),),
        "l": (Slot(teach, "ARG1"),),
    }
    identity = path.read_text().split("</identity>")[0]
    assert re.findall('relationid="(.*?)"', identity) == ["rel-0", "rel-1", "singleton-2", "rel-3"]


def test_commands_predict_and_score(folder, monkeypatch):
    model = stand_in(folder, {GOAL: Span(0, 5, 6), SOURCE: Span(0, 3, 4)})
    monkeypatch.setattr("arglink.models.load", lambda *_, **__: model)
    gold, graphs, out = (str(folder / name) for name in ("gold", "graphs.txt", "out"))
    CliRunner().invoke(app, ["msamr", "predict", gold, "--amr", graphs, "--out", out, "--gold-chains"])
    assert model.seen[0].entities and model.seen[0].predicates is None
    score = json.loads(CliRunner().invoke(app, ["msamr", "evaluate", gold, out, "--json"]).stdout)
    assert (score["precision"], score["recall"], score["signature"]["model"]) == (
        0.5,
        1,
        "fixed:1+gold-chains",
    )


def test_a_chain_that_is_too_large_earns_part_of_the_credit(folder):
    merged = re.sub(r'</identchain>\s*<identchain relationid="rel-1">', "", XML)
    (folder / "merged.xml").write_text(merged)
    assert arglink.evaluate_msamr(folder / "gold", folder / "merged.xml").f1 == 2 * 1 / (1 + 3)


def test_what_cannot_be_predicted_or_written_is_counted(folder, caplog):
    aligned(folder, graphs=PLAIN.replace("leave-11", "depart-01").replace("h / home", "h2 / home"))
    (folder / "gold/other.xml").write_text(XML.replace("t.2", "t.3"))
    assert predict(folder, {GOAL: Span(0, 4, 5)}) == [folder / "out/trip.xml"]
    for warning in (
        "other.xml (no t.3)",
        "1 frames lie on no token",
        "1 mentions disagree",
        "1 links have no node",
    ):
        assert warning in caplog.text


def test_the_annotations_are_not_overwritten(folder):
    with pytest.raises(ArglinkError, match="would be overwritten"):
        predict(folder, {}, out="gold")


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("document>", "text>", "not MS-AMR's <document>"),
        ('order="9"', 'order="x"', "sentence 2: needs a whole number"),
        ('<amr id="t.2"', '<amr id="t.1"', "t.1 is listed twice"),
        ('id="t.2" variable', 'id="t.5" variable', "chain rel-0: names the sentence t.5"),
        (' parentvariable="a"', "", "chain rel-1: <implicitrole> needs the attribute parentvariable"),
        ("<implicitrole", "<role", "holds <role>"),
        (' variable="', ' variable="z', "4 of 4 mentions are not in their graphs"),
        ("e.4)))", "e.4))", "line 6: expected one graph"),
        ("e.4)))", "e.4)))\n(x / extra)", "line 6: expected one graph"),
        ("(s / she", "(s / / she", "line 6: broken graph"),
        ("she~e.0", "she~e.5", "line 6: is aligned to token 5 of a sentence of 5"),
        ("::tok She", "::snt She", "line 6: has alignments, but no `# ::tok`"),
        ("she~e.0", "she" + " :mod (m / m" * 99 + ")" * 99, "deeper than 100"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_input_is_refused_with_its_place(folder, old, new, cause):
    with pytest.raises(ArglinkError, match=cause):
        aligned(folder, XML.replace(old, new), GRAPHS.replace(old, new))


@settings(seeded, max_examples=150)
@given(st.integers(GRAPHS.index("(a /"), len(GRAPHS)), st.integers(0, 9), st.text('()/:~"e.1 a', max_size=3))
def test_damaged_graphs_are_read_or_refused(tmp_path_factory, at, cut, junk):
    folder = tmp_path_factory.getbasetemp() / "graphs"
    (folder / "gold").mkdir(parents=True, exist_ok=True)
    try:
        document = aligned(folder, graphs=GRAPHS[:at] + junk + GRAPHS[at + cut :]).document(gold_chains=True)
        assert all(mention.end <= len(document.words) for entity in document.entities for mention in entity)
    except ArglinkError as error:
        assert str(folder) in str(error)


nodes = st.builds(Node, st.sampled_from(["t.1", "t.2"]), st.sampled_from(["p", "c", "h", 'x<&"é']))


@seeded
@given(
    st.dictionaries(st.builds(Slot, nodes, st.sampled_from(["ARG0", "ARG1"])), nodes, max_size=6),
    st.booleans(),
)
def test_links_survive_a_round_trip(tmp_path_factory, links, has_relations):
    source, copy = (tmp_path_factory.getbasetemp() / name for name in ("source.xml", "copy.xml"))
    source.write_text(XML if has_relations else re.sub("<relations>.*</relations>", "", XML, flags=re.S))
    named = [*links.values(), *(slot.parent for slot in links)]
    write_implicit_roles(source, copy, links, dict.fromkeys(named, "thing"))
    chains = read_annotation(copy).chains
    found = {slot: chain.mentions for chain in chains for slot in chain.implicit}
    assert found.keys() == links.keys() and all(links[slot] in found[slot] for slot in links)
    assert {chain.mentions for chain in read_annotation(source).chains} <= {
        chain.mentions for chain in chains
    }


def test_the_sample_of_the_format_is_read_and_mostly_aligned(data):
    annotation = read_annotation(data / "msamr-format-sample/coref/pp_001.xml")
    amrs = read_amrs(data / "msamr-format-sample/coref", annotation.speakers)
    sample = AlignedDocument(annotation, amrs, Lexicon({}))
    mentions = [node for chain in annotation.chains for node in chain.mentions]
    assert sum(node in sample.spans for node in mentions) > 0.75 * len(mentions)
    assert all(slot.parent in sample.frames for chain in annotation.chains for slot in chain.implicit)


def test_a_chain_that_exists_only_for_an_implicit_role_adds_no_candidate(folder):
    filled = XML.replace('concept="city" id="t.1" variable="c"', 'concept="leave-11" id="t.1" variable="l"')
    without = re.sub(r'(?s)<identchain relationid="rel-1">.*?</identchain>', "", XML)
    assert aligned(folder, filled).document(gold_chains=True) == aligned(folder, without).document(
        gold_chains=True
    )


@pytest.mark.parametrize(
    "frame, missing",
    [("have-degree-91", "23456"), ("include-91", "23"), ("have-purpose-91", "2"), ("zap-01", "02")],
)
def test_amrs_own_frames_have_their_own_roles(folder, frame, missing):
    roles = aligned(folder, graphs=GRAPHS.replace("arrive-01", frame)).document().roles
    assert "".join(role.name[3] for role in roles if role.predicate == Span(1, 1, 2)) == missing


def test_tokens_are_split_only_at_plain_spaces(folder):
    words = aligned(folder, graphs=GRAPHS.replace("left home", "left \xa0 home\u2009town")).document().words
    assert words[2:6] == ("left", "\xa0", "home\u2009town", "for")


def test_a_chain_of_implicit_roles_alone_is_not_left_empty(folder):
    (folder / "gold/trip.xml").write_text(XML.replace('<mention concept="city" id="t.1" variable="c"/>', ""))
    (path,) = predict(folder, {})
    assert [len(chain.mentions) for chain in read_annotation(path).chains] == [2, 1]
    assert "rel-1" not in path.read_text() and "partwhole" not in path.read_text()
