"""`arglink link` and `predict`."""

import shutil
import sys
from collections.abc import Iterable
from dataclasses import asdict
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ..data.errors import ArglinkError
from ..data.inputs.options import InputOptions
from ..data.progress import track
from ..ensemble.settings import as_threshold
from .inputs import InputsArgument, reads_documents
from .options import DeviceOption, ModelOption, PluginOption, PrecisionOption

if TYPE_CHECKING:
    from ..batch.running import Summary
    from ..linking import Result

UNWRAPPED = 1000
"""The width of a table that goes to a file or a pipe."""


class Format(StrEnum):
    TABLE = "table"
    JSONL = "jsonl"
    CSV = "csv"
    PARQUET = "parquet"
    BRAT = "brat"


ThresholdOption = Annotated[
    str | None, typer.Option(help="The least probability of a link, or precise; by default, the model's own.")
]
CorpusOption = Annotated[str, typer.Option(help="Add the weights that the model learned for this corpus.")]
WorkersOption = Annotated[
    int | None, typer.Option(min=1, help="Processes, with --out. By default one for each core, if that pays.")
]
SchedulerOption = Annotated[str | None, typer.Option(help="The address of a Dask scheduler to run on.")]


@reads_documents
def link(
    inputs: InputsArgument,
    reading: InputOptions,
    format: Annotated[Format | None, typer.Option(help="By default table, or jsonl with --out.")] = None,
    out: Annotated[
        Path | None, typer.Option(help="A folder for each document's links. A second run resumes.")
    ] = None,
    all: Annotated[bool, typer.Option("--all", help="Add the roles that are left unlinked.")] = False,
    threshold: ThresholdOption = None,
    predicate: Annotated[
        list[str] | None, typer.Option(help="Keep only this word or roleset. Repeatable.")
    ] = None,
    role: Annotated[
        list[str] | None, typer.Option(help="Keep only this role, such as arg0 or agent. Repeatable.")
    ] = None,
    corpus: CorpusOption = "",
    model: ModelOption = "default",
    device: DeviceOption = "cpu",
    precision: PrecisionOption = "auto",
    workers: WorkersOption = None,
    scheduler: SchedulerOption = None,
    plugin: PluginOption = None,
) -> None:
    """Find and link the unstated roles in your own documents, or write a folder of results anew."""
    from .. import linking

    options: dict[str, Any] = {
        "model": model, "device": device, "all": all, "plugins": plugin or (), **asdict(reading),
        "precision": precision, "threshold": as_threshold(threshold), "corpus": corpus,
        "predicates": predicate or (), "roles": role or (),
    }  # fmt: skip
    if out:
        stored = (format or Format.JSONL).value
        report(
            linking.link_files(inputs, out, format=stored, scheduler=scheduler, workers=workers, **options)
        )
    elif workers and workers > 1:
        raise ArglinkError("--workers needs --out FOLDER")
    elif scheduler or format in (Format.PARQUET, Format.BRAT):
        raise ArglinkError(f"{'--scheduler' if scheduler else f'--format {format}'} needs --out FOLDER")
    else:
        _print_links(linking.link_each(inputs, **options), format or Format.TABLE)


def predict(
    folder: Annotated[Path, typer.Argument(metavar="CORPUS", help="A folder …/data/<split>/<corpus>.")],
    out: Annotated[Path, typer.Option(help="The folder for <doc>.predicted.json. A second run resumes.")],
    model: ModelOption = "default",
    always_link: Annotated[
        bool, typer.Option("--always-link", help="Never abstain, for link-only scoring.")
    ] = False,
    threshold: ThresholdOption = None,
    corpus: CorpusOption = "",
    device: DeviceOption = "cpu",
    precision: PrecisionOption = "auto",
    workers: WorkersOption = None,
    scheduler: SchedulerOption = None,
    plugin: PluginOption = None,
) -> None:
    """Link the roles that a corpus lists."""
    from .. import prediction

    summary = prediction.predict(
        folder, out, model=model, device=device, always_link=always_link, threshold=as_threshold(threshold),
        precision=precision, workers=workers,        weights_of=corpus, scheduler=scheduler, plugins=plugin or (),
    )  # fmt: skip
    report(summary)


def report(summary: "Summary") -> None:
    _count(summary.done, summary.failed, summary.skipped)
    raise typer.Exit(int(summary.failed > 0))


def _count(done: int, failed: int, skipped: int = 0) -> None:
    typer.echo(f"arglink: {done} done, {failed} failed, {skipped} skipped", err=True)


def _print_links(results: Iterable["Result"], format: Format) -> None:
    width = max(shutil.get_terminal_size().columns, 60) if sys.stdout.isatty() else UNWRAPPED
    done = failed = found = 0
    for result in results if sys.stdout.isatty() else track(results, "documents"):
        if result.error:
            failed += 1
            continue
        from ..batch import outputs

        if format == Format.TABLE:
            _write(b"\n" * bool(found and result.links) + outputs.to_table(result.links, width))
        elif format == Format.CSV:
            _write((b"" if done else outputs.CSV_HEADER) + outputs.to_csv(result.links))
        else:
            _write(outputs.to_jsonl(result.links))
        done, found = done + 1, found + len(result.links)
    if format == Format.CSV and not done + failed:
        from ..batch.outputs import CSV_HEADER

        _write(CSV_HEADER)
    if format == Format.TABLE and done and not found:
        typer.echo("arglink: no links", err=True)
    if done + failed > 1:
        _count(done, failed)
    raise typer.Exit(int(failed > 0))


def _write(content: bytes) -> None:
    sys.stdout.buffer.write(content)
    sys.stdout.buffer.flush()
