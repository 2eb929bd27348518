"""The data that the page shows."""

import json
from typing import TYPE_CHECKING, Any

import numpy as np

from ....data.errors import ArglinkError
from ....data.formats.formulas import GUARDED
from ...evaluation.uncertainty import margin
from ...evaluation.verdicts import ERRORS, RIGHT
from ...weights.study import read_study, trained_on
from ...weights.tables import Weights, mirrored
from .glossary import OWN, SUBMODELS
from .roles import UNIT, RoleContent

if TYPE_CHECKING:
    from ..explanations import Explanations

FORMAT = 2
MOST_CELLS = 600
"""With more weights than this, the page holds no intervals for the differences between them."""


def content(found: "Explanations", evidence: int) -> dict[str, Any]:
    if not found.documents:
        raise ArglinkError("the report shows text, and a score table has none; explain the corpus itself")
    if evidence < 0:
        raise ArglinkError(f"the number of roles with evidence cannot be {evidence}")
    study = read_study(found.model) if found.model else None
    weights = Weights(found.combiner, study, found.signature)
    roles = RoleContent(found, evidence if found.model else 0)
    return {
        "format": FORMAT,
        "unit": UNIT,
        "model": found.signature,
        "submodels": found.combiner.submodels,
        "accounts": {name: SUBMODELS.get(name, OWN)._asdict() for name in found.combiner.submodels},
        "weights": json.loads(weights.table.to_json(orient="records", double_precision=6)),
        "margins": _margins(weights),
        "note": weights.note,
        "trainedOn": trained_on(study, found.decisions),
        "verdicts": {"right": RIGHT, "wrong": ERRORS} if "verdict" in found.decisions else None,
        "guarded": GUARDED.pattern,
        "documents": [
            {"name": "/".join(filter(None, key)), "text": document.text}
            for key, document in found.documents.items()
        ],
        "roles": roles.all(),
        "phrases": list(roles.phrases),
    }


def _margins(weights: Weights) -> list[list[int]] | None:
    """For each weight and each one before it, half the width of their difference's 95% interval."""
    study, cells = weights.study, weights.table
    if study is None or len(cells) > MOST_CELLS:
        return None
    draws = np.hstack([study.draws.weights(name)[:, :-1] for name in cells["construction"].unique()])
    draws = mirrored(study, cells["weight"].to_numpy(), draws)
    halves = (margin(draws[:, :cell] - draws[:, [cell]], study.units) for cell in range(len(cells)))
    return [(half * UNIT).round().astype(int).tolist() for half in halves]
