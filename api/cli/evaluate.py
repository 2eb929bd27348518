"""`arglink evaluate`."""

import json
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from .options import DeviceOption, ModelOption, PluginOption, PrecisionOption

if TYPE_CHECKING:
    from ..analysis.evaluation.scoring import Score


class Setting(StrEnum):
    FULL = "full"
    LINK_ONLY = "link-only"


SettingOption = Annotated[Setting, typer.Option(help="link-only scores just the recoverable roles.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON, with measures from 0 to 1.")]


def evaluate(
    gold: Annotated[Path, typer.Argument(help="A corpus folder, or one of its XML files.")],
    predicted: Annotated[Path, typer.Argument(help="A folder of predictions, or one file.")],
    setting: SettingOption = Setting.FULL,
    as_json: JsonOption = False,
) -> None:
    """Score predictions against gold labels."""
    from ..analysis.evaluation import scoring

    print_score(scoring.evaluate(gold, predicted, setting=setting.value), as_json=as_json)


def print_score(score: "Score", *, as_json: bool) -> None:
    if as_json:
        typer.echo(json.dumps(score.to_dict(), indent=2))
        return
    typer.echo(
        f"precision {score.precision:6.1%}  of {score.linked} links\n"
        f"recall    {score.recall:6.1%}  of {score.recoverable} recoverable roles, among {score.roles}\n"
        f"f1        {score.f1:6.1%}  95% interval {score.low:.1%} to {score.high:.1%}, by {score.unit}"
    )
    for table in score.breakdowns.values():
        if len(table):
            typer.echo("\n" + table.to_string(index=False, float_format="{:.1%}".format))
    typer.echo(f"\nsignature {score.signature}")


def evaluate_raw(
    corpora: Annotated[list[Path], typer.Argument(help="Corpus folders in which every role is labelled.")],
    model: ModelOption = "default",
    device: DeviceOption = "cpu",
    precision: PrecisionOption = "auto",
    plugin: PluginOption = None,
) -> None:
    """Score a model as on raw text: it finds the predicates and roles itself."""
    from .. import models

    found = models.evaluate_raw(
        corpora, models.load(model, device=device, precision=precision, plugins=plugin or ())
    )
    for name, score in (("full", found.full), ("link-only", found.link_only)):
        typer.echo(name)
        print_score(score, as_json=False)
        typer.echo()
    typer.echo("listed roles that are no gap {:.1%}  95% interval {:.1%} to {:.1%}".format(*found.no_gap()))
    for table in (found.by_threshold(), found.calibration()):
        typer.echo("\n" + table.to_string(index=False, float_format="{:.3f}".format))
