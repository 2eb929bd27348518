"""Remake the measured tables and the images of docs/weights.md and docs/ablation.md.

python docs/refresh_weights.py [shipped] [findings] [ablation] [six] [people] [errors] [--tables TRAIN DEV]

`shipped` needs nothing else. The others need the training corpora and openroles' dev split in ARGLINK_DATA,
or their stored score tables. No test split is read.
"""

import argparse
from dataclasses import replace
from math import inf

import numpy as np
import pandas as pd
from refresh import IMAGES, bounded, changes, fill, grid, markdown

import arglink
from arglink.analysis.experiments.rebuilding import training_table
from arglink.analysis.weights.decisions import decisions
from arglink.analysis.weights.estimation import estimate
from arglink.analysis.weights.selection import select
from arglink.analysis.weights.study import CONTROLS, make_study
from arglink.analysis.weights.tables import Weights
from arglink.data.corpora.splits import open_corpus
from arglink.data.files import data_folder
from arglink.ensemble.combiner.combiner import Combiner
from arglink.ensemble.combiner.curves import IDENTITY
from arglink.ensemble.combiner.fitting import Fit
from arglink.ensemble.table import CANDIDATE_COLUMNS, LABELS, ROLE_COLUMNS, submodel_columns
from arglink.ensemble.training.folds import assign_folds
from arglink.submodels.catalogue import MODEL1

FAMILIES = {
    "spoken": "conversation court esports interview podcast speech vlog",
    "fiction": "fiction novel poetry",
    "news": "news wikinews",
}
"""Every other genre is `other writing`."""
SHOWN = 12


def shipped() -> None:
    found = arglink.weights()
    corpora = found.corpora.assign(cell=bounded(found.corpora, "weight"))
    asked = found.contrasts("nominal agent", "passive agent", submodel="salience")
    pairs = found.correlations.sort_values("correlation", key=abs, ascending=False).groupby("scope").head(2)
    fill(
        "weights.md",
        question=markdown(tested(asked, ["submodel"])),
        corpora=f"{markdown(grid(corpora, ['corpus', 'recoverable'], 'submodel'))}\n\n{found.note}",
        correlations=markdown(pairs[["scope", "first", "second"]].assign(r=bounded(pairs, "correlation"))),
    )
    arglink.export(arglink.plot(found.curves), IMAGES / "curves.png")


def model1() -> None:
    rows = arglink.weights(model="model1").departures
    sure = rows.query("q <= 0.05").sort_values(["submodel", "difference"])
    table = markdown(tested(sure, ["submodel", "construction"]))
    fill("weights.md", model1=f"{len(sure)} of {len(rows)} departures have q at most 0.05.\n\n{table}")


def findings(train: pd.DataFrame, dev: pd.DataFrame) -> None:
    modelled, human = train[train["corpus"] == "openroles"], select(train, "people", None)
    thirds = assign_folds(modelled, 3)
    first, second = (modelled[thirds == number] for number in (0, 1))
    found, again = estimate(first), estimate(second)
    whole, combiner = arglink.weights(), found.combiner
    every = departures(whole).query("q <= 0.05")
    sure = every.head(SHOWN).sort_index(level="submodel")
    theirs = departures(same_curves(human, combiner, inf)).reindex(sure.index)
    rows = sure.index.to_frame(index=False)
    rows["`default`"] = bounded(sure, "difference")
    one, two = (departures(sample).loc[sure.index] for sample in (found, again))
    for name, sample in {"model: first sample": one, "model: second sample": two, "people": theirs}.items():
        rows[name] = [
            f"{cell}, {verdict}"
            for cell, verdict in zip(bounded(sample, "difference"), verdicts(sample, sure["difference"]))
        ]
    rows["detectable by people"] = theirs["detectable"].map("{:.2f}".format).to_numpy()
    cells = found.table.assign(cell=bounded(found.table, "weight"))
    fill(
        "weights.md",
        weights=f"{markdown(grid(cells, ['construction', 'recoverable'], 'submodel'))}\n\n{found.note}",
        departures=f"In `default`, {len(every)} of {len(cells)} departures have q at most 0.05."
        + f"\n\n{markdown(rows)}" * bool(len(rows)),
        halves=markdown(pd.DataFrame([replication(found, again), replication(again, found)])),
        examples=markdown(pd.DataFrame([example(first, whole.combiner, *key) for key in sure.index]))
        if len(sure)
        else "There is no departure to give an example of.",
    )
    second, human = with_pattern(second, combiner), with_pattern(human, combiner)
    families = second["genre"].map({genre: name for name, own in FAMILIES.items() for genre in own.split()})
    samples = {f"model: {name}": part for name, part in second.groupby(families.fillna("other writing"))}
    samples["people"] = human
    carried = pd.concat(
        [pattern_weight(part, combiner).assign(sample=name) for name, part in samples.items()]
    )
    fill(
        "weights.md",
        pattern=markdown(carried[["sample", "recoverable"]].assign(weight=bounded(carried, "weight"))),
    )
    arglink.export(arglink.plot(found.table), IMAGES / "weights.png")
    fill(
        "weights.md",
        decisions=markdown(two_decisions({"model": (first, combiner), "people": (human, combiner)})),
    )


