"""What a result depends on shows in its signature."""

import json
import os
import re
import subprocess
import sys
import threading
from functools import partial

import numpy as np
import pytest
import torch
from synthetic import make_table
from workbench import saved_model

import arglink
from arglink.analysis.weights.study import read_study, write_study
from arglink.ensemble.fingerprint import fingerprint

PLUGIN = """
import functools, logging, re, torch, numpy as np, pandas as pd
WORDS = {"he", "she", "it", "they"}
log = logging.getLogger("mine")

@functools.cache
def helper(word):
    return word in WORDS

class Base:
    @property
    def weight(self):
        return 2.5

class Mine(Base):
    name = "mine"

    def __init__(self):
        self.pattern, self.vector, self.me = re.compile("ab+"), np.arange(3), self
        self.table = pd.DataFrame({"word": ["red"], "count": [7]})
        torch.manual_seed(4)
        self.network = torch.nn.Linear(2, 2)

    def score(self, discourse, gaps):
        log.debug("scoring")
        return [[helper(c) * self.weight for c in gap.candidates] for gap in gaps]
"""


def plugin(source=PLUGIN):
    names = {"__name__": "my_plugin"}
    exec(source, names)
    return names["Mine"]()


@pytest.fixture(scope="module")
def table():
    return make_table(6, 12)


@pytest.fixture
def made(tmp_path, table):
    return saved_model(tmp_path, table)


@pytest.mark.parametrize(
    "old, new",
    [
        ('"they"', '"we"'),
        ("word in", "word not in"),
        ("2.5", "3.5"),
        ("ab+", "ab*"),
        ("arange(3)", "arange(1, 4)"),
        ('"red"', '"blue"'),
        ("[7]", "[8]"),
        ("seed(4)", "seed(5)"),
        (") * self", ") + self"),
    ],
)
def test_a_change_of_code_or_state_changes_the_fingerprint(old, new):
    assert old in PLUGIN and fingerprint([plugin()]) == fingerprint([plugin()])
    assert fingerprint([plugin(PLUGIN.replace(old, new))]) != fingerprint([plugin()])


def test_a_fingerprint_is_the_same_in_another_process_and_ignores_comments():
    show = "from arglink.ensemble.fingerprint import fingerprint; print(fingerprint([Mine()]))"
    script = f"# a comment\n{PLUGIN}\n{show}"
    code = f"exec({script!r}, {{'__name__': 'my_plugin'}})"
    found = subprocess.check_output(
        [sys.executable, "-c", code], env=os.environ | {"PYTHONHASHSEED": "7"}, text=True
    )
    assert found.strip() == fingerprint([plugin()])


def test_closures_partials_and_values_that_cannot_be_copied():
    def named(name):
        return lambda role: name

    values = [
        named("a"),
        named("b"),
        partial(re.sub, "a"),
        partial(re.sub, "b"),
        threading.Lock(),
        str,
        np.exp,
    ]
    values += [{"a": 1}.get, {"a": 2}.get, torch.ones(2, requires_grad=True), torch.zeros(2)]
    assert len({fingerprint([value]) for value in values}) == len(values)


def test_a_signature_covers_the_users_submodel_and_taxonomy(tmp_path, table):
    own = saved_model(tmp_path / "base", table).refit(table.assign(mine=table["credit"]), "own", [plugin()])
    own.save(tmp_path / "own")
    load = partial(arglink.load, tmp_path / "own")
    assert load(submodels=[plugin()]).signature == own.signature
    others = [
        load(submodels=[plugin(PLUGIN.replace("2.5", "0"))]),
        load(submodels=[plugin()], taxonomy=lambda role: role.context),
        load(submodels=[plugin()], taxonomy=lambda role: role.role_class),
    ]
    assert len({model.signature for model in (own, *others)}) == 4


def test_a_stored_study_is_found_by_the_stored_weights(made, table, tmp_path):
    own = made.refit(table, "own", taxonomy=lambda role: role.construction)
    own.save(tmp_path / "own")
    write_study(own, table, tmp_path / "own", resamples=2)
    again = arglink.load(tmp_path / "own", taxonomy=lambda row: str(row.construction))
    assert again.signature != own.signature and read_study(again) is not None


def test_a_submodel_that_the_combiner_does_not_weigh_is_reported(made, caplog):
    arglink.load(made.folder, submodels=[plugin()])
    assert "was not trained with your submodel 'mine'" in caplog.text
    assert arglink.load(made, submodels=[plugin()]) is made and "already loaded" in caplog.text


def test_a_stored_table_keeps_its_origin(made, table, tmp_path, caplog):
    paths = [tmp_path / f"{name}.parquet" for name in ("first", "second")]
    for path, rows in zip(
        paths, (rows for _, rows in table.groupby(table["document"] > table["document"].min()))
    ):
        rows.attrs = {"model": f"{path.stem}:123"}
        arglink.write_table(rows, path)
    assert arglink.score_table(paths[1], made).attrs["model"] == "second:123"
    assert arglink.score_table(paths, made).attrs["model"] == "first:123&second:123"
    both = f"{made.signature},scores:second:123"
    assert arglink.crossval(paths[1], made, folds=2).scores["full"].signature.model == f"{both},2-fold"
    assert arglink.diagnose(paths[1], made).score.signature.model == both
    assert arglink.explain(model=made, corpus=paths[1]).signature == both
    arglink.train(paths[1], made)
    assert "scores to train on are by second:123" in caplog.text


def test_a_batch_is_done_again_when_the_users_taxonomy_changes(model, tmp_path):
    (tmp_path / "note.txt").write_text("Ines left for Porto. She arrived.")

    def run(name):
        own = arglink.load(taxonomy=lambda role: name)
        own.scorer = model.scorer
        summary = arglink.link_files(tmp_path / "note.txt", tmp_path / "out", model=own, all=True)
        first = json.loads((tmp_path / "out/note.jsonl").read_text().splitlines()[0])
        return summary.done, first["construction"]

    assert [run(name) for name in ("one", "one", "two")] == [(1, "one"), (0, "one"), (1, "two")]
