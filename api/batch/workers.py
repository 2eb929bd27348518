"""A batch's documents, shared among processes of this machine. Only the caller reads and writes files.

The processes are started afresh, and do not run the caller's script again, so that needs no `__main__` guard.
"""

import os
import signal
import threading
import time
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from functools import partial
from pathlib import Path

from joblib.externals.loky import BrokenProcessPool, ProcessPoolExecutor, cpu_count

from ..data.errors import ArglinkError
from ..data.formats.item import Item
from .formats import Format
from .garbage import own_process
from .job import Job
from .remote import Source, work_elsewhere
from .task import Outcome, Task, lost

Work = Callable[[Sequence[Item]], list[Outcome]]
ATTEMPTS = 2
THREADS = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS")


def in_processes(
    count: int, job: Job, format: Format, groups: Iterable[list[Task]]
) -> Generator[tuple[Task, Outcome], None, None]:
    """Each task's outcome, as it arrives. A worker starts when there is a group for it."""
    if not isinstance(job.wanted, str | Path):
        raise ArglinkError("with several workers, give the model as a name or a folder, for them to load")
    workers = [_Worker(max(cpu_count(only_physical_cores=True) // count, 1)) for _ in range(count)]
    try:
        for group in groups:
            call = partial(work_elsewhere, Source.of(job, job.wanted), job.settings, format)
            finished = [] if any(not worker.group for worker in workers) else _next_finished(workers)
            next(worker for worker in workers if not worker.group).start(call, group)
            yield from finished
        while any(worker.group for worker in workers):
            yield from _next_finished(workers)
    finally:
        for worker in workers:
            worker.stop()


class _Worker:
    """A pool of one process, so that if it dies, no other's work is lost."""

    future: Future[list[Outcome]]

    def __init__(self, threads: int) -> None:
        self.environment = {name: os.environ.get(name, str(threads)) for name in THREADS}
        self.pool: ProcessPoolExecutor | None = None
        self.group: list[Task] = []

    def start(self, call: Work, group: list[Task], attempt: int = 1) -> None:
        self.call, self.group, self.attempt = call, group, attempt
        self.pool = self.pool or ProcessPoolExecutor(
            1, initializer=_prepare, initargs=(os.getpid(),), env=self.environment
        )
        try:
            self.future = self.pool.submit(call, [task.item for task in group])
        except BrokenProcessPool:  # it died while it had nothing to do
            self.stop()
            self.start(call, group, attempt)

    def collect(self) -> list[tuple[Task, Outcome]]:
        """Nothing if the process died, and a new one is trying again."""
        try:
            outcomes = self.future.result()
        except BrokenProcessPool:
            self.stop()
            if self.attempt < ATTEMPTS:
                self.start(self.call, self.group, self.attempt + 1)
                return []
            outcomes = lost(self.group)
        group, self.group = self.group, []
        return list(zip(group, outcomes))

    def stop(self) -> None:
        if self.pool:
            self.pool.shutdown(kill_workers=True)  # it writes no file, so there is nothing to wait for
        self.pool = None


def _next_finished(workers: Sequence[_Worker]) -> list[tuple[Task, Outcome]]:
    while True:
        busy = {worker.future: worker for worker in workers if worker.group}
        if finished := busy[wait(busy, return_when=FIRST_COMPLETED).done.pop()].collect():
            return finished


def _prepare(caller: int) -> None:
    """Ctrl-C is for the caller to handle, and a worker ends when the caller does, even if that is killed."""

    def watch() -> None:
        while os.getppid() == caller:
            time.sleep(1)
        os._exit(1)

    own_process.set()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if os.name == "posix":
        threading.Thread(target=watch, daemon=True).start()
