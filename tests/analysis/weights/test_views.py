"""Parts of the data, the two decisions, and the outputs for a paper."""

import numpy as np
import pandas as pd
import pytest
from synthetic import WEIGHTS, make_table

import arglink
from arglink import ArglinkError
from arglink.analysis.weights.estimation import estimate


@pytest.fixture(scope="module")
def mixed():
    modelled = make_table(12, corpus="openroles", seed=1)
    genres = np.where(modelled["document"] < "doc004", "news", "fiction")
    return pd.concat([make_table(5).assign(genre=""), modelled.assign(genre=genres)], ignore_index=True)


@pytest.mark.parametrize(
    ("options", "roles"),
    [
        ({"labels": "people"}, {"made": 150}),
        ({"labels": "model"}, {"openroles": 360}),
        ({"genre": "news"}, {"openroles": 120}),
    ],
)
def test_a_fit_to_some_labels_or_one_genre(mixed, options, roles):
    found = arglink.weights(mixed, resamples=2, controls=False, **options)
    assert found.counts.groupby("corpus")["n"].sum().to_dict() == roles


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"genre": "law"}, "no genre 'law'; choose from: fiction, news"),
        ({"labels": "gold"}, "choose from: people, model"),
        ({"labels": "people", "genre": "news"}, "no document has a genre"),
        ({"prior": 0.1, "pooling": False}, "does not go with no pooling"),
    ],
)
def test_a_bad_choice_is_refused(mixed, options, message):
    with pytest.raises(ArglinkError, match=message):
        arglink.weights(mixed, **options)


def test_the_weights_say_whose_they_are(mixed):
    found = estimate(mixed, resamples=5)
    assert set(found.table["corpus"]) == {"openroles"} and "for openroles (model-labelled)" in found.note
    assert found.table["weight"][:3].tolist() == list(
        found.combiner.weights("passive agent", "openroles")[:3]
    )
    assert found.corpora["weight"][:4].tolist() == list(found.combiner.shared)
    assert found.signature in found.methods and "openroles (model-labelled), 360 roles in 12" in found.methods


def test_whether_and_which_are_told_apart():
    """Salience picks the entity, and has no say in whether there is one. Only status has."""
    ranking = {name: row | {"salience": 1.5, "bias": 30} for name, row in WEIGHTS.items()}
    table, chance = make_table(40, 100, weights=ranking), np.random.default_rng(1)
    status = chance.normal(size=len(table) // 5)
    linked = (status + chance.logistic(size=len(status)) > 0).repeat(5)
    table = table.assign(status=status.repeat(5), recoverable=linked, credit=table["credit"] * linked)
    rows = arglink.weights(table, resamples=20, controls=False).decisions
    weights = rows.groupby(["submodel", "decision"])["weight"].mean()
    assert weights["salience"].to_dict() == pytest.approx({"which": 1.5, "whether": 0}, abs=0.2)
    assert weights["status"].to_dict() == pytest.approx({"whether": 1}, abs=0.15)
    assert [text.get_text() for text in arglink.plot(rows).legends[0].texts] == ["whether", "which"]


def test_the_grid_has_a_row_for_each_construction_and_keeps_text_as_text():
    table = make_table(10).rename(columns={"salience": "my_own"})
    table.loc[table["gap"] + (table["document"] > "doc002") == 0, "construction"] = "50% & $x_1$"
    found = estimate(table, resamples=5)
    rows = [line for line in found.latex.splitlines() if line.endswith(r"\\")]
    first = found.table.iloc[0]
    assert len(rows) == 4 and r"\shortstack{my\\own}" in rows[0] and "True" not in found.latex
    cell = rf"${first['weight']:.2f}_{{\pm{first['high'] - first['weight']:.2f}}}$"
    assert rows[1].startswith(f"passive agent & {first['recoverable']} & {cell} & ")
    assert rows[3].startswith(r"50\% \& \$x\_1\$$^\dagger$ & ")
    label = arglink.plot(found.table).axes[0].get_yticklabels()[0].get_text()
    assert label == f"passive agent ({first['recoverable']} links)"


def test_departures_are_from_the_average_over_links():
    found = estimate(make_table(40), resamples=30)
    rows = found.departures.merge(found.table[["construction", "submodel", "recoverable"]])
    assert rows.eval("difference * recoverable").groupby(rows["submodel"]).sum().abs().max() < 1e-4
    assert set(rows.query("q < 0.05")["submodel"]) == {"salience", "narrative"}
    assert arglink.plot(found.departures).get_supxlabel() == "weight less the average"
