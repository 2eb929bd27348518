"""What to do with each document, and with which model."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from ..data.document import Document
from ..data.errors import ArglinkError
from ..data.formats.item import Item, Text
from ..data.inputs.documents import to_document
from ..ensemble.settings import Settings
from .garbage import loading

if TYPE_CHECKING:
    from ..ensemble.findings import Findings
    from ..ensemble.linker import Linker
    from ..ensemble.links import Link
    from ..ensemble.plugins import PluginNames

T = TypeVar("T")
Linked = tuple[Document, list["Link"]]
SHORT, GROUP, OVERHEAD = 1000, 4000, 50
"""In characters: the longest document that is linked with others, a group's size, and what each document adds."""


class Job:
    """Links documents with one model and settings. It loads the model late, so that bad input is refused at once."""

    def __init__(
        self,
        model: "str | Path | Linker",
        device: str,
        settings: Settings,
        plugins: "PluginNames" = (),
        precision: str = "auto",
    ) -> None:
        self.wanted, self.device, self.settings, self.plugins = model, device, settings, plugins
        self.precision, self._ready = precision, False

    @cached_property
    def model(self) -> "Linker":
        with loading():
            from .. import models

            given: dict[str, Any] = {"plugins": self.plugins} if self.plugins else {}
            given |= {"precision": self.precision} if self.precision != "auto" else {}
            named = self.wanted
            model = (
                models.load(named, device=self.device, **given)
                if given or isinstance(named, str | Path)
                else named
            )
        if self.settings.corpus:
            model.check_corpus(self.settings.corpus)
        return model

    def share(self, item: Item) -> float:
        """How much of a group a document takes. One from a stream is never kept waiting for the next."""
        content = item.content
        if isinstance(content, ArglinkError) or len(content.text) > SHORT or not item.file:
            return 1
        return (len(content.text) + OVERHEAD) / GROUP if self.model.gains_from_groups else 1

    def run(self, items: Sequence[Item]) -> "list[Linked | ArglinkError]":
        """Link documents. One's own error is returned; the model's, which would stop every document, is raised."""

        def links(documents: list[Document]) -> list[Linked]:
            return list(zip(documents, self.model.decide_each(documents, self.settings)))

        return self._attempt(items, links, lambda document: (document, []))

    def examine(self, items: Sequence[Item]) -> "list[Findings | ArglinkError]":
        """What the model finds about the predicates and roles asked for, linked or not. Errors are as for `run`."""
        from ..ensemble.findings import Findings

        return self._attempt(items, lambda some: self.model.examine_each(some, self.settings), Findings.empty)

    def _attempt(
        self, items: Sequence[Item], work: Callable[[list[Document]], list[T]], blank: Callable[[Document], T]
    ) -> list[T | ArglinkError]:
        outcomes: dict[int, T | ArglinkError] = {}
        for place, item in enumerate(items):
            content = item.content
            if isinstance(content, ArglinkError):
                outcomes[place] = content
            elif not content.text.strip() and not (isinstance(content, Text) and content.targets):
                self.model  # noqa: B018  a model that cannot be loaded is reported even so
                outcomes[place] = blank(Document(item.id, content.text, (), (), meta=item.meta))
        if left := [place for place in range(len(items)) if place not in outcomes]:
            self._get_ready()
            outcomes |= zip(left, self._together([items[place] for place in left], work))
        return [outcomes[place] for place in range(len(items))]

    def _together(
        self, items: Sequence[Item], work: Callable[[list[Document]], list[T]]
    ) -> Sequence[T | ArglinkError]:
        """If a group fails, each of its documents is tried alone."""
        try:
            documents = (to_document(item, self.model.read) for item in items)
            return work([replace(one, corpus=self.settings.corpus or one.corpus) for one in documents])
        except ArglinkError as error:
            cause = str(error)
        except Exception as error:  # such as running out of memory: the other documents must still go on
            from ..ensemble.plugins import blame

            cause = f"the model failed on it: {blame(error) or f'{type(error).__name__}: {error}'}"
        if len(items) == 1:
            return [ArglinkError(f"{items[0].place}: {cause}")]
        return [self._together([item], work)[0] for item in items]

    def _get_ready(self) -> None:
        if not self._ready:
            with loading():
                self.model.read("")  # loads the encoder onto its device
            self._ready = True
