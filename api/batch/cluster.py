"""A batch's documents, sent to the workers of a Dask cluster. Only the caller reads and writes files."""

import logging
import threading
from collections.abc import Generator, Iterable
from functools import lru_cache, partial
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any
from uuid import uuid4

from ..data.errors import ArglinkError
from ..data.formats.item import Item
from ..ensemble.plugins import plugin_names
from .formats import Format
from .job import Job, Settings
from .task import Outcome, Task, work

try:
    from distributed import Client, KilledWorker, as_completed
except ImportError as error:
    raise ArglinkError("a scheduler needs Dask: pip install 'dask[distributed]'") from error

if TYPE_CHECKING:
    from ..ensemble.linker import Linker

log = logging.getLogger("arglink")
AHEAD = 2
"""Documents under way for each worker: it never waits for the next, and memory does not grow with the input."""
_one_at_a_time = threading.Lock()


def on_cluster(
    address: str, job: Job, format: Format, tasks: Iterable[Task]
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
        running: dict[str, Task] = {}
        arrivals = as_completed(loop=client.loop)
        model, plugins = _portable(job.wanted), plugin_names(job.plugins)
        for task in tasks:
            expected = job.model.signature, version("arglink")
            call = partial(_on_worker, model, plugins, job.device, expected, job.settings, format, task.item)
            key = f"arglink-{uuid4().hex}"
            arrivals.add(_ask(partial(client.submit, call, key=key)))
            running[key] = task
            while len(running) >= AHEAD * max(len(_ask(client.nthreads)), 1):
                yield _collect(next(arrivals), running)
        while running:
            yield _collect(next(arrivals), running)


def _portable(model: str | Path) -> str | Path:
    """The model's name, or its folder as an absolute path, since workers have their own working folders."""
    from ..ensemble.parts import MODELS

    return model if model in MODELS or not Path(model).is_dir() else Path(model).resolve()


def _ask(call: Any) -> Any:
    try:
        return call()
    except (ArglinkError, KilledWorker):
        raise
    except Exception as error:  # Dask passes on whatever went wrong in a worker or on the way to it
        raise ArglinkError(
            f"the Dask cluster failed: {type(error).__name__}: {error}; finished documents are kept"
        ) from error


def _collect(future: Any, running: dict[str, Task]) -> tuple[Task, Outcome]:
    task = running.pop(future.key)
    try:
        return task, _ask(future.result)
    except KilledWorker:
        return task, ArglinkError(f"{task.item.place}: every worker that took it died, perhaps out of memory")
    finally:
        future.release()


def _on_worker(
    model: str | Path,
    plugins: tuple[str, ...],
    device: str,
    expected: tuple[str, str],
    settings: Settings,
    format: Format,
    item: Item,
) -> Outcome:
    with _one_at_a_time:
        return work(Job(_load(model, plugins, device, expected), device, settings), format, item)


@lru_cache(maxsize=1)
def _load(name: str | Path, plugins: tuple[str, ...], device: str, expected: tuple[str, str]) -> "Linker":
    model = Job(name, device, Settings(), plugins).model
    if (found := (model.signature, version("arglink"))) != expected:
        raise ArglinkError(
            "a worker has the model {} in arglink {}, but this run has {} in {}".format(*found, *expected)
        )
    return model
