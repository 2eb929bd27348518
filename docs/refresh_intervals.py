"""Remake the tables of docs/intervals.md by simulation. It needs no corpus, and takes five minutes of a core.

python docs/refresh_intervals.py [coverage] [power] [controls]
"""

import sys

import numpy as np
import pandas as pd
from refresh import fill, markdown
from scipy.stats import binomtest

import arglink
from arglink.analysis.weights.simulation import LARGE, SCENARIOS, control_trials, power_trials, trials

COVERAGE_RUNS, POWER_RUNS, CONTROL_RUNS = 40, 20, 5
LINKS = (50, 100, 200, 400, 800)


def coverage() -> None:
    rows = []
    for scenario in SCENARIOS:
        found = trials(scenario, COVERAGE_RUNS)
        rows.append(
            {
                "truth": scenario,
                "weights covered, %": mean(100 * found["covered"]),
                "in thin cells, %": mean(100 * found["thin_covered"]),
                "discoveries": mean(found["discoveries"]),
                "of which false, %": mean(100 * found["false"]),
            }
        )
    near = ((found["planted"] - LARGE).abs() <= 0.3).sum()
    planted = (
        f"The planted {LARGE} comes back as {mean(found['planted'], 2)}, with a standard deviation of "
        f"{found['planted'].std():.2f} from run to run. It is within 0.3 in {near} of the runs, and its interval "
        f"covers {LARGE} in {found['planted_covered'].sum()}."
    )
    runs = f"Each row is the mean of {COVERAGE_RUNS} runs, ± two standard errors."
    fill("intervals.md", coverage=f"{markdown(pd.DataFrame(rows))}\n\n{runs} {planted}")


def power() -> None:
    found = pd.concat([power_trials(links, POWER_RUNS).assign(links=links) for links in LINKS])
    rows = []
    for links, runs in found.groupby("links"):
        row = {"links a construction": links, "`detectable`": f"{runs['detectable'].mean():.2f}"}
        for true, part in runs.groupby("true"):
            row |= {f"{true}, by {test}": share(part[test] <= 0.05) for test in "pq"}
        rows.append(row)
    needed = (found["links"] * (found["detectable"] / found["true"]) ** 2).groupby(found["true"]).median()
    planned = " and ".join(f"{links:.0f} for {true}" for true, links in needed.round(-1).items())
    note = f"By `detectable`, one planned test without pooling needs about so many links a construction: {planned}."
    fill("intervals.md", power=f"{markdown(pd.DataFrame(rows))}\n\nEach row has {POWER_RUNS} runs. {note}")


def controls() -> None:
    rows = [
        {
            "truth": scenario,
            **(control_trials(scenario, CONTROL_RUNS).sum().astype(str) + f" of {CONTROL_RUNS}"),
        }
        for scenario in (SCENARIOS[0], SCENARIOS[2])
    ]
    fill("intervals.md", controls=markdown(pd.DataFrame(rows)))


def mean(values: pd.Series, digits: int = 1) -> str:
    return f"{values.mean():.{digits}f} ± {2 * values.sem():.{digits}f}"


def share(found: pd.Series) -> str:
    low, high = 100 * np.array(binomtest(int(found.sum()), len(found)).proportion_ci(method="wilson"))
    return f"{100 * found.mean():.0f} ({low:.0f}, {high:.0f})"


if __name__ == "__main__":
    jobs = {job.__name__: job for job in (coverage, power, controls)}
    if set(sys.argv[1:]) - set(jobs):
        sys.exit(__doc__)
    with arglink.show_progress():
        for name in sys.argv[1:] or jobs:
            jobs[name]()
