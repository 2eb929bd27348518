"""Remake the findings and the images of docs/weights.md. Its controls come from docs/refresh_ablation.py.

python docs/refresh_weights.py [shipped] [findings] [--tables TRAIN DEV]

`shipped` needs nothing else. `findings` needs the training corpora in ARGLINK_DATA, or their stored score table.
No test split is read.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import inf

import numpy as np
import pandas as pd
from refresh import IMAGES, bounded, fill, grid, markdown
from refresh_ablation import Tables, run_jobs, with_submodels

import arglink
from arglink.analysis.weights.decisions import decisions
from arglink.analysis.weights.estimation import estimate
from arglink.analysis.weights.selection import labellers, select
from arglink.analysis.weights.study import STORED_RESAMPLES, make_study
from arglink.analysis.weights.tables import THIN, Weights
from arglink.data.corpora.names import OPEN
from arglink.ensemble.combiner.combiner import Combiner
from arglink.ensemble.combiner.curves import IDENTITY
from arglink.ensemble.combiner.fitting import NEEDED_TO_DECIDE, Fit
from arglink.ensemble.table import submodel_columns
from arglink.ensemble.training.folds import assign_folds
from arglink.submodels.catalogue import MODEL1

FAMILIES = {
    "spoken": "conversation court esports interview podcast speech vlog",
    "fiction": "fiction novel poetry",
    "news": "news wikinews",
}
"""Every other genre is `other writing`."""
READ = [*NEEDED_TO_DECIDE, "genre", "roleset", "role", "start", "filler_sentence", "filler_start"]
KEY = ["submodel", "construction"]


def shipped(tables: Tables) -> None:
    found = {name: arglink.weights(model=name) for name in ("model1", "default")}
    asked = pd.concat(
        own.contrasts("nominal agent", "nominal patient", submodel="narrative").assign(model=f"`{name}`")
        for name, own in found.items()
    )
    p, least = asked["p"].map("{:.2g}".format), asked["detectable"].map("{:.2f}".format)
    question = asked[["model"]].assign(difference=bounded(asked, "difference"), p=p, detectable=least)
    corpora = pd.concat(own.corpora.assign(model=f"`{name}`") for name, own in found.items())
    corpora = corpora.query("corpus != '(shared)' and submodel != 'bias'")
    column = labellers(corpora["corpus"]) + ": " + corpora["corpus"]
    corpora = corpora.assign(cell=bounded(corpora, "weight"), column=column)
    cells = grid(corpora, ["model", "submodel"], "column")[["model", "submodel", *sorted(set(column))]]
    signatures = ", ".join(f"`{own.signature}`" for own in found.values())
    fill("weights.md", question=markdown(question), corpora=f"{markdown(cells)}\n\n{signatures}")
    arglink.export(arglink.plot(found["model1"].curves), IMAGES / "curves.png")


class Findings:
    """One model's submodels, fitted to the model labels and to each half of them, and without pooling to people's."""

    def __init__(self, modelled: pd.DataFrame, human: pd.DataFrame) -> None:
        self.modelled, self.human = modelled, human
        self.whole = estimate(self.modelled, resamples=STORED_RESAMPLES)
        self.first = assign_folds(self.modelled, 2) == 0
        self.halves = [
            estimate(self.modelled[own], None, STORED_RESAMPLES) for own in (self.first, ~self.first)
        ]
        self.people = same_curves(self.human, self.whole.combiner, inf)
        names = {genre: name for name, own in FAMILIES.items() for genre in own.split()}
        families = self.modelled["genre"].map(names).fillna("other writing")
        self.families = {name: (families == name).to_numpy() for name in sorted(families.unique())}

    def trials(self) -> Iterator[tuple[str, pd.DataFrame, Combiner]]:
        """Samples, each with a combiner that was fitted to model labels outside it."""
        yield "model: first half", self.modelled[self.first], self.halves[1].combiner
        yield "model: second half", self.modelled[~self.first], self.halves[0].combiner
        for name, inside in self.families.items():
            yield f"model: {name}", self.modelled[inside], arglink.fit(self.modelled[~inside])
        yield "people", self.human, self.whole.combiner


def findings(tables: Tables) -> None:
    train = tables("train")[[*READ, *submodel_columns(tables("train"))]]
    samples = train[train["corpus"] == OPEN], select(train, "people", None)
    six, nine = Findings(*(with_submodels(sample, MODEL1) for sample in samples)), Findings(*samples)
    both = {"`model1`": six, "`default`": nine}
    sure = departures(six.whole).query("q <= 0.05").sort_values(["submodel", "difference"])
    holding = [key for key in sure.index if all(agrees(half, sure)[key] for half in six.halves)]
    halves = [
        {"model": name, "chosen in": half} | replication(*own.halves[::order])
        for name, own in both.items()
        for half, order in (("first half", 1), ("second half", -1))
    ]
    fill(
        "weights.md",
        departures=f"{markdown(on_model_labels(sure, six, nine))}\n\n{six.whole.note}",
        halves=markdown(pd.DataFrame(halves)),
        people=on_peoples_labels(sure, six.people),
        examples=markdown(pd.DataFrame(example(six.modelled, six.whole.combiner, *key) for key in holding)),
        power=markdown(power(both)),
        pattern=markdown(patterns(six, nine, list(sure.index.unique("submodel")))),
        decisions=markdown(two_decisions(six)),
    )
    arglink.export(arglink.plot(six.whole.table), IMAGES / "weights.png")


def same_curves(table: pd.DataFrame, combiner: Combiner, prior: float, *more: str) -> Weights:
    """Weights on the scale of the combiner's. `more` are columns to take as they are."""
    curves = {name: combiner.curves.only(n) for n, name in enumerate(combiner.submodels)}
    fit = Fit(table, [*curves, *more], prior=prior, curves=curves | dict.fromkeys(more, IDENTITY))
    return Weights(fit.combiner, make_study(fit, table, controls=False, views=False), "")


