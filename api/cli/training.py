"""`arglink train`, `crossval`, `pretrain` and `rebuild`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from .evaluate import JsonOption, print_score
from .options import (
    CorporaArgument,
    DataOption,
    DeviceOption,
    ModelOption,
    PluginOption,
    PrecisionOption,
    SeedOption,
)


def train(
    corpora: CorporaArgument,
    out: Annotated[Path, typer.Option(help="The model folder to write.")],
    model: ModelOption = "default",
    resamples: Annotated[
        int, typer.Option(min=0, help="Bootstrap refits for the weights' intervals; 0 for none.")
    ] = 100,
    seed: SeedOption = 0,
    device: DeviceOption = "cpu",
    precision: PrecisionOption = "auto",
    plugin: PluginOption = None,
    warm_start: Annotated[
        bool | None,
        typer.Option(
            "--warm-start/--from-scratch",
            help="Start from the model's own combiner, as suits a few documents.",
        ),
    ] = None,
) -> None:
    """Fit a new combiner over a model's submodels, or a baseline's weights."""
    from .. import models
    from ..analysis.weights.study import write_study
    from ..ensemble.model import has_combiner

    trained = models.train(
        corpora,
        model,
        name=out.resolve().name,
        plugins=plugin or (),
        warm_start=warm_start,
        device=device,
        precision=precision,
    )
    trained.save(out)
    if resamples and has_combiner(trained):
        write_study(trained, trained.labelled_table(corpora), out, resamples, seed)


def crossval(
    corpora: CorporaArgument,
    model: ModelOption = "default",
    also_train: Annotated[
        list[Path] | None, typer.Option(help="A corpus to train on in every fold, and not score.")
    ] = None,
    folds: int = 5,
    seed: SeedOption = 0,
    device: DeviceOption = "cpu",
    precision: PrecisionOption = "auto",
    as_json: JsonOption = False,
    plugin: PluginOption = None,
) -> None:
    """Score a model's combiner by cross-validation over documents, in both settings."""
    from .. import experiments, models

    base, added = models.extend(model, plugin or (), device, precision).for_refitting()
    scores = experiments.crossval(
        corpora, base, also_train=also_train or (), submodels=added, folds=folds, seed=seed
    ).scores
    if as_json:
        typer.echo(json.dumps({setting: score.to_dict() for setting, score in scores.items()}, indent=2))
        return
    for setting, score in scores.items():
        typer.echo(f"== {setting}")
        print_score(score, as_json=False)


def pretrain(
    name: Annotated[str, typer.Argument(help="lexicon, syntax, roles, coreference, or a submodel.")],
    out: Annotated[
        Path, typer.Option(help="The folder of parts, with those that this one builds on.")
    ] = Path("parts"),
    data: DataOption = None,
    seed: SeedOption = 0,
    device: DeviceOption = "cpu",
) -> None:
    """Train one part, and print its held-out measures."""
    from ..ensemble.training import pretraining

    typer.echo(json.dumps(pretraining.pretrain(name, out, data=data, seed=seed, device=device), indent=2))


def rebuild(
    out: Annotated[Path, typer.Option(help="The folder to write the parts and the models into.")],
    data: DataOption = None,
    seed: SeedOption = 0,
    device: DeviceOption = "cpu",
    model: Annotated[
        list[str] | None, typer.Option(help="Make only this shipped model. It can be repeated.")
    ] = None,
    precision: PrecisionOption = "auto",
) -> None:
    """Make every shipped weight from the corpora. A second run goes on where the first stopped."""
    from ..analysis.experiments import rebuilding

    rebuilding.rebuild(out, data=data, seed=seed, device=device, models=model or (), precision=precision)
