"""A short way through every dependency, which CI also takes at their lowest versions."""

from pathlib import Path

import pytest
from synthetic import make_table
from typer.main import get_command
from typer.testing import CliRunner

import arglink
from arglink.cli.main import app

TEXT = "Bill left for Paris. He arrived at noon."


def commands(group, path=()):
    yield path
    for name, command in getattr(group, "commands", {}).items():
        yield from commands(command, (*path, name))


@pytest.mark.parametrize("path", commands(get_command(app)), ids=" ".join)
def test_every_command_has_help(path):
    result = CliRunner().invoke(app, [*path, "--help"], catch_exceptions=False)
    assert result.exit_code == 0 and "Usage" in result.output


@pytest.mark.parametrize("text, roles", [("Hello.", False), (TEXT, True)])
def test_a_text_is_explained_even_if_it_has_no_roles(model, tmp_path, text, roles):
    explained = arglink.explain(text, model)
    assert explained.shap().values.shape == (len(model.link(text, all=True)), len(model.combiner.submodels))
    explained.html(tmp_path / "report.html")
    assert ("arrive.01" in (tmp_path / "report.html").read_text(encoding="utf-8")) == roles


def test_a_stored_table_is_fitted_studied_and_drawn(tmp_path):
    arglink.write_table(make_table(6), tmp_path / "table.parquet")
    table = arglink.read_table(tmp_path / "table.parquet")
    assert table.equals(make_table(6))
    summary = arglink.explain(corpus=table, model=arglink.fit(table)).summary("construction")
    arglink.export(arglink.plot(summary), tmp_path / "summary.svg")
    assert "<svg" in (tmp_path / "summary.svg").read_text(encoding="utf-8")


def test_a_baseline_is_trained_and_links():
    corpus = Path(__file__).parents[2] / "examples/corpus/data/train/tales"
    links = arglink.train(corpus, "gerber-chai").link(TEXT, all=True)
    assert "arrived" in {link.predicate.text for link in links}
