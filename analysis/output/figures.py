"""A figure for each of the workbench's tables, so that every plot has its numbers."""

import io
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from ...data.errors import ArglinkError
from .export import one_line

BLUE, GREY = "#0072b2", "#777777"
COLOURS = (BLUE, "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
MOST_ROWS = 300


class Picture(Figure):
    """It shows itself in a notebook without pyplot, and so without a window or any global state."""

    def _repr_png_(self) -> bytes:
        content = io.BytesIO()
        self.savefig(content, format="png")
        return content.getvalue()


def plot(table: pd.DataFrame) -> Figure:
    """Draw a table of results. Its columns decide the kind of plot.

    Args:
        table: From `weights`, `ablate`, `diagnose`, `count` or `Explanations.summary`; or some rows of one.

    Returns:
        A matplotlib figure, which shows itself in a notebook.

    Example:
        arglink.export(arglink.plot(arglink.weights().table), "weights.svg")
    """
    if not isinstance(table, pd.DataFrame) or table.empty:
        raise ArglinkError("there is nothing to plot: it takes a table with at least one row")
    columns, first = set(table), table.columns[0]
    if {"uses", "rate"} <= columns:
        return _rates(table)
    if {"weight", "submodel"} <= columns:
        series = next((name for name in ("prior", "decision", "sample") if name in columns), None)
        return _forest(table, [first], "weight", ["submodel"], "weight, with its 95% interval", series)
    if {"importance", "submodel"} <= columns:
        return _forest(table, [first], "importance", ["submodel"], "mean absolute Shapley value")
    if {"first", "second", "difference"} <= columns:
        pairs = table.assign(pair=table["first"] + " − " + table["second"])
        return _forest(pairs, ["pair"], "difference", ["submodel"], "difference in weight")
    if {"construction", "submodel", "difference"} <= columns:
        return _forest(table, ["construction"], "difference", ["submodel"], "weight less the average")
    if {"variant", "difference"} <= columns:
        rows = table.assign(low=table["difference_low"], high=table["difference_high"])
        rows = rows[rows["variant"] != "full"].assign(seed=lambda rows: "seed " + rows["seed"].astype(str))
        labels = [
            "variant",
            *(name for name in ("method", "seed", "labels") if len(set(rows.get(name, ()))) > 1),
        ]
        return _forest(rows, labels, "difference", ["setting", "measure"], "difference from the full model")
    if {"verdict", "share"} <= columns:
        return _forest(table.dropna(subset="share"), ["verdict"], "share", [], "share of the errors")
    if {"roles", "f1"} <= columns:
        return _forest(table, list(table.columns[: list(table).index("roles")]), "f1", [], "F1")
    if {"score", "value", "submodel"} <= columns:
        return _curves(table)
    if {"correlation", "scope"} <= columns:
        return _correlations(table)
    if {"predicted", "observed"} <= columns:
        return _calibration(table)
    raise ArglinkError(f"there is no plot of a table with the columns {', '.join(map(str, table.columns))}")


def _forest(
    table: pd.DataFrame,
    labels: Sequence[str],
    value: str,
    panels: Sequence[str],
    axis: str,
    series: str | None = None,
) -> Figure:
    """A point and an interval for each row. Those of thin cells are hollow. Each of `series` has a colour."""
    names = [", ".join(map(str, row)) for row in table[list(labels)].itertuples(index=False)]
    if {"weight", "recoverable"} <= set(table):
        links = table.groupby(np.array(names))["recoverable"].transform(
            lambda n: " / ".join(map(str, n.unique()))
        )
        names = [f"{name} ({count} links)" for name, count in zip(names, links)]
    elif "n" in table:
        names = [f"{name} (n={n})" for name, n in zip(names, table["n"])]
    places, order = pd.factorize(np.array(names, object))
    if not 0 < len(order) <= MOST_ROWS:
        raise ArglinkError(f"a plot holds from 1 to {MOST_ROWS} rows, not {len(order)}; choose some of them")
    numbers, kinds = pd.factorize(table[series]) if series else (np.zeros(len(table), int), pd.Index([""]))
    shifted = places + 0.8 * ((numbers + 0.5) / len(kinds) - 0.5)
    rows = table.assign(place=shifted, thin=table.get("thin", False), kind=numbers)
    groups: list[Any] = list(rows.groupby(list(panels), sort=False)) if panels else [((), rows)]
    height = 1.4 + (0.16 + 0.1 * len(kinds)) * len(order)
    figure = Picture((3.2 + 1.7 * max(len(groups), 2), height), layout="constrained")
    axes = figure.subplots(1, len(groups), sharey=True, sharex="measure" not in panels, squeeze=False)[0]
    for ax, (title, group) in zip(axes, groups):
        for (thin, kind), part in group.groupby(["thin", "kind"]):
            colour = GREY if thin and not series else COLOURS[kind % len(COLOURS)]
            ax.hlines(part["place"], part["low"], part["high"], colour)
            ax.plot(part[value], part["place"], "o", color=colour, mfc="white" if thin else colour, ms=5)
        ax.axvline(0, color="black", linewidth=0.6)
        ax.grid(axis="y", color="#eeeeee")
        _finish(ax, " ".join(map(str, title)))
    axes[0].set_yticks(range(len(order)), _plain(order))
    axes[0].set_ylim(len(order) - 0.4, -0.6)
    if series:
        marks = [Line2D([], [], marker="o", color=COLOURS[n % len(COLOURS)]) for n in range(len(kinds))]
        figure.legend(marks, _plain(map(str, kinds)), loc="outside upper center", ncols=4, frameon=False)
    figure.supxlabel(axis + "; hollow: too few recoverable roles" * bool(rows["thin"].any()), fontsize=10)
    return figure


def _rates(table: pd.DataFrame) -> Figure:
    """The last of several fields gets colours, if it has few enough values."""
    fields = table.iloc[:, : list(table).index("uses")].replace("", "(none)")
    rows = table[["rate", "low", "high"]].copy()
    if coloured := fields.shape[1] > 1 and fields.iloc[:, -1].nunique() <= len(COLOURS):
        rows["series"], fields = fields.iloc[:, -1], fields.iloc[:, :-1]
    rows["cell"] = [", ".join(map(str, row)) or "all" for row in fields.to_numpy()]
    if (table["uses"].groupby(rows["cell"]).nunique() == 1).all():
        rows["n"] = table["uses"]
    axis = "share of uses that omit, with its 95% interval"
    return _forest(rows, ["cell"], "rate", [], axis, "series" if coloured else None)


def _curves(table: pd.DataFrame) -> Figure:
    groups = list(table.groupby("submodel", sort=False))
    across, down = min(len(groups), 4), -(-len(groups) // 4)
    figure = Picture((2.6 * across + 0.5, 2.3 * down + 0.4), layout="constrained")
    for number, (name, rows) in enumerate(groups, 1):
        ax = figure.add_subplot(down, across, number)
        ax.fill_between(rows["score"], rows["low"], rows["high"], color=BLUE, alpha=0.2, linewidth=0)
        ax.plot(rows["score"], rows["value"], color=BLUE)
        ax.locator_params(nbins=5)
        ax.axhline(0, color="black", linewidth=0.6)
        _finish(ax, str(name))
    figure.supxlabel("raw score", fontsize=10)
    figure.supylabel("standardised value", fontsize=10)
    return figure


def _correlations(table: pd.DataFrame) -> Figure:
    names = list(dict.fromkeys([*table["first"], *table["second"]]))
    scopes, side = list(table.groupby("scope", sort=False)), 0.6 * len(names)
    figure = Picture((2.5 + side * len(scopes), 1.8 + side), layout="constrained")
    for ax, (scope, rows) in zip(figure.subplots(1, len(scopes), sharey=True, squeeze=False)[0], scopes):
        grid = np.full((len(names) - 1, len(names) - 1), np.nan)
        for first, second, value in rows[["first", "second", "correlation"]].itertuples(index=False):
            x, y = sorted([names.index(first), names.index(second)])
            grid[y - 1, x] = value
            colour = "white" if abs(value) > 0.6 else "black"
            ax.text(x, y - 1, "–" if np.isnan(value) else f"{value:.2f}", ha="center", va="center", c=colour)
        ax.imshow(grid, cmap="RdBu", vmin=-1, vmax=1)
        ax.set_xticks(range(len(grid)), _plain(names[:-1]), rotation=40, ha="right")
        ax.set_yticks(range(len(grid)), _plain(names[1:]))
        _finish(ax, str(scope))
    return figure


def _calibration(table: pd.DataFrame) -> Figure:
    figure = Picture((5, 4.8), layout="constrained")
    ax, top = figure.subplots(), min(1.1 * table[["predicted", "high"]].to_numpy().max(), 1.02)
    ax.plot([0, top], [0, top], "--", color=GREY, linewidth=1)
    ax.vlines(table["predicted"], table["low"], table["high"], BLUE)
    ax.plot(table["predicted"], table["observed"], "o", color=BLUE, clip_on=False)
    for x, y, n in table[["predicted", "high", "n"]].itertuples(index=False):
        ax.annotate(f"n={n}", (x, y), (0, 3), textcoords="offset points", ha="center", rotation=90, size=8)
    ax.set(xlim=(0, top), ylim=(0, top), xlabel="probability of the best candidate", ylabel="its mean credit")
    _finish(ax, "")
    return figure


def _finish(ax: Axes, title: str) -> None:
    ax.set_title(_plain([title])[0], fontsize=10)
    ax.tick_params(labelsize=9)
    ax.spines[["top", "right"]].set_visible(False)


def _plain(texts: Iterable[str]) -> list[str]:
    """matplotlib would read what lies between two dollar signs as mathematics."""
    return [one_line(text).replace("$", r"\$") for text in texts]
