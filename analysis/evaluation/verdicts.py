"""Whether a decision is right and, if not, how it went wrong."""

import numpy as np
import pandas as pd

from ...ensemble.table import role_starts

RIGHT = ("right link", "right abstention")
ERRORS = (
    "filler not among the candidates",
    "wrong abstention",
    "spurious link",
    "wrong entity",
    "wrong span",
)
VERDICTS = (*RIGHT, *ERRORS)


def verdicts(decisions: pd.DataFrame, table: pd.DataFrame) -> pd.Categorical:
    """One of `VERDICTS` for each role of the table, whose decisions are in its order.

    A filler that no candidate overlaps is blamed on the candidates, whatever was then decided.
    """
    findable = np.maximum.reduceat(table["credit"].to_numpy(), role_starts(table)) > 0
    linked, recoverable, credit = (decisions[name].to_numpy() for name in ("linked", "recoverable", "credit"))
    tests = {
        "right abstention": ~recoverable & ~linked,
        "spurious link": ~recoverable,
        "filler not among the candidates": ~findable,
        "wrong abstention": ~linked,
        "wrong entity": credit == 0,
        "wrong span": credit < 1,
    }
    return pd.Categorical(np.select(list(tests.values()), list(tests), "right link"), VERDICTS)
