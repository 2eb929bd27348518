"""How many processes a batch is worth."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path

from ..data.errors import ArglinkError
from ..data.formats.item import Item
from .job import Job

WORTHWHILE = 10_000
"""The characters that repay the start of one worker."""
GIGABYTES = 2
"""Of memory, for each worker and each of its encoders."""


def check_workers(workers: int | None, scheduler: str | None) -> None:
    if workers is not None and workers < 1:
        raise ArglinkError(f"the number of workers is 1 or more, and not {workers}")
    if scheduler and workers not in (None, 1):
        raise ArglinkError("give either a scheduler, which has its own workers, or a number of workers")


def choose_workers(job: Job, items: Iterable[Item]) -> tuple[int, Iterator[Item]]:
    """One for each core, as far as the work and the memory go; and the items, of which it has read the first."""
    from joblib import cpu_count

    rest, first, sizes = iter(items), [], []
    if job.device != "cpu" or not isinstance(job.wanted, str | Path):
        return 1, rest
    most = cpu_count(only_physical_cores=True)
    for item in rest:
        first.append(item)
        sizes.append(0 if isinstance(item.content, ArglinkError) else min(len(item.content.text), WORTHWHILE))
        if sum(sizes) >= most * WORTHWHILE or len(first) >= most * 1000:
            break
    count = min(most, sum(sizes) // WORTHWHILE)
    if count > 1:
        count = min(count, int(_gigabytes() / (GIGABYTES * len(job.model.parts.design.encoders))))
    return max(count, 1), chain(first, rest)


def _gigabytes() -> float:
    """The memory that is free, within a container's limit if there is one."""
    import psutil

    free = psutil.virtual_memory().available
    with suppress(OSError, ValueError):
        free = min(free, int(Path("/sys/fs/cgroup/memory.max").read_text()))
    return free / 1e9
