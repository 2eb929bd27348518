"""The tutorial's commands, run as the page has them."""

import re
import shlex
import shutil
from pathlib import Path

import pandas as pd
import pytest
from release import run

import arglink
from arglink import ArglinkError
from arglink.ensemble.model import Model

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs/tutorial.md").read_text(encoding="utf-8")
OBJECTS = {"role": "arg1", "voice": "Act"}


def blocks(language):
    return "".join(re.findall(rf"```{language}\n(.*?)```", PAGE, re.DOTALL))


@pytest.fixture(scope="module")
def paper(tmp_path_factory):
    """The folder in which the tutorial was followed. Only its first command can run a model."""
    folder = tmp_path_factory.mktemp("paper")
    shutil.copytree(ROOT / "examples/texts", folder / "examples/texts")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        for number, line in enumerate(blocks("sh").splitlines()):
            command, _, file = line.partition(" > ")
            Path(file or f"{number}.out").write_text(run(*shlex.split(command)[1:]), encoding="utf-8")
            patch.setattr(Model, "__init__", None)
        exec(blocks("python"), {})
    return folder


def test_it_ends_with_a_table_a_figure_and_three_examples(paper):
    table = (paper / "objects.tex").read_text()
    assert all(f"{genre} & DNI &" in table for genre in ("diaries", "letters", "recipes"))
    assert (paper / "objects.pdf").read_bytes().startswith(b"%PDF")
    assert "recipes" in (paper / "objects.svg").read_text(encoding="utf-8")
    for name in ("examples.tex", "three.tex"):
        examples = (paper / name).read_text(encoding="utf-8")
        assert [examples.count(mark) for mark in (r"\item", r"\textbf", r"\textsubscript")] == [3, 3, 3]
    assert "imperative agent" in (paper / "6.out").read_text()


def test_recipes_drop_more_objects_than_letters(paper):
    rates = arglink.count(paper / "links", "folder", where=OBJECTS).set_index("folder")["rate"]
    assert 1 > rates["recipes"] > rates["letters"]


def test_counts_examples_and_rows_agree(paper):
    table = arglink.count(paper / "links", "role,interpretation").query("omissions > 0")
    counted = dict(zip(zip(table["role"], table["interpretation"]), table["omissions"]))
    for rows in (pd.read_csv(paper / "roles.csv"), arglink.concordance(paper / "links")):
        assert rows.groupby(["role", "interpretation"]).size().to_dict() == counted


def test_texts_give_what_their_results_give_and_a_bad_one_is_counted(paper, model, tmp_path, caplog):
    (tmp_path / "texts/recipes").mkdir(parents=True)
    shutil.copy(paper / "examples/texts/recipes/soup.txt", tmp_path / "texts/recipes")
    (tmp_path / "texts/blank.txt").write_text("")
    (tmp_path / "texts/bad.txt").write_bytes(b"\xff")
    direct = arglink.count(tmp_path / "texts", "roleset,label", model=model)
    assert direct.equals(arglink.count(paper / "links", "roleset,label", where={"document": "recipes/soup"}))
    assert direct.attrs["failed"] == 1 and "1 documents failed, and are left out" in caplog.text


def test_a_field_that_no_document_has_is_refused_before_a_model_is_loaded(paper):
    for inputs, options in ((paper / "examples/texts", {"model": "absent"}), (paper / "links", {})):
        with pytest.raises(ArglinkError, match="no field 'genre'"):
            arglink.count(inputs, "genre", **options)
