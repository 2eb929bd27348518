"""Linking users' files."""

import logging
import re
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
from .ensemble.rolesets import noting_rolesets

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
    """Link the documents of files or folders, one at a time.

    Args:
        inputs: One or more files or folders; "-" is standard input.
        model: A model or a baseline: its name, its folder, or itself.
        device: Where the networks run, such as "cuda".
        input_format: The format of every file, such as "text" or "conllu". By default, its suffix decides.
        text_column, id_column: In a CSV or TSV file, the columns with each document's text and name.
        transcript: Read text as turns, each line starting with its speaker and a colon.
        all: Also give the roles that are left unlinked.
        threshold: The least probability of a link. By default, the model's own.
        corpus: A corpus that the model was trained on, whose own weights and threshold to use.
        predicates: Keep only the links of these words or rolesets.
        roles: Keep only these roles, such as "arg0" or "agent".

    Returns:
        Each document's result, when it is asked for. A document that fails is logged, and has an `error`.

    Example:
        for result in arglink.link_each("examples/story.txt", roles=["arg0"]):
            print(result.document, len(result.links))
    """
    job = Job(model, device, Settings(all, threshold, corpus, lower_names(predicates), lower_names(roles)))
    items = read_inputs(inputs, InputOptions(input_format, text_column, id_column, transcript))
    return (_result(job, item) for item in distinct(_checked(job, items)))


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
    """Write each document's links into a folder. A second run skips those with the same model, options and input.

    Args:
        inputs: One or more files or folders.
        out: The folder of results.
        format: That of each document's file, such as "jsonl", "csv", "parquet" or "brat".
        model, device, input_format, text_column, id_column, transcript: As for `link_each`.
        all, threshold, corpus, predicates, roles: As for `link_each`.
        scheduler: The address of a Dask scheduler, whose workers then do the linking.

    Returns:
        How many documents were done and skipped, and those that failed.

    Example:
        summary = arglink.link_files("examples/story.txt", "links", format="csv")
    """
    if format not in FORMATS:
        raise ArglinkError(f"a folder of results takes the format {', '.join(FORMATS)}, and not {format!r}")
    if Path(out).suffix in (".jsonl", ".csv") and not Path(out).is_dir():
        raise ArglinkError(f"{out}: the output is a folder; for one file, redirect standard output")
    all = all or format == "brat"  # a corpus needs the roles that have no filler too
    job = Job(model, device, Settings(all, threshold, corpus, lower_names(predicates), lower_names(roles)))
    items = read_inputs(inputs, InputOptions(input_format, text_column, id_column, transcript), out=Path(out))
    return run_batch(job, _checked(job, items), Path(out), FORMATS[format], scheduler)


def _checked(job: Job, items: Iterable[Item]) -> Iterator[Item]:
    return noting_rolesets(items, (name for name in job.settings.predicates if re.search(r"\.\d+$", name)))


def _result(job: Job, item: Item) -> Result:
    outcome = job.run(item)
    if isinstance(outcome, ArglinkError):
        log.error("%s", outcome)
        return Result(item.id, [], str(outcome))
    return Result(item.id, outcome[1])
