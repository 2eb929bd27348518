"""`arglink msamr`: native MS-AMR files."""

from pathlib import Path
from typing import Annotated

import typer

from .evaluate import JsonOption, Setting, SettingOption, print_score
from .options import DeviceOption, ModelOption, PluginOption, PrecisionOption

app = typer.Typer(help="Predict and score implicit roles in native MS-AMR XML.", no_args_is_help=True)


@app.command()
def predict(
    annotations: Annotated[Path, typer.Argument(help="An MS-AMR XML file, or a folder of them.")],
    amr: Annotated[Path, typer.Option(help="A file or folder with the documents' AMR graphs.")],
    out: Annotated[Path, typer.Option(help="The folder for the new XML files.")],
    model: ModelOption = "default",
    always_link: Annotated[bool, typer.Option("--always-link", help="Link every role.")] = False,
    gold_roles: Annotated[bool, typer.Option("--gold-roles", help="Use the graphs' explicit roles.")] = False,
    gold_chains: Annotated[bool, typer.Option("--gold-chains", help="Use the identity chains.")] = False,
    device: DeviceOption = "cpu",
    precision: PrecisionOption = "auto",
    plugin: PluginOption = None,
) -> None:
    """Copy each file, with predicted <implicitrole> members in place of its own."""
    from ..models import load
    from ..msamr import predict_msamr

    given = {"always_link": always_link, "gold_roles": gold_roles, "gold_chains": gold_chains}
    linker = load(model, device=device, precision=precision, plugins=plugin or ())
    for path in predict_msamr(annotations, amr, out, model=linker, **given):
        typer.echo(path)


@app.command()
def evaluate(
    gold: Annotated[Path, typer.Argument(help="An MS-AMR XML file, or a folder of them.")],
    predicted: Annotated[Path, typer.Argument(help="The same documents, with predicted implicit roles.")],
    setting: SettingOption = Setting.FULL,
    as_json: JsonOption = False,
) -> None:
    """Score implicit roles by the chains that they join."""
    from ..analysis.evaluation.chains import evaluate_msamr

    print_score(evaluate_msamr(gold, predicted, setting=setting.value), as_json=as_json)
