"""A model: pretrained parts and a combiner. Also the folder that stores one."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from ..data.document import Document
from ..data.errors import ArglinkError
from ..data.files import digest, read_json, write_text
from ..data.versions import check_format
from ..submodels.protocol import Submodel
from .combiner.combiner import Combiner
from .constructions import Taxonomy
from .links import Link, make_links
from .parts import ANNOTATION, MODELS, SHIPPED, SUBMODELS, Parts
from .table import with_constructions

if TYPE_CHECKING:
    from .scorer import Scorer

FORMAT = 1
FILE = "model.json"


class Linker(ABC):
    """What linking asks of a model. The baselines are linkers too, and annotate with the same parts."""

    def __init__(self, name: str, parts: Parts, device: str, folder: Path | None) -> None:
        self.name, self.parts, self.device, self.folder = name, parts, device, folder

    @cached_property
    def scorer(self) -> "Scorer":
        from .scorer import Scorer  # torch takes seconds to import, and reading weights needs none of it

        return Scorer(self.parts, self.device)

    @cached_property
    def signature(self) -> str:
        """The name, and a digest of all the weights."""
        return f"{self.name}:{digest(self._content(), self.parts.digest(*self._parts))[:12]}"

    def read(self, text: str, *, id: str = "text", corpus: str = "") -> Document:
        """Raw text as a document, in tokens."""
        return replace(self.scorer.annotator.tokenise(text, id), corpus=corpus)

    @abstractmethod
    def decide(
        self,
        document: Document,
        *,
        always_link: bool = False,
        threshold: float | None = None,
        cache: bool = False,
    ) -> list[Link]:
        """A decision on every role that the document lists or, if `roles` is None, that its predicates miss."""

    def link(
        self,
        text: str,
        *,
        id: str = "text",
        all: bool = False,
        corpus: str = "",
        threshold: float | None = None,
    ) -> list[Link]:
        """The links in raw text. `all` adds the roles left unlinked; `corpus` names one whose weights to add."""
        self.check_corpus(corpus)
        links = self.decide(self.read(text, id=id, corpus=corpus), threshold=threshold)
        return [link for link in links if all or link.filler]

    def check_corpus(self, corpus: str) -> None:
        if corpus not in self._thresholds:
            known = ", ".join(filter(None, self._thresholds)) or "none"
            raise ArglinkError(f"{self.name} was not trained on a corpus named {corpus!r}, but on: {known}")

    def save(self, folder: str | Path) -> None:
        """Write a folder that needs nothing else but the encoder, and your own submodels or taxonomy if it has any."""
        self.parts.copy(self._parts, Path(folder) / "parts")
        self.write_manifest(Path(folder), "parts")

    def write_manifest(self, folder: Path, parts: str) -> None:
        content = {
            "format": FORMAT,
            "name": self.name,
            "parts_folder": parts,
            "parts": {name: self.parts.digest(name) for name in self._parts},
            **self._content(),
        }
        write_text(folder / FILE, json.dumps(content, indent=1) + "\n")

    @abstractmethod
    def _content(self) -> dict[str, Any]:
        """What the manifest says of all that is not a part."""

    @property
    @abstractmethod
    def _thresholds(self) -> Mapping[str, float]: ...

    @property
    def _parts(self) -> list[str]:
        return list(ANNOTATION)


class Model(Linker):
    """Get one from `arglink.load` or `arglink.train`."""

    def __init__(
        self,
        name: str,
        combiner: Combiner,
        parts: Parts,
        *,
        device: str = "cpu",
        submodels: Sequence[Submodel] = (),
        taxonomy: Taxonomy | None = None,
        folder: Path | None = None,
    ) -> None:
        super().__init__(name, parts, device, folder)
        self.combiner, self.taxonomy = combiner, taxonomy
        own = {submodel.name: submodel for submodel in submodels}
        for missing in sorted(set(combiner.submodels) - {*own, *SUBMODELS}):
            raise ArglinkError(
                f"{name} uses your submodel {missing!r}: pass it as `arglink.load(..., submodels=[...])`"
            )
        self.submodels: list[str | Submodel] = [own.get(name, name) for name in combiner.submodels]

    def table(self, document: Document, *, cache: bool = False) -> pd.DataFrame:
        """The document's score table."""
        table = self.scorer.table(document, self.submodels, cache=cache)
        return with_constructions(table, self.taxonomy) if self.taxonomy else table

    def decide(
        self,
        document: Document,
        *,
        always_link: bool = False,
        threshold: float | None = None,
        cache: bool = False,
    ) -> list[Link]:
        return self.links(self.table(document, cache=cache), always_link=always_link, threshold=threshold)

    def links(
        self, table: pd.DataFrame, *, always_link: bool = False, threshold: float | None = None
    ) -> list[Link]:
        """A decision on every role of a score table."""
        linked = self.combiner.decide(table, always_link=always_link, threshold=threshold)["linked"]
        return make_links(table, self.combiner.probabilities(table), linked.to_numpy())

    def _content(self) -> dict[str, Any]:
        return {"own_taxonomy": self.taxonomy is not None, "combiner": self.combiner.to_json()}

    @property
    def _thresholds(self) -> Mapping[str, float]:
        return self.combiner.thresholds

    @property
    def _parts(self) -> list[str]:
        return [*ANNOTATION, *(name for name in self.submodels if isinstance(name, str))]


def model_folder(model: str | Path) -> Path:
    if isinstance(model, Linker):
        raise ArglinkError(f"{model.name} is a baseline, and this needs a model with a combiner")
    if isinstance(model, str) and model in MODELS:
        return SHIPPED / model
    if not Path(model).is_dir():
        raise ArglinkError(
            f"{model}: is neither a model folder nor the name of a model, such as {' or '.join(MODELS)}"
        )
    return Path(model)


@contextmanager
def manifest(folder: Path) -> Iterator[tuple[dict[str, Any], Parts]]:
    """A model folder's manifest, and its parts, checked. A fault in reading the content is reported as damage."""
    path = folder / FILE
    content = read_json(path)
    try:
        check_format(content, FORMAT, path)
        parts = Parts(folder / content["parts_folder"])
        for name, expected in content["parts"].items():
            if parts.digest(name) != expected:
                raise ArglinkError(
                    f"{parts.file(name)} is damaged or replaced: the model was trained with another"
                )
        yield content, parts
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise ArglinkError(f"{path} is damaged: {type(error).__name__}: {error}") from error


def load_model(
    model: str | Path = "default",
    *,
    device: str = "cpu",
    submodels: Sequence[Submodel] = (),
    taxonomy: Taxonomy | None = None,
) -> Model:
    folder = model_folder(model)
    with manifest(folder) as (content, parts):
        if "baseline" in content:
            raise ArglinkError(f"{folder} holds a baseline, and this needs a model with a combiner")
        name, combiner = str(content["name"]), Combiner.from_json(content["combiner"])
        if content["own_taxonomy"] and taxonomy is None:
            raise ArglinkError(f"{folder} uses your taxonomy: pass it as `arglink.load(..., taxonomy=...)`")
    return Model(name, combiner, parts, device=device, submodels=submodels, taxonomy=taxonomy, folder=folder)
