import csv
import io
from xml.etree import ElementTree

import pandas as pd
import pytest
from synthetic import WEIGHTS, make_table

import arglink
from arglink import ArglinkError
from arglink.analysis.output.export import to_csv, to_latex, to_text
from arglink.data.formats.formulas import unguard

TEXTS = ("<script>", "=1+1", "50% & $x_1$")


@pytest.fixture(scope="module")
def tables():
    table = make_table(6, weights=dict.fromkeys(TEXTS, WEIGHTS["nominal agent"]))
    weights, combiner = arglink.weights(table, resamples=3), arglink.fit(table)
    diagnosis = arglink.diagnose(table, combiner)
    return {
        TEXTS[2]: [
            weights.table,
            weights.contrasts(),
            diagnosis.by("construction"),
            arglink.explain(corpus=table, model=combiner).summary(),
        ],
        "narrative": [weights.curves, weights.correlations],
        "shuffled constructions": [weights.controls],
        "wrong entity": [diagnosis.errors],
        "mean credit": [diagnosis.calibration],
    }


def test_a_spreadsheet_gets_no_formula_and_numbers_stay_numbers():
    texts = ["=1+1", "+a", "-a", "@a", "\t=a", " =a", "'=a", "'tis", "＝1+1", 'a,"b"\rc']
    head, *rows = csv.reader(io.StringIO(to_csv(pd.DataFrame({"=text": texts, "number": -1.5})), newline=""))
    assert head == ["'=text", "number"] and {number for _, number in rows} == {"-1.5"}
    assert [cell for cell, _ in rows] == [*(f"'{text}" for text in texts[:-1]), texts[-1]]
    assert [unguard(cell) for cell, _ in rows] == texts
    assert unguard("'tis") == "'tis"  # as a user types it


def test_latex_keeps_ligatures_from_changing_text():
    table = pd.DataFrame({"text": ["well-known --- ``so'' ?` !` ,,"]})
    assert r"well-known -{}-{}- `{}`so'{}' ?{}` !{}` ,{}, \\" in to_latex(table).splitlines()


def test_latex_escapes_text_and_keeps_a_named_index():
    table = pd.DataFrame({"a_b": [*TEXTS, "[\\input{x}\n\n~^#"], "w": [1, -0.25, None, 2]}).set_index("a_b")
    lines = to_latex(table).splitlines()
    assert lines[0] == r"\begin{tabular}{lr}" and lines[2] == r"a\_b & w \\"
    assert lines[4:8] == [
        r"\textless{}script\textgreater{} & $1.000$ \\",
        r"=1+1 & $-0.250$ \\",
        r"50\% \& \$x\_1\$ & -- \\",
        r"{[}\textbackslash{}input\{x\} \textasciitilde{}\textasciicircum{}\# & $2.000$ \\",
    ]


def test_a_terminal_gets_no_control_characters():
    assert to_text(pd.DataFrame({"a": ["x\x1b[2J\ny"]})).split() == ["a", "x", "[2J", "y"]


def test_every_table_has_a_figure_whose_text_stays_text(tables, tmp_path):
    for label, group in tables.items():
        for table in group:
            arglink.export(arglink.plot(table), tmp_path / "figure.svg")
            root = ElementTree.parse(tmp_path / "figure.svg")
            assert any(label in (text.text or "") for text in root.iterfind(".//{*}text"))
            assert root.find(".//{*}script") is None


def test_a_notebook_gets_text_as_text_and_a_picture(tables):
    table = make_table(3, weights=dict.fromkeys(TEXTS, WEIGHTS["nominal agent"]))
    shown = (
        arglink.weights(table, resamples=2, controls=False),
        arglink.explain(None, arglink.fit(table), corpus=table),
    )
    for page in (result._repr_html_() for result in shown):
        assert "&lt;script&gt;" in page and "<script>" not in page
    assert arglink.plot(tables["mean credit"][0])._repr_png_().startswith(b"\x89PNG")


@pytest.mark.parametrize(("suffix", "start"), [("pdf", b"%PDF"), ("PNG", b"\x89PNG")])
def test_figures_in_other_formats(tables, tmp_path, suffix, start):
    arglink.export(arglink.plot(tables[TEXTS[2]][2]), tmp_path / f"figure.{suffix}")
    assert (tmp_path / f"figure.{suffix}").read_bytes().startswith(start)


def test_what_cannot_be_written_or_drawn_is_refused(tmp_path):
    table = pd.DataFrame({"a": [1]})
    with pytest.raises(ArglinkError, match="must end in .csv or .tex"):
        arglink.export(table, tmp_path / "table.xlsx")
    with pytest.raises(ArglinkError, match="no plot of a table with the columns a"):
        arglink.plot(table)
    assert not list(tmp_path.iterdir())