def same_curves(table: pd.DataFrame, combiner: Combiner, prior: float, *more: str) -> Weights:
    """Weights on the scale of the combiner's. `more` are columns to take as they are."""
    curves = {name: combiner.curves.only(n) for n, name in enumerate(combiner.submodels)}
    fit = Fit(table, [*curves, *more], prior=prior, curves=curves | dict.fromkeys(more, IDENTITY))
    return Weights(fit.combiner, make_study(fit, table, resamples=100, controls=False, views=False), "")


def departures(found: Weights) -> pd.DataFrame:
    return found.departures.set_index(["construction", "submodel"])


def verdicts(rows: pd.DataFrame, expected: np.ndarray) -> np.ndarray:
    same = rows["difference"].to_numpy() * np.asarray(expected) > 0
    return np.where(rows["p"] <= 0.05, np.where(same, "agree", "disagree"), "cannot tell")


def replication(first: Weights, second: Weights) -> dict[str, object]:
    found = departures(first).query("q <= 0.05")
    again = departures(second).loc[found.index]
    same = found["difference"] * again["difference"] > 0
    return {
        "found in one sample": len(found),
        "same sign in the other": same.sum(),
        "and p at most 0.05": (same & (again["p"] <= 0.05)).sum(),
        "other sign, and p at most 0.05": (~same & (again["p"] <= 0.05)).sum(),
    }


def with_pattern(table: pd.DataFrame, combiner: Combiner) -> pd.DataFrame:
    """The column `pattern` is what the combiner's departures add to each candidate's score."""
    departing = replace(combiner, shared=0 * combiner.shared, by_corpus={})
    return table.assign(pattern=departing.terms(table)[:, :-1].sum(1))


def pattern_weight(table: pd.DataFrame, combiner: Combiner) -> pd.DataFrame:
    return same_curves(table, combiner, 0, "pattern").corpora.query("submodel == 'pattern'").head(1)


def example(table: pd.DataFrame, combiner: Combiner, construction: str, submodel: str) -> dict[str, object]:
    """The right link whose probability owes most to this one departure."""
    rows = table[table["construction"] == construction]
    flat = combiner.by_construction[construction] * (np.array([*combiner.submodels, ""]) != submodel)
    without = replace(combiner, by_construction={construction: flat}).probabilities(rows)
    best = combiner.decide(rows.assign(without=without)).query("linked and credit == 1")
    row = best.loc[(best["probability"] - best["without"]).idxmax()]
    return {
        "departure": f"{submodel}, {construction}".replace("_", " "),
        "document": row["document"],
        "role": f"{row['roleset']} {row['role']} at {row['sentence']}:{row['start']}",
        "filler at": f"{row['filler_sentence']}:{row['filler_start']}",
        "probability": f"{row['without']:.2f} → {row['probability']:.2f}",
    }


