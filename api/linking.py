"""Linking users' files."""

import logging
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from .data.errors import ArglinkError
from .data.inputs import Inputs, read_inputs
from .data.source import Source
from .job import Job, Settings, lower_names
from .seen import distinct

if TYPE_CHECKING:
    from .ensemble.links import Link
    from .ensemble.model import Model

log = logging.getLogger("arglink")


class Result(NamedTuple):
    """One document's links or, if it failed, none and the cause."""

    document: str
    links: "list[Link]"
    error: str | None = None


def link_each(
    inputs: Inputs,
    *,
    model: "str | Path | Model" = "default",
    device: str = "cpu",
    input_format: str | None = None,
    all: bool = False,
    threshold: float | None = None,
    corpus: str = "",
    predicates: Iterable[str] = (),
    roles: Iterable[str] = (),
) -> Iterator[Result]:
    """The result for each document of some files or folders, one at a time. A failure is also logged."""
    job = Job(model, device, Settings(all, threshold, corpus, lower_names(predicates), lower_names(roles)))
    return (_result(job, source) for source in distinct(read_inputs(inputs, input_format)))


def _result(job: Job, source: Source) -> Result:
    outcome = job.run(source)
    if isinstance(outcome, ArglinkError):
        log.error("%s", outcome)
        return Result(source.id, [], str(outcome))
    return Result(source.id, outcome[1])
