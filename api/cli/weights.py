"""`arglink weights` and `arglink constructions`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from .options import CorporaArgument, ModelOption, SeedOption
from .tables import ConstructionsOption, Format, FormatOption, PlotOption, print_table, refuse


class View(StrEnum):
    WEIGHTS = "weights"
    BIASES = "biases"
    CORPORA = "corpora"
    COUNTS = "counts"
    CONTRASTS = "contrasts"
    CURVES = "curves"
    CORRELATIONS = "correlations"
    CONTROLS = "controls"


def weights(
    corpora: Annotated[
        list[Path] | None, typer.Argument(help="Corpora to refit to. With none, the model's own weights.")
    ] = None,
    model: ModelOption = "default",
    show: Annotated[View, typer.Option(help="Which table.")] = View.WEIGHTS,
    contrast: Annotated[
        tuple[str, str] | None, typer.Option(help="Test the difference between two constructions.")
    ] = None,
    submodel: Annotated[str | None, typer.Option(help="Only this submodel's rows.")] = None,
    format: FormatOption = Format.TABLE,
    plot: PlotOption = None,
    constructions: ConstructionsOption = None,
    resamples: Annotated[int, typer.Option(min=2, help="Bootstrap refits, when corpora are given.")] = 100,
    seed: SeedOption = 0,
    store: Annotated[
        bool,
        typer.Option(
            "--store", help="Keep the intervals in the folder of the model trained on these corpora."
        ),
    ] = False,
) -> None:
    """Print the weight of each submodel in each construction, with 95% intervals."""
    from ..analysis import sources
    from ..analysis.weights import study
    from ..analysis.weights import tables as analysis

    refuse(
        contrast and show not in (View.WEIGHTS, View.CONTRASTS), f"--contrast does not go with --show {show}"
    )
    refuse(
        store and (constructions or not corpora), "--store takes the training corpora, and no --constructions"
    )
    base = sources.as_model(model)
    if store and corpora and base.folder:
        study.write_study(base, sources.labelled_table(corpora, base), base.folder, resamples, seed)
    found = analysis.weights(
        None if store else corpora or None,
        base,
        constructions=constructions,
        resamples=resamples,
        controls=show == View.CONTROLS,
        seed=seed,
    )
    if contrast or show == View.CONTRASTS:
        table = found.contrasts(*contrast or (), submodel=submodel)
    else:
        table = found.table if show == View.WEIGHTS else getattr(found, show)
        if submodel:
            refuse("submodel" not in table, f"--submodel does not go with --show {show}")
            sources.check_names([submodel], list(table["submodel"].unique()), "submodel")
            table = table[table["submodel"] == submodel]
    print_table(table, format, plot)
    if "thin" in table:
        typer.echo(found.note, err=True)


def constructions(
    corpora: CorporaArgument, model: ModelOption = "default", format: FormatOption = Format.CSV
) -> None:
    """List each role with its construction and the reason. Edit the list, and give it to --constructions."""
    from ..analysis.weights import constructions as analysis

    print_table(analysis.constructions(corpora, model), format)
