"""`arglink weights` and `arglink constructions`."""

from enum import StrEnum
from math import inf
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from .options import CorporaArgument, ModelOption, PluginOption, SeedOption
from .tables import ConstructionsOption, Format, FormatOption, PlotOption, draw_table, print_table, refuse

if TYPE_CHECKING:
    import pandas as pd

LabelsOption = Annotated[str | None, typer.Option(help="Only corpora labelled by: people, or model.")]
GenreOption = Annotated[str | None, typer.Option(help="Only the documents of this genre.")]


class View(StrEnum):
    WEIGHTS = "weights"
    BIASES = "biases"
    CORPORA = "corpora"
    COUNTS = "counts"
    CONTRASTS = "contrasts"
    CURVES = "curves"
    CORRELATIONS = "correlations"
    CONTROLS = "controls"
    DEPARTURES = "departures"
    DECISIONS = "decisions"
    SWEEP = "sweep"
    METHODS = "methods"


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
    resamples: Annotated[int, typer.Option(min=2, help="Posterior draws, when corpora are given.")] = 100,
    seed: SeedOption = 0,
    store: Annotated[
        bool,
        typer.Option(
            "--store", help="Keep the intervals in the folder of the model trained on these corpora."
        ),
    ] = False,
    prior: Annotated[
        list[float] | None,
        typer.Option(min=0, help="The spread of weights across constructions. Repeat it with --show sweep."),
    ] = None,
    pooling: Annotated[bool, typer.Option(help="Let constructions borrow from each other.")] = True,
    labels: LabelsOption = None,
    genre: GenreOption = None,
    plugin: PluginOption = None,
) -> None:
    """Print the weight of each submodel in each construction, with 95% intervals."""
    from .. import models
    from ..analysis import sources
    from ..analysis.output.export import one_line
    from ..analysis.weights import estimation, paper, study

    priors = [*(prior or ()), *[inf] * (not pooling)]
    refuse(
        contrast and show not in (View.WEIGHTS, View.CONTRASTS), f"--contrast does not go with --show {show}"
    )
    refuse(
        store and (constructions or priors or labels or genre or show == View.SWEEP or not corpora),
        "--store takes the training corpora, and no option that changes the fit",
    )
    refuse(len(priors) > 1 and show != View.SWEEP, "give one --prior or --no-pooling, or add --show sweep")
    refuse(
        show == View.METHODS and (submodel or plot or format != Format.TABLE),
        "--show methods is plain text, and takes no --submodel, --plot or --format",
    )
    extended = models.extend(model, plugin or ())
    refuse(
        (extended.submodels or extended.taxonomy) and (store or not corpora),
        f"{model} was not trained with all that the plug-ins have: give corpora to fit to, and no --store",
    )
    linker, added = extended.for_refitting()
    base = sources.as_model(linker)
    options: dict[str, Any] = {"resamples": resamples, "seed": seed, "labels": labels, "genre": genre}
    options |= {"constructions": constructions, "submodels": added}
    if show == View.SWEEP:
        refuse(not corpora, "--show sweep needs corpora to fit to")
        options |= {"priors": [*priors, None]} if priors else {}
        print_table(_only(estimation.sweep_prior(corpora or [], base, **options), submodel), format, plot)
        return
    if store and corpora and base.folder:
        study.write_study(base, sources.labelled_table(corpora, base), base.folder, resamples, seed)
    options |= {"controls": show == View.CONTROLS, "prior": priors[0] if priors else None}
    found = estimation.weights(None if store else corpora or None, base, **options)
    if show == View.METHODS:
        typer.echo(one_line(found.methods))
        return
    if contrast or show == View.CONTRASTS:
        table = found.contrasts(*contrast or (), submodel=submodel)
    else:
        table = _only(found.table if show == View.WEIGHTS else getattr(found, show), submodel)
    if show == View.WEIGHTS and not contrast and format == Format.LATEX:
        typer.echo(paper.grid(table, found.note), nl=False)
        draw_table(table, plot)
        return
    print_table(table, format, plot)
    if "thin" in table:
        typer.echo(found.note, err=True)


def _only(table: "pd.DataFrame", submodel: str | None) -> "pd.DataFrame":
    from ..analysis.sources import check_names

    if not submodel:
        return table
    refuse("submodel" not in table, "--submodel does not go with this --show: the table has no such column")
    check_names([submodel], list(table["submodel"].unique()), "submodel")
    return table[table["submodel"] == submodel]


def constructions(
    corpora: CorporaArgument,
    model: ModelOption = "default",
    format: FormatOption = Format.CSV,
    plugin: PluginOption = None,
) -> None:
    """List each role with its construction and the reason. Edit the list, and give it to --constructions."""
    from .. import models
    from ..analysis.weights import constructions as analysis

    base, _ = models.extend(model, plugin or ()).for_refitting()
    print_table(analysis.constructions(corpora, base), format)
