"""The data that the page shows. It holds the best candidates and the largest features, to stay small."""

import json
from typing import TYPE_CHECKING, Any

import numpy as np

from ....data.document import Document, Span
from ....data.errors import ArglinkError
from ....data.progress import track
from ....ensemble.table import roles_of
from ...evaluation.verdicts import ERRORS, RIGHT
from ...weights.study import read_study, trained_on
from ...weights.tables import Weights

if TYPE_CHECKING:
    from ..evidence import Evidence
    from ..explanations import Explanations

FORMAT = 1
CANDIDATES, FEWER = 5, 3
"""Candidates shown for a role that is linked, recoverable or has evidence, and for any other."""
WITH_EVIDENCE, FEATURES = 2, 6
"""Candidates with evidence, besides the gold one, and the features named for each submodel."""
UNIT = 10_000
"""Shapley values are stored as whole numbers of this many to 1."""


def content(found: "Explanations", evidence: int) -> dict[str, Any]:
    if not found.documents:
        raise ArglinkError("the report shows text, and a score table has none; explain the corpus itself")
    if evidence < 0:
        raise ArglinkError(f"the number of roles with evidence cannot be {evidence}")
    study = read_study(found.model) if found.model else None
    weights = Weights(found.combiner, study, found.signature)
    return {
        "format": FORMAT,
        "unit": UNIT,
        "model": found.signature,
        "submodels": found.combiner.submodels,
        "weights": json.loads(weights.table.to_json(orient="records", double_precision=6)),
        "note": weights.note,
        "trainedOn": trained_on(study, found.decisions),
        "verdicts": {"right": RIGHT, "wrong": ERRORS} if "verdict" in found.decisions else None,
        "documents": [
            {"name": "/".join(filter(None, key)), "text": document.text}
            for key, document in found.documents.items()
        ],
        "roles": _roles(found, evidence if found.model else 0),
    }


def _roles(found: "Explanations", evidence: int) -> list[dict[str, Any]]:
    decisions, table = found.decisions, found.table
    notable = (decisions["linked"] | decisions.get("recoverable", False)).to_numpy()
    with_evidence = set(np.lexsort((-decisions["probability"], ~notable))[:evidence].tolist())
    numbers = {key: number for number, key in enumerate(found.documents)}
    spans = table[["filler_from", "filler_to"]].to_numpy()
    credit = table["credit"].to_numpy() if "credit" in table else np.zeros(len(table))
    scores, shares, none = (
        (parts * UNIT).round().astype(int)
        for parts in (found.score_parts, found.probability_parts, found.parts("no-link"))
    )
    roles = []
    rows: list[Any] = list(decisions.itertuples())
    for number, (row, role) in track(enumerate(zip(rows, roles_of(decisions))), "report", len(rows)):
        key, ranked = (row.corpus, row.document), found.ranked(number)
        gold = [int(credit[ranked].argmax())] if credit[ranked].any() else []
        shown = CANDIDATES if notable[number] or number in with_evidence else FEWER
        candidates = []
        for rank in sorted({*range(min(shown, len(ranked))), *gold}):
            place = ranked[rank]
            candidate = {
                "rank": rank + 1,
                "span": spans[place].tolist(),
                "p": round(float(found.probabilities[place]), 4),
                "score": scores[place].tolist(),
                "probability": shares[place].tolist(),
            }
            if credit[place]:
                candidate["credit"] = round(float(credit[place]), 2)
            if number in with_evidence and (rank < WITH_EVIDENCE or rank in gold):
                candidate["evidence"] = _evidence(found.evidence(number, rank + 1))
            candidates.append(candidate)
        mentions = found.answers[key][role].mentions if found.answers else ()
        roles.append(
            {
                "document": numbers[key],
                "span": [row.predicate_from, row.predicate_to],
                **{name: getattr(row, name) for name in ("roleset", "role", "construction", "linked")},
                "name": row.role_name,
                "reason": row.construction_reason,
                "threshold": round(row.threshold, 4),
                "verdict": getattr(row, "verdict", None),
                "gold": [_characters(found.documents[key], mention) for mention in mentions],
                "count": len(ranked),
                "none": {"p": round(row.no_link, 4), "probability": none[number].tolist()},
                "candidates": candidates,
            }
        )
    return roles


def _characters(document: Document, span: Span) -> tuple[int, int] | None:
    """None for a gold mention in a sentence that the text lacks."""
    present = span.sentence < len(document.sentences) and document.sentences[span.sentence]
    return document.characters(span) if present else None


def _evidence(evidence: "Evidence") -> dict[str, Any]:
    features = {}
    for name, split in evidence.features.items():
        values, rest = list(split.values[:FEATURES]), split.values[FEATURES:]
        values += [(f"{len(rest)} more", sum(value for _, value in rest))] * bool(rest)
        features[name] = {
            "base": round(split.base, 2),
            "output": round(split.output, 2),
            "exact": split.exact,
            "values": [(feature, round(value, 2)) for feature, value in values],
        }
    return {"features": features, "chain": evidence.chain, "cloze": evidence.cloze}
