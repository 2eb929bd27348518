"""What the workbench's functions are given, turned into models and score tables."""

from collections.abc import Sequence

import pandas as pd

from ..data.errors import ArglinkError
from ..ensemble.model import Model
from ..ensemble.parts import SUBMODELS
from ..ensemble.table import CANDIDATE_COLUMNS, LABELS, ROLE_COLUMNS
from ..ensemble.training.corpora import Corpora, score_table
from ..submodels.protocol import Submodel
from .systems import System, load

Source = Corpora | pd.DataFrame
"""Corpus folders, stored score tables, or a score table."""
ModelName = System


def as_model(model: ModelName) -> Model:
    loaded = load(model)
    if not isinstance(loaded, Model):
        raise ArglinkError(f"{loaded.name} is a baseline, and this needs a model with a combiner")
    return loaded


def labelled_table(source: Source, model: ModelName, submodels: Sequence[Submodel] = ()) -> pd.DataFrame:
    """A DataFrame is used as it is. A stored table loses those of arglink's submodels that the model lacks."""
    if isinstance(source, pd.DataFrame):
        if submodels:
            raise ArglinkError("a score table has no text for your submodels to read; give the corpus")
        table = source
    else:
        base = as_model(model)
        table = score_table(source, base, submodels=submodels)
        unused = set(SUBMODELS) - set(base.combiner.submodels)
        table = table.drop(columns=[name for name in table if name in unused])
    check_columns(table, LABELS)
    if not len(table):
        raise ArglinkError("the corpus lists no roles")
    return table.reset_index(drop=True)


def check_columns(table: pd.DataFrame, also: Sequence[str] = ()) -> None:
    if missing := [name for name in (*ROLE_COLUMNS, *CANDIDATE_COLUMNS, *also) if name not in table]:
        raise ArglinkError(
            f"the table lacks the columns {', '.join(missing)}; `arglink.score_table` makes one with them all"
        )


def check_names(names: Sequence[str], known: Sequence[str], kind: str) -> None:
    for name in names:
        if name not in known:
            raise ArglinkError(f"there is no {kind} {name!r}; choose from: {', '.join(known)}")
