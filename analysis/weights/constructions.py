"""Seeing why each role has its construction, and giving it another."""

import csv
import io
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from ...data.errors import ArglinkError
from ...data.files import read_text
from ...data.formats.formulas import unguard
from ...ensemble.constructions import Taxonomy
from ...ensemble.table import role_starts, with_constructions
from ..sources import ModelName, Source, labelled_table

Overrides = Taxonomy | str | Path | pd.DataFrame | None
"""A taxonomy, or rows like those of `constructions`, in a DataFrame or a CSV file."""
KEY = ("corpus", "document", "gap")
CHECKED = ("roleset", "role")
SHOWN = (*KEY, "sentence", "predicate", *CHECKED, "role_name", "construction", "construction_reason")


def constructions(corpus: Source, model: ModelName = "default") -> pd.DataFrame:
    """List each role of a corpus with its construction, and the reason for it.

    Args:
        corpus: Corpus folders, stored score tables, or a score table.
        model: The model that parses the text.

    Returns:
        A row for each role. Edit the column `construction`, and pass the rows back as `constructions=`.

    Example:
        rows = arglink.constructions("examples/corpus/data/train/tales")
        rows.loc[rows["role"] == "arg0", "construction"] = "any agent"
    """
    table = labelled_table(corpus, model)
    return table.iloc[role_starts(table)][list(SHOWN)].reset_index(drop=True)


def override(table: pd.DataFrame, overrides: Overrides) -> pd.DataFrame:
    """Roles that the rows do not list keep their construction."""
    if overrides is None:
        return table
    if not isinstance(overrides, str | Path | pd.DataFrame):
        return with_constructions(table, overrides)
    roles = table.iloc[role_starts(table)][[*KEY, *CHECKED]].astype(str).to_dict("records")
    known = {tuple(role[column] for column in KEY): role for role in roles}
    names: dict[tuple[str, ...], str] = {}
    for place, row in _rows(overrides):
        if missing := [column for column in (*KEY, "construction") if column not in row]:
            raise ArglinkError(
                f"{place}: lacks {', '.join(missing)}; `arglink constructions` writes them all"
            )
        key, name = tuple(row[column] for column in KEY), row["construction"].strip()
        if key not in known:
            raise ArglinkError(f"{place}: there is no gap {key[2]} in {key[0]}/{key[1]}")
        for column in CHECKED:
            if row.get(column, known[key][column]) != known[key][column]:
                raise ArglinkError(f"{place}: that gap's {column} is {known[key][column]}, not {row[column]}")
        if not name:
            raise ArglinkError(f"{place}: the construction is empty")
        if names.setdefault(key, name) != name:
            raise ArglinkError(f"{place}: an earlier row gives this role the construction {names[key]!r}")
    return with_constructions(table, lambda r: names.get((r.corpus, r.document, str(r.gap)), r.construction))


def _rows(overrides: str | Path | pd.DataFrame) -> Iterator[tuple[str, dict[Any, str]]]:
    if isinstance(overrides, pd.DataFrame):
        for label, row in zip(overrides.index, overrides.fillna("").astype(str).to_dict("records")):
            yield f"row {label} of the constructions", row
        return
    reader = csv.reader(io.StringIO(read_text(Path(overrides)), newline=""), strict=True)
    try:
        if not (header := next(reader, None)):
            raise ArglinkError(f"{overrides}: has no header; `arglink constructions` writes such a file")
        for cells in filter(any, reader):
            place = f"{overrides}: line {reader.line_num}"
            if len(cells) != len(header):
                raise ArglinkError(f"{place}: has {len(cells)} cells, and the header has {len(header)}")
            yield place, dict(zip(header, map(unguard, cells)))
    except csv.Error as error:
        raise ArglinkError(f"{overrides}: line {reader.line_num}: broken CSV: {error}") from error
