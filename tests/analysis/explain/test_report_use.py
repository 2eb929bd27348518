"""The report's address, what can be saved and printed, small screens, the keyboard, and a notebook."""

import base64
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
import pypdfium2
import pytest
from defusedxml import ElementTree
from nbclient import NotebookClient
from nbconvert import HTMLExporter
from report_page import number
from selenium.webdriver import Keys
from workbench import AWKWARD, explained_corpus

from arglink.analysis.explain.report.glossary import SUBMODELS
from arglink.data.formats.formulas import guard

SVG = "{http://www.w3.org/2000/svg}"


def shown(page):
    controls = ("#filter-outcome", "#filter-predicate", "#against", "#scale")
    return page.listed, page.selected, page.waterfall, *map(page.value, controls)


def captions(path):
    return [text.text for text in ElementTree.parse(path).iter(f"{SVG}text")]


@pytest.fixture(scope="module")
def nine():
    """As many submodels as the widest shipped model has."""
    weights = dict.fromkeys(SUBMODELS, 0.5) | {"bias": -2}
    return explained_corpus(weights={"subjectless oblique": weights, "nominal agent": weights}).html()


def test_a_link_a_reload_and_back_all_show_the_same(found, report, page):
    steps = [shown(page.open(report))]
    for change in (
        lambda: page.choose("#filter-outcome", "linked"),
        lambda: page.find("#filter-predicate").send_keys("loan"),
        lambda: page.click("#roles .row:nth-child(3)"),
        lambda: page.choose("#against", "2"),
        lambda: page.choose("#scale", "probability"),
    ):
        change()
        steps.append(shown(page))
        assert steps[-1] != steps[-2]
    address = page.run("return location.hash")
    page.driver.refresh()
    assert shown(page) == steps[-1]
    assert shown(page.open(report, address)) == steps[-1]
    for step in reversed(steps):  # the first comes back from another page
        page.driver.back()
        page.until(lambda: shown(page) == step)  # noqa: B023


def test_an_address_from_another_report_is_named(found, report, page):
    page.open(report, "#decision=999&outcome=constructor&document=<b>&scale=odds&cell=x:y")
    assert page.listed == len(found) and page.value("#scale") == "score"
    for name in ("decision “999”", "outcome “constructor”", "document “<b>”", "scale “odds”", "cell “x:y”"):
        assert name in page.text("#warning")
    page.click("#clear")
    assert page.text("#warning") == ""


def test_the_filtered_examples_are_saved_as_csv(found, report, page):
    page.open(report, "#construction=nominal+agent")
    saved = pd.read_csv(page.saved("#save-roles", "examples.csv"), index_col="decision").sort_index()
    rows = found.decisions.query("construction == 'nominal agent'")
    assert saved.index.tolist() == rows.index.tolist() and len(saved) > len(page.texts("#roles .row"))
    assert saved["best"].tolist() == rows["filler"].map(guard).tolist() and "'=1+1" in set(saved["best"])
    assert saved["filler"].notna().tolist() == rows["linked"].tolist()
    assert saved["verdict"].tolist() == rows["verdict"].tolist()
    values = saved[[*(f"shap_{name}" for name in found.combiner.submodels), "base"]]
    assert values.to_numpy() == pytest.approx(found.parts("score")[rows.index], abs=1e-4)


def test_the_waterfall_and_the_heatmap_are_saved_as_svg(found, report, page):
    decision = found.decisions["filler"].tolist().index(AWKWARD[0])
    page.open(report, f"#decision={decision}&against=2")
    path = page.saved("#save-waterfall", f"decision-{decision}.svg")
    title, *texts = captions(path)
    assert AWKWARD[0] in title and found.signature in "".join(texts)
    assert dict(zip(texts[:10:2], map(number, texts[1:10:2]))) == page.waterfall
    widths = np.array([float(bar.get("width")) for bar in ElementTree.parse(path).iter(f"{SVG}rect")][1:])
    values = np.abs(list(page.waterfall.values()))
    assert widths == pytest.approx(values * widths.max() / values.max(), abs=3)
    texts = captions(page.saved("#save-heatmap", "weights.svg"))
    first = texts.index("passive agent") + 1
    weights = found.combiner.weights("passive agent")[:-1]
    assert [number(text) for text in texts[first : first + 3]] == pytest.approx(weights, abs=0.006)


