"""The work on a batch's documents, whether it is done here or in another process."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from ..data.errors import ArglinkError
from ..data.formats.item import Item
from ..ensemble.settings import Settings
from .formats import Format
from .job import Job
from .results_folder import FINDINGS

if TYPE_CHECKING:
    from ..ensemble.findings import Findings

Outcome = dict[str, bytes] | ArglinkError
"""The content of each result file, by its suffix; or why the document failed."""


class Task(NamedTuple):
    item: Item
    name: str
    key: str


def work(job: Job, format: Format, items: Sequence[Item]) -> list[Outcome]:
    if format.corpus_names:
        return [
            linked if isinstance(linked, ArglinkError) else dict(zip(format.suffixes, format.render(*linked)))
            for linked in job.run(items)
        ]
    return [
        found if isinstance(found, ArglinkError) else render(found, format, job.settings)
        for found in job.examine(items)
    ]


def lost(group: Sequence[Task]) -> list[Outcome]:
    cause = "every worker that took it died, perhaps out of memory"
    return [ArglinkError(f"{task.item.place}: {cause}") for task in group]


def render(found: "Findings", format: Format, settings: Settings) -> dict[str, bytes]:
    contents = format.render(found.document, list(filter(settings.keeps, found.links)))
    return {FINDINGS: found.to_bytes(), **dict(zip(format.suffixes, contents))}
