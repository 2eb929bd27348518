"""Linking users' files."""

import logging
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from .batch.formats import FORMATS
from .batch.job import Job, Linked
from .batch.running import Summary, convert, run_batch
from .batch.stored import Stored, read_each, stored_results
from .data.errors import ArglinkError
from .data.formats.item import Item
from .data.groups import in_groups
from .data.inputs.finding import Inputs, read_inputs
from .data.inputs.options import InputOptions
from .data.inputs.seen import distinct
from .ensemble.rolesets import noting_rolesets, warn_of_roles
from .ensemble.settings import Settings, Threshold, as_threshold, lower_names

if TYPE_CHECKING:
    from .ensemble.findings import Findings
    from .ensemble.linker import Linker
    from .ensemble.links import Link
    from .ensemble.plugins import PluginNames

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
    precision: str = "auto",
    input_format: str | None = None,
    text_column: str = "",
    id_column: str = "",
    transcript: bool = False,
    all: bool = False,
    threshold: Threshold = None,
    corpus: str = "",
    predicates: Iterable[str] = (),
    roles: Iterable[str] = (),
    plugins: "PluginNames" = (),
) -> Iterator[Result]:
    """Link the documents of files or folders, in order, as they are asked for.

    Args:
        inputs: One or more files or folders; "-" is standard input. Folders of results are read back, with no model.
        model: A model or a baseline: its name, its folder, or itself.
        device: Where the networks run, such as "cuda".
        precision: As for `load`.
        input_format: The format of every file, such as "text" or "conllu". By default, its suffix decides.
        text_column, id_column: In a CSV or TSV file, the columns with each document's text and name.
        transcript: Read text as turns, each line starting with its speaker and a colon.
        all: Also give the roles that are left unlinked.
        threshold: The least probability of a link, or "precise". By default, the model's own.
        corpus: A corpus that the model was trained on, whose own weights and threshold to use.
        predicates: Keep only the links of these words or rolesets.
        roles: Keep only these roles, such as "arg0", "agent" or "seller".
        plugins: The plug-ins that the model was trained with, as for `load`.

    Returns:
        Each document's result, when it is asked for. A document that fails is logged, and has an `error`.

    Example:
        for result in arglink.link_each("examples/story.txt", roles=["arg0"]):
            print(result.document, len(result.links))
    """
    settings = Settings(all, as_threshold(threshold), corpus, lower_names(predicates), lower_names(roles))
    warn_of_roles(settings.roles)
    job, options = (
        Job(model, device, settings, plugins, precision),
        InputOptions(input_format, text_column, id_column, transcript),
    )
    if (stored := stored_results(inputs, job, options)) is not None:
        return (_stored_result(settings, *pair) for pair in read_each(stored))
    items = read_inputs(inputs, options)
    groups = in_groups(distinct(_checked(job, items)), job.share, 1)
    return (_result(*pair) for group in groups for pair in zip(group, job.run(group)))


def link_files(
    inputs: Inputs,
    out: str | Path,
    *,
    format: str = "jsonl",
    model: "str | Path | Linker" = "default",
    device: str = "cpu",
    precision: str = "auto",
    input_format: str | None = None,
    text_column: str = "",
    id_column: str = "",
    transcript: bool = False,
    all: bool = False,
    threshold: Threshold = None,
    corpus: str = "",
    predicates: Iterable[str] = (),
    roles: Iterable[str] = (),
    scheduler: str | None = None,
    workers: int | None = 1,
    plugins: "PluginNames" = (),
) -> Summary:
    """Write each document's links into a folder. A second run skips those with the same model, options and input.

    Args:
        inputs: One or more files or folders. Folders of results are written anew, with no model.
        out: The folder of results.
        format: That of each document's file, such as "jsonl", "csv", "parquet" or "brat".
        model, device, precision, input_format, text_column, id_column, transcript: As for `link_each`.
        all, threshold, corpus, predicates, roles, plugins: As for `link_each`.
        scheduler: The address of a Dask scheduler, whose workers then do the linking.
        workers: So many processes of this machine do it. None is one for each core, as far as work and memory go.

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
    settings = Settings(all, as_threshold(threshold), corpus, lower_names(predicates), lower_names(roles))
    warn_of_roles(settings.roles)
    job, options = (
        Job(model, device, settings, plugins, precision),
        InputOptions(input_format, text_column, id_column, transcript),
    )
    if (stored := stored_results(inputs, job, options)) is not None:
        if scheduler:
            raise ArglinkError("a folder of results needs no model, and so takes no scheduler")
        return convert(stored, settings, Path(out), FORMATS[format])
    items = read_inputs(inputs, options, out=Path(out))
    return run_batch(job, _checked(job, items), Path(out), FORMATS[format], scheduler, workers=workers)


def _checked(job: Job, items: Iterable[Item]) -> Iterator[Item]:
    return noting_rolesets(items, (name for name in job.settings.predicates if re.search(r"\.\d+$", name)))


def _result(item: Item, outcome: Linked | ArglinkError) -> Result:
    if isinstance(outcome, ArglinkError):
        log.error("%s", outcome)
        return Result(item.id, [], str(outcome))
    return Result(item.id, outcome[1])


def _stored_result(settings: Settings, stored: Stored, found: "Findings | ArglinkError") -> Result:
    if isinstance(found, ArglinkError):
        log.error("%s", found)
        return Result(stored.id, [], str(found))
    return Result(stored.id, list(filter(settings.keeps, found.links)))
