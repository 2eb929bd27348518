"""One level below SHAP: what a submodel saw of a candidate.

No submodel is known here by its name. Each gives what it offers, of these optional methods:

    features, score_features   its score, split over the features of a candidate
    events                     the candidate's roles in other events
    edits                      the sentence with a blank
    rival                      the other role that contests a candidate; uncontested, the score is 0
    prepare                    nothing: it learns which gaps it will be asked about
"""

from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from ...data.document import Document
from ...ensemble.links import label_of
from ...ensemble.model import Model
from ...ensemble.table_maker import CHUNK
from ...submodels.gap import Gap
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
class FilledRole:
    """A role that the text gives to a candidate."""

    predicate: str
    roleset: str
    role: str
    role_label: str
    later: bool
    """Whether its predicate comes after that of the gap."""


@dataclass(frozen=True)
class Rival:
    """Another role of the same predicate, which the candidate fills or may fill."""

    role: str
    role_label: str
    claim: float | None
    """The probability that the candidate fills that role, before the two are weighed. None if the text states it."""


@dataclass(frozen=True)
class Evidence:
    """What the submodels saw of one candidate."""

    features: dict[str, FeatureValues]
    """For each submodel that has `features` and `score_features`."""
    chain: tuple[tuple[str, str], ...] | None
    """The rolesets and roles of the entity that were read. None if no submodel reads them."""
    cloze: str | None
    """The sentence with a blank for the role. None if no submodel fills one."""
    events: tuple[FilledRole, ...] = ()
    """`chain` again, with the predicates' words."""
    rivals: dict[str, Rival | None] = field(default_factory=dict)
    """For each submodel that sets a predicate's roles against each other."""


class DocumentEvidence:
    """The evidence in one document."""

    def __init__(self, model: Model, document: Document, *, cache: bool) -> None:
        self.discourse = model.scorer.discourse(document, cache=cache)
        self.gaps = self.discourse.gaps()
        self.submodels: dict[str, Any] = {
            name: model.scorer.submodel(submodel) if isinstance(submodel, str) else submodel
            for name, submodel in zip(model.combiner.submodels, model.submodels)
        }
        self._asked = [gap for gap in self.gaps if gap.candidates]
        self._chunks = (np.cumsum([bool(gap.candidates) for gap in self.gaps]) - 1) // CHUNK
        self._prepared = -1
        self._last: dict[str, tuple[tuple[int, list[str]], int, FeatureValues]] = {}

    def evidence(self, number: int, place: int) -> Evidence:
        """For candidate `place` of gap `number`."""
        self._prepare(int(self._chunks[number]))
        gap = self.gaps[number]
        events = self._events(gap, place)
        return Evidence(
            {name: self._split(name, number, place) for name in self._offering("score_features")},
            None if events is None else tuple((event.roleset, event.role) for event in events),
            self._sentence(gap),
            events or (),
            {name: self._rival(name, gap, place) for name in self._offering("rival")},
        )

    def _offering(self, method: str) -> list[str]:
        return [name for name, submodel in self.submodels.items() if hasattr(submodel, method)]

    def _prepare(self, chunk: int) -> None:
        """The chunks are those in which the gaps were scored, so what was cached then is found again."""
        if chunk != self._prepared:
            for name in self._offering("prepare"):
                self.submodels[name].prepare(self.discourse, self._asked[chunk * CHUNK : (chunk + 1) * CHUNK])
            self._prepared = chunk

    def _split(self, name: str, number: int, place: int) -> FeatureValues:
        """Candidates share a split if each feature gives them the same score, as when only the role is read."""
        submodel, gap = self.submodels[name], self.gaps[number]
        names = submodel.features(self.discourse, gap, place)
        output = partial(submodel.score_features, self.discourse, gap)
        if name in self._last and self._last[name][0] == (number, names):
            _, other, split = self._last[name]
            singly = np.vstack([np.eye(len(names), dtype=bool), np.ones(len(names), bool)])
            if np.array_equal(output(other, singly), output(place, singly)):
                return split
        base, values, exact = feature_values(partial(output, place), len(names))
        ranked = sorted(zip(names, values.tolist()), key=lambda pair: -abs(pair[1]))
        split = FeatureValues(base, base + float(values.sum()), tuple(ranked), exact)
        self._last[name] = (number, names), place, split
        return split

    def _events(self, gap: Gap, place: int) -> tuple[FilledRole, ...] | None:
        words = self.discourse.document.words
        for name in self._offering("events"):
            if (events := self.submodels[name].events(self.discourse, gap, place)) is not None:
                return tuple(
                    FilledRole(words[token], roleset, role, self._label(roleset, role), token > gap.token)
                    for token, roleset, role, _ in events
                )
        return None

    def _rival(self, name: str, gap: Gap, place: int) -> Rival | None:
        found = self.submodels[name].rival(self.discourse, gap, place)
        return found and Rival(found[0], self._label(gap.role.roleset, found[0]), found[1])

    def _label(self, roleset: str, role: str) -> str:
        """As a link's `role_label`."""
        lexicon = self.discourse.lexicon
        element = next(iter(lexicon.slot(roleset, role).framenet), "").rpartition(".")[2]
        return label_of(
            lexicon.name(roleset, role), element.replace("_", " "), lexicon.description(roleset, role)
        )

    def _sentence(self, gap: Gap) -> str | None:
        if not (names := self._offering("edits")):
            return None
        document, edit = self.discourse.document, self.submodels[names[0]].edits(self.discourse, gap)[0]
        tokens = document.sentences[document.sentence_of(gap.token)]
        start, end = max(tokens.start, edit.start - AROUND), min(tokens.stop, edit.end + AROUND)
        words = [*document.words[start : edit.start], *edit.words, *document.words[edit.end : end]]
        return " ".join([*["…"] * (start > tokens.start), *words, *["…"] * (end < tokens.stop)])
