"""The page's data on each role. It holds the best candidates and the largest features, to stay small."""

import logging
import math
from dataclasses import asdict
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np

from ....data.document import Document, Span
from ....data.progress import track
from ....ensemble.links import Link, make_links, with_descriptions
from ....ensemble.rolesets import shipped_lexicon
from .glossary import spelled_out

if TYPE_CHECKING:
    from ..evidence import Evidence
    from ..explanations import Explanations

log = logging.getLogger("arglink")
CANDIDATES, FEWER = 5, 3
"""Candidates shown for a role that is linked or recoverable, and for any other."""
WITH_EVIDENCE, FEATURES = 2, 6
"""The best candidates that get evidence, if the role is linked or recoverable; and the features named in it."""
UNIT = 10_000
"""Shapley values are stored as whole numbers of this many to 1."""


class RoleContent:
    """`phrases` numbers the features in words, which the roles share."""

    def __init__(self, found: "Explanations", evidence: int) -> None:
        self.found, decisions, table = found, found.decisions, found.table
        self.phrases: dict[str, int] = {}
        self._notable = (decisions["linked"] | decisions.get("recoverable", False)).to_numpy()
        possible = (decisions["candidate"] >= 0).to_numpy()
        order = np.lexsort((-decisions["probability"], ~self._notable, ~possible))[: possible.sum()]
        self._with_evidence = set(order[:evidence].tolist())
        if 0 < evidence < len(order):
            left = len(order) - evidence
            log.warning(
                "%d of the report's roles have no evidence; raise --evidence-roles or `evidence=`", left
            )
        self._documents = {key: number for number, key in enumerate(found.documents)}
        self._places = table[["filler_from", "filler_to", "filler_sentence"]].to_numpy()
        self._credit = table["credit"].to_numpy() if "credit" in table else np.zeros(len(table))
        self._scores, self._shares, self._none = (
            (parts * UNIT).round().astype(int)
            for parts in (found.score_parts, found.probability_parts, found.parts("no-link"))
        )
        self._uncontested = cache(self._without)

    def all(self) -> list[dict[str, Any]]:
        found = self.found
        links = make_links(found.table, found.probabilities, found.decisions["linked"].to_numpy())
        rows = enumerate(zip(found.decisions.itertuples(), with_descriptions(links, shipped_lexicon())))
        return [self._role(number, row, link) for number, (row, link) in track(rows, "report", len(links))]

    def _role(self, number: int, row: Any, link: Link) -> dict[str, Any]:
        found, key, ranked = self.found, (row.corpus, row.document), self.found.ranked(number)
        mentions = found.answers[key][link.key].mentions if found.answers else ()
        weights = zip(found.combiner.submodels, found.combiner.weights(row.construction, row.corpus))
        return {
            "document": self._documents[key],
            "span": [row.predicate_from, row.predicate_to],
            **{name: getattr(row, name) for name in ("roleset", "role", "construction", "linked")},
            "name": link.role_label,
            "meaning": _meaning(link),
            "sentence": None if link.sentence_start is None else [row.sentence_from, row.sentence_to],
            "reason": link.reason,
            "constructionReason": spelled_out(row.construction_reason),
            "negative": [name for name, weight in weights if weight < 0],
            "threshold": round(row.threshold, 6),
            "needed": _needed(row.threshold, row.probability, row.no_link),
            "verdict": getattr(row, "verdict", None),
            "gold": [_characters(found.documents[key], mention) for mention in mentions],
            "count": len(ranked),
            "none": {"p": round(row.no_link, 6), "probability": self._none[number].tolist()},
            "candidates": self._candidates(number, row, ranked) if len(ranked) else [],
        }

    def _candidates(self, number: int, row: Any, ranked: np.ndarray) -> list[dict[str, Any]]:
        """The best few, the gold one, and the one that would be best if no other role contested it."""
        notable, credit = self._notable[number], self._credit[ranked]
        special = {int(credit.argmax())} if credit.any() else set()
        seen: dict[int, Evidence] = {}
        uncontested = None
        if number in self._with_evidence:
            seen[0] = self.found.evidence(number, 1)
            if seen[0].rivals:
                uncontested = self._uncontested(tuple(seen[0].rivals))
                special.add(int(uncontested[ranked, 1].argmax()))
            others = {*range(min(WITH_EVIDENCE if notable else 1, len(ranked))), *special} - {0}
            seen |= {rank: self.found.evidence(number, rank + 1) for rank in sorted(others)}
        candidates = []
        for rank in sorted({*range(min(CANDIDATES if notable else FEWER, len(ranked))), *special}):
            place = ranked[rank]
            candidate = self._candidate(place, row) | {"rank": rank + 1}
            if rank in seen:
                candidate["evidence"] = self._evidence(seen[rank])
            if uncontested is not None:
                candidate["uncontested"] = dict(zip(("gain", "p"), uncontested[place].round(6).tolist()))
            candidates.append(candidate)
        return candidates

    def _candidate(self, place: int, row: Any) -> dict[str, Any]:
        start, end, sentence = self._places[place].tolist()
        credit, referent = float(self._credit[place]), self.found.table["referent"].iat[place]
        return {
            "span": [start, end],
            "away": sentence - row.sentence,
            "p": round(float(self.found.probabilities[place]), 6),
            "score": self._scores[place].tolist(),
            "probability": self._shares[place].tolist(),
            **({"credit": round(credit, 2)} if credit else {}),
            **({"referent": referent} if referent != self.found.table["filler"].iat[place] else {}),
        }

    def _without(self, submodels: tuple[str, ...]) -> np.ndarray:
        """For each row, the score that it gains and the probability that it has, if these submodels score 0."""
        combiner, table = self.found.combiner, self.found.table.assign(**dict.fromkeys(submodels, 0.0))
        gains = (combiner.terms(table) - self.found.score_parts).sum(1)
        return np.column_stack([gains, combiner.probabilities(table)])

    def _evidence(self, evidence: "Evidence") -> dict[str, Any]:
        from ..feature_words import in_words  # it imports torch

        features = {}
        for name, split in evidence.features.items():
            values = in_words(name, split.values)
            if len(rest := values[FEATURES:]) > 1:
                values[FEATURES:] = [(f"{len(rest)} more", sum(value for _, value in rest))]
            features[name] = {
                "base": round(split.base, 2),
                "output": round(split.output, 2),
                "exact": split.exact,
                "values": [
                    (self.phrases.setdefault(text, len(self.phrases)), round(x, 2)) for text, x in values
                ],
            }
        events = [(event.role_label, event.predicate, event.later) for event in evidence.events]
        return {
            "features": features,
            "events": None if evidence.chain is None else events,
            "cloze": evidence.cloze,
            "rival": next((asdict(rival) for rival in evidence.rivals.values() if rival), None),
        }


def _meaning(link: Link) -> str:
    """The role's other names."""
    names = (
        link.element and f"FrameNet: {link.element}, in the frame {str(link.frame).replace('_', ' ')}.",
        link.description and f"PropBank: {link.description}.",
        f"Its general kind: {link.role_name}." if link.role_name != link.role_label else "",
    )
    return " ".join(filter(None, names))


def _needed(threshold: float, probability: float, no_link: float) -> float | None:
    """The score at which the best candidate reaches the threshold, while the others keep theirs."""
    if not (0 < threshold < 1 and 0 < probability < 1 and no_link > 0):
        return None
    return round(math.log(threshold / (1 - threshold) * (1 - probability) / no_link), 4)


def _characters(document: Document, span: Span) -> tuple[int, int] | None:
    """None for a gold mention in a sentence that the text lacks."""
    present = span.sentence < len(document.sentences) and document.sentences[span.sentence]
    return document.characters(span) if present else None
