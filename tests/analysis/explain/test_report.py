"""What the report shows."""

import re
from dataclasses import replace

import numpy as np
import pytest
from report_page import number
from synthetic import make_table
from workbench import AWKWARD, explained_corpus, saved_model, with_candidateless_role

import arglink
from arglink import ArglinkError
from arglink.analysis.evaluation.verdicts import ERRORS
from arglink.analysis.weights.study import write_study
from arglink.data.document import Document, Span
from arglink.data.formats.isrl import Answer
from arglink.ensemble.table import roles_of


def expected(found, parts, error):
    names = [*found.combiner.submodels, "base", "total"]
    return pytest.approx(dict(zip(names, [*parts, parts.sum()])), abs=error)


def cell(submodel, construction):
    return f'#heatmap [title^="{submodel} in {construction}:"]'


def numbers(text):
    return [number(found) for found in re.findall(r"[−+]?\d+\.\d+", text)]


def test_the_page_refers_to_nothing_outside_it(report):
    assert re.findall(r"https?:[^\"]*|\bsrc=|\bhref=|url\(|@import", report) == ["http://www.w3.org/2000/svg"]
    assert report.count("<script") == 2


def test_a_bare_table_has_no_report(found):
    with pytest.raises(ArglinkError, match="score table has none"):
        replace(found, documents={}).html()


def test_the_text_is_shown_as_it_is(found, report, page):
    page.open(report)
    assert page.text("#text") == found.documents["made", "doc000"].text
    assert page.run("return [document.title, document.scripts.length]") == ["arglink report", 2]
    assert sorted(page.texts("#candidates .words")) == sorted([*AWKWARD, "no link"])
    assert set(page.texts("#text .predicate")) == {"sale", "loan"}
    assert set(page.texts("#text .filler")) <= set(AWKWARD)


def test_a_click_on_a_predicate_gives_its_candidates_and_waterfall(found, report, page):
    page.open(report).click('#text [data-key="3"]')
    assert page.selected == 3
    assert page.texts("#candidates .words")[:3] == found.candidates(3)["filler"].tolist()[:3]
    assert page.texts("#text .chosen") == [found.decisions["filler"][3]]
    assert page.waterfall == expected(found, found.parts("score")[3], 0.006)
    page.choose("#against", "2")
    assert page.waterfall == expected(found, found.contrast_parts(3, 1, 2, "score"), 0.006)
    page.choose("#scale", "probability")  # the rival stays
    assert page.waterfall == expected(found, found.contrast_parts(3, 1, 2, "probability"), 0.001)
    page.choose("#against", "nothing")
    assert page.waterfall == expected(found, found.parts("probability")[3], 0.001)
    page.click("#candidates button:last-child")
    assert page.waterfall == expected(found, found.parts("no-link")[3], 0.001)


def test_a_link_that_is_less_likely_than_no_link_is_explained(found, page):
    found = replace(found, combiner=replace(found.combiner, thresholds={"": 0.1}))
    rows = found.decisions
    row = rows[rows["linked"] & (rows["no_link"] > 2 * rows["probability"])].iloc[0]
    page.open(found.html(), f"#decision={row.name}")
    assert f"is linked to “{row.filler}”, the likeliest candidate, at {row.probability:.1%}" in page.text(
        "#decision"
    )
    assert f"likelier still ({row.no_link:.1%}), but a link needs only 10.0%" in page.text("#decision")
    total, times, needed = numbers(page.text("#result"))
    assert page.text("#result").endswith("so the role is linked.") and needed < total < 0
    assert times == pytest.approx(row.no_link / row.probability, abs=0.06)
    others = (1 - row.probability) / row.no_link
    assert np.exp(needed) / (np.exp(needed) + others) == pytest.approx(0.1, abs=0.001)
    best = found.parts("score")[row.name, :-1].argmax()
    assert re.match(rf"For “.*”: [^(]*\({found.combiner.submodels[best]}\)", page.text("#reasons"))


