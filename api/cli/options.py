"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

ModelOption = Annotated[str, typer.Option(help="default, model1, a baseline's name, or a model folder.")]
PluginOption = Annotated[
    list[str] | None,
    typer.Option(help="Your submodels or taxonomy: a .py file, a .toml of rules, an entry point, or finer."),
]
DeviceOption = Annotated[str, typer.Option(help="Where the encoder runs: cpu, cuda, cuda:1…")]
PrecisionOption = Annotated[
    str,
    typer.Option(help="The encoder's products: float32, bfloat16 or int8. auto chooses by the processor."),
]
SeedOption = Annotated[int, typer.Option(min=0, help="Seeds all that is random.")]
DataOption = Annotated[Path | None, typer.Option(help="The folder of corpora; by default, ARGLINK_DATA.")]
CorporaArgument = Annotated[list[Path], typer.Argument(help="Corpus folders, or stored score tables.")]
