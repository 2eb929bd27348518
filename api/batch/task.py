"""One document's work in a batch, whether it is done here or on a cluster."""

from typing import NamedTuple

from ..data.errors import ArglinkError
from ..data.formats.item import Item
from .formats import Format
from .job import Job

Outcome = dict[str, bytes] | ArglinkError
"""The content of each result file, by its suffix; or why the document failed."""


class Task(NamedTuple):
    item: Item
    name: str
    key: str


def work(job: Job, format: Format, item: Item) -> Outcome:
    outcome = job.run(item)
    return (
        outcome if isinstance(outcome, ArglinkError) else dict(zip(format.suffixes, format.render(*outcome)))
    )
