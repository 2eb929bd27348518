"""`arglink data`: getting and checking corpora."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from .options import DataOption

if TYPE_CHECKING:
    from ..data.corpora.licensed import Imported

app = typer.Typer(help="Get and check corpora.", no_args_is_help=True)
importing = typer.Typer(help="Supply the text of a corpus from an LDC release.", no_args_is_help=True)
app.add_typer(importing, name="import")


@app.command("list")
def list_corpora(data: DataOption = None) -> None:
    """List the corpora, their terms, and whether they are present."""
    from ..data.corpora.sources import SOURCES
    from ..data.files import data_folder

    width = max(map(len, SOURCES))
    for name, source in SOURCES.items():
        state = "present" if (data_folder(data) / name).is_dir() else "absent"
        typer.echo(f"{name:{width}}  {state:7}  {source.holds} (terms: {source.terms})")


@app.command()
def fetch(
    names: Annotated[list[str], typer.Argument(metavar="NAME...", help="As in `arglink data list`.")],
    copy: Annotated[Path | None, typer.Option("--from", help="A local folder or archive to use.")] = None,
    data: DataOption = None,
) -> None:
    """Get corpora from their makers, verify them and print their folders. msamr-open and openroles are built."""
    from ..data.corpora.fetch import fetch

    for name in names:
        typer.echo(fetch(name, data=data, copy=copy))


@app.command()
def check(corpus: Annotated[Path, typer.Argument(help="A folder …/data/<split>/<corpus>.")]) -> None:
    """Count a corpus's roles, and the places where its labels and its text disagree."""
    from ..data.corpora.survey import survey

    for name, count in survey(corpus)._asdict().items():
        typer.echo(f"{count:7}  {name.replace('_', ' ')}")


@importing.command()
def bnb(
    ptb: Annotated[Path, typer.Option(help="Treebank-3, or its parsed/mrg/wsj.")], data: DataOption = None
) -> None:
    """Beyond NomBank, from the Penn Treebank."""
    from ..data.corpora.licensed import import_bnb

    _print(import_bnb(ptb, data=data))


@importing.command()
def msamr(
    amr: Annotated[Path, typer.Option(help="An AMR release, or its data/alignments/unsplit.")],
    data: DataOption = None,
) -> None:
    """MS-AMR, from the alignment files of an AMR release."""
    from ..data.corpora.licensed import import_msamr

    _print(import_msamr(amr, data=data))


def _print(result: "Imported") -> None:
    for name, ids in result.lacking.items():
        typer.echo(f"left out {name}: the release lacks {len(ids)} of its sentences, from {ids[0]}")
    rate = result.predicates_in_place / max(result.predicates, 1)
    typer.echo(f"imported {result.documents} documents and left out {len(result.lacking)}")
    typer.echo(f"{result.predicates_in_place} of {result.predicates} predicates are in place ({rate:.1%})")
    for corpus in result.corpora:
        typer.echo(f"ready: {corpus}")
