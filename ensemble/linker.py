"""The interface that arglink's models and the baselines share."""

import json
import logging
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import pandas as pd

from ..data.document import Document
from ..data.errors import ArglinkError
from ..data.files import digest, write_text
from ..data.inputs.language import NOT_ENGLISH, looks_english
from ..submodels.protocol import Submodel
from .combiner.combiner import Decider
from .constructions import Taxonomy
from .findings import Findings
from .links import Link
from .manifest import FILE, FORMAT
from .parts import Parts
from .settings import Settings, Threshold, as_threshold
from .table import precision_mark
from .training.corpora import Corpora

if TYPE_CHECKING:
    from ..submodels.discourse import Discourse
    from .search import Sieve
    from .table_maker import TableMaker
    from .training.folds import Learner

log = logging.getLogger("arglink")


class Linker(ABC):
    """A system that links roles: one of arglink's models, or a baseline. Get one from `arglink.load`."""

    weighs_submodels = False
    """Whether it has a combiner, whose weights can be studied and explained. A baseline has none."""
    taxonomy: Taxonomy | None = None
    gains_from_groups = False
    asked_precision = "auto"

    def __init__(self, name: str, parts: Parts, device: str, folder: Path | None) -> None:
        self.name, self.parts, self.device, self.folder = name, parts, device, folder
        self._sieves: dict[tuple[str, ...], Sieve] = {}

    def __getstate__(self) -> dict[str, Any]:
        """A copy, such as one for another process, loads the networks again when it needs them."""
        return {name: value for name, value in vars(self).items() if name != "scorer"} | {"_sieves": {}}

    @cached_property
    def scorer(self) -> "TableMaker":
        from .table_maker import (
            TableMaker,  # torch takes seconds to import, and reading weights needs none of it
        )

        return TableMaker(self.parts, self.device, self.asked_precision)

    @property
    def precision(self) -> str:
        """That of the encoder's products when it scores: `float32`, `bfloat16` or `int8`."""
        if self.asked_precision == "auto" and not self.parts.design.tuned:
            return "float32"  # as those models ran when they were stored
        from ..annotate.encoder.precision import choose_precision

        return choose_precision(self.asked_precision, self.device)

    @cached_property
    def stored_signature(self) -> str:
        """The name, and a digest of all that `save` stores."""
        return f"{self.name}:{digest(self._content(), self.parts.digest(*self._parts))[:12]}"

    @cached_property
    def weights_signature(self) -> str:
        """`signature` without the precision, for work that encodes no text."""
        return self.stored_signature

    @cached_property
    def signature(self) -> str:
        """All that the links depend on: the name, digests of the weights and of your own code, and the precision."""
        return self.weights_signature + precision_mark(self.precision)

    def link(
        self,
        text: str,
        *,
        id: str = "text",
        all: bool = False,
        corpus: str = "",
        threshold: Threshold = None,
    ) -> list[Link]:
        """Find the roles that the predicates of a text leave unsaid, and link them.

        Args:
            text: Raw text.
            id: The document's name in the links.
            all: Also give the roles that are left unlinked.
            corpus: A corpus that the model was trained on, whose own weights and threshold to use.
            threshold: The least probability of a link, or "precise". By default, the one chosen in training.

        Returns:
            The links, in the order of their predicates.

        Example:
            for link in arglink.load().link("Bill left for Paris. He arrived at noon."):
                print(link.predicate.text, link.role_name, link.filler.text)
        """
        self.check_corpus(corpus)
        document = self.read(text, id=id, corpus=corpus)
        if not looks_english(text):
            log.warning("%s: %s", id, NOT_ENGLISH)
        return self.decide_each([document], Settings(all, as_threshold(threshold)))[0]

    def read(self, text: str, *, id: str = "text", corpus: str = "") -> Document:
        """Split raw text into tokens.

        Args:
            text, id, corpus: As for `link`.

        Returns:
            A document that is yet to be annotated.

        Example:
            document = arglink.load().read("Bill left for Paris. He arrived at noon.")
        """
        return replace(self.scorer.annotator.tokenise(text, id), corpus=corpus)

    @abstractmethod
    def decide(
        self,
        document: Document,
        *,
        always_link: bool = False,
        threshold: Threshold = None,
        cache: bool = False,
    ) -> list[Link]:
        """Decide on every role that a document lists or, if its `roles` is None, that its predicates miss.

        Args:
            document: From `read` or `arglink.read_corpus`. The layers that it has are kept.
            always_link: Link every role that has a candidate.
            threshold: As for `link`.
            cache: Keep the document's annotations and scores on disk, and use those that are there.

        Returns:
            A `Link` for each role, whose `filler` is None if the role is left unlinked.

        Example:
            document = next(arglink.read_corpus("examples/corpus/data/train/tales"))
            links = arglink.load().decide(document, always_link=True)
        """

    def save(self, folder: str | Path) -> None:
        """Write a model folder, which `arglink.load` opens.

        It needs nothing else but the encoder, and your own submodels or taxonomy if the model has any.

        Args:
            folder: Made if it is not there.

        Example:
            arglink.train("examples/corpus/data/train/tales").save("my-model")
        """
        self.parts.copy(self._parts, Path(folder) / "parts")
        self.write_manifest(Path(folder), "parts")

    def check_corpus(self, corpus: str) -> None:
        if corpus not in self._thresholds:
            known = ", ".join(filter(None, self._thresholds)) or "none"
            raise ArglinkError(f"{self.name} was not trained on a corpus named {corpus!r}, but on: {known}")

    def write_manifest(self, folder: Path, parts: str) -> None:
        content = {
            "format": FORMAT,
            "name": self.name,
            "design": self.parts.design.to_json(),
            "parts_folder": parts,
            "parts": {name: self.parts.digest(name) for name in self._parts},
            **self._content(),
        }
        write_text(folder / FILE, json.dumps(content, indent=1) + "\n")

    # Batches, training and experiments use what follows.

    def decide_each(self, documents: Sequence[Document], settings: Settings) -> list[list[Link]]:
        """The links that the settings ask for, of each document. Work that cannot give one is left out."""
        found = self._search(documents, settings, unlinked=False)
        return [
            list(filter(settings.keeps, found[n][1])) if n in found else [] for n in range(len(documents))
        ]

    def examine_each(self, documents: Sequence[Document], settings: Settings) -> list[Findings]:
        """For the predicates and roles asked for: every decision, and from the same annotation every use."""
        from .uses import findings_of, selected

        found = self._search(documents, settings, unlinked=True)
        return [
            selected(
                findings_of(one, *found[n], self.taxonomy) if n in found else Findings.empty(one), settings
            )
            for n, one in enumerate(documents)
        ]

    def _search(
        self, documents: Sequence[Document], settings: Settings, *, unlinked: bool
    ) -> "dict[int, tuple[Discourse, list[Link]]]":
        """By their places, the documents that may hold the predicates asked for."""
        from .search import Sieve

        if (names := settings.predicates) and names not in self._sieves:
            self._sieves = {names: Sieve(self.scorer.annotator, names)}
        kept = {n: one for n, one in enumerate(documents) if not names or self._sieves[names].may_hold(one)}
        discourses = self.scorer.discourses(list(kept.values()))
        return (
            dict(zip(kept, zip(discourses, self._decide_each(discourses, settings, unlinked))))
            if kept
            else {}
        )

    @abstractmethod
    def _decide_each(
        self, discourses: "Sequence[Discourse]", settings: Settings, unlinked: bool
    ) -> list[list[Link]]:
        """Decisions on the roles asked for. With `unlinked`, none is left out for being hopeless."""

    @property
    @abstractmethod
    def decider(self) -> Decider | None:
        """What decides on the rows of a table. None if the system is yet to be trained."""

    @abstractmethod
    def learner(self, submodels: Sequence[Submodel] = ()) -> "Learner":
        """The function that fits a new decider of this system's kind to a labelled table."""

    @classmethod
    @abstractmethod
    def labelled_tables(
        cls, corpora: Corpora, models: Sequence[Self], submodels: Sequence[Submodel] = ()
    ) -> list[pd.DataFrame]:
        """For systems of one kind on the same parts, the table that each decides from, with gold labels."""

    def labelled_table(self, corpora: Corpora, submodels: Sequence[Submodel] = ()) -> pd.DataFrame:
        """The table that this system decides from, with gold labels."""
        return self.labelled_tables(corpora, [self], submodels)[0]

    @abstractmethod
    def train(
        self,
        corpora: Corpora,
        *,
        name: str = "custom",
        submodels: Sequence[Submodel] = (),
        taxonomy: Taxonomy | None = None,
    ) -> Self:
        """A new system of this kind, fitted to corpora. See `arglink.train`."""

    @abstractmethod
    def refit(self, table: pd.DataFrame, name: str) -> Self:
        """A new system of this kind, fitted to a labelled table. It shares this one's annotator."""

    @abstractmethod
    def _content(self) -> dict[str, Any]:
        """What the manifest holds besides the parts."""

    @property
    @abstractmethod
    def _thresholds(self) -> Mapping[str, float]: ...

    @property
    def _parts(self) -> list[str]:
        return list(self.parts.annotation)


def labelled_tables(corpora: Corpora, models: Sequence[Linker]) -> list[pd.DataFrame]:
    """Each system's labelled table. Those of one kind on the same parts may share one reading of the corpora."""
    groups: dict[tuple[object, ...], list[Linker]] = {}
    for model in models:
        groups.setdefault((type(model), model.parts.folder.resolve(), model.parts.design), []).append(model)
    found = {
        model: table
        for group in groups.values()
        for model, table in zip(group, group[0].labelled_tables(corpora, group))
    }
    return [found[model] for model in models]
