"""`arglink benchmark`."""

from pathlib import Path
from typing import Annotated

import typer

from .options import DeviceOption, PrecisionOption


def benchmark(
    corpus: Annotated[Path, typer.Argument(help="A labelled corpus folder.")],
    words: Annotated[
        int, typer.Option(min=0, help="Also time raw texts of so many words, and of ten times as many.")
    ] = 1000,
    device: DeviceOption = "cpu",
    precision: PrecisionOption = "auto",
    novel: Annotated[int, typer.Option(min=0, help="Also give the peak memory on so many words.")] = 0,
    quick: Annotated[
        bool, typer.Option("--quick", help="Leave out large and the study, and start no other process.")
    ] = False,
) -> None:
    """Time the shipped models against one plain pass of the encoder."""
    from ..analysis.experiments import benchmark as analysis

    table = analysis.benchmark(
        corpus, words=words, device=device, precision=precision, novel=novel, quick=quick
    )
    typer.echo(table.to_string(index=False, na_rep="", float_format="{:.3f}".format))
    typer.echo(", ".join(f"{name}: {value}" for name, value in table.attrs.items()))
