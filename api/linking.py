"""Linking users' files."""

import logging
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from .batch.formats import FORMATS
from .batch.job import Job, Settings, lower_names
from .batch.running import Summary, run_batch
from .data.errors import ArglinkError
from .data.formats.item import Item
from .data.inputs.finding import Inputs, read_inputs
from .data.inputs.options import InputOptions
from .data.inputs.seen import distinct

if TYPE_CHECKING:
    from .ensemble.linker import Linker
    from .ensemble.links import Link

log = logging.getLogger("arglink")


class Result(NamedTuple):
    """One document's links or, if it failed, none and the cause."""

    document: str
    links: "list[Link]"
    error: str | None = None


def link_each(
    inputs: Inputs,
    *,
    model: "str | Path | Linker" = "default",
    device: str = "cpu",
    input_format: str | None = None,
    text_column: str = "",
    id_column: str = "",
    transcript: bool = False,
    all: bool = False,
    threshold: float | None = None,
    corpus: str = "",
    predicates: Iterable[str] = (),
    roles: Iterable[str] = (),
) -> Iterator[Result]:
    """The result for each document of some files or folders, one at a time. A failure is also logged."""
    job = Job(model, device, Settings(all, threshold, corpus, lower_names(predicates), lower_names(roles)))
    items = read_inputs(inputs, InputOptions(input_format, text_column, id_column, transcript))
    return (_result(job, item) for item in distinct(items))


def link_files(
    inputs: Inputs,
    out: str | Path,
    *,
    format: str = "jsonl",
    model: "str | Path | Linker" = "default",
    device: str = "cpu",
    input_format: str | None = None,
    text_column: str = "",
    id_column: str = "",
    transcript: bool = False,
    all: bool = False,
    threshold: float | None = None,
    corpus: str = "",
    predicates: Iterable[str] = (),
    roles: Iterable[str] = (),
    scheduler: str | None = None,
) -> Summary:
    """Write each document's links into the folder `out`, unless they are there from this model and input."""
    if format not in FORMATS:
        raise ArglinkError(f"a folder of results takes the format {', '.join(FORMATS)}, and not {format!r}")
    if Path(out).suffix in (".jsonl", ".csv") and not Path(out).is_dir():
        raise ArglinkError(f"{out}: the output is a folder; for one file, redirect standard output")
    all = all or format == "brat"  # a corpus needs the roles that have no filler too
    job = Job(model, device, Settings(all, threshold, corpus, lower_names(predicates), lower_names(roles)))
    items = read_inputs(inputs, InputOptions(input_format, text_column, id_column, transcript), out=Path(out))
    return run_batch(job, items, Path(out), FORMATS[format], scheduler)


def _result(job: Job, item: Item) -> Result:
    outcome = job.run(item)
    if isinstance(outcome, ArglinkError):
        log.error("%s", outcome)
        return Result(item.id, [], str(outcome))
    return Result(item.id, outcome[1])
