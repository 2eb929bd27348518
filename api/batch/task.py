"""One document's work in a batch, whether it is done here or on a cluster."""

from typing import TYPE_CHECKING, NamedTuple

from ..data.errors import ArglinkError
from ..data.formats.item import Item
from .formats import Format
from .job import Job, Settings
from .results_folder import FINDINGS

if TYPE_CHECKING:
    from ..ensemble.findings import Findings

Outcome = dict[str, bytes] | ArglinkError
"""The content of each result file, by its suffix; or why the document failed."""


class Task(NamedTuple):
    item: Item
    name: str
    key: str


def work(job: Job, format: Format, item: Item) -> Outcome:
    if not format.corpus_names:
        found = job.examine(item)
        return found if isinstance(found, ArglinkError) else render(found, format, job.settings)
    linked = job.run(item)
    return linked if isinstance(linked, ArglinkError) else dict(zip(format.suffixes, format.render(*linked)))


def render(found: "Findings", format: Format, settings: Settings) -> dict[str, bytes]:
    contents = format.render(found.document, list(filter(settings.keeps, found.links)))
    return {FINDINGS: found.to_bytes(), **dict(zip(format.suffixes, contents))}
