"""What the workbench's functions are given, turned into models and score tables."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from ..data.errors import ArglinkError
from ..ensemble.linker import Linker
from ..ensemble.loading import load_model
from ..ensemble.model import Model, has_combiner
from ..ensemble.table import CANDIDATE_COLUMNS, LABELS, ROLE_COLUMNS, signature_on
from ..ensemble.training.corpora import Corpora
from ..submodels.protocol import Submodel
from .baselines import NAMES

Source = Corpora | pd.DataFrame
"""Corpus folders, stored score tables, or a score table."""
ModelName = str | Path | Linker


def as_model(model: ModelName) -> Model:
    """The analyses of weights and scores need a combiner, which a baseline lacks."""
    if isinstance(model, str | Path):
        if model not in NAMES:
            return load_model(model)
        name = str(model)
    elif has_combiner(model):
        return model
    else:
        name = model.name
    raise ArglinkError(f"{name} is a baseline, and this needs a model with a combiner")


def labelled_table(source: Source, model: ModelName, submodels: Sequence[Submodel] = ()) -> pd.DataFrame:
    """The labelled score table of a source. A stored one loses the built-in submodels that the model lacks."""
    if isinstance(source, pd.DataFrame):
        if submodels:
            raise ArglinkError("a score table has no text for your submodels to read; give the corpus")
        table = source
    else:
        base = as_model(model)
        table = base.labelled_table(source, submodels)
        unused = set(base.parts.design.submodels) - set(base.combiner.submodels)
        table = table.drop(columns=[name for name in table if name in unused])
        table.attrs["model"] = signature_on(table, base.weights_signature)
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
