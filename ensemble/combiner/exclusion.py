"""The last step of deciding: of two roles of a predicate that would take one entity, the less likely gives way.

The step completes the submodel `exclusion`, whose score is a penalty for the same clash. A combiner has both or
neither, so an ablation of the submodel takes out both.
"""

import numpy as np
import pandas as pd

from ...data.corpora.names import PEOPLES
from ...data.errors import ArglinkError
from ..table import EXCLUSION

CLASH = ["corpus", "document", "predicate_from", "entity"]
"""Two links clash if they agree in these columns."""
BOTH = 0.5
"""An entity fills a second role of a predicate only if that link, too, is this likely."""


def gives_way(decisions: pd.DataFrame) -> np.ndarray:
    """For each role, whether a likelier link of its predicate has its entity, while its own is under `BOTH`.

    Corpora of people's labels are exempt, since which other roles they list can give the answer away.
    """
    if missing := [name for name in CLASH if name not in decisions]:
        raise ArglinkError(f"the table lacks the columns {', '.join(missing)}, which {EXCLUSION} needs")
    order = np.argsort(-decisions["probability"].where(decisions["linked"], 0).to_numpy(), kind="stable")
    again = np.empty(len(order), bool)
    again[order] = decisions[CLASH].iloc[order].duplicated()
    return again & ((decisions["probability"] < BOTH) & ~decisions["corpus"].isin(PEOPLES)).to_numpy()
