"""The shipped models, from a corpus or a text to decisions."""

import json
import re
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import arglink
from arglink import ArglinkError
from arglink.data.corpora.msamr_open import DOCUMENTS
from arglink.data.formats.isrl import twin
from arglink.ensemble.parts import SHIPPED
from arglink.submodels.catalogue import MODEL1, PRETRAINED
from arglink.submodels.referential_status import ReferentialStatus

STORY = (Path(__file__).parents[2] / "examples" / "story.txt").read_text(encoding="utf-8")
TEXT = "Marta offered her boat to a fisherman .\nThe sale fell through .\nShe left for Lisbon and arrived at noon ."
LABELS = """<ISRLSPANS>
<implicit role="arg0|sell.01" recoverable="True" implicit-role-type="anaphoric" sentence="1" predstart="1" predend="1">
  <candidate sentence="0" start="0" end="0"/></implicit>
<implicit role="arg1|sell.01" recoverable="True" implicit-role-type="anaphoric" sentence="1" predstart="1" predend="1">
  <candidate sentence="0" start="2" end="3"/></implicit>
<implicit role="arg3|sell.01" recoverable="False" implicit-role-type="missing" sentence="1" predstart="1" predend="1"/>
<implicit role="arg4|arrive.01" recoverable="True" implicit-role-type="near" sentence="2" predstart="5" predend="5">
  <candidate sentence="2" start="3" end="3"/></implicit>
<implicit role="arg1|unheard_of.91" recoverable="False" sentence="2" predstart="7" predend="7"/>
</ISRLSPANS>"""


def write_corpus(root, labels=LABELS, names=("boat",)):
    for kind, suffix, content in (("data", "xml", labels), ("source", "txt", TEXT)):
        (root / kind / "test" / "toy").mkdir(parents=True)
        for name in names:
            (root / kind / "test" / "toy" / f"{name}.{suffix}").write_text(content)
    return root / "data" / "test" / "toy"


def without_gold(labels):
    return re.sub(r' (recoverable|implicit-role-type)="[^"]*"|<candidate [^>]*>', "", labels)


def test_the_example_of_the_design_is_linked(model):
    text = "Bill left for Paris. He arrived at noon."
    (link,) = [link for link in model.link(text) if (link.roleset, link.role) == ("arrive.01", "arg4")]
    assert (link.role_name, link.filler.text, text[link.filler.start : link.filler.end]) == (
        "destination",
        "Paris",
        "Paris",
    )


def test_a_pronoun_that_fills_a_role_comes_with_its_name(model):
    links = model.decide(model.read("Marta had a boat. She was happy with the sale."), always_link=True)
    (link,) = [link for link in links if (link.roleset, link.role) == ("sell.01", "arg0")]
    assert (link.filler.text, link.referent) == ("She", "Marta")


@pytest.mark.parametrize("text", ["", " \n\n", "?", "Run", "日本語", "a" * 500])
def test_text_with_nothing_to_link_gives_no_link(model, text):
    assert model.link(text) == []


def test_the_shipped_models_share_their_six_submodels(model):
    model1 = arglink.load("model1")
    assert (model1.combiner.submodels, model.combiner.submodels) == (
        MODEL1,
        (*MODEL1, "cloze", "recoverability", "exclusion"),
    )
    assert model1.parts.digest(*MODEL1) == model.parts.digest(*MODEL1)
    assert sum(file.stat().st_size for file in SHIPPED.rglob("*") if file.is_file()) < 50e6


def test_predictions_are_identical_without_the_gold_labels(model, tmp_path):
    written = []
    for name, labels in (("gold", LABELS), ("bare", without_gold(LABELS))):
        corpus = write_corpus(tmp_path / name, labels)
        arglink.predict(corpus, tmp_path / name / "out", model=model, always_link=True)
        written.append(
            (
                (tmp_path / name / "out" / "boat.predicted.json").read_bytes(),
                model.decide(*arglink.read_corpus(corpus)),
            )
        )
    assert "recoverable" not in without_gold(LABELS) and len(json.loads(written[0][0])) == 5
    assert written[0] == written[1]


def test_a_real_documents_predictions_are_identical_without_the_gold_labels(model, data, tmp_path):
    labels = min(
        (data / "msamr-open" / "data" / "validation" / "msamr").glob("*.xml"), key=lambda f: f.stat().st_size
    )
    shutil.copytree(data / "msamr-open" / "source" / "validation", tmp_path / "source" / "validation")
    bare = tmp_path / "data" / "validation" / "msamr" / labels.name
    bare.parent.mkdir(parents=True)
    bare.write_text(without_gold(labels.read_text(encoding="utf-8")), encoding="utf-8")
    assert model.decide(*arglink.read_corpus(bare)) == model.decide(*arglink.read_corpus(labels)) != []


def test_a_role_is_scored_alike_whichever_other_roles_of_its_predicate_are_listed(model, tmp_path):
    """MS-AMR's files leave out the unrecoverable roles of a predicate that has a recoverable one."""
    (document,) = arglink.read_corpus(write_corpus(tmp_path))
    fewer = replace(
        document, roles=tuple(role for role in document.roles if role.name not in ("arg0", "arg3"))
    )
    scores = [
        model.table(d).query("roleset == 'sell.01' and role == 'arg1'")[list(model.combiner.submodels)]
        for d in (document, fewer)
    ]
    np.testing.assert_allclose(*scores, atol=0.05)


