"""How far two labellings of the same documents agree. Only what both of them judged is compared."""

import logging
from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from ...data.document import Role, Span
from ...data.errors import ArglinkError
from ...data.formats.isrl import Answers, label_files, read_answers, read_document, source_file
from ...data.formats.isrl_writer import source_text
from ...data.labelling.labels import CODES
from .bootstrap import assign_units, draw, interval
from .outcomes import outcome, outcome_table

log = logging.getLogger("arglink")
COLUMNS = ("measure", "value", "low", "high", "roles", "first_links", "second_links")
Labelling = Mapping[str, Answers]
"""The answers for each document, by its name."""


def read_both(first: str | Path, second: str | Path) -> tuple[Labelling, Labelling]:
    """The documents that two corpora share by name. Two single files are paired whatever their names."""
    files, others = ({file.stem: file for file in label_files(corpus)} for corpus in (first, second))
    if Path(first).is_file() and Path(second).is_file():
        others = {Path(first).stem: Path(second)}
    shared = [name for name in files if name in others]
    if not shared:
        raise ArglinkError(f"{first} and {second} have no document of the same name")
    if alone := sorted(files.keys() ^ others.keys()):
        log.warning(
            "%d documents are in one labelling only and are left out, such as %s", len(alone), alone[0]
        )
    for name in shared:
        pair = files[name], others[name]
        if len({source_text(read_document(file)) for file in pair if source_file(file).is_file()}) > 1:
            raise ArglinkError(
                f"{pair[0]} and {pair[1]} differ in their tokens or sentences, so their places do not compare"
            )
    return {n: read_answers(files[n]) for n in shared}, {n: read_answers(others[n]) for n in shared}


def pair_labels(first: Labelling, second: Labelling) -> pd.DataFrame:
    """An outcomes table in which the first labelling is the gold, and the second's first mention the link.

    It has the two codes as well, as `first_label` and `second_label`.
    """
    rows, alone = [], 0
    for name in sorted(first.keys() & second.keys()):
        alone += len(first[name].keys() ^ second[name].keys())
        for role in sorted(first[name].keys() & second[name].keys()):
            one, other = first[name][role], second[name][role]
            link = other.mentions[0] if other.recoverable and other.mentions else None
            codes = {"first_label": one.label, "second_label": other.label}
            rows.append(outcome("", name, role, one, link) | codes)
    if not rows:
        raise ArglinkError("the two labellings have no role in common")
    if alone:
        log.warning("%d roles are listed by one labelling only and are left out", alone)
    return outcome_table(rows)


def group_of_rows(pairs: pd.DataFrame, groups: Mapping[str, Mapping[Role, str]]) -> list[str]:
    """The group of each row of an outcomes table, given that of each role of each document."""
    rows = pairs[["document", "sentence", "start", "end", "roleset", "role"]].itertuples(index=False)
    return [groups[name][Role(Span(*place), roleset, role)] for name, *place, roleset, role in rows]


def measure_agreement(pairs: pd.DataFrame, by: str | None = None, *, seed: int = 0) -> pd.DataFrame:
    """A row for each measure, or for each group and measure, with its 95% interval."""
    units, _ = assign_units(pairs)
    draws = draw(units, seed)
    weights = np.vstack([np.ones(draws.shape[1]), draws])  # the sample itself, and then each resample
    sure = pairs["second_label"].isin(list(CODES)).all()
    coded = sure and pairs["first_label"].isin(list(CODES)).all()
    records = []
    for group, rows in pairs.groupby(by, observed=True) if by else [(None, pairs)]:
        within = units[rows.index]
        counts = len(rows), int(rows["recoverable"].sum()), int(rows["linked"].sum())
        for name, values in _measures(rows, weights, within, sure=bool(sure), coded=bool(coded)):
            bounds = interval(values[1:], within, (np.nan, np.nan))
            records.append((*([group] if by else []), name, values[0], *bounds, *counts))
    return pd.DataFrame(records, columns=[*([by] if by else []), *COLUMNS])


def _measures(
    rows: pd.DataFrame, weights: np.ndarray, units: np.ndarray, *, sure: bool, coded: bool
) -> Iterator[tuple[str, np.ndarray]]:
    """Each measure under each row of weights. `sure`: the second has codes; `coded`: both have."""

    def total(values: pd.Series) -> np.ndarray:
        return weights @ np.bincount(units, values.to_numpy(dtype=float), weights.shape[1])

    def kappa(one: pd.Series, other: pd.Series) -> np.ndarray:
        count = total(one.notna())
        chance = sum(total(one == value) * total(other == value) for value in one.unique())
        return _ratio(count * total(one == other) - chance, count**2 - chance)

    credit, first, second = (total(rows[column]) for column in ("credit", "recoverable", "linked"))
    yield "f1", _ratio(2 * credit, first + second)
    yield "precision", _ratio(credit, second)
    yield "recall", _ratio(credit, first)
    if sure:
        chosen = rows["second_label"] == "L"
        yield "f1 of L", _ratio(2 * total(rows["credit"] * chosen), first + total(chosen))
    yield "same filler", _ratio(credit, total(rows["recoverable"] & rows["linked"]))
    yield "kappa of recoverable", kappa(rows["recoverable"], rows["linked"])
    if coded:
        yield "kappa of label", kappa(rows["first_label"], rows["second_label"])


def _ratio(above: np.ndarray, below: np.ndarray) -> np.ndarray:
    return np.divide(above, below, out=np.full(len(below), np.nan), where=below > 0)