def test_a_negative_weight_turns_the_reason_round(found, page):
    turned = replace(found, combiner=replace(found.combiner, shared=found.combiner.shared - [5, 0, 0, 0]))
    page.open(turned.html(), f"#decision={turned.parts('score')[:, 0].argmax()}")
    assert "”: it is far off or in the background (salience, whose weight here is negative)" in page.text(
        "#reasons"
    )


def test_the_guide_has_the_terms_and_every_submodel(found, report, page):
    page.open(report).click("#guide summary")
    assert {"submodel", "base", "credit", *found.combiner.submodels} <= set(page.in_view("#guide dt"))
    assert "PAG is" in page.text("#guide")


def test_a_role_has_the_name_that_a_reader_knows(found, page):
    table = found.table.assign(frame="commerce_sell", element="seller")
    table["construction_reason"] = "the predicate is tagged NOUN; the role is arg0 with the function tag PAG"
    row = found.decisions.query("no_link > 0.9").iloc[0]
    page.open(replace(found, table=table).html(), f"#decision={row.name}")
    assert page.text("#decision").startswith(f"The role “seller” of “{row.predicate}” is not linked")
    assert "unlikely to be recoverable" in page.text("#decision")
    assert "seller, in the frame commerce sell" in page.text("#meaning")
    assert "is a noun; the role is arg0 with the function tag PAG (agent)" in page.text("#detail")


def test_filters_combine_and_clear(found, report, page):
    page, rows = page.open(report), found.decisions
    wrong = rows["verdict"].isin(ERRORS)
    page.choose("#filter-outcome", "wrong link, of any kind")
    assert page.listed == (wrong & rows["linked"]).sum() < wrong.sum()
    page.choose("#filter-outcome", "wrong")
    page.choose("#filter-construction", "passive agent")
    rows = rows[wrong & (rows["construction"] == "passive agent")]
    assert page.listed == len(rows)
    page.click("#filter-predicate")
    page.press("Sell")
    assert page.listed == (rows["predicate"] == "sale").sum() > 0
    page.press("zz")
    assert page.texts("#roles p") == ["No role matches the filters."]
    page.click("#clear")
    assert page.listed == len(found)


def test_a_cell_of_the_heatmap_lists_its_examples(found, report, page):
    page.open(report).click(cell("narrative", "nominal agent"))
    inside = (found.decisions["construction"] == "nominal agent").to_numpy()
    assert page.listed == inside.sum()
    assert page.selected == np.where(inside, found.parts("score")[:, 1], -np.inf).argmax()
    page.click("#examples")
    assert page.focus_is(f'#roles [data-key="{page.selected}"]')


def test_two_cells_give_their_contrast(page, tmp_path):
    table = make_table(4, 30, len(AWKWARD))
    model = saved_model(tmp_path, table)
    write_study(model, table, model.folder, 40, controls=False)
    weights = arglink.weights(model=model)
    page.open(replace(explained_corpus(combiner=model.combiner), model=model).html(evidence=0))
    page.click(cell("narrative", "nominal agent"))
    page.click(cell("narrative", "passive agent"))
    (row,) = weights.contrasts("nominal agent", "passive agent", submodel="narrative").itertuples()
    assert numbers(page.text("#difference")) == pytest.approx([row.difference, row.low, row.high], abs=0.006)
    assert ("excludes 0" in page.text("#difference")) == (row.p < 0.05)
    page.click(cell("deixis", "passive agent"))
    assert "excludes 0" in page.text("#difference") and len(page.texts('#heatmap [aria-pressed="true"]')) == 2
    page.click(cell("deixis", "passive agent"))
    assert not page.texts("#difference") and "Narrative in passive agent" in page.text("#contrast")


