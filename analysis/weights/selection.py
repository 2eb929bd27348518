"""Choosing the part of a score table to fit: by who labelled it, and by genre."""

import pandas as pd

from ...data.corpora.names import MODEL_LABELLED
from ...data.errors import ArglinkError
from ..sources import check_names

LABELLERS = ("people", "model")


def labellers(corpora: pd.Series) -> pd.Series:
    """For each name of a corpus, one of `LABELLERS`."""
    return corpora.isin(MODEL_LABELLED).map({False: "people", True: "model"})


def select(table: pd.DataFrame, labels: str | None, genre: str | None) -> pd.DataFrame:
    """The rows with these labels and of this genre. None leaves that open."""
    if labels is not None:
        check_names([labels], LABELLERS, "kind of labels")
        table = table[labellers(table["corpus"]) == labels]
        if table.empty:
            raise ArglinkError(
                f"none of these corpora has labels by {'a model' if labels == 'model' else labels}; "
                f"the model-labelled ones are {' and '.join(MODEL_LABELLED)}"
            )
    if genre is not None:
        genres = sorted(set(table["genre"].dropna().unique()) - {""}) if "genre" in table else []
        if not genres:
            raise ArglinkError(
                'no document has a genre; give one as "genre" in its metadata\'s first sentence'
            )
        check_names([genre], genres, "genre")
        table = table[table["genre"] == genre]
    return table.reset_index(drop=True)
