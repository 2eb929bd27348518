"""`arglink label` and `data import brat`: making a corpus of your own."""

from dataclasses import asdict
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from ..data.inputs.options import InputOptions
from .inputs import reads_documents
from .link import report
from .options import DeviceOption, ModelOption, SeedOption
from .tables import Format, FormatOption, print_table

app = typer.Typer(help="Label implicit roles, and make a corpus of them.", no_args_is_help=True)


class Grouping(StrEnum):
    CONSTRUCTION = "construction"
    GENRE = "genre"
    ROLE = "role"
    DOCUMENT = "document"


@app.command()
@reads_documents
def sheets(
    inputs: Annotated[
        list[str], typer.Argument(help="Files or folders as for `link`, or corpora …/data/<split>/<corpus>.")
    ],
    reading: InputOptions,
    out: Annotated[Path, typer.Option(help="The labelling folder. A second run adds to it.")],
    model: ModelOption = "default",
    device: DeviceOption = "cpu",
) -> None:
    """Write a sheet for each document: its text, predicates and open roles, and no guess."""
    from ..labelling import write_sheets

    report(write_sheets(inputs, out, model=model, device=device, **asdict(reading)))


@app.command()
def check(
    folder: Annotated[Path, typer.Argument(help="What `arglink label sheets` wrote.")],
    out: Annotated[Path | None, typer.Option(help="The corpus to write: …/data/<split>/<corpus>.")] = None,
    answers: Annotated[Path | None, typer.Option(help="The answers; by default, FOLDER/answers.")] = None,
) -> None:
    """Name each bad line of the answers and, if there is none, make a corpus."""
    from ..labelling import check_answers

    found = check_answers(folder, out, answers=answers)
    for fault in found.faults:
        typer.echo(fault)
    typer.echo(
        f"{len(found.faults)} faults; {len(found.documents)} documents are complete, with {found.roles} roles "
        f"and {found.links} links; {len(found.unanswered)} have no answers"
    )
    if out:
        typer.echo("no corpus was written" if found.faults else f"wrote {out}")
    raise typer.Exit(int(bool(found.faults)))


@app.command()
def agree(
    first: Annotated[Path, typer.Argument(help="A corpus, or one of its XML files: the reference.")],
    second: Annotated[Path, typer.Argument(help="Another labelling of the same documents.")],
    by: Annotated[Grouping | None, typer.Option(help="Give the measures for each group.")] = None,
    format: FormatOption = Format.TABLE,
    model: ModelOption = "default",
    device: DeviceOption = "cpu",
    seed: SeedOption = 0,
) -> None:
    """Measure how far two labellings agree, on the documents and roles that both have."""
    from .. import labelling

    print_table(
        labelling.agree(first, second, by=by and by.value, model=model, device=device, seed=seed), format
    )


def import_brat(
    folder: Annotated[Path, typer.Argument(help="What `arglink link --format brat` wrote, corrected.")],
    out: Annotated[Path, typer.Option(help="The corpus to write: a folder …/data/<split>/<corpus>.")],
    only_edited: Annotated[
        bool, typer.Option("--only-edited", help="Leave out the documents that nobody has changed.")
    ] = False,
    chains: Annotated[bool, typer.Option(help="Add the other mentions of each marked filler.")] = True,
    model: ModelOption = "default",
    device: DeviceOption = "cpu",
) -> None:
    """Links corrected in brat, as a corpus to train and evaluate on."""
    from .. import labelling

    count = labelling.import_brat(
        folder, out, only_edited=only_edited, chains=chains, model=model, device=device
    )
    typer.echo(f"imported {count} documents into {out}")
