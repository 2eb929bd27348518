"""The comparison and the combination experiments for reading: Markdown tables, and the plot of the curves."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import pandas as pd

from ...data.corpora.names import MODEL_LABELLED
from ..output.export import one_line

if TYPE_CHECKING:
    from matplotlib.figure import Figure

LEVEL = 0.05
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7")
"""Okabe and Ito's, which colour-blind readers can tell apart."""


def comparison_text(scores: pd.DataFrame) -> str:
    """The table of a comparison, and under it each place where the first system is not clearly the best."""
    own = scores["corpus"].map(lambda names: any(name in MODEL_LABELLED for name in names.split("+")))
    marked = scores.assign(corpus=scores["corpus"].mask(own, scores["corpus"] + " (model-labelled)"))
    table = markdown(marked, ["system"], ["corpus", "protocol", "setting"])
    return table + "".join(f"\n{line}\n" for line in (*ahead(marked), *close_behind(marked)))


def markdown(scores: pd.DataFrame, rows: Sequence[str], columns: Sequence[str]) -> str:
    """F1 in percent, with its interval and its p-value against the reference. A significant p is in bold."""
    named = scores.assign(
        cell=[_cell(row) for row in scores.itertuples()],
        column=[", ".join(map(str, key)) for key in scores[list(columns)].to_numpy()],
    )
    heads = list(named["column"].unique())
    timed = ["time"] if "time" in scores else []
    lines = [[*rows, *heads, *timed], ["---"] * (len(rows) + len(heads) + len(timed))]
    for key, group in named.groupby(list(rows), sort=False):
        cells = dict(zip(group["column"], group["cell"]))
        times = [f"{group[column].iloc[0]:.2f}" for column in timed]
        lines.append([*map(str, key), *(cells.get(head, "") for head in heads), *times])
    return "".join(
        "| " + " | ".join(one_line(cell).replace("|", r"\|") for cell in line) + " |\n" for line in lines
    )


def ahead(scores: pd.DataFrame) -> list[str]:
    """A sentence for each place where a system's F1 is above that of the first, significantly or not."""
    rows: list[Any] = list(scores[scores["difference"] > 0].itertuples())
    return [
        f"{row.system} is ahead of {scores['system'].iloc[0]} on {row.corpus} ({row.protocol}, {row.setting}) "
        f"by {100 * row.difference:.1f} points (p = {row.p:.3f})."
        for row in rows
    ]


def close_behind(scores: pd.DataFrame) -> list[str]:
    """A sentence for each place where systems are level with the first, or below it but not significantly."""
    rows = scores[(scores["difference"] <= 0) & (scores["p"] >= LEVEL)]
    return [
        f"Not significantly behind {scores['system'].iloc[0]} on {corpus} ({protocol}, {setting}): "
        f"{', '.join(group['system'])}."
        for (corpus, protocol, setting), group in rows.groupby(["corpus", "protocol", "setting"], sort=False)
    ]


def plot_curves(curves: pd.DataFrame, label: str) -> "Figure":
    """F1 against `percent` with its 95% band: a panel for each corpus and setting, a line for each system."""
    from matplotlib.figure import Figure

    corpora, settings, systems = (list(curves[name].unique()) for name in ("corpus", "setting", "system"))
    figure = Figure(figsize=(4.2 * len(corpora), 3.2 * len(settings)), layout="constrained")
    grid = figure.subplots(len(settings), len(corpora), sharex=True, squeeze=False)
    for (corpus, setting, system), line in curves.groupby(["corpus", "setting", "system"], sort=False):
        axes, number = grid[settings.index(setting), corpora.index(corpus)], systems.index(system)
        colour, marker = COLOURS[number % len(COLOURS)], "os^Dv"[number % 5]
        axes.plot(line["percent"], 100 * line["f1"], marker=marker, color=colour, label=system)
        axes.fill_between(
            line["percent"], 100 * line["low"], 100 * line["high"], color=colour, alpha=0.15, lw=0
        )
        axes.set_title(f"{corpus} ({line['protocol'].iloc[0]}), {setting}", parse_math=False)
    for axes in grid.flat:
        axes.set_ylim(bottom=0)
    for text in figure.legend(
        *grid[0, 0].get_legend_handles_labels(), loc="outside upper center", ncols=4
    ).get_texts():
        text.set_parse_math(False)
    figure.supxlabel(label)
    figure.supylabel("F1, %")
    return figure


def _cell(row: Any) -> str:
    text = f"{100 * row.f1:.1f} ({100 * row.low:.1f}–{100 * row.high:.1f})"
    if pd.isna(row.p):
        return text
    p = "p<.001" if row.p < 0.001 else f"p={row.p:.3f}".replace("=0.", "=.")
    return f"{text} **{p}**" if row.p < LEVEL else f"{text} {p}"
