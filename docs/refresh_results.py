"""Remake the tables of results.md and model-card.md from the shipped models. This scores the test splits.

python docs/refresh_results.py [parts] [raw] [people] [stand-in]
python docs/refresh_results.py rebuilt      needs what `arglink rebuild --out rebuilt` made, and scores no test split

It needs openroles, isrl and msamr-open in ARGLINK_DATA
"""

import sys
from collections.abc import Sequence

import pandas as pd
from refresh import bounded, fill, grid, markdown

import arglink
from arglink.analysis.evaluation.bootstrap import assign_units, draw
from arglink.analysis.evaluation.outcomes import decision_outcomes
from arglink.analysis.evaluation.raw_text import RawScore
from arglink.analysis.evaluation.scoring import SETTINGS, Score, breakdown, compare, score
from arglink.analysis.evaluation.uncertainty import mean_interval
from arglink.data.corpora.names import STAND_IN
from arglink.data.corpora.splits import open_corpus
from arglink.data.files import data_folder
from arglink.ensemble.parts import MODELS, SHIPPED
from arglink.submodels.catalogue import TUNED_LARGE, tuned_parts
from arglink.submodels.tuned.network import Committee
from arglink.submodels.tuned.status import Status

DATA = data_folder()
SEMEVAL = DATA / "isrl" / "data"
MSAMR = [DATA / "msamr-open" / "data" / split / "msamr" for split in ("train", "validation", "test")]


def percent(value: float, low: float, high: float) -> str:
    return f"{100 * value:.1f} ({100 * low:.1f}–{100 * high:.1f})"


def f1(found: Score) -> str:
    return percent(found.f1, found.low, found.high)


def raw_text(found: dict[str, RawScore]) -> dict[str, str]:
    scores = [
        (
            f"`{name}`",
            *(f"{100 * x:.1f}" for x in (one.full.precision, one.full.recall)),
            f1(one.full),
            f1(one.link_only),
            percent(*one.no_gap()),
        )
        for name, one in found.items()
    ]
    gain = compare(found["large"].roles, found["default"].roles)
    thresholds, bins = [], []
    for name in ("default", "large"):
        rows = found[name].by_threshold()
        cells = [
            f"{cell}; {100 * recall:.1f}"
            for cell, recall in zip(bounded(rows, "precision", 100, 1), rows["recall"])
        ]
        thresholds.append(rows.assign(model=name, cell=cells))
        rows = found[name].calibration()
        cells = [
            f"{100 * p:.1f} → {cell} of {n}"
            for p, cell, n in zip(rows["probability"], bounded(rows, "credit", 100, 1), rows["roles"])
        ]
        bins.append(rows.assign(model=name, cell=cells))
    roles = found["default"].roles
    groups = [
        rows.assign(group=rows[by].astype(str), setting=setting, cell=bounded(rows, "f1", 100, 1))
        for by, setting, outcomes in (
            (
                "distance",
                "link-only",
                roles.assign(linked=roles["probability"].notna(), credit=roles["earned"]),
            ),
            ("construction", "full", roles[roles["listed"]]),
        )
        for rows in [breakdown(outcomes, by, setting=setting).query("recoverable >= 50")]
    ]
    return {
        "raw": markdown(
            pd.DataFrame(scores, columns=["model", "precision", "recall", "F1", "link-only F1", "no gap"])
        )
        + f"\n\nThe split has {found['default'].full.recoverable:,} links in {roles['document'].nunique()} documents. "
        f"`large` less `default`, paired: {percent(gain.difference, gain.low, gain.high)}.",
        "thresholds": markdown(grid(pd.concat(thresholds), ["threshold"], "model")),
        "calibration": markdown(grid(pd.concat(bins), ["from"], "model").fillna("")),
        "groups": markdown(
            pd.concat(groups)[["setting", "group", "recoverable", "cell"]].rename(columns={"cell": "F1"})
        ),
    }


def stand_in() -> str:
    rows = []
    for name in MODELS:
        model = arglink.load(name)
        decided = model.combiner.decide(arglink.score_table(open_corpus(DATA, "test", STAND_IN), model))
        rows.append(
            (
                f"`{name}`",
                *(f1(score(decision_outcomes(decided, s), setting=s)) for s in ("full", "link-only")),
            )
        )
    return markdown(pd.DataFrame(rows, columns=["model", "F1", "link-only F1"]))


