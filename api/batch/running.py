"""Running a model over a stream of documents, into a folder, so that a second run goes on where one stopped."""

import logging
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path

from ..data.errors import ArglinkError
from ..data.files import digest
from ..data.formats.item import Item
from ..data.groups import in_groups
from ..data.inputs.seen import distinct
from ..data.progress import track
from ..ensemble.settings import Settings
from .capacity import check_workers, choose_workers
from .formats import Format
from .job import Job
from .keys import first_release_keys, read_as_in_first_release, result_key
from .results_folder import ResultsFolder, open_folder
from .stored import Stored, read_each
from .task import Outcome, Task, render, work

log = logging.getLogger("arglink")


@dataclass
class Summary:
    """How a batch went. Skipped documents already had their results."""

    done: int = 0
    skipped: int = 0
    failures: list[tuple[str, str]] = field(default_factory=list)
    """The id and the cause of each."""

    @property
    def failed(self) -> int:
        """How many documents failed."""
        return len(self.failures)


def run_batch(
    job: Job,
    items: Iterable[Item],
    out: Path,
    format: Format,
    scheduler: str | None,
    total: int | None = None,
    workers: int | None = 1,
) -> Summary:
    """Link the documents that have no current results in `out`, and write theirs. No `workers` chooses them."""
    check_workers(workers, scheduler)
    summary = Summary()
    with open_folder(out, format) as folder:
        if workers is None and not scheduler:
            workers, items = choose_workers(job, items)
        tasks = _tasks(job, track(distinct(items), "documents", total), folder, summary)
        groups = in_groups(tasks, lambda task: job.share(task.item), 1)
        if scheduler:
            from .cluster import on_cluster

            outcomes = on_cluster(scheduler, job, format, groups)
        elif workers and workers > 1:
            from .workers import in_processes

            outcomes = in_processes(workers, job, format, groups)
        else:
            outcomes = _here(job, format, groups)
        with closing(outcomes):
            for task, outcome in outcomes:
                if isinstance(outcome, ArglinkError):
                    _fail(summary, task.item, str(outcome))
                else:
                    folder.write(task.name, task.key, task.item, outcome)
                    summary.done += 1
    return summary


def convert(documents: Sequence[Stored], settings: Settings, out: Path, format: Format) -> Summary:
    """Write stored results into another folder, in a format. No model runs."""
    if any(folder.resolve() == out.resolve() for folder in {stored.folder for stored in documents}):
        raise ArglinkError(f"{out}: is both the input and the output; give the results their own folder")
    summary = Summary()
    with open_folder(out, format) as folder:
        for stored, found in read_each(documents):
            item, (name, _) = stored.item(found), folder.claim(stored.id)
            if isinstance(found, ArglinkError):
                _fail(summary, item, str(found))
                continue
            folder.use_model(stored.record["model"])
            key = digest(version("arglink"), stored.record["key"], settings)
            if folder.key(name) == key:
                summary.skipped += 1
            elif obstacle := folder.clear(name, item):
                _fail(summary, item, f"{item.place}: {obstacle}")
            else:
                folder.write(name, key, item, render(found, format, settings))
                summary.done += 1
        if len({stored.record["model"] for stored in documents if stored.record}) > 1:
            folder.forget_model()
    return summary


def _here(
    job: Job, format: Format, groups: Iterable[list[Task]]
) -> Generator[tuple[Task, Outcome], None, None]:
    for group in groups:
        yield from zip(group, work(job, format, [task.item for task in group]))


def _tasks(job: Job, items: Iterable[Item], folder: ResultsFolder, summary: Summary) -> Iterator[Task]:
    """The documents that need the model. Results that no longer hold are removed on the way."""
    release = version("arglink")
    for item in items:
        name, first = folder.claim(item.id)
        if isinstance(item.content, ArglinkError):
            if first:
                folder.clear(name, item)
            _fail(summary, item, str(item.content))
            continue
        folder.use_model(job.model.signature)
        key, stored = result_key(release, folder.model, job.settings, item), folder.key(name)
        if stored == key or (
            stored
            and stored in first_release_keys(folder.model, job.settings, item)
            and (folder.format.edited or read_as_in_first_release(item))
        ):
            summary.skipped += 1
        elif obstacle := folder.clear(name, item):
            _fail(summary, item, f"{item.place}: {obstacle}")
        else:
            yield Task(item, name, key)


def _fail(summary: Summary, item: Item, cause: str) -> None:
    log.error("%s", cause)
    summary.failures.append((item.id, cause))
