"""One level below SHAP: what a submodel saw of a candidate."""

from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any

from ...data.document import Document
from ...ensemble.model import Model
from ...submodels.gap import Gap
from ...submodels.narrative import history
from .shapley import feature_values

AROUND = 25
"""The tokens on each side of the blank that a cloze sentence shows."""


@dataclass(frozen=True)
class FeatureValues:
    """A submodel's raw score, split over its features. `base` is the score with none of them."""

    base: float
    output: float
    values: tuple[tuple[str, float], ...]
    """The largest first."""
    exact: bool


@dataclass(frozen=True)
class Evidence:
    """What the submodels saw of one candidate."""

    features: dict[str, FeatureValues]
    """For each submodel that has `features` and `score_features`."""
    chain: tuple[tuple[str, str], ...] | None
    """The rolesets and roles of the entity that narrative read. None if the model lacks narrative."""
    cloze: str | None


class DocumentEvidence:
    """The evidence in one document."""

    def __init__(self, model: Model, document: Document, *, cache: bool) -> None:
        self.discourse = model.scorer.discourse(document, cache=cache)
        self.gaps = self.discourse.gaps()
        self.submodels: dict[str, Any] = {
            name: model.scorer.submodel(submodel) if isinstance(submodel, str) else submodel
            for name, submodel in zip(model.combiner.submodels, model.submodels)
        }
        self._features = lru_cache(maxsize=32)(
            self._split
        )  # status is the same for all of a gap's candidates

    def evidence(self, number: int, place: int) -> Evidence:
        """For candidate `place` of gap `number`."""
        gap = self.gaps[number]
        features = {
            name: self._features(name, number, 0 if name == "referential_status" else place)
            for name, submodel in self.submodels.items()
            if hasattr(submodel, "score_features")
        }
        read = "narrative" in self.submodels
        chain = history(self.discourse, gap, gap.candidates[place].entity).chain if read else None
        return Evidence(features, chain, self._sentence(gap))

    def _split(self, name: str, number: int, place: int) -> FeatureValues:
        submodel, gap = self.submodels[name], self.gaps[number]
        names = submodel.features(self.discourse, gap, place)
        output = partial(submodel.score_features, self.discourse, gap, place)
        base, values, exact = feature_values(output, len(names))
        ranked = sorted(zip(names, values.tolist()), key=lambda pair: -abs(pair[1]))
        return FeatureValues(base, base + float(values.sum()), tuple(ranked), exact)

    def _sentence(self, gap: Gap) -> str | None:
        if not hasattr(self.submodels.get("cloze"), "edits"):
            return None
        document, edit = self.discourse.document, self.submodels["cloze"].edits(self.discourse, gap)[0]
        tokens = document.sentences[document.sentence_of(gap.token)]
        start, end = max(tokens.start, edit.start - AROUND), min(tokens.stop, edit.end + AROUND)
        words = [*document.words[start : edit.start], *edit.words, *document.words[edit.end : end]]
        return " ".join([*["…"] * (start > tokens.start), *words, *["…"] * (end < tokens.stop)])