def departures(found: Weights) -> pd.DataFrame:
    return found.departures.set_index(KEY)


def verdicts(found: Weights, expected: pd.DataFrame) -> pd.DataFrame:
    """A sample's own departures in the places of the expected ones, with `same` sign or not, and a `verdict`."""
    rows = departures(found).reindex(expected.index)
    same = rows["difference"] * expected["difference"] > 0
    verdict = np.where(rows["p"] <= 0.05, np.where(same, "agree", "disagree"), "cannot tell")
    return rows.assign(same=same, verdict=verdict)


def agrees(found: Weights, expected: pd.DataFrame) -> pd.Series:
    return verdicts(found, expected)["verdict"] == "agree"


def named(sure: pd.DataFrame, found: Weights) -> pd.DataFrame:
    rows = sure.index.to_frame(index=False)
    return rows.assign(links=[found.combiner.counts.get(name, (0, 0))[1] for name in rows["construction"]])


def on_model_labels(sure: pd.DataFrame, six: Findings, nine: Findings) -> pd.DataFrame:
    rows = named(sure, six.whole).assign(departure=bounded(sure, "difference"))
    samples = dict(zip(("first half", "second half"), six.halves))
    for name, inside in six.families.items():
        samples[name] = same_curves(six.modelled[inside], six.whole.combiner, inf)
    for name, sample in samples.items():
        own = verdicts(sample, sure)
        texts = (f"{value:+.2f}".replace("-", "−") for value in own["difference"])
        rows[name] = [f"**{text}**" if p <= 0.05 else text for text, p in zip(texts, own["p"])]
    return rows.assign(**{"in `default`": bounded(verdicts(nine.whole, sure), "difference")})


def on_peoples_labels(sure: pd.DataFrame, people: Weights) -> str:
    own = verdicts(people, sure).query("thin == False")
    rows = named(own, people).assign(
        departure=bounded(own, "difference"),
        sign=np.where(own["same"], "same", "other"),
        verdict=own["verdict"].to_numpy(),
        detectable=own["detectable"].map("{:.2f}".format).to_numpy(),
    )
    return (
        f"{markdown(rows)}\n\nThe other {len(sure) - len(own)} have under {THIN} links, too few for a test."
    )


