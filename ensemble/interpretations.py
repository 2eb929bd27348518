"""How each unsaid role is to be understood, by the heads of referential status that no decision reads."""

from collections.abc import Sequence
from functools import cache

import numpy as np
import pandas as pd
from torch import Tensor

from ..data.corpora.framenet import INTERPRETATIONS
from ..data.corpora.ucca import TYPES
from ..submodels.discourse import Discourse
from ..submodels.features.status import Occurrence, context_features, role_features
from ..submodels.gap import Gap
from ..submodels.referential_status import ReferentialStatus
from ..submodels.tuned.discourse import TunedDiscourse
from ..submodels.tuned.status import OUTCOMES
from .table import INTERPRETATION_COLUMNS, TYPE_COLUMNS

CHUNK = 1024


def interpret(discourse: Discourse, gaps: Sequence[Gap], status: ReferentialStatus) -> pd.DataFrame:
    """A row for each gap. Each head gets the features that it was trained and measured with, and no others."""
    document = discourse.document

    @cache
    def lexical(roleset: str, role: str, tag: str) -> list[str]:
        return role_features(Occurrence(roleset, role, tag), discourse.lexicon, status.settings["habits"])

    readings, types = np.zeros((len(gaps), len(INTERPRETATIONS))), np.zeros((len(gaps), len(TYPES)))
    for first in range(0, len(gaps), CHUNK):
        with_role, without = [], []
        for (_, roleset, name), token, _, _ in gaps[first : first + CHUNK]:
            role, vector = lexical(roleset, name, document.parse[token].tag), discourse.vectors[token]
            with_role.append(status.case(role, "", context_features(document, token, name), vector))
            without.append(status.case([], "", context_features(document, token, ""), vector))
        readings[first : first + CHUNK] = _shares(status(with_role).interpretation)
        types[first : first + CHUNK] = _shares(status(without).type)
    columns = {
        **{INTERPRETATION_COLUMNS[name]: shares for name, shares in zip(INTERPRETATIONS, readings.T)},
        **{TYPE_COLUMNS[name.lower()]: shares for name, shares in zip(TYPES, types.T)},
    }
    table = pd.DataFrame(columns, dtype="float32")
    if isinstance(discourse, TunedDiscourse):
        likeliest = discourse.outcomes[discourse.rows(gaps)].argmax(1).tolist() if gaps else []
        table["likeliest_label"] = pd.Series([OUTCOMES[number] for number in likeliest], dtype="str")
    return table


def _shares(scores: Tensor) -> np.ndarray:
    return scores.mean(1).softmax(1).numpy()
