"""Precision, recall and F1 by O'Gorman's measure, with intervals, paired tests and breakdowns."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ...data.errors import ArglinkError
from ...data.files import digest
from ...data.formats.predictions import recorded_model
from .bootstrap import assign_units, draw, interval, resampled_f1
from .outcomes import REQUIRED, read_outcomes

log = logging.getLogger("arglink")
SETTINGS = ("full", "link-only")
_MEASURES = ("roles", "recoverable", "linked", "precision", "recall", "f1", "low", "high")


@dataclass(frozen=True)
class Signature:
    """What a score depends on. `data` is the corpus's name and a digest of its labels."""

    data: str
    model: str
    setting: str
    version: str
    seed: int = 0

    def __str__(self) -> str:
        return "|".join(f"{key}:{value}" for key, value in asdict(self).items())


@dataclass(frozen=True)
class Score:
    """Measures from 0 to 1. `low` and `high` bound F1 at 95%, by a bootstrap that resamples by `unit`."""

    precision: float
    recall: float
    f1: float
    low: float
    high: float
    roles: int
    recoverable: int
    linked: int
    unit: str
    signature: Signature
    breakdowns: Mapping[str, pd.DataFrame] = field(default_factory=dict, repr=False, compare=False)

    def to_dict(self) -> dict[str, Any]:
        """Plain values, ready for JSON."""
        tables = {name: table.to_dict("records") for name, table in self.breakdowns.items()}
        return {**vars(self), "signature": asdict(self.signature), "breakdowns": tables}


@dataclass(frozen=True)
class Comparison:
    """The first system's F1 less the second's, its 95% interval, and a two-sided p-value."""

    difference: float
    low: float
    high: float
    p: float
    unit: str


def evaluate(gold: str | Path, predicted: str | Path, *, setting: str = "full") -> Score:
    """Score predictions against gold labels. A link earns its best Dice overlap with a gold mention.

    Args:
        gold: A corpus folder in O'Gorman's format, or one of its XML files. The text is not needed.
        predicted: A folder of predictions, such as `arglink.predict` writes, or one file.
        setting: "full", or "link-only" to score just the recoverable roles.

    Returns:
        Precision, recall and F1, with a 95% interval, breakdowns and a signature.

    Example:
        arglink.predict("examples/corpus/data/train/tales", "predictions")
        print(arglink.evaluate("examples/corpus/data/train/tales", "predictions").f1)
    """
    outcomes = read_outcomes(Path(gold), Path(predicted))
    if unlisted := int((outcomes["gold"] == "").sum()):
        fate = "count as wrong links" if setting == "full" else "are outside the link-only setting"
        log.warning("%d predictions are for roles that the gold data does not list, and %s", unlisted, fate)
    return report(outcomes, Path(predicted), setting=setting)


def report(outcomes: pd.DataFrame, predicted: Path, *, setting: str) -> Score:
    """The score of predictions read from files, with the usual breakdowns and warnings."""
    model = recorded_model(predicted if predicted.is_dir() else predicted.parent)
    total = score(outcomes, setting=setting, model=model)
    if setting == "link-only" and total.linked < total.recoverable:
        log.warning(
            "%d of %d recoverable roles have no link; for link-only, predict with --always-link",
            total.recoverable - total.linked, total.recoverable,
        )  # fmt: skip
    columns = ["role", "pos", "distance"] if outcomes["pos"].any() else ["role", "distance"]
    named = outcomes.assign(pos=outcomes["pos"].replace("", "not given"))
    return replace(total, breakdowns={by: breakdown(named, by, setting=setting) for by in columns})


def score(outcomes: pd.DataFrame, *, setting: str = "full", seed: int = 0, model: str = "") -> Score:
    """Score a table with one row for each role. `model` only goes into the signature."""
    rows = _scored(outcomes, setting)
    units, unit = assign_units(rows)
    signature = Signature(_data_name(outcomes), model or "unknown", setting, version("arglink"), seed)
    return Score(**_measure(rows, units, draw(units, seed)), unit=unit, signature=signature)


