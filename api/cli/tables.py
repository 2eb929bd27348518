"""What the commands that print a table share."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..data.errors import ArglinkError

if TYPE_CHECKING:
    import pandas as pd


class Format(StrEnum):
    TABLE = "table"
    CSV = "csv"
    LATEX = "latex"


def _figure_file(path: Path | None) -> Path | None:
    """A wrong name is refused before the work, and not after it."""
    if path is not None:
        from ..analysis.output.export import FIGURES, check_suffix

        check_suffix(path, FIGURES)
    return path


FormatOption = Annotated[Format, typer.Option(help="How to print the table.")]
PlotOption = Annotated[
    Path | None, typer.Option(callback=_figure_file, help="Also draw the table: a .svg, .pdf or .png file.")
]
ConstructionsOption = Annotated[
    Path | None, typer.Option(help="A CSV file of your own constructions: see `arglink constructions`.")
]
AlsoTrainOption = Annotated[
    list[Path] | None, typer.Option(help="A corpus to train on in every fold, and not score.")
]


def print_table(table: "pd.DataFrame", format: str, plot: Path | None = None) -> None:
    """CSV has every column. The formats that people read give the first row's signature once, below."""
    from ..analysis.output import export

    if format == Format.CSV:
        typer.echo(export.to_csv(table).encode(), nl=False)
    else:
        write = export.to_latex if format == Format.LATEX else export.to_text
        typer.echo(write(table.drop(columns=["signature", "submodels"], errors="ignore")), nl=False)
        if "signature" in table and len(table):
            signature = export.one_line(table["signature"].iloc[0])
            typer.echo(f"{'% ' * (format == Format.LATEX)}signature {signature}")
    draw_table(table, plot)


def draw_table(table: "pd.DataFrame", plot: Path | None) -> None:
    if plot:
        from ..analysis.output import export, figures

        export.export(figures.plot(table), plot)


def refuse(given: object, message: str) -> None:
    """For an option that would otherwise be ignored."""
    if given:
        raise ArglinkError(message)
