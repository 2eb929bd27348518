"""`arglink count` and `concordance`."""

from dataclasses import asdict
from enum import StrEnum
from typing import Annotated

import typer

from ..data.inputs.options import InputOptions
from .inputs import reads_documents
from .options import DeviceOption, ModelOption, PluginOption, PrecisionOption, SeedOption
from .tables import Format, FormatOption, PlotOption, print_table, refuse

SourcesArgument = Annotated[list[str], typer.Argument(help="Files, folders or -; or folders of results.")]
WhereOption = Annotated[
    list[str] | None,
    typer.Option(help="Keep only FIELD=VALUE. Repeat it for more fields, or more values of one."),
]


class Order(StrEnum):
    TEXT = "text"
    PROBABILITY = "probability"
    RANDOM = "random"


@reads_documents
def count(
    inputs: SourcesArgument,
    reading: InputOptions,
    by: Annotated[
        list[str] | None,
        typer.Option(help="Fields, with commas: roleset, role, construction, interpretation, any metadata…"),
    ] = None,
    where: WhereOption = None,
    min_uses: Annotated[int, typer.Option(min=1, help="Leave out the cells with fewer uses.")] = 1,
    format: FormatOption = Format.TABLE,
    plot: PlotOption = None,
    model: ModelOption = "default",
    plugin: PluginOption = None,
    device: DeviceOption = "cpu",
    precision: PrecisionOption = "auto",
) -> None:
    """Count how often roles go unsaid, as a share of all the uses of their predicates."""
    conditions = _conditions(where)
    from .. import studying

    table = studying.count(
        inputs, ",".join(by or ()), where=conditions, min_uses=min_uses, model=model, device=device,
        precision=precision,
        plugins=plugin or (), **asdict(reading),
    )  # fmt: skip
    print_table(table, format, plot)
    raise typer.Exit(int(table.attrs["failed"] > 0))


@reads_documents
def concordance(
    inputs: SourcesArgument,
    reading: InputOptions,
    where: WhereOption = None,
    show: Annotated[list[str] | None, typer.Option(help="More fields to give a column, with commas.")] = None,
    context: Annotated[int, typer.Option(min=0, help="Sentences to add before the predicate's.")] = 0,
    sort: Annotated[
        Order, typer.Option(help="By probability, the surest decisions come first.")
    ] = Order.TEXT,
    limit: Annotated[int | None, typer.Option(min=1, help="The most examples to give.")] = None,
    seed: SeedOption = 0,
    format: Annotated[Format, typer.Option(help="latex gives numbered examples.")] = Format.TABLE,
    model: ModelOption = "default",
    plugin: PluginOption = None,
    device: DeviceOption = "cpu",
    precision: PrecisionOption = "auto",
) -> None:
    """List the omissions behind a count, with the predicate and the filler marked."""
    conditions = _conditions(where)
    from .. import studying
    from ..analysis.output.export import EXAMPLE_COLUMNS

    table = studying.concordance(
        inputs, where=conditions, show=",".join(show or ()), context=context, sort=sort.value, limit=limit,
        seed=seed, model=model, device=device,
        precision=precision, plugins=plugin or (), **asdict(reading),
    )  # fmt: skip
    print_table(table.drop(columns=["filler", *EXAMPLE_COLUMNS]) if format == Format.TABLE else table, format)
    raise typer.Exit(int(table.attrs["failed"] > 0))


def _conditions(where: list[str] | None) -> dict[str, list[str]]:
    conditions: dict[str, list[str]] = {}
    for condition in where or ():
        field, sign, value = condition.partition("=")
        refuse(not sign, f"--where takes FIELD=VALUE, such as role=arg1, and not {condition!r:.60}")
        conditions.setdefault(field.strip(), []).append(value.strip())
    return conditions
