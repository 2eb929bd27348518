"""`arglink link` and `arglink predict`."""

import shutil
import sys
from collections.abc import Iterable
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ..data.errors import ArglinkError
from .options import DeviceOption, ModelOption

if TYPE_CHECKING:
    from ..linking import Result

UNWRAPPED = 1000
"""The width of a table that goes to a file or a pipe."""


class Format(StrEnum):
    TABLE = "table"
    JSONL = "jsonl"
    CSV = "csv"


class InputFormat(StrEnum):
    TEXT = "text"
    JSONL = "jsonl"


def link(
    inputs: Annotated[list[str], typer.Argument(help="Files or folders, or - for standard input.")],
    format: Annotated[Format, typer.Option(help="How to write the links.")] = Format.TABLE,
    all: Annotated[bool, typer.Option("--all", help="Add the roles that are left unlinked.")] = False,
    threshold: Annotated[
        float | None, typer.Option(help="The least probability of a link; by default, the model's own.")
    ] = None,
    predicate: Annotated[
        list[str] | None, typer.Option(help="Keep only this word, lemma or roleset. Repeatable.")
    ] = None,
    role: Annotated[
        list[str] | None, typer.Option(help="Keep only this role, such as arg0 or agent. Repeatable.")
    ] = None,
    corpus: Annotated[str, typer.Option(help="Add the weights that the model learned for this corpus.")] = "",
    input_format: Annotated[InputFormat | None, typer.Option(help="Overrules the files' suffixes.")] = None,
    model: ModelOption = "default",
    device: DeviceOption = "cpu",
) -> None:
    """Find and link the unstated roles in your own documents."""
    from .. import linking

    options: dict[str, Any] = {
        "model": model, "device": device, "input_format": input_format and input_format.value, "all": all,
        "threshold": threshold, "corpus": corpus, "predicates": predicate or (), "roles": role or (),
    }  # fmt: skip
    _print_links(linking.link_each(inputs, **options), format)


def _print_links(results: Iterable["Result"], format: Format) -> None:
    width = max(shutil.get_terminal_size().columns, 60) if sys.stdout.isatty() else UNWRAPPED
    done = failed = found = 0
    for result in results:
        if result.error:
            failed += 1
            continue
        from .. import outputs

        if format == Format.TABLE:
            _write(b"\n" * bool(found and result.links) + outputs.to_table(result.links, width))
        elif format == Format.CSV:
            _write((b"" if done else outputs.CSV_HEADER) + outputs.to_csv(result.links))
        else:
            _write(outputs.to_jsonl(result.links))
        done, found = done + 1, found + len(result.links)
    if done + failed > 1:
        typer.echo(f"arglink: {done} done, {failed} failed, 0 skipped", err=True)
    raise typer.Exit(int(failed > 0))


def _write(content: bytes) -> None:
    try:
        sys.stdout.buffer.write(content)
        sys.stdout.buffer.flush()
    except BrokenPipeError:
        raise  # as with `| head`, which the command line takes quietly
    except OSError as error:
        raise ArglinkError(f"cannot write to standard output: {error.strerror}") from error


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