def test_pretrained_status_has_seen_no_label_of_a_benchmark(model, data):
    seen = set(ReferentialStatus.load(model.parts.folder).settings["members"])
    tests = {twin(file.stem) for file in (data / "isrl" / "data" / "test").glob("*/*.xml")}
    assert seen and tests and seen.isdisjoint({*tests, *DOCUMENTS})


def test_a_texts_name_changes_no_decision(model):
    tables = [model.table(model.read(STORY, id=name)) for name in ("story", "tiger-1", "wsj_0201")]
    assert all(table.drop(columns="document").equals(tables[0].drop(columns="document")) for table in tables)


@pytest.mark.parametrize("name", [name for name in PRETRAINED if name != "deixis"])
def test_each_stored_measure_beats_its_baseline(model, name):
    measures = list(model.scorer.submodel(name).measures.items())
    pairs = [(own, value) for (_, own), (key, value) in zip(measures, measures[1:]) if "baseline" in key]
    assert pairs and all(own > baseline for own, baseline in pairs)


def test_deixis_tells_only_speaker_and_addressee_apart_and_follows_the_role(model):
    table = model.table(
        model.read("I saw your boat at the harbour. It is believed to be old, and the repair is cheap.")
    )
    deixis = table.set_index(["roleset", "role", "filler"])["deixis"].sort_index()
    believer, repaired = deixis["believe.01", "arg0"], deixis["repair.01", "arg1"]
    assert believer.drop(["I", "your"]).round(4).nunique() == 1
    assert believer["I"] > believer.median() and believer["I"] > repaired["I"]


def test_the_cache_gives_what_scoring_gives(model):
    document = model.read(STORY)
    fresh, first, second = (model.table(document, cache=cache) for cache in (False, True, True))
    assert fresh.equals(first) and fresh.equals(second)
    assert model.scorer.discourse(document, cache=True).document == model.scorer.discourse(document).document


def test_a_trained_model_is_stored_whole(model, tmp_path):
    corpus = write_corpus(tmp_path, names=("one", "two"))
    trained = arglink.train(corpus, model, name="mine")
    trained.save(tmp_path / "mine")
    assert arglink.load(tmp_path / "mine").link(STORY, all=True) == trained.link(STORY, all=True)
    assert arglink.crossval(corpus, model, folds=2).scores["link-only"].recoverable == 6


@pytest.mark.parametrize(
    ("file", "change", "message"),
    [
        ("model.json", lambda content: content[:200], "model.json: broken JSON"),
        ("model.json", lambda content: content.replace(b'"shared"', b'"other"'), "model.json is damaged"),
        (
            "model.json",
            lambda content: content.replace(b'"format": 2', b'"format": 99'),
            "needs a newer arglink",
        ),
        ("parts/tuned_salience.safetensors", lambda content: content[:-9], "salience.safetensors is damaged"),
    ],
)
def test_a_damaged_or_newer_model_folder_is_refused(model, tmp_path, file, change, message):
    model.save(tmp_path)
    (tmp_path / file).write_bytes(change((tmp_path / file).read_bytes()))
    with pytest.raises(ArglinkError, match=message):
        arglink.load(tmp_path)


def test_pretraining_names_what_it_lacks(tmp_path):
    with pytest.raises(ArglinkError, match="arglink data fetch propbank-frames"):
        arglink.pretrain("lexicon", tmp_path, data=tmp_path)
    with pytest.raises(ArglinkError, match="no part named 'parser'"):
        arglink.pretrain("parser", tmp_path, data=tmp_path)


def test_the_shipped_lexicon_is_what_pretraining_makes(model, data, tmp_path):
    from arglink.data.lexicon import Lexicon

    arglink.pretrain("lexicon", tmp_path, data=data)
    assert Lexicon.load(tmp_path).rolesets == Lexicon.load(model.parts.folder).rolesets


def test_the_benchmark_gives_ratios_of_its_own_times(tmp_path):
    table = arglink.benchmark(write_corpus(tmp_path), words=5, quick=True).set_index("measure")
    assert table.loc["default", "ratio"] == table.loc["default", "seconds"] / table.loc["floor", "seconds"]
    assert list(table.index[-4:]) == [
        "refit",
        "raw text, 5 words",
        "raw text, 50 words",
        "default on raw text",
    ]


def test_help_and_evaluate_import_no_torch(tmp_path):
    corpus = write_corpus(tmp_path)
    (tmp_path / "boat.predicted.json").write_text("[]")
    for arguments in (
        ["--help"],
        ["evaluate", str(corpus / "boat.xml"), str(tmp_path / "boat.predicted.json")],
    ):
        script = "import sys; sys.modules['torch'] = None; from arglink.cli.main import main; main()"
        done = subprocess.run(
            [sys.executable, "-c", script, *arguments], capture_output=True, text=True, cwd=tmp_path
        )
        assert done.returncode == 0, done.stderr
