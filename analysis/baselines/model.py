"""A baseline as a model that links documents, and the folder that stores a trained one."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from safetensors.numpy import load, save

from ...data.document import Document
from ...data.errors import ArglinkError
from ...data.files import digest, read_bytes, replacing
from ...data.versions import check_format
from ...ensemble.constructions import Taxonomy
from ...ensemble.linker import Linker
from ...ensemble.links import Link, make_links, with_descriptions
from ...ensemble.manifest import manifest
from ...ensemble.parts import Parts
from ...ensemble.settings import Settings, Threshold, as_threshold
from ...ensemble.training.corpora import Corpora
from ...ensemble.training.folds import Learner
from ...submodels.catalogue import TUNED
from ...submodels.discourse import Discourse
from ...submodels.protocol import Submodel
from . import NAMES, baseline
from .fitted import BaselineLearner, Fitted
from .knowledge import knowledge_digest
from .tables import corpus_tables, document_table

FORMAT = 1
"""Of the weights. Raise it when a baseline's features change, since old weights would no longer fit them."""
WEIGHTS = "baseline.safetensors"


class BaselineModel(Linker):
    """A baseline as a linker. Get one from `arglink.load` or `arglink.train`."""

    def __init__(
        self, name: str, fitted: Fitted, parts: Parts, *, device: str = "cpu", folder: Path | None = None
    ) -> None:
        super().__init__(name, parts, device, folder)
        self.fitted, self.baseline = fitted, fitted.baseline

    @property
    def decider(self) -> Fitted | None:
        return self.fitted if self.fitted.weights or self.baseline.learn is None else None

    def read(self, text: str, *, id: str = "text", corpus: str = "") -> Document:
        self._check_trained()
        return super().read(text, id=id, corpus=corpus)

    def decide(
        self,
        document: Document,
        *,
        always_link: bool = False,
        threshold: Threshold = None,
        cache: bool = False,
    ) -> list[Link]:
        self._check_trained()
        return self._decide(
            self.scorer.discourse(document, cache=cache), always_link, as_threshold(threshold)
        )

    def _decide_each(
        self, discourses: Sequence[Discourse], settings: Settings, unlinked: bool
    ) -> list[list[Link]]:
        found = (self._decide(one, settings.always_link, settings.threshold) for one in discourses)
        return [[link for link in links if settings.selects(link.predicate.text, link)] for links in found]

    def _decide(self, discourse: Discourse, always_link: bool, threshold: float | None) -> list[Link]:
        self._check_trained()
        table = document_table(discourse, self.baseline)
        linked = self.fitted.decide(table, always_link=always_link, threshold=threshold)["linked"]
        scores, probabilities = self.fitted.assess(table)
        order = np.lexsort((-scores, table["gap"]))  # where probabilities tie, as a rule's do, scores rank
        links = make_links(table.iloc[order], probabilities[order], linked.to_numpy(), discourse.document)
        return with_descriptions(links, discourse.lexicon)

    def check_corpus(self, corpus: str) -> None:
        self._check_trained()
        super().check_corpus(corpus)

    def save(self, folder: str | Path) -> None:
        self._check_trained()
        with replacing(Path(folder) / WEIGHTS) as scratch:
            scratch.write_bytes(save(self.fitted.weights))
        super().save(folder)

    def learner(self, submodels: Sequence[Submodel] = ()) -> Learner:
        refuse_additions(self.name, submodels)
        return BaselineLearner(self.baseline)

    @classmethod
    def labelled_tables(
        cls, corpora: Corpora, models: Sequence[Self], submodels: Sequence[Submodel] = ()
    ) -> list[pd.DataFrame]:
        refuse_additions(models[0].name, submodels)
        return corpus_tables(corpora, models[0].scorer, [model.baseline for model in models])

    def train(
        self,
        corpora: Corpora,
        *,
        name: str = "custom",
        submodels: Sequence[Submodel] = (),
        taxonomy: Taxonomy | None = None,
    ) -> Self:
        refuse_additions(self.name, submodels, taxonomy)
        if self.baseline.learn is None:
            raise ArglinkError(f"{self.name} is a rule, with nothing to learn: use it as it is")
        return self.refit(self.labelled_table(corpora), name)

    def refit(self, table: pd.DataFrame, name: str) -> Self:
        return self.with_weights(BaselineLearner(self.baseline)(table), name)

    def with_weights(self, fitted: Fitted, name: str) -> Self:
        model = type(self)(name, fitted, self.parts, device=self.device)
        model.asked_precision, model.scorer = self.asked_precision, self.scorer
        return model

    def _content(self) -> dict[str, Any]:
        return {
            "baseline": {
                "format": FORMAT,
                "name": self.baseline.name,
                "knowledge": knowledge_digest(),
                "weights": digest(save(self.fitted.weights)),
                "thresholds": dict(sorted(self._thresholds.items())),
            }
        }

    @property
    def _thresholds(self) -> Mapping[str, float]:
        return self.fitted.thresholds

    def _check_trained(self) -> None:
        if self.decider is None:
            raise ArglinkError(
                f"{self.name} has no weights yet: run `arglink train CORPUS --model {self.name} --out DIR`, "
                "and then use `--model DIR`"
            )


def refuse_additions(name: str, submodels: Sequence[Submodel], taxonomy: Taxonomy | None = None) -> None:
    if submodels or taxonomy:
        raise ArglinkError(f"{name} is a baseline: it has no combiner to take your submodels or taxonomy")


def named_baseline(name: str, device: str = "cpu") -> BaselineModel:
    """On the shipped annotator, with the candidates of the shipped models."""
    return BaselineModel(name, Fitted(baseline(name)), Parts(design=TUNED), device=device)


def load_baseline(folder: Path, device: str = "cpu") -> BaselineModel:
    with manifest(folder) as (content, parts):
        stored, path = content["baseline"], folder / WEIGHTS
        version = check_format(stored, FORMAT, f"the baseline in {folder}")
        if stored["name"] not in NAMES:
            raise ArglinkError(f"{folder} holds {stored['name']!r}, which needs a newer arglink")
        if version < FORMAT or stored["knowledge"] != knowledge_digest():
            raise ArglinkError(
                f"{folder} was trained on the features of another version of arglink; train it again"
            )
        weights = read_bytes(path)
        if digest(weights) != stored["weights"]:
            raise ArglinkError(f"{path} is damaged or replaced")
        thresholds = {corpus: float(stored["thresholds"][corpus]) for corpus in ("", *stored["thresholds"])}
        if not all(0 <= threshold <= 1 for threshold in thresholds.values()):
            raise ValueError("a threshold is not a probability")
        fitted = Fitted(baseline(stored["name"]), load(weights), thresholds)
        return BaselineModel(str(content["name"]), fitted, parts, device=device, folder=folder)
