"""The stretches of text that the weights' intervals take as independent."""

import numpy as np
import pandas as pd

from ..evaluation.bootstrap import assign_units


def units_of(roles: pd.DataFrame) -> tuple[np.ndarray, str]:
    """Each role's unit, and the kinds of unit. Each corpus has terms of its own, so each needs enough units."""
    units, kinds = np.full(len(roles), -1), []
    for places in roles.groupby("corpus").indices.values():
        numbers, kind = assign_units(roles.iloc[places])
        units[places] = numbers + units.max() + 1
        kinds.append(kind)
    return units, " or ".join(dict.fromkeys(kinds))
