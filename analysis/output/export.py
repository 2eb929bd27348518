"""Tables as CSV and LaTeX, and figures as SVG, PDF and PNG. Text stays text in each."""

import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from ...data.errors import ArglinkError
from ...data.files import replacing, write_text
from ...data.formats.formulas import guard

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FIGURES = (".svg", ".pdf", ".png")
EXAMPLE_COLUMNS = ("excerpt", "predicate_start", "predicate_end", "filler_start", "filler_end")
"""Those of a concordance: some text, and the characters within it of the predicate and of the filler."""
_LIGATURE = r"([-',`])(?=\1)|[?!](?=`)"  # pairs that TeX would set as a dash, a double quote, ¿ or ¡
_LATEX = {
    **{mark: f"\\{mark}" for mark in "&%$#_{}"},
    **{mark: f"{{{mark}}}" for mark in "[]*"},  # after a row's \\ they would be its arguments
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
}


def export(result: "pd.DataFrame | Figure", path: str | Path) -> None:
    """Write a table or a figure to a file. Text stays text: no cell runs as a formula or as LaTeX.

    Args:
        result: A DataFrame, or a figure such as `arglink.plot` gives.
        path: Its suffix gives the format: `.csv` or `.tex` for a table; `.svg`, `.pdf` or `.png` for a figure.
            In LaTeX, a concordance becomes numbered examples.

    Example:
        arglink.export(arglink.weights().table, "weights.tex")
    """
    path = Path(path)
    if isinstance(result, pd.DataFrame):
        check_suffix(path, (".csv", ".tex"))
        write_text(path, to_csv(result) if path.suffix.lower() == ".csv" else to_latex(result))
        return
    if not hasattr(result, "savefig"):
        raise ArglinkError(f"only a DataFrame or a figure can be exported, not a {type(result).__name__}")
    from matplotlib import rc_context

    check_suffix(path, FIGURES)
    editable = rc_context({"svg.fonttype": "none", "svg.hashsalt": "arglink", "pdf.fonttype": 42})
    with editable, replacing(path) as scratch:
        result.savefig(scratch, dpi=150, bbox_inches="tight")


def check_suffix(path: Path, suffixes: tuple[str, ...]) -> None:
    if path.suffix.lower() not in suffixes:
        raise ArglinkError(f"{path}: the name must end in {' or '.join(suffixes)}")


def to_csv(table: pd.DataFrame) -> str:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    cells = _flat(table).map(guard).rename(columns=guard)
    return cells.to_csv(index=False, lineterminator="\r\n", float_format="%.6g")


def to_latex(table: pd.DataFrame) -> str:
    """A `tabular` or, for a concordance, numbered examples. Neither needs a package."""
    if {"label", "document", *EXAMPLE_COLUMNS} <= set(table):
        return _numbered(table)
    table = _flat(table)
    aligned = "".join("r" if kind.kind in "iuf" else "l" for kind in table.dtypes)
    rows = [tuple(table.columns), *table.itertuples(index=False)]
    head, *body = (" & ".join(map(latex_cell, row)) + r" \\" for row in rows)
    lines = [
        f"\\begin{{tabular}}{{{aligned}}}",
        r"\hline",
        head,
        r"\hline",
        *body,
        r"\hline",
        r"\end{tabular}",
    ]
    return "\n".join(lines) + "\n"


def _numbered(examples: pd.DataFrame) -> str:
    """The predicate is bold, and the filler is in brackets with its role."""

    def item(row: Any) -> str:
        label, linked = latex_cell(row.label), pd.notna(row.filler_start)
        spans = {
            ("{[}", rf"{{]}}\textsubscript{{{label}}}"): (row.filler_start, row.filler_end)
            if linked
            else None,
            (r"\textbf{", "}" if linked else rf"}}~$\emptyset$\textsubscript{{{label}}}"): (
                row.predicate_start,
                row.predicate_end,
            ),
        }
        return rf"\item {marked(row.excerpt, spans, latex_cell)} ({latex_cell(row.document)})"

    if examples.empty:
        return "% no examples\n"
    start = [r"\begin{enumerate}", r"\renewcommand{\labelenumi}{(\theenumi)}"]
    return "\n".join([*start, *map(item, examples.itertuples()), r"\end{enumerate}"]) + "\n"


def marked(
    text: str, spans: Mapping[tuple[str, str], tuple[int, int] | None], escape: Callable[[str], str]
) -> str:
    """The text, escaped, with each pair of marks around its span. At one place, earlier pairs are outermost."""
    found = [(marks, span) for marks, span in spans.items() if span]
    cuts = [(span[1], marks[1]) for marks, span in reversed(found)] + [
        (span[0], marks[0]) for marks, span in found
    ]
    pieces, done = [], 0
    for place, mark in sorted(cuts, key=lambda cut: cut[0]):
        pieces += [escape(text[done:place]), mark]
        done = place
    return "".join([*pieces, escape(text[done:])])


def to_text(table: pd.DataFrame) -> str:
    """The table for a terminal, with the control characters of users' text taken out."""
    if table.empty:
        return "  ".join(map(str, table.columns)) + "\n"
    cells = _flat(table).map(lambda cell: one_line(cell) if isinstance(cell, str) else cell)
    return cells.to_string(index=False, float_format="{:.3f}".format, na_rep="-") + "\n"


def one_line(text: str) -> str:
    return re.sub(r"[\s\x00-\x1f\x7f-\x9f]+", " ", text)


def _flat(table: pd.DataFrame) -> pd.DataFrame:
    return table.reset_index() if any(table.index.names) else table


def latex_cell(cell: object) -> str:
    if isinstance(cell, float):
        return "--" if cell != cell else f"${cell:.3f}$"
    escaped = "".join(_LATEX.get(mark, mark) for mark in one_line(str(cell)))
    return re.sub(_LIGATURE, r"\g<0>{}", escaped)