def people() -> str:
    """The shipped weights decide SemEval. For MS-AMR, the combiner is fitted to the other folds and SemEval train."""
    rows = []
    for name in MODELS:
        model = arglink.load(name)
        decided = model.combiner.decide(arglink.score_table(SEMEVAL / "test" / "semeval", model))
        cells = [f1(score(decision_outcomes(decided, s), setting=s)) for s in SETTINGS]
        rows.append((f"`{name}`", *cells, *(f1(found) for found in msamr(model))))
    columns = [f"{corpus}, {setting}" for corpus in ("SemEval test", "MS-AMR open") for setting in SETTINGS]
    return markdown(pd.DataFrame(rows, columns=["F1", *columns]))


def msamr(model: arglink.Model) -> list[Score]:
    found = arglink.crossval(MSAMR, model, also_train=SEMEVAL / "train" / "semeval")
    return [found.scores[setting] for setting in SETTINGS]


def oracle() -> str:
    rows = []
    for name, corpus in (("SemEval test", DATA / "isrl/data/test/semeval"), ("MS-AMR open", MSAMR)):
        table = arglink.score_table(corpus).query("recoverable")
        best = table.groupby(["corpus", "document", "gap"])[["sentence", "credit"]].max().reset_index()
        units = assign_units(best)[0]
        rows.append(
            (name, len(best), percent(*mean_interval(best["credit"].to_numpy(), units, draw(units, 0))))
        )
    return markdown(pd.DataFrame(rows, columns=["set", "recoverable roles", "credit of the best candidate"]))


def parts() -> str:
    """The measures that are stored with each tuned part, each beside the baseline that follows it."""
    rows: list[list[str]] = []
    for name in tuned_parts(TUNED_LARGE.size)[1:]:
        for measure, value in stored_measures(name).items():
            if " baseline, " in measure:
                rows[-1][-1] = f"{100 * value:.1f}, {measure.partition(' baseline, ')[2]}"
            else:
                rows.append([f"`{name}`", measure, f"{100 * value:.1f}", ""])
    return markdown(pd.DataFrame(rows, columns=["part", "measure", "score", "baseline"]))


def stored_measures(name: str) -> dict[str, float]:
    return (Status if name == Status.name else Committee).load(SHIPPED / "parts", name).measures


def rebuilt() -> str:
    """On the dev split as raw text: all roles, and then the labelled ones that both models list."""
    dev, rows = open_corpus(DATA, "dev"), []
    place = ["document", "sentence", "start", "end", "roleset", "role"]
    for name in MODELS:
        old, new = (
            arglink.evaluate_raw(dev, arglink.load(model, precision="int8")).roles
            for model in (name, f"rebuilt/{name}")
        )
        shared = old.query("listed and gold != ''")[place].merge(new.query("listed")[place])
        for roles, pair in (("all", (old, new)), ("shared", (old.merge(shared), new.merge(shared)))):
            gain = compare(*reversed(pair))
            change = f"{100 * gain.difference:.1f} ({100 * gain.low:.1f} to {100 * gain.high:.1f})"
            unlabelled = pair[1].query("linked")["gold"].eq("").mean()
            rows.append(
                (roles, f"`{name}`", *(f1(score(one)) for one in pair), change, f"{100 * unlabelled:.1f}")
            )
    columns = [
        "roles",
        "model",
        "shipped F1",
        "rebuilt F1",
        "difference, paired",
        "links on unlabelled roles",
    ]
    return markdown(pd.DataFrame(rows, columns=columns).sort_values("roles", kind="stable"))


def main(names: Sequence[str]) -> None:
    test = open_corpus(DATA, "test")
    jobs = {
        "parts": lambda: fill("model-card.md", tuned=parts()),
        "raw": lambda: fill(
            "results.md", **raw_text({name: arglink.evaluate_raw(test, name) for name in MODELS})
        ),
        "people": lambda: fill("results.md", people=people(), oracle=oracle()),
        "stand-in": lambda: fill("results.md", standin=stand_in()),
    }
    on_request = {"rebuilt": lambda: fill("model-card.md", rebuilt=rebuilt())}
    for name in names or jobs:
        (jobs | on_request)[name]()


if __name__ == "__main__":
    with arglink.show_progress():
        main(sys.argv[1:])