def breakdown(
    outcomes: pd.DataFrame, by: str | Sequence[str], *, setting: str = "full", seed: int = 0
) -> pd.DataFrame:
    """A row for each group: the columns `by`, then the counts and measures that a `Score` has."""
    keys = [by] if isinstance(by, str) else list(by)
    rows = _scored(outcomes, setting, keys)
    units, _ = assign_units(rows)
    draws = draw(units, seed)
    groups = rows.groupby(keys, dropna=False, observed=True)
    records = [(*key, *_measure(group, units[group.index], draws).values()) for key, group in groups]
    return pd.DataFrame(records, columns=[*keys, *_MEASURES])


def compare(
    outcomes_a: pd.DataFrame, outcomes_b: pd.DataFrame, *, setting: str = "full", seed: int = 0
) -> Comparison:
    """A paired bootstrap test of two systems on the same roles: both are scored on each resample."""
    a, b = _scored(outcomes_a, setting), _scored(outcomes_b, setting)
    if _recoverable(a) != _recoverable(b):
        raise ArglinkError("the two tables of outcomes do not hold the same roles, so they cannot be paired")
    units, unit = assign_units(pd.concat([a[list(REQUIRED)], b[list(REQUIRED)]], ignore_index=True))
    draws = draw(units, seed)
    first, second = resampled_f1(a, units[: len(a)], draws), resampled_f1(b, units[len(a) :], draws)
    differences = np.nan_to_num(first) - np.nan_to_num(second)
    difference = _f1(a) - _f1(b)
    as_extreme = np.abs(differences - difference) >= abs(difference) - 1e-12
    p = (1 + int(as_extreme.sum())) / (1 + len(draws)) if draws.shape[1] > 1 else 1.0
    return Comparison(difference, *interval(differences, units, (-1.0, 1.0)), p, unit)


def _scored(outcomes: pd.DataFrame, setting: str, keys: Sequence[str] = ()) -> pd.DataFrame:
    if setting not in SETTINGS:
        raise ArglinkError(f"the setting is {' or '.join(SETTINGS)}, not {setting!r}")
    if missing := [column for column in (*REQUIRED, *keys) if column not in outcomes]:
        raise ArglinkError(f"the table of outcomes lacks the columns {', '.join(missing)}")
    if gaps := [column for column in REQUIRED if outcomes[column].isna().any()]:
        raise ArglinkError(f"the table of outcomes has missing values in {', '.join(gaps)}")
    rows = outcomes if setting == "full" else outcomes[outcomes["recoverable"].astype(bool)]
    return rows.reset_index(drop=True)


def _measure(rows: pd.DataFrame, units: np.ndarray, draws: np.ndarray) -> dict[str, Any]:
    credit = float(rows["credit"].sum())
    recoverable, linked = int(rows["recoverable"].sum()), int(rows["linked"].sum())
    precision, recall = credit / max(linked, 1), credit / max(recoverable, 1)
    bounds = interval(resampled_f1(rows, units, draws), units, (0.0, 1.0))
    return dict(zip(_MEASURES, (len(rows), recoverable, linked, precision, recall, _f1(rows), *bounds)))


def _f1(rows: pd.DataFrame) -> float:
    return float(2 * rows["credit"].sum() / max(rows["linked"].sum() + rows["recoverable"].sum(), 1))


def _recoverable(rows: pd.DataFrame) -> list[tuple[str, str, int]]:
    places = rows.loc[rows["recoverable"].astype(bool), ["corpus", "document", "sentence"]]
    return sorted(places.itertuples(index=False, name=None))


def _data_name(outcomes: pd.DataFrame) -> str:
    """Without the column `gold`, the digest covers only where the roles are and which are recoverable."""
    if "gold" in outcomes:
        labels = outcomes.loc[outcomes["gold"] != "", ["document", "gold"]]
    else:
        labels = outcomes[["document", "sentence", "recoverable"]]
    corpora = "+".join(sorted(set(map(str, outcomes["corpus"]))))
    return f"{corpora}:{digest(sorted(labels.astype(str).to_numpy().tolist()))[:12]}"
