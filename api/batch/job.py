"""What to do with each document, and with which model."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from ..data.document import Document
from ..data.errors import ArglinkError
from ..data.formats.item import Item, Text
from ..data.inputs.documents import to_document

if TYPE_CHECKING:
    from ..ensemble.findings import Findings
    from ..ensemble.linker import Linker
    from ..ensemble.links import Link
    from ..ensemble.plugins import PluginNames

T = TypeVar("T")


@dataclass(frozen=True)
class Settings:
    """All that a result depends on, besides the document and the model."""

    all: bool = False
    threshold: float | None = None
    corpus: str = ""
    predicates: tuple[str, ...] = ()
    roles: tuple[str, ...] = ()
    always_link: bool = False

    def __post_init__(self) -> None:
        if self.threshold is not None and not 0 <= self.threshold <= 1:
            raise ArglinkError(f"the threshold is a probability, from 0 to 1, and not {self.threshold}")
        for role in self.roles:
            if not re.fullmatch(r"arg[0-9]|(?!arg[^u])[a-z][a-z -]+", role):
                raise ArglinkError(f"the role {role!r:.40} is not like arg0, nor a name like agent")

    def keeps(self, link: "Link") -> bool:
        names = (link.predicate.text.lower(), link.roleset, link.roleset.rpartition(".")[0])
        roles = (link.role, link.role_name, link.element)
        return (
            (self.all or link.filler is not None)
            and (not self.predicates or any(name in self.predicates for name in names))
            and (not self.roles or any(name in self.roles for name in roles))
        )


def lower_names(names: str | Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted({name.lower() for name in ([names] if isinstance(names, str) else names)}))


class Job:
    """Links documents with one model and settings. It loads the model late, so that bad input is refused at once."""

    def __init__(
        self, model: "str | Path | Linker", device: str, settings: Settings, plugins: "PluginNames" = ()
    ) -> None:
        self.wanted, self.device, self.settings, self.plugins = model, device, settings, plugins
        self._ready = False

    @cached_property
    def model(self) -> "Linker":
        from .. import models

        named = self.wanted
        if self.plugins:
            model = models.load(named, device=self.device, plugins=self.plugins)
        else:
            model = models.load(named, device=self.device) if isinstance(named, str | Path) else named
        if self.settings.corpus:
            model.check_corpus(self.settings.corpus)
        return model

    def run(self, item: Item) -> "tuple[Document, list[Link]] | ArglinkError":
        """Link one document. Its own error is returned; the model's, which would stop every document, is raised."""

        def links(document: Document, **options: Any) -> "tuple[Document, list[Link]]":
            return document, list(filter(self.settings.keeps, self.model.decide(document, **options)))

        return self._attempt(item, links, lambda document: (document, []))

    def examine(self, item: Item) -> "Findings | ArglinkError":
        """All that the model finds in one document, whichever links the settings keep. Errors are as for `run`."""
        from ..ensemble.findings import Findings

        return self._attempt(
            item, lambda *given, **options: self.model.examine(*given, **options), Findings.empty
        )

    def _attempt(
        self, item: Item, work: Callable[..., T], blank: Callable[[Document], T]
    ) -> T | ArglinkError:
        content, settings = item.content, self.settings
        if isinstance(content, ArglinkError):
            return content
        model = self.model
        if not content.text.strip() and not (isinstance(content, Text) and content.targets):
            return blank(Document(item.id, content.text, (), (), meta=item.meta))
        if not self._ready:
            model.read("")  # loads the encoder onto its device
            self._ready = True
        try:
            document = to_document(item, model.read)
            document = replace(document, corpus=settings.corpus or document.corpus)
            return work(document, always_link=settings.always_link, threshold=settings.threshold)
        except ArglinkError as error:
            return ArglinkError(f"{item.place}: {error}")
        except Exception as error:  # such as running out of memory: the other documents must still go on
            from ..ensemble.plugins import blame

            cause = blame(error) or f"{type(error).__name__}: {error}"
            return ArglinkError(f"{item.place}: the model failed on it: {cause}")