def replication(first: Weights, second: Weights) -> dict[str, object]:
    again = verdicts(second, departures(first).query("q <= 0.05"))
    return {
        "departures": len(again),
        "same sign in the other": again["same"].sum(),
        "and p at most 0.05": (again["verdict"] == "agree").sum(),
        "other sign, and p at most 0.05": (again["verdict"] == "disagree").sum(),
    }


def power(models: dict[str, Findings]) -> pd.DataFrame:
    """For each submodel, the departures that were found, and the median of the least that could have been."""
    columns = {}
    for labels, side in (("model", "whole"), ("people", "people")):
        for name, own in models.items():
            rows = getattr(own, side).departures.query("not thin").groupby("submodel")
            columns[f"{labels}: {name}"] = {
                submodel: f"{(part['q'] <= 0.05).sum()} of {len(part)}; {part['detectable'].median():.2f}"
                for submodel, part in rows
            }
    order = pd.Index(models["`default`"].whole.combiner.submodels, name="submodel")
    return pd.DataFrame(columns, order).fillna("").reset_index()


def patterns(six: Findings, nine: Findings, submodels: Sequence[str]) -> pd.DataFrame:
    rows = []
    for (name, table, combiner), (_, wider, its) in zip(six.trials(), nine.trials()):
        rows.append(
            {"sample": name, "links": (table["recoverable"] & (table["candidate"] <= 0)).sum()}
            | pattern_weights(table, combiner, {"`model1`": MODEL1})
            | pattern_weights(table, combiner, {f"its {own}": [own] for own in submodels})
            | pattern_weights(wider, its, {"`default`": its.submodels})
        )
    return pd.DataFrame(rows)


def pattern_weights(
    table: pd.DataFrame, combiner: Combiner, sets: dict[str, Sequence[str]]
) -> dict[str, str]:
    """Each set of submodels gives a column: what their departures add to a candidate's score. These are its weights."""
    terms = replace(combiner, shared=0 * combiner.shared, by_corpus={}).terms(table)[:, :-1]
    columns = {name: terms[:, np.isin(combiner.submodels, own)].sum(1) for name, own in sets.items()}
    found = same_curves(table.assign(**columns), combiner, 0, *sets).corpora
    shared = found[found["submodel"].isin(list(sets))].head(len(sets))
    return dict(zip(shared["submodel"], bounded(shared, "weight", digits=1)))


def example(table: pd.DataFrame, combiner: Combiner, submodel: str, construction: str) -> dict[str, object]:
    """The right link whose probability owes most to this one departure."""
    rows = table[table["construction"] == construction]
    flat = combiner.by_construction[construction] * (np.array([*combiner.submodels, ""]) != submodel)
    without = replace(combiner, by_construction={construction: flat}).probabilities(rows)
    best = combiner.decide(rows.assign(without=without)).query("linked and credit == 1")
    row = best.loc[(best["probability"] - best["without"]).idxmax()]
    return {
        "submodel": submodel,
        "construction": construction,
        "document": row["document"],
        "role": f"{row['roleset']} {row['role']} at {row['sentence']}:{row['start']}",
        "filler at": f"{row['filler_sentence']}:{row['filler_start']}",
        "probability": f"{row['without']:.2f} → {row['probability']:.2f}",
    }


def two_decisions(own: Findings) -> pd.DataFrame:
    """With one set of weights for all constructions, and with the curves of the fit to model labels."""
    parts = []
    for labels, table in {"model": own.modelled, "people": own.human}.items():
        fitted = same_curves(table, own.whole.combiner, 0).combiner
        rows = decisions(fitted, table, 100, 0).drop_duplicates(["submodel", "decision"])
        parts.append(rows.assign(cell=bounded(rows, "weight"), column=f"{labels}: " + rows["decision"]))
    return grid(pd.concat(parts), ["submodel"], "column").fillna("")


if __name__ == "__main__":
    run_jobs(__doc__, shipped, findings)
