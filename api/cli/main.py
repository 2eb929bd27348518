"""The command line. Commands import what they need when they run, so that `--help` is quick."""

import atexit
import errno
import gc
import logging
import os
import sys
from importlib.metadata import version
from typing import Annotated

import typer

from ..batch.garbage import own_process
from ..data.errors import ArglinkError
from ..data.progress import show_progress
from . import (
    ablate,
    benchmark,
    data,
    diagnose,
    evaluate,
    experiments,
    explain,
    labels,
    link,
    msamr,
    study,
    training,
    weights,
)

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
app.command()(link.link)
app.command()(study.count)
app.command()(study.concordance)
app.command()(link.predict)
app.command()(evaluate.evaluate)
app.command()(evaluate.evaluate_raw)
app.command()(weights.weights)
app.command()(explain.explain)
app.command()(ablate.ablate)
app.command()(diagnose.diagnose)
app.command()(weights.constructions)
app.command()(training.train)
app.command()(training.crossval)
app.command()(experiments.compare)
app.command()(experiments.combine)
app.command()(training.pretrain)
app.command()(training.rebuild)
app.command()(benchmark.benchmark)
data.importing.command("brat")(labels.import_brat)
app.add_typer(data.app, name="data")
app.add_typer(labels.app, name="label")
app.add_typer(msamr.app, name="msamr")


def _print_version(asked: bool) -> None:
    if asked:
        typer.echo(f"arglink {version('arglink')}")
        raise typer.Exit


@app.callback()
def _options(
    context: typer.Context,
    verbose: Annotated[bool, typer.Option("--verbose", help="Log each step of training.")] = False,
    _: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Find the roles that predicates leave unsaid, link them to their fillers, and see why."""
    log, told = logging.getLogger("arglink"), set[str]()

    def is_news(record: logging.LogRecord) -> bool:
        """A command that reads a corpus twice gives each warning once."""
        if record.levelno != logging.WARNING:
            return True
        new = record.getMessage() not in told
        told.add(record.getMessage())
        return new

    log.setLevel(logging.INFO if verbose else logging.WARNING)
    log.addFilter(is_news)
    context.call_on_close(lambda: log.removeFilter(is_news))


def main() -> None:
    prefix = "\r\x1b[K" * sys.stderr.isatty() + "arglink: "  # a message takes the place of a progress bar
    logging.basicConfig(format=f"{prefix}%(message)s")
    own_process.set()
    atexit.register(gc.freeze)  # or Python ends by searching all of torch for garbage
    try:
        with show_progress():
            app()
    except ArglinkError as error:
        sys.exit(prefix + " ".join(str(error).splitlines()))
    except Exception as error:
        from ..ensemble.plugins import blame

        if fault := blame(error):
            sys.exit(prefix + " ".join(fault.splitlines()))
        full = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        if not isinstance(error, OSError) or error.filename or error.errno not in full:
            raise  # files are written by code that names them in an ArglinkError
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or the flush at exit fails again
        sys.exit(f"{prefix}cannot write to standard output: {error.strerror}")
