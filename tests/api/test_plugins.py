"""Users' submodels and taxonomies, from files, rules and entry points."""

import json
import shutil
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from handmade import parsed
from release import TALES, run

import arglink
from arglink import ArglinkError
from arglink.cli.main import main
from arglink.ensemble.description import predicate_syntax
from arglink.ensemble.plugins import load_plugins
from arglink.models import with_plugins
from arglink.submodels.features.syntax import syntactic_context

ROOT = Path(__file__).parents[2]
CORPUS, BREVITY = ROOT / TALES, ROOT / "examples/brevity.py"
PLAIN = "def TAXONOMY(role):\n    return 'é'\n"


def construction(taxonomy, sentence, token):
    document = parsed(sentence)
    context = syntactic_context(document, token)[0]
    return taxonomy(SimpleNamespace(context=context, role_class="agent", **predicate_syntax(document, token)))


@pytest.mark.parametrize(
    "sentence, token, expected",
    [
        ("Stir/VERB/0/root/stir/Mood=Imp|VerbForm=Fin", 0, "imperative"),
        ("Do/AUX/2/aux stir/VERB/0/root/stir/VerbForm=Inf", 1, "imperative"),
        ("To/PART/2/mark stir/VERB/0/root/stir/VerbForm=Inf", 1, "non-finite"),
        ("Went/VERB/0/root/go/Mood=Ind|VerbForm=Fin", 0, "diary drop"),
        ("I/PRON/2/nsubj went/VERB/0/root/go/Mood=Ind|VerbForm=Fin", 1, "finite"),
        ("the/DET/2/det sale/NOUN/0/root", 1, "definite nominal"),
        ("a/DET/2/det sale/NOUN/0/root", 1, "indefinite nominal"),
        ("sales/NOUN/0/root", 0, "bare nominal"),
    ],
)
def test_the_finer_taxonomy(sentence, token, expected):
    assert construction(load_plugins("finer")[0].taxonomy, sentence, token) == f"{expected} agent"


def test_rules_take_lists_exceptions_and_subtypes(tmp_path):
    (path := tmp_path / "r.toml").write_text(
        '[[rule]]\nname = "{voice} {lemma}"\nlemma = ["Sell", "buy"]\ndependents = "nsubj"\nunless.dependents = "obj"'
    )
    rules = load_plugins(path)[0].taxonomy
    assert construction(rules, "It/PRON/2/nsubj:pass sold/VERB/0/root/sell/Voice=Pass", 1) == "Pass sell"
    assert construction(rules, "I/PRON/2/nsubj sell/VERB/0/root it/PRON/2/obj", 1) == "finite agent"


@pytest.mark.parametrize(
    "name, content, cause",
    [
        ("r.toml", "", r"\[\[rule\]\]"),
        ("r.toml", "[[rule]]\nname = x", "broken TOML.*line 2"),
        ("r.toml", "format = 9", "newer arglink"),
        ("r.toml", '[[rule]]\nmood = "Imp"', "rule 1: needs a name"),
        ("r.toml", '[[rule]]\nname = "a"\nmod = "Imp"', "no field 'mod'; the nearest is mood"),
        ("r.toml", '[[rule]]\nname = "a"\nvoice = "passive"', "no voice 'passive'; the nearest is pass"),
        ("r.toml", '[[rule]]\nname = "a"\nrole = 1', "takes text in quotes"),
        ("r.toml", '[[rule]]\nname = "{role.upper}"', "no field 'role.upper'"),
        ("r.toml", '[[rule]]\nname = "{role"', "braces"),
        ("p.py", "x = 1", "must define SUBMODELS, TAXONOMY or both"),
        ("p.py", "x = (", "p.py: SyntaxError.*line 1"),
        ("p.py", "\nimport no_such_module", "p.py: line 2: ModuleNotFoundError"),
        ("p.py", "TAXONOMY = 3", "must be a function"),
        ("p.py", "class A:\n    name = 'a'\n    score = len\nSUBMODELS = [A]", "objects, and not classes"),
    ],
)
def test_a_faulty_plugin_is_refused_with_its_place(tmp_path, name, content, cause):
    (tmp_path / name).write_text(content)
    with pytest.raises(ArglinkError, match=cause):
        load_plugins(tmp_path / name)


def test_plugins_that_are_absent_or_clash_are_refused(tmp_path):
    for names, cause in (
        ("fine", "or one of: finer"),
        (tmp_path / "no.py", "No such file"),
        (["finer", BREVITY], "takes one"),
    ):
        with pytest.raises(ArglinkError, match=cause):
            load_plugins(names)


def test_line_ends_and_a_byte_order_mark_leave_the_digest_as_it_is(tmp_path):
    (tmp_path / "a.py").write_bytes(PLAIN.encode())
    (tmp_path / "b.py").write_bytes(PLAIN.replace("\n", "\r\n").encode("utf-8-sig"))
    first, second = (load_plugins(tmp_path / name)[0] for name in ("a.py", "b.py"))
    assert (first.digest, second.taxonomy(None)) == (second.digest, "é")


