import re
from dataclasses import replace
from html import unescape

import numpy as np
import pytest
from browser import CHROMIUM, DOWN, DRIVER, ENTER, RIGHT, TAB, chromium
from workbench import AWKWARD, explained_corpus, with_candidateless_role

from arglink import ArglinkError
from arglink.analysis.evaluation.verdicts import ERRORS
from arglink.data.document import Document


@pytest.fixture(scope="module")
def found():
    return explained_corpus()


@pytest.fixture(scope="module")
def browser():
    if not (CHROMIUM and DRIVER):
        pytest.skip("install Chromium and chromedriver")
    with chromium() as browser:
        yield browser


@pytest.fixture
def show(browser, tmp_path):
    def show(found):
        found.html(tmp_path / "report.html")
        browser.open(tmp_path / "report.html")
        return browser

    yield show
    assert browser.errors() == []


def selected(page):
    return int(re.search(r"decision (\d+)", page.texts("#detail h2")[0])[1])


def listed(page):
    return int(page.texts("#count")[0].split()[0])


def waterfall(page):
    numbers = [float(text.replace("−", "-")) for text in page.texts("#waterfall .number")]
    return dict(zip(page.texts("#waterfall th"), numbers))


def expected(found, parts, error):
    names = [*found.combiner.submodels, "base", "output"]
    return pytest.approx(dict(zip(names, [*parts, parts.sum()])), abs=error)


def test_the_page_refers_to_nothing_outside_it(found):
    page = found.html()
    assert not re.search(r"https?:|\bsrc=|\bhref=|url\(|@import", page)
    assert page.count("<script") == 2


def test_a_bare_table_has_no_report(found):
    with pytest.raises(ArglinkError, match="score table has none"):
        replace(found, documents={}).html()


def test_a_notebook_gets_the_page_in_a_frame(found):
    assert unescape(re.search(r'srcdoc="([^"]*)"', found._repr_html_())[1]) == found.html()


def test_the_text_is_shown_as_it_is(found, show):
    page = show(found)
    assert page.texts("#text") == [found.documents["made", "doc000"].text]
    assert page.run("return [document.title, document.scripts.length]") == ["arglink report", 2]
    assert sorted(page.texts("#candidates .grow")) == sorted([*AWKWARD, "no link"])
    assert set(page.texts("#text .predicate")) == {"sale", "loan"}
    assert set(page.texts("#text .filler")) <= set(AWKWARD)


def test_a_click_on_a_predicate_gives_its_candidates_and_waterfall(found, show):
    page = show(found)
    page.click('#text [data-key="3"]')
    assert selected(page) == 3
    assert page.texts("#candidates .grow")[:-1] == found.candidates(3)["filler"].tolist()
    assert page.texts("#text .chosen") == [found.decisions["filler"][3]]
    assert waterfall(page) == expected(found, found.parts("score")[3], 0.006)
    page.click("#against option:nth-child(2)")
    assert waterfall(page) == expected(found, found.contrast_parts(3, 1, 2, "score"), 0.006)
    page.click("#scale option:nth-child(2)")
    assert waterfall(page) == expected(found, found.parts("probability")[3], 0.001)
    page.click("#candidates button:last-child")
    assert waterfall(page) == expected(found, found.parts("no-link")[3], 0.001)


def test_filters_combine_and_clear(found, show):
    page, rows = show(found), found.decisions
    page.click('#filter-outcome [value="wrong"]')
    rows = rows[rows["verdict"].isin(ERRORS)]
    assert listed(page) == len(rows)
    page.click('#filter-construction [value="passive agent"]')
    rows = rows[rows["construction"] == "passive agent"]
    assert listed(page) == len(rows)
    page.click("#filter-predicate")
    page.press(*"Sell")
    assert listed(page) == (rows["predicate"] == "sale").sum() > 0
    page.press(*"zz")
    assert page.texts("#roles p") == ["No role matches the filters."]
    page.click("#clear")
    assert listed(page) == len(found)


def test_a_cell_of_the_heatmap_lists_its_examples(found, show):
    page = show(found)
    page.click('#heatmap [title^="narrative in nominal agent"]')
    inside = (found.decisions["construction"] == "nominal agent").to_numpy()
    assert listed(page) == inside.sum()
    assert selected(page) == np.where(inside, found.parts("score")[:, 1], -np.inf).argmax()
    assert page.texts("#roles .context b")[0] == found.decisions["predicate"][selected(page)]


def test_the_keyboard_is_enough(found, show):
    page = show(found)
    first = selected(page)
    page.press(*[TAB] * 6, RIGHT, ENTER)
    assert selected(page) == first + 1
    page.press(TAB, DOWN)
    focused = int(page.run("return document.activeElement.closest('#roles button').dataset.key"))
    page.press(ENTER)
    assert selected(page) == focused
    page.press(TAB, TAB, DOWN, ENTER)
    assert page.texts("#text .chosen") == [found.candidates(focused)["filler"][2]]
    page.run("document.querySelector('#heatmap button').focus()")
    page.press(DOWN, RIGHT, ENTER)
    assert "narrative in nominal agent" in page.texts("#count")[0]


def test_a_large_corpus_is_drawn_a_part_at_a_time(found, show):
    page = show(explained_corpus(2, 1500, found.combiner))
    assert listed(page) == 3000
    assert page.run("return document.querySelectorAll('*').length") < 2000
    before = len(page.texts("#text")[0])
    page.click('#text [data-key="later"]')
    page.click("#roles .more")
    assert len(page.texts("#text")[0]) > before
    assert len(page.texts("#roles .row")) == 100


def test_no_candidates_no_labels_and_no_roles(found, show):
    table = with_candidateless_role(found.table).drop(columns=["recoverable", "credit", "distance"])
    page = show(replace(found, table=table, answers={}))
    page.click('#text [data-key="1"]')
    assert "the text has no candidate" in page.texts("#detail")[0]
    assert page.texts("#filter-outcome option") == ["all", "linked", "not linked"]
    page = show(
        replace(found, table=table[:0], answers={}, documents={("", "empty"): Document("", "", (), ())})
    )
    assert page.texts("#roles p") == ["No role is unsaid."]
