import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from isrl_files import implicit, write_labels
from typer.testing import CliRunner

from arglink.cli.data import app
from arglink.data.corpora.licensed import import_bnb, import_msamr
from arglink.data.errors import ArglinkError
from arglink.data.formats.isrl import read_corpus, source_file
from arglink.data.formats.treebank import read_trees

TREES = """
( (S (NP-SBJ (NNP Acme) (-LRB- -LRB-) (NNP Ohio) (-RRB- -RRB-) )
    (VP (VBD grew) ) (. .) ))
( (S (NP-SBJ (-NONE- *) )
    (NP (JJ Year-end) (NNS sales) ) (VP (VBD fell) )))
"""
AMRS = """# AMR release; corpus: invented

# ::id t.1 ::amr-annotator me ::preferred
# ::tok A well @-@ fed cat :: slept
# ::alignments 6-1
(s / sleep-01~e.6)

# ::id t.2
# ::tok It woke
(w / wake-01~e.1)
"""


def label(root, corpus, name, ids, element):
    labels = write_labels(root / "isrl", name, element, corpus=corpus)
    source_file(labels, ".metadata.json").write_text(json.dumps([{"sentence_id": id} for id in ids]))
    return labels


@pytest.fixture
def release(tmp_path):
    """A folder for a release, in a data folder that has one document of each licensed corpus."""
    label(tmp_path, "nombank", "wsj_9901", ["wsj_9901.0", "wsj_9901.1"], implicit("arg0|sell.01", 1, 1))
    label(tmp_path, "msamr", "cat", ["t.1", "t.2"], implicit("arg1|sleep.01", 0, 6))
    (tmp_path / "release/99").mkdir(parents=True)
    return tmp_path / "release"


@pytest.mark.parametrize("name", ["wsj_9901.mrg", "WSJ_9901.MRG"])
def test_treebank_text_has_no_empty_elements(release, tmp_path, name):
    (release / "99" / name).write_text(TREES)
    result = import_bnb(release, data=tmp_path)
    assert result == (1, 1, 1, {}, [tmp_path / "isrl/data/test/nombank"])
    assert [d.text for d in read_corpus(result.corpora[0])] == [
        "Acme -LRB- Ohio -RRB- grew .\nYear-end sales fell"
    ]


@pytest.mark.parametrize(
    ("name", "year_end", "cause"),
    [
        ("wsj_9901.mrg", "(NN Year) (HYPH -) (NN end)", "HYPH.*OntoNotes"),
        ("wsj_9901.mrg", "(NN Year) (: -) (NN end)", "only 0 of 1 predicates.*OntoNotes"),
        ("wsj_9901.parse", "", "OntoNotes"),
        ("wsj_9902.mrg", "", "no labelled document in full; wsj_9901, for one, lacks wsj_9901.0"),
        ("wsj_9901.pos", "", "holds no .mrg files"),
    ],
)
def test_a_wrong_treebank_is_refused_and_nothing_is_written(release, tmp_path, name, year_end, cause):
    (release / name).write_text(TREES.replace("(JJ Year-end)", year_end))
    with pytest.raises(ArglinkError, match=cause):
        import_bnb(release, data=tmp_path)
    assert not list(tmp_path.rglob("*.txt"))


def test_documents_that_a_release_lacks_are_named_and_the_rest_are_usable(release, tmp_path):
    (release / "alignments.txt").write_text(AMRS)
    (release / "99/plain.txt").write_text(AMRS.replace("::tok", "::snt"))
    label(tmp_path, "msamr", "dog", ["t.2", "t.3"], implicit("arg0|wake.01", 0, 1))
    write_labels(tmp_path / "isrl", "cat-alt", implicit("arg0|wake.01", 1, 1), corpus="msamr")
    lines = (
        CliRunner().invoke(app, ["import", "msamr", "--amr", str(release), "--data", str(tmp_path)]).stdout
    )
    assert "left out dog: the release lacks 1 of its sentences, from t.3" in lines
    assert "2 of 2 predicates are in place (100.0%)" in lines
    documents = read_corpus(lines.split("ready: ")[1].strip())
    text = "A well - fed cat :: slept\nIt woke"
    assert {d.id: (d.corpus, d.text) for d in documents} == dict.fromkeys(["cat", "cat-alt"], ("msamr", text))


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("::tok", "::snt", "no `# ::tok` lines"),
        (" @-@ ", "-", "only 0 of 1 predicates"),
        ("::id t.", "::id u.", "no labelled document in full"),
        ("::id t.2", "::id t.1", "line 8: t.1 has other words than at .*line 3"),
        ("# ::tok It woke", "", "line 8: t.2 has no text"),
    ],
)
def test_a_wrong_amr_release_is_refused(release, tmp_path, old, new, cause):
    (release / "alignments.txt").write_text(AMRS.replace(old, new))
    with pytest.raises(ArglinkError, match=cause):
        import_msamr(release, data=tmp_path)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("((NN a))\n((NN b)", "opens on line 2 is not closed"),
        ("((NN a)))", "line 1: did not expect '\\)'"),
        ("((NN a (NN b)))", "`\\(NN a` is not closed"),
        ("(S (NN a) b)", "did not expect 'b'"),
        ("(S (NN))", "did not expect"),
        ("(S " * 101, "deeper than 100"),
    ],
)
def test_broken_trees_are_refused_with_their_line(tmp_path, content, cause):
    (tmp_path / "a.mrg").write_text(content)
    with pytest.raises(ArglinkError, match=cause):
        read_trees(tmp_path / "a.mrg")


leaves = st.text("aB$.*-é", min_size=1, max_size=4).map(lambda word: (f"(NN {word})", [("NN", word)]))
trees = st.recursive(
    leaves,
    lambda below: st.lists(below, min_size=1, max_size=3).map(
        lambda parts: ("(NP" + "\n ".join(text for text, _ in parts) + ")", sum((w for _, w in parts), []))
    ),
    max_leaves=10,
)


@settings(derandomize=True, deadline=None, database=None, max_examples=40)
@given(st.lists(trees, max_size=3))
def test_every_leaf_of_every_tree_is_read(tmp_path_factory, forest):
    path = tmp_path_factory.getbasetemp() / "forest.mrg"
    path.write_text("".join(f"( {text})" for text, _ in forest), encoding="utf-8")
    assert read_trees(path) == [words for _, words in forest]