def test_a_model_without_intervals_says_so(found, report, page):
    page.open(report).click(cell("salience", "nominal agent"))
    page.click(cell("salience", "passive agent"))
    first, second = (found.combiner.weights(name)[0] for name in ("nominal agent", "passive agent"))
    assert numbers(page.text("#difference")) == pytest.approx([first - second], abs=0.006)
    assert "without intervals" in page.text("#difference") and "95%" not in page.text("#contrast")


@pytest.mark.parametrize("size", [(1400, 900), (900, 600), (420, 800)])
def test_the_predicate_filler_rival_and_gold_are_in_view_together(long, page, size):
    """The first two candidates are moved far off, to either side, and have the same words."""
    decision = int(long.decisions["linked"][250:].idxmax())
    document, table = long.documents["made", "doc000"], long.table[long.table["document"] == "doc000"].copy()
    for row, away in zip(long.ranked(decision), (-200, 150)):
        span = Span(decision + away, 2, 3)
        columns = ["filler_sentence", "filler_start", "filler_end", "filler_from", "filler_to"]
        table.loc[row, columns] = np.int32([*span, *document.characters(span)])
    role, key = roles_of(long.decisions.iloc[[decision]])[0], ("made", "doc000")
    answers = long.answers[key] | {role: Answer(True, (Span(0, 1, 2), Span(decision + 30, 3, 4)))}
    moved = replace(long, table=table, documents={key: document}, answers={key: answers})
    page.open(moved.html(), f"#decision={decision}&against=2", size)
    marked = '#text :is([aria-pressed="true"], .chosen, .rival, .gold)'
    assert page.in_view(marked, "#text") == [
        "=1+1",
        long.decisions["predicate"][decision],
        AWKWARD[2],
        "=1+1",
    ]
    assert page.texts("#candidates .where")[:2] == [
        f"means {table['referent'][row]}; {where}"
        for row, where in zip(long.ranked(decision), ("200 sentences before", "150 sentences after"))
    ]
    assert "“=1+1” (rank 1) against “=1+1” (rank 2)" in page.texts("#detail h3")
    page.click('[data-key="candidate-2"]')
    assert page.in_view('#text .chosen[data-rank="2"], #text .rival[data-rank="1"]', "#text") == ["=1+1"] * 2
    before = len(page.text("#text"))
    page.click("#text .fold")
    assert len(page.text("#text")) > before + 3000


def test_a_role_is_marked_in_every_pane(long, page):
    decision = int((~long.decisions["linked"])[700:].idxmax())
    marks = f':is(#text, #roles) [aria-pressed="true"][data-key="{decision}"]'
    html = long.html()
    for filters in ("", "&outcome=linked&document=made/doc000"):
        page.open(html, f"#decision={decision}{filters}")
        assert len(page.in_view(marks, "#text")) == len(page.in_view(marks, "#roles")) == 1
        assert page.texts('#heatmap [aria-current="true"] th') == [long.decisions["construction"][decision]]
        assert ("outside the filters" in page.text("#roles")) == bool(filters)


def test_a_large_corpus_is_drawn_a_part_at_a_time(long, page):
    page.open(long.html())
    assert page.listed == 1200
    assert page.run("return document.querySelectorAll('*').length") < 2000
    page.click("#roles .more")
    assert len(page.texts("#roles .row")) == 100


def test_no_candidates_and_no_labels(found, page):
    table = with_candidateless_role(found.table).drop(columns=["recoverable", "credit", "distance"])
    page.open(replace(found, table=table, answers={}).html()).click('#text [data-key="1"]')
    assert "the text has no candidate" in page.text("#decision")
    assert page.texts("#filter-outcome option") == ["all", "linked", "not linked"]


@pytest.mark.parametrize("text", ["", "Hello."])
def test_no_roles(found, page, text):
    documents = {("", "empty"): Document("", text, (), ())}
    page.open(replace(found, table=found.table[:0], answers={}, documents=documents).html())
    page.click(cell("salience", "nominal agent"))
    assert page.texts("#roles p") == ["No role is unsaid."] and page.text("#text") == text
    assert not page.find("#save-roles").is_enabled()
