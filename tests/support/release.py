"""What the release, commit d52f1f6, offered and stored. The same code records it and tests today's arglink.

To write the fixtures again, install that commit in another environment, and run this file with its Python.
"""

import dataclasses
import inspect
import io
import json
import re
import shutil
import subprocess
import tarfile
import tempfile
from enum import EnumType
from pathlib import Path
from typing import get_args, get_type_hints

import pandas as pd
import spacy
from spacy.tokens import DocBin
from typer.main import get_command
from typer.testing import CliRunner

import arglink
from arglink.cli.main import app

COMMIT = "d52f1f6"
ROOT = Path(__file__).parents[2]
FIXTURES = ROOT / "tests" / "release" / "fixtures"
TALES = "examples/corpus/data/train/tales"
NOTE = 'Inês sold her café in May. "Did the buyer pay?" asked Rui. She refused to answer.\n'
FORMATS = ("jsonl", "csv", "parquet", "brat")
INTERNAL = {"scorer", "write_manifest", "parts", "study", "cache"}
"""Attributes without an underscore that were no part of what the release offered."""


def check_out(folder):
    """The release's weights, examples and docs, from git's history."""
    paths = ["ensemble/shipped", "examples", "README.md", "docs/*.md"]
    archive = subprocess.run(["git", "archive", COMMIT, *paths], cwd=ROOT, capture_output=True, check=True)
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder, filter="data")
    return folder


def with_parts(stored, tree, folder):
    """A model folder of the fixtures, whole. Its parts are the release's, so they are not kept twice."""
    shutil.copytree(stored, folder)
    shutil.copytree(tree / "ensemble/shipped/parts", folder / "parts")
    return folder


def parameters(function):
    """Name, kind, and the default if it is a plain value; else whether there is one."""

    def default(value):
        if value is inspect.Parameter.empty:
            return "required"
        return repr(value) if value is None or type(value) in (bool, int, float, str) else "optional"

    return [
        [p.name, p.kind.name, default(p.default)] for p in inspect.signature(function).parameters.values()
    ]


def commands(command=None, name="arglink"):
    """Each command's arguments, by their position, and its options, by each of their flags."""
    command = command or get_command(app)
    found, position = {}, 0
    hints = get_type_hints(inspect.unwrap(command.callback)) if command.callback else {}
    for given in command.params:
        is_option = given.param_type_name == "option"
        position += not is_option
        for flag in [*given.opts, *given.secondary_opts] if is_option else [f"argument {position}"]:
            found[flag] = {
                "required": given.required,
                "values": 0 if is_option and given.is_flag else given.nargs,
                "repeats": given.multiple,
                "choices": _choices(hints.get(given.name)),
            }
    tree = {name: found}
    for word, inner in getattr(command, "commands", {}).items():
        tree |= commands(inner, f"{name} {word}")
    return tree


def _choices(hint):
    if isinstance(hint, EnumType):
        return [choice.value for choice in hint]
    return [choice for inner in get_args(hint) for choice in _choices(inner)]


def fields(value, prefix=""):
    """The names of a table's columns, or the dotted paths of the keys of plain data."""
    if isinstance(value, pd.DataFrame):
        return {f"{prefix}{name}" for name in value.columns}
    if isinstance(value, dict):
        return {path for key in value for path in (f"{prefix}{key}", *fields(value[key], f"{prefix}{key}."))}
    return (
        {path for item in value for path in fields(item, prefix)}
        if isinstance(value, list | tuple)
        else set()
    )


def plain(table):
    return json.loads(table.to_json(orient="records", double_precision=8))


def run(*words):
    result = CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


class Listener:
    """A user's submodel, which keeps what it is given."""

    name = "listener"

    def score(self, discourse, gaps):
        self.discourse, self.gap = discourse, gaps[0]
        return [[0.0] * len(gap.candidates) for gap in gaps]


def results(model, tree, stored, work):
    """One of each object that the library hands out, and one of each output of it and of the commands."""
    tales, table, note, listener = tree / TALES, stored / "tales.parquet", stored / "note.txt", Listener()
    others = work / "data/train/fables"
    shutil.copytree(tales, others)
    shutil.copytree(tree / TALES.replace("data", "source"), work / "source/train/fables")
    arglink.score_table(tales / "chess.xml", model, submodels=[listener])
    link, explained = model.link(NOTE)[0], arglink.explain(NOTE, model)
    weights, diagnosis = arglink.weights(model=model), arglink.diagnose(table, model)
    summaries = [arglink.link_files(note, work / name, format=name, model=model) for name in FORMATS[:3]]
    objects = {
        "Model": model,
        "Document": listener.discourse.document,
        "Link": link,
        "Phrase": link.filler,
        "Ranked": link.candidates[0],
        "Discourse": listener.discourse,
        "Gap": listener.gap,
        "Candidate": listener.gap.candidates[0],
        "Mention": listener.gap.candidates[0].mention,
        "Role": listener.gap.role,
        "Combiner": model.combiner,
        "Result": next(arglink.link_each(note, model=model)),
        "Summary": summaries[0],
        "Score": arglink.evaluate(tales, stored / "predictions"),
        "Validation": arglink.crossval(table, model, folds=2),
        "Weights": weights,
        "Explanations": explained,
        "Evidence": explained.evidence(0),
        "Diagnosis": diagnosis,
        "Results": arglink.compare_systems(crossval=tales, models=[model], folds=2),
        "Combination": arglink.combine_corpora([tales, others], models=["recency"], folds=2, draws=1),
    }
    given = ["--model", model.folder]
    tables = {
        "weights": ["weights"],
        "constructions": ["constructions", table],
        "explain": ["explain", table],
        "diagnose": ["diagnose", table],
        "ablate": ["ablate", table, "--keep", "salience", "--folds", 2],
    }
    views = ("table", "biases", "corpora", "counts", "curves", "correlations", "controls")
    outputs = {
        "links as jsonl": [json.loads(line) for line in (work / "jsonl/note.jsonl").read_text().splitlines()],
        "links as csv": pd.read_csv(work / "csv/note.csv"),
        "links as parquet": pd.read_parquet(work / "parquet/note.parquet"),
        "score table": arglink.score_table(tales, model),
        "Validation.decisions": objects["Validation"].decisions,
        **{f"Weights.{view}": getattr(weights, view) for view in views},
        "Weights.contrasts": weights.contrasts(),
        "Explanations.decisions": explained.decisions,
        "Explanations.candidates": explained.candidates(0),
        "Explanations.summary": explained.summary(),
        "Explanations.records": list(explained.records(evidence=True)),
        **{f"Diagnosis.{view}": getattr(diagnosis, view) for view in ("decisions", "errors", "calibration")},
        "Diagnosis.by": diagnosis.by("role"),
        **{f"Results.{view}": getattr(objects["Results"], view) for view in ("scores", "decisions")},
        **{
            f"Combination.{view}": getattr(objects["Combination"], view)
            for view in ("conditions", "shares", "mixtures")
        },
        "arglink evaluate": json.loads(run("evaluate", tales, stored / "predictions", "--json")),
        "arglink crossval": json.loads(run("crossval", table, *given, "--folds", 2, "--json")),
        **{
            f"arglink {name}": pd.read_csv(io.StringIO(run(*words, *given, "--format", "csv")))
            for name, words in tables.items()
        },
    }
    return objects, outputs


