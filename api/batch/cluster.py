"""A batch's documents, sent to the workers of a Dask cluster. Only the caller reads and writes files."""

import logging
from collections.abc import Generator, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any
from uuid import uuid4

from ..data.errors import ArglinkError
from .formats import Format
from .job import Job
from .remote import Source, work_elsewhere
from .task import Outcome, Task, lost

try:
    from distributed import Client, KilledWorker, as_completed
except ImportError as error:
    raise ArglinkError("a scheduler needs Dask: pip install 'dask[distributed]'") from error

log = logging.getLogger("arglink")
AHEAD = 2
"""Groups under way for each worker: it never waits for the next, and memory does not grow with the input."""


def on_cluster(
    address: str, job: Job, format: Format, groups: Iterable[list[Task]]
) -> Generator[tuple[Task, Outcome], None, None]:
    """Each task's outcome, as it arrives. Dask gives the work of a lost worker to another."""
    if not isinstance(job.wanted, str | Path):
        raise ArglinkError("with a scheduler, give the model as a name or a folder, for the workers to load")
    try:
        client = Client(address, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ArglinkError(f"cannot reach the Dask scheduler at {address}: {error}") from error
    with client:
        if not _ask(client.nthreads):
            log.warning("the scheduler at %s has no workers yet; waiting for them", address)
        running: dict[str, list[Task]] = {}
        arrivals = as_completed(loop=client.loop)
        for group in groups:
            items = [task.item for task in group]
            call = partial(work_elsewhere, Source.of(job, job.wanted), job.settings, format, items)
            key = f"arglink-{uuid4().hex}"
            arrivals.add(_ask(partial(client.submit, call, key=key)))
            running[key] = group
            while len(running) >= AHEAD * max(len(_ask(client.nthreads)), 1):
                yield from _collect(next(arrivals), running)
        while running:
            yield from _collect(next(arrivals), running)


def _ask(call: Any) -> Any:
    try:
        return call()
    except (ArglinkError, KilledWorker):
        raise
    except Exception as error:  # Dask passes on whatever went wrong in a worker or on the way to it
        raise ArglinkError(
            f"the Dask cluster failed: {type(error).__name__}: {error}; finished documents are kept"
        ) from error


def _collect(future: Any, running: dict[str, list[Task]]) -> Iterator[tuple[Task, Outcome]]:
    group = running.pop(future.key)
    try:
        return zip(group, _ask(future.result))
    except KilledWorker:
        return zip(group, lost(group))
    finally:
        future.release()
