"""`arglink ablate`."""

from typing import Annotated

import typer

from .options import CorporaArgument, ModelOption, PluginOption
from .tables import AlsoTrainOption, ConstructionsOption, Format, FormatOption, PlotOption, print_table
from .weights import GenreOption, LabelsOption

PRESETS = (
    "leave-one-out (the default), one-alone, all-subsets, no-construction-weights, no-corpus-weights, "
    "shuffled-constructions or priors."
)


def ablate(
    corpora: CorporaArgument,
    model: ModelOption = "default",
    preset: Annotated[list[str] | None, typer.Option(help=PRESETS)] = None,
    keep: Annotated[
        list[str] | None, typer.Option(help="A subset of submodels, such as salience,cloze.")
    ] = None,
    method: Annotated[list[str] | None, typer.Option(help="refitted or zeroed; by default, both.")] = None,
    constructions: ConstructionsOption = None,
    also_train: AlsoTrainOption = None,
    folds: Annotated[
        int, typer.Option(help="With 1, the corpora are scored by a fit to --also-train alone.")
    ] = 5,
    seed: Annotated[list[int] | None, typer.Option(min=0, help="Seeds the folds and resamples.")] = None,
    format: FormatOption = Format.TABLE,
    plot: PlotOption = None,
    prior: Annotated[
        float | None, typer.Option(min=0, help="The full model's prior; inf for no pooling.")
    ] = None,
    labels: LabelsOption = None,
    genre: GenreOption = None,
    plugin: PluginOption = None,
) -> None:
    """Cross-validate the combiner without some of its parts. Repeat --preset, --keep or --seed for more."""
    from .. import models
    from ..analysis.weights import ablation

    base, added = models.extend(model, plugin or ()).for_refitting()
    table = ablation.ablate(
        corpora,
        base,
        submodels=added,
        presets=preset or (),
        subsets=[[name.strip() for name in names.split(",")] for names in keep or ()],
        methods=method or ablation.METHODS,
        constructions=constructions,
        also_train=also_train or None,
        folds=folds,
        seeds=seed or [0],
        prior=prior,
        labels=labels,
        genre=genre,
    )
    print_table(table, format, plot)