def studied(model):
    weights = arglink.weights(model=model)
    views = ("table", "biases", "corpora", "counts", "correlations", "controls")
    return {view: plain(getattr(weights, view).drop(columns="signature", errors="ignore")) for view in views}


def imported(brat, out):
    """The files of the corpus that a brat folder becomes."""
    arglink.import_brat(brat, out / "data/train/notes")
    return {path.relative_to(out).as_posix(): path.read_text(encoding="utf-8") for path in out.rglob("*.*")}


def doc_links(path):
    import arglink.component  # noqa: F401  (it registers `doc._.arglink`)

    (doc,) = DocBin().from_disk(path).get_docs(spacy.blank("en").vocab)
    return [
        [k.predicate.text, k.role, k.filler.text, k.probability, len(k.candidates)] for k in doc._.arglink
    ]


def _members(name, value, documented):
    """The attributes that users could rely on, with the parameters of those that are methods."""
    record = [f.name for f in dataclasses.fields(value)] if dataclasses.is_dataclass(value) else ()
    offered = documented | {
        *record,
        *getattr(value, "_fields", ()),
        *(dir(value) * (name in arglink.__all__)),
    }
    inherited = set(dir(tuple))
    return {
        member: parameters(getattr(value, member)) if inspect.ismethod(getattr(value, member)) else None
        for member in dir(value)
        if member in offered - INTERNAL - inherited and not member.startswith("_")
    }


def _store(tree, model, out):
    tales = tree / TALES
    (out / "note.txt").write_text(NOTE, encoding="utf-8")
    arglink.write_table(arglink.score_table(tales, model), out / "tales.parquet")
    arglink.predict(tales, out / "predictions", model=model)
    for name in FORMATS:
        arglink.link_files(out / "note.txt", out / "results" / name, format=name, model=model)
    run("train", out / "tales.parquet", "--out", out / "trained", "--resamples", 3)
    arglink.train(tales, "gerber-chai").save(out / "baseline")
    nlp = spacy.blank("en")
    nlp.add_pipe("arglink")
    DocBin(store_user_data=True, docs=[nlp(NOTE)]).to_disk(out / "note.spacy")


def _record(work):
    tree, out = check_out(work / "tree"), FIXTURES
    model, story = arglink.load(tree / "ensemble/shipped/default"), (tree / "examples/story.txt").read_text()
    assert arglink.load().signature == model.signature, f"this is not the arglink of {COMMIT}"
    shutil.rmtree(out, ignore_errors=True)
    out.mkdir()
    _store(tree, model, out)
    objects, outputs = results(model, tree, out, work)
    pages = " ".join(path.read_text() for path in (*tree.rglob("*.md"), *tree.rglob("*.py")))
    documented = set(re.findall(r"[.`](\w+)", pages))
    models = {"default": model, "model1": arglink.load("model1")}
    models |= {name: arglink.load(out / name) for name in ("trained", "baseline")}
    names = {name: getattr(arglink, name) for name in arglink.__all__}
    recorded = {
        "names": {n: None if n in ("ArglinkError", "Submodel") else parameters(v) for n, v in names.items()},
        "commands": commands(),
        "members": {name: _members(name, value, documented) for name, value in objects.items()},
        "fields": {name: sorted(fields(value)) for name, value in outputs.items()},
        "signatures": {name: one.signature for name, one in models.items()},
        "links": {name: [k.to_json() for k in one.link(story, all=True)] for name, one in models.items()},
        "studies": {name: studied(models[name]) for name in ("default", "trained")},
        "table": plain(arglink.read_table(out / "tales.parquet")),
        "score": objects["Score"].to_dict(),
        "brat": imported(out / "results/brat", work / "imported"),
        "doc": doc_links(out / "note.spacy"),
    }
    lines = (
        f"{json.dumps(key)}:{json.dumps(value, separators=(',', ':'))}" for key, value in recorded.items()
    )
    (out / "recorded.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
    for name in ("trained", "baseline"):
        shutil.rmtree(out / name / "parts")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        _record(Path(scratch))
