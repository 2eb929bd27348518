"""`arglink link` and `arglink predict`."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from .options import DeviceOption, ModelOption


def link(file: str, model: ModelOption = "default", device: DeviceOption = "cpu", all: bool = False) -> None:
    """Find and link the unstated roles in a text."""
    from ..data.files import decode, read_text
    from ..models import load

    text = decode(sys.stdin.buffer.read(), "standard input") if file == "-" else read_text(Path(file))
    for found in load(model, device=device).link(text, id=Path(file).stem, all=all):
        typer.echo(json.dumps(found.to_json()))


def predict(
    corpus: Annotated[Path, typer.Argument(help="A folder …/data/<split>/<corpus>.")],
    out: Annotated[Path, typer.Option(help="The folder for <doc>.predicted.json.")],
    model: ModelOption = "default",
    always_link: Annotated[
        bool, typer.Option("--always-link", help="Never abstain, for link-only scoring.")
    ] = False,
    device: DeviceOption = "cpu",
) -> None:
    """Link the roles that a corpus lists."""
    from .. import models, prediction

    prediction.predict(corpus, out, model=models.load(model, device=device), always_link=always_link)