def test_print_keeps_the_bars_and_every_example(found, report, page):
    printed = pypdfium2.PdfDocument(base64.b64decode(page.open(report).driver.print_page()))
    assert sum(sheet.get_textpage().get_text_range().count("→") for sheet in printed) == len(found)
    pixels = np.concatenate([printed[n].render(rev_byteorder=True).to_numpy()[..., :3] for n in (0, 1)])
    assert (pixels == (0x6B, 0x73, 0x7C)).all(2).sum() > 500  # the colour of the base's bar
    assert len(page.texts("#roles .row")) == 50


@pytest.mark.parametrize("width", [900, 600])
def test_a_narrow_window_cuts_no_weight_and_no_candidate(nine, page, width):
    page.open(nine, size=(width, 700))
    assert page.run("return document.documentElement.scrollWidth") <= width
    assert page.in_view("#heatmap button", ".wide") == page.texts("#heatmap button")
    assert page.in_view("#candidates .grow", "#detail") == page.texts("#candidates .grow")


@pytest.mark.parametrize("size", [(900, 600), (600, 700)])
def test_the_keyboard_reaches_the_candidates_with_the_text_in_view(nine, page, size):
    first = page.open(nine, size=size).selected
    page.press(*[Keys.TAB] * 7, Keys.RIGHT, Keys.ENTER)
    assert page.selected == first + 1
    page.press(Keys.TAB, Keys.TAB, Keys.DOWN, Keys.ENTER)
    assert page.selected != first + 1 and page.focus_is(f'#roles [data-key="{page.selected}"]')
    page.press(Keys.TAB, Keys.DOWN, Keys.ENTER)
    assert page.focus_is('[data-key="candidate-2"]') and page.in_view(":focus")
    assert page.in_view("#text .chosen") == page.texts("#candidates .words")[1:2]
    page.press(*[Keys.TAB] * 5, Keys.DOWN, Keys.RIGHT, Keys.ENTER)
    assert page.text("#contrast").startswith(f"Narrative in {page.texts('#heatmap tbody th')[1]}")
    assert page.focus_is('#heatmap [aria-pressed="true"]') and page.in_view(":focus")


def test_showing_more_text_keeps_the_focus_in_it(long, page):
    page.open(long.html(), "#decision=520").click('#text [aria-pressed="true"]')
    while page.texts('#text [data-key="later"]'):
        before = page.text("#text").removesuffix("Show later text")
        page.press(Keys.END, Keys.ENTER)
        assert page.text("#text").startswith(before) and len(page.text("#text")) > len(before)
        assert page.focus_is("#text .resumed") and page.in_view(":focus", "#text")
    assert long.documents["made", "doc000"].text.endswith(
        page.text("#text").removeprefix("Show earlier text")
    )
    page.press(Keys.HOME, Keys.ENTER)
    assert page.focus_is("#text .resumed")
    page.press(Keys.RIGHT, Keys.ENTER)
    assert 400 < page.selected < 520


def test_the_report_works_in_a_notebook(found, page, monkeypatch, tmp_path):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    source = "from workbench import explained_corpus\nexplained_corpus()"
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source)])
    support = Path(__file__).parents[2] / "support"
    NotebookClient(
        notebook, timeout=300, startup_timeout=300, resources={"metadata": {"path": support}}
    ).execute()
    body, _ = HTMLExporter(template_name="basic").from_notebook_node(
        notebook
    )  # the others load scripts from the web
    page.open(f'<!doctype html><meta charset="utf-8">{body}', size=(1000, 900))
    page.driver.switch_to.frame(page.find("iframe"))
    page.click('#text [data-key="3"]')
    assert page.selected == 3 and page.texts("#text .chosen") == [found.decisions["filler"][3]]
    page.choose("#filter-outcome", "linked")
    assert len(pd.read_csv(page.saved("#save-roles", "examples.csv"))) == found.decisions["linked"].sum()