def two_decisions(samples: dict[str, tuple[pd.DataFrame, Combiner]]) -> pd.DataFrame:
    """With one set of weights for all constructions, and with the model-labelled fit's curves."""
    parts = []
    for labels, (table, combiner) in samples.items():
        fitted = same_curves(table, combiner, 0).combiner
        rows = decisions(fitted, table, 100, 0).drop_duplicates(["submodel", "decision"])
        parts.append(rows.assign(cell=bounded(rows, "weight"), column=f"{labels}: " + rows["decision"]))
    return grid(pd.concat(parts), ["submodel"], "column").fillna("")


def ablation(train: pd.DataFrame, dev: pd.DataFrame) -> None:
    presets = ["leave-one-out", *CONTROLS, "priors"]
    rows = arglink.ablate(dev, presets=presets, also_train=third(train), folds=1, methods=["refitted"])
    fill_ablation(rows, "model")


def people(train: pd.DataFrame, dev: pd.DataFrame) -> None:
    presets = ["leave-one-out", *CONTROLS]
    fill_ablation(arglink.ablate(train, presets=presets, methods=["refitted"], labels="people"), "people")


def six(train: pd.DataFrame, dev: pd.DataFrame) -> None:
    extra = [name for name in submodel_columns(train) if name not in MODEL1]
    train, dev = (table.drop(columns=extra) for table in (third(train), dev))
    rows = arglink.ablate(
        dev, presets=["leave-one-out", *CONTROLS], also_train=train, folds=1, methods=["refitted"]
    )
    fill_ablation(rows, "six")


def errors(train: pd.DataFrame, dev: pd.DataFrame) -> None:
    found = arglink.diagnose(dev)
    counts, bins = found.errors.dropna(subset="share"), found.calibration
    means = {"probability": bins["predicted"].map("{:.2f}".format), "credit": bounded(bins, "observed")}
    fill(
        "ablation.md",
        errors=markdown(counts[["verdict", "n"]].assign(**{"share, %": bounded(counts, "share", 100, 0)})),
        calibration=markdown(bins[["bin", "n"]].assign(**means)),
    )
    arglink.export(arglink.plot(bins), IMAGES / "calibration.png")


def third(train: pd.DataFrame) -> pd.DataFrame:
    """A third of each corpus's documents, which is plenty for a combiner."""
    return train[assign_folds(train, 3) == 0]


def fill_ablation(rows: pd.DataFrame, block: str) -> None:
    left_out = rows["variant"].str.startswith("without")
    fill("weights.md", **{f"controls-{block}": changes(rows[~left_out])})
    fill("ablation.md", **{block: changes(rows[left_out | (rows["variant"] == "full")])})


def tested(rows: pd.DataFrame, labels: list[str]) -> pd.DataFrame:
    p, least = rows["p"].map("{:.2g}".format), rows["detectable"].map("{:.2f}".format)
    return rows[labels].assign(difference=bounded(rows, "difference"), p=p, detectable=least)


def main() -> None:
    jobs = {job.__name__: job for job in (findings, ablation, six, people, errors)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="+", choices=["shipped", *jobs])
    parser.add_argument("--tables", nargs=2, metavar=("TRAIN", "DEV"))
    given = parser.parse_args()
    if "shipped" in given.jobs:
        shipped()
        model1()
    if chosen := [job for name, job in jobs.items() if name in given.jobs]:
        if given.tables:
            tables = map(arglink.read_table, given.tables)
        else:
            model, data = arglink.load(), data_folder()
            tables = training_table(model.scorer, data), arglink.score_table(open_corpus(data, "dev"), model)
        kept = [*ROLE_COLUMNS, *CANDIDATE_COLUMNS, *LABELS, "genre"]
        train, dev = (table[kept + submodel_columns(table)] for table in tables)
        for job in chosen:
            job(train, dev)


if __name__ == "__main__":
    with arglink.show_progress():
        main()
