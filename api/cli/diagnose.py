"""`arglink diagnose`."""

from typing import Annotated

import typer

from .evaluate import Setting, SettingOption
from .options import CorporaArgument, ModelOption, PluginOption, SeedOption
from .tables import AlsoTrainOption, Format, FormatOption, PlotOption, print_table, refuse


def diagnose(
    corpora: CorporaArgument,
    model: ModelOption = "default",
    by: Annotated[
        list[str] | None,
        typer.Option(help="Scores by construction, role, pos, predicate, corpus or distance."),
    ] = None,
    calibration: Annotated[
        bool, typer.Option("--calibration", help="How often candidates of each probability are right.")
    ] = False,
    setting: SettingOption = Setting.FULL,
    folds: Annotated[
        int | None,
        typer.Option(help="Cross-validate, as is right for corpora that the model was trained on."),
    ] = None,
    also_train: AlsoTrainOption = None,
    seed: SeedOption = 0,
    format: FormatOption = Format.TABLE,
    plot: PlotOption = None,
    plugin: PluginOption = None,
) -> None:
    """Split a model's errors by kind, break its score down, or check its calibration."""
    from .. import models
    from ..analysis import sources
    from ..analysis.experiments import diagnosis

    refuse(by and calibration, "give --by or --calibration, not both")
    sources.check_names(by or (), list(diagnosis.GROUPS), "breakdown")
    found = diagnosis.diagnose(
        corpora,
        models.load(model, plugins=plugin or ()),
        setting=setting.value,
        folds=folds,
        also_train=also_train or None,
        seed=seed,
    )
    print_table(found.by(*by) if by else found.calibration if calibration else found.errors, format, plot)
    score = found.score
    typer.echo(
        f"F1 {score.f1:.1%}, 95% interval {score.low:.1%} to {score.high:.1%}, by {score.unit}", err=True
    )