def test_an_entry_point_runs_only_when_it_is_named(tmp_path, monkeypatch):
    (tmp_path / "moods_plugin.py").write_text(PLAIN, encoding="utf-8")
    (info := tmp_path / "moods-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: moods\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[arglink.plugins]\nmoods = moods_plugin\n")
    monkeypatch.syspath_prepend(tmp_path)
    arglink.load(plugins="finer")
    assert "moods_plugin" not in sys.modules
    (plugin,) = load_plugins("moods")
    assert (plugin.name, plugin.taxonomy(None)) == ("moods", "é")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    out = tmp_path_factory.mktemp("plugged") / "mine"
    run("train", CORPUS, "--out", out, "--plugin", BREVITY, "--warm-start", "--resamples", 0)
    return out


def test_a_model_names_its_plugin_and_never_runs_it_unasked(folder, tmp_path, monkeypatch):
    assert json.loads((folder / "model.json").read_text())["plugins"] == {
        "brevity.py": load_plugins(BREVITY)[0].digest
    }
    monkeypatch.chdir(tmp_path)
    Path("brevity.py").write_text("open('ran', 'w')")
    with pytest.raises(ArglinkError, match="`--plugin brevity.py`"):
        arglink.load(folder)
    assert not Path("ran").exists()


def test_a_renamed_plugin_is_the_same_and_a_changed_one_gets_a_warning(folder, tmp_path, caplog):
    same = arglink.load(folder, plugins=shutil.copy(BREVITY, tmp_path / "copy.py"))
    assert same.signature == arglink.load(folder, plugins=BREVITY).signature and not caplog.text
    (tmp_path / "brevity.py").write_text(BREVITY.read_text().replace("1 /", "2 /"))
    assert arglink.load(folder, plugins=tmp_path / "brevity.py").signature != same.signature
    assert "another version of brevity.py" in caplog.text


def test_the_commands_take_the_plugin(folder, tmp_path):
    given = ["--model", folder, "--plugin", BREVITY]
    (note := tmp_path / "note.txt").write_text("Take the flour. Stir well.")
    assert "imperative agent" in run("link", note, "--all", "--format", "csv", *given)
    run("predict", CORPUS / "chess.xml", "--out", tmp_path / "out", *given)
    assert "+own:" in (tmp_path / "out/.arglink/run.json").read_text()
    for command in (["weights"], ["explain", note], ["ablate", CORPUS, "--keep", "brevity", "--folds", 2]):
        assert "brevity" in run(*command, *given, "--format", "csv")
    assert "brevity" in run("weights", CORPUS, "--plugin", BREVITY, "--resamples", 5, "--format", "csv")


def test_of_several_systems_each_takes_only_what_it_was_trained_with(folder, model, caplog):
    mine, shipped, rule = with_plugins([folder, "default", "recency"], BREVITY, "cpu")
    assert ("+own:" in mine.signature, shipped.signature, rule.name) == (True, model.signature, "recency")
    assert not caplog.text


def test_a_fault_in_a_plugin_is_one_line_with_its_place(tmp_path, monkeypatch):
    (tmp_path / "p.py").write_text("def TAXONOMY(role):\n    return role.moood\n")
    monkeypatch.setattr(
        sys, "argv", ["arglink", "constructions", str(CORPUS), "--plugin", str(tmp_path / "p.py")]
    )
    with pytest.raises(SystemExit, match="p.py: line 2: AttributeError.*moood"):
        main()


def test_a_cluster_loads_the_plugin_on_its_workers(folder, tmp_path):
    distributed = pytest.importorskip("distributed")
    (note := tmp_path / "note.txt").write_text("Take the flour. Stir well.")
    with distributed.LocalCluster(
        n_workers=1,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        local_directory=tmp_path,
        memory_limit=0,
    ) as cluster:
        summary = arglink.link_files(
            note,
            tmp_path / "out",
            model=folder,
            plugins=BREVITY,
            all=True,
            scheduler=cluster.scheduler_address,
        )
    assert summary.done == 1 and "imperative agent" in (tmp_path / "out/note.jsonl").read_text()


def test_a_model_keeps_its_rules_and_needs_no_plugin(model, tmp_path):
    trained = arglink.train(CORPUS, model, plugins="finer", warm_start=False)
    trained.save(tmp_path)
    again = arglink.load(tmp_path)
    assert (again.signature, again.taxonomy) == (trained.signature, load_plugins("finer")[0].taxonomy)
    assert any(name.startswith("definite nominal") for name in again.combiner.counts)


def test_a_warm_start_stays_near_the_model_and_leaving_it_out_is_not_silent(model, caplog):
    warm, cold = (arglink.train(CORPUS, model, warm_start=start) for start in (True, False))
    assert not caplog.text
    near, far = (
        abs(one.combiner.weights("nominal agent") - model.combiner.weights("nominal agent"))
        for one in (warm, cold)
    )
    assert near[:-1].sum() < far[:-1].sum()
    assert arglink.train(CORPUS, model).signature == cold.signature
    assert "from scratch" in caplog.text and "--warm-start" in caplog.text
