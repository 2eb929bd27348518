"""A model: pretrained parts and a combiner. Also the folder that stores one."""

import json
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from ..data.document import Document
from ..data.errors import ArglinkError
from ..data.files import digest, read_json, write_text
from ..submodels.protocol import Submodel
from .combiner import Combiner
from .constructions import Taxonomy
from .links import Link, make_links
from .parts import ANNOTATION, MODELS, SHIPPED, SUBMODELS, Parts
from .table import with_constructions

if TYPE_CHECKING:
    from .scorer import Scorer

FORMAT = 1
FILE = "model.json"


class Model:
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
        self.name, self.combiner, self.parts, self.folder = name, combiner, parts, folder
        self.device, self.taxonomy = device, taxonomy
        own = {submodel.name: submodel for submodel in submodels}
        for missing in sorted(set(combiner.submodels) - {*own, *SUBMODELS}):
            raise ArglinkError(
                f"{name} uses your submodel {missing!r}: pass it as `arglink.load(..., submodels=[...])`"
            )
        self.submodels: list[str | Submodel] = [own.get(name, name) for name in combiner.submodels]

    @cached_property
    def scorer(self) -> "Scorer":
        from .scorer import Scorer  # torch takes seconds to import, and reading weights needs none of it

        return Scorer(self.parts, self.device)

    @cached_property
    def signature(self) -> str:
        """The name, and a digest of all the weights."""
        return f"{self.name}:{digest(self.combiner.to_json(), self.parts.digest(*self._parts))[:12]}"

    def read(self, text: str, *, id: str = "text", corpus: str = "") -> Document:
        """Raw text as a document, in tokens."""
        return replace(self.scorer.annotator.tokenise(text, id), corpus=corpus)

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
        """A decision on every role that the document lists or, if `roles` is None, that its predicates miss."""
        table = self.table(document, cache=cache)
        linked = self.combiner.decide(table, always_link=always_link, threshold=threshold)["linked"]
        return make_links(table, self.combiner.probabilities(table), linked.to_numpy())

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
        if corpus not in self.combiner.thresholds:
            known = ", ".join(filter(None, self.combiner.thresholds))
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
            "own_taxonomy": self.taxonomy is not None,
            "combiner": self.combiner.to_json(),
        }
        write_text(folder / FILE, json.dumps(content, indent=1) + "\n")

    @property
    def _parts(self) -> list[str]:
        return [*ANNOTATION, *(name for name in self.submodels if isinstance(name, str))]


def model_folder(model: str | Path) -> Path:
    if isinstance(model, str) and model in MODELS:
        return SHIPPED / model
    if not Path(model).is_dir():
        raise ArglinkError(
            f"{model}: is neither a model folder nor the name of a model, such as {' or '.join(MODELS)}"
        )
    return Path(model)


def load_model(
    model: str | Path = "default",
    *,
    device: str = "cpu",
    submodels: Sequence[Submodel] = (),
    taxonomy: Taxonomy | None = None,
) -> Model:
    folder = model_folder(model)
    path = folder / FILE
    content = read_json(path)
    try:
        if content["format"] > FORMAT:
            raise ArglinkError(f"{path} has format {content['format']}, which needs a newer arglink")
        parts, combiner = Parts(folder / content["parts_folder"]), Combiner.from_json(content["combiner"])
        for name, expected in content["parts"].items():
            if parts.digest(name) != expected:
                raise ArglinkError(
                    f"{parts.file(name)} is damaged or replaced: the model was trained with another"
                )
        if content["own_taxonomy"] and taxonomy is None:
            raise ArglinkError(f"{folder} uses your taxonomy: pass it as `arglink.load(..., taxonomy=...)`")
        name = str(content["name"])
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise ArglinkError(f"{path} is damaged: {type(error).__name__}: {error}") from error
    return Model(name, combiner, parts, device=device, submodels=submodels, taxonomy=taxonomy, folder=folder)
