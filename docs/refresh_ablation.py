"""Remake the measurements of docs/ablation.md, the controls of docs/weights.md and the times of docs/intervals.md.

python docs/refresh_ablation.py [model] [people] [overlap] [errors] [times] [--tables TRAIN DEV]

It needs the training corpora and openroles' dev split in ARGLINK_DATA, or their stored score tables.
No test split is read.
"""

import argparse
import time
from collections.abc import Callable, Sequence
from functools import cache

import pandas as pd
from refresh import IMAGES, bounded, changes, fill, grid, markdown

import arglink
from arglink.analysis.experiments.rebuilding import training_table
from arglink.analysis.weights.study import CONTROLS, STORED_RESAMPLES, make_study
from arglink.data.corpora.splits import open_corpus
from arglink.data.files import data_folder
from arglink.ensemble.combiner.fitting import Fit
from arglink.ensemble.table import CANDIDATE_COLUMNS, LABELS, ROLE_COLUMNS, submodel_columns
from arglink.submodels.catalogue import MODEL1

Tables = Callable[[str], pd.DataFrame]
"""It gives the score table of "train" or "dev"."""
WEAK = ("narrative", "deixis", "referentiality")
PRESETS = ("leave-one-out", *CONTROLS)


def model(tables: Tables) -> None:
    for name, kept in {"six": MODEL1, "nine": submodel_columns(tables("dev"))}.items():
        fill_ablation(on_dev(tables, kept, presets=PRESETS), f"{name}-model")


def people(tables: Tables) -> None:
    for name, kept in {"six": MODEL1, "nine": submodel_columns(tables("train"))}.items():
        table = with_submodels(tables("train"), kept)
        rows = arglink.ablate(table, presets=PRESETS, methods=["refitted"], folds=3, labels="people")
        fill_ablation(rows, f"{name}-people")


def overlap(tables: Tables) -> None:
    """What each of the weak submodels is worth beside fewer others."""
    runs = [("none", [name]) for name in WEAK] + [("each other", WEAK)]
    runs += [(f"each other and {name}", [*WEAK, name]) for name in ("selectional_preference", "salience")]
    parts = []
    for beside, rankers in runs:
        kept = [*rankers, "referential_status"]
        subsets = [[name for name in kept if name != weak] for weak in WEAK if weak in kept]
        rows = on_dev(tables, kept, subsets=subsets).query("measure == 'log loss' and variant != 'full'")
        names = [f"without {(set(kept) - set(own.split('+'))).pop()}" for own in rows["submodels"]]
        cells = bounded(rows, "difference", 1, 4, "difference_")
        parts.append(pd.DataFrame({"rankers beside it": beside, "column": names, "cell": cells}))
    cells = grid(pd.concat(parts), ["rankers beside it"], "column")
    fill("ablation.md", overlap=markdown(cells[["rankers beside it", *(f"without {n}" for n in WEAK)]]))


def errors(tables: Tables) -> None:
    found = arglink.diagnose(tables("dev"))
    counts, bins = found.errors.dropna(subset="share"), found.calibration
    means = {"probability": bins["predicted"].map("{:.2f}".format), "credit": bounded(bins, "observed")}
    fill(
        "ablation.md",
        errors=markdown(counts[["verdict", "n"]].assign(**{"share, %": bounded(counts, "share", 100, 0)})),
        calibration=markdown(bins[["bin", "n"]].assign(**means)),
    )
    arglink.export(arglink.plot(bins), IMAGES / "calibration.png")


def times(tables: Tables) -> None:
    table, start = tables("train"), time.process_time()
    fit = Fit(table)
    roles, fitted = sum(count for count, _ in fit.combiner.counts.values()), time.process_time()
    make_study(fit, table, resamples=STORED_RESAMPLES, controls=False)
    fill(
        "intervals.md",
        times=f"One fit of `default`'s combiner to its {roles:,} training roles ({len(table):,} rows) takes "
        f"{fitted - start:.0f} seconds of processor time. Its intervals from {STORED_RESAMPLES} draws, with the "
        f"correlations and the two decisions, take {time.process_time() - fitted:.0f} more.",
    )


def on_dev(tables: Tables, kept: Sequence[str], **variants: Sequence[object]) -> pd.DataFrame:
    train, dev = (with_submodels(tables(split), kept) for split in ("train", "dev"))
    return arglink.ablate(dev, also_train=train, folds=1, methods=["refitted"], **variants)


def with_submodels(table: pd.DataFrame, kept: Sequence[str]) -> pd.DataFrame:
    """A table of `default` as one of fewer submodels. If they are O'Gorman's six, it is that of `model1`."""
    table = table.drop(columns=[name for name in submodel_columns(table) if name not in kept])
    if tuple(kept) == MODEL1:
        table.attrs = {"model": arglink.load("model1").weights_signature}
    return table


def fill_ablation(rows: pd.DataFrame, block: str) -> None:
    left_out = rows["variant"].str.startswith("without")
    fill("weights.md", **{f"controls-{block}": changes(rows[~left_out])})
    fill("ablation.md", **{block: changes(rows[left_out | (rows["variant"] == "full")])})


def run_jobs(description: str, *jobs: Callable[[Tables], None]) -> None:
    named = {job.__name__: job for job in jobs}
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("jobs", nargs="+", choices=named)
    parser.add_argument("--tables", nargs=2, metavar=("TRAIN", "DEV"))
    given = parser.parse_args()

    @cache
    def tables(split: str) -> pd.DataFrame:
        if given.tables:
            table = arglink.read_table(given.tables[split == "dev"])
        elif split == "dev":
            table = arglink.score_table(open_corpus(data_folder(), "dev"))
        else:
            table = training_table(arglink.load().scorer, data_folder())
        return table[[*ROLE_COLUMNS, *CANDIDATE_COLUMNS, *LABELS, "genre", *submodel_columns(table)]]

    with arglink.show_progress():
        for name in given.jobs:
            named[name](tables)


if __name__ == "__main__":
    run_jobs(__doc__, model, people, overlap, errors, times)
