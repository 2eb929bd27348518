"""What another process needs to do a job's work."""

import logging
import threading
from collections.abc import Sequence
from functools import lru_cache
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from ..data.errors import ArglinkError
from ..data.formats.item import Item
from ..ensemble.parts import MODELS
from ..ensemble.plugins import plugin_names
from ..ensemble.settings import Settings
from .formats import Format
from .job import Job
from .task import Outcome, work

if TYPE_CHECKING:
    from ..ensemble.linker import Linker

log = logging.getLogger("arglink")
_one_at_a_time = threading.Lock()


class Source(NamedTuple):
    """How to load a job's model anywhere. Paths are absolute, since workers have their own working folders."""

    model: str | Path
    plugins: tuple[str, ...]
    device: str
    precision: str
    expected: tuple[str, str]
    """The model's signature and arglink's version."""

    @classmethod
    def of(cls, job: Job, name: str | Path) -> "Source":
        model = name if name in MODELS or not Path(name).is_dir() else Path(name).resolve()
        expected = job.model.signature, version("arglink")
        return cls(model, plugin_names(job.plugins), job.device, job.model.precision, expected)


def work_elsewhere(
    source: Source, settings: Settings, format: Format, items: Sequence[Item]
) -> list[Outcome]:
    with _one_at_a_time:
        return work(Job(_load(source), source.device, settings), format, items)


@lru_cache(maxsize=1)
def _load(source: Source) -> "Linker":
    disabled, log.disabled = log.disabled, True  # the caller loaded it too, and gave its warnings
    try:
        model = Job(source.model, source.device, Settings(), source.plugins, source.precision).model
    finally:
        log.disabled = disabled
    if (found := (model.signature, version("arglink"))) != source.expected:
        raise ArglinkError(
            "a worker has the model {} in arglink {}, but this run has {} in {}".format(
                *found, *source.expected
            )
        )
    return model
