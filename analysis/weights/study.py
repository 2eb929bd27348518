"""What is known of a combiner's weights only through its training data, and the file that keeps it."""

import json
import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ...data.errors import ArglinkError
from ...data.files import read_json, write_text
from ...data.formats.isrl import twin
from ...data.versions import check_format
from ...ensemble.combiner.combiner import Combiner, Terms, plain, raw_scores, read_terms
from ...ensemble.combiner.curves import Curves
from ...ensemble.combiner.fitting import Fit
from ...ensemble.combiner.posterior import draw, unpooled_errors
from ...ensemble.model import Model
from ...ensemble.table import submodel_columns
from ..evaluation.uncertainty import margin
from . import ablation, correlations, decisions
from .units import units_of

log = logging.getLogger("arglink")
FORMAT = 2
"""Format 1 has bootstrap refits in place of draws, and lacks the tables in `LATER`."""
FILE = "study.json"
RESAMPLES, STORED_RESAMPLES = 100, 400
CONTROLS = ("no-construction-weights", "shuffled-constructions")
TABLES = {
    "counts": ("corpus", "construction", "n", "recoverable"),
    "documents": ("corpus", "document"),
    "curves": ("submodel", "score", "value", "low", "high"),
    "correlations": correlations.COLUMNS,
    "controls": ablation.COLUMNS,
    "decisions": decisions.COLUMNS,
    "errors": ("construction", "submodel", "error"),  # standard errors with no pooling
}
LATER = ("decisions", "errors")


@dataclass(frozen=True, eq=False)
class Study:
    seed: int
    unit: str
    units: int
    """How many of `unit` the intervals take as independent."""
    draws: Terms
    """The combiner's terms, with a row for each draw from the posterior."""
    tables: dict[str, pd.DataFrame]
    """Those of `TABLES`. One that was not computed is empty."""
    bootstrap: bool = False
    """Whether the draws are bootstrap refits."""


def make_study(
    fit: Fit,
    table: pd.DataFrame,
    *,
    resamples: int = RESAMPLES,
    seed: int = 0,
    controls: bool = True,
    views: bool = True,
) -> Study:
    """`table` is the one that was fitted. Without `views`, correlations and the two decisions are left out."""
    if resamples < 2 or seed < 0:
        raise ArglinkError(
            f"it takes 2 resamples or more and a seed of 0 or more, not {resamples} and {seed}"
        )
    combiner, (units, unit) = fit.combiner, units_of(fit.used)
    count = int(units.max()) + 1
    if count < 2:
        raise ArglinkError("all the roles are in one sentence, which is too little for intervals")
    draws, curves = draw(fit, units, resamples, seed)
    cells = fit.roles.groupby(["corpus", "construction"])["recoverable"]
    errors = [
        (construction, *pair)
        for construction, row in unpooled_errors(fit).items()
        for pair in zip((*combiner.submodels, "bias"), row)
    ]
    tables = {name: pd.DataFrame(columns=list(columns)) for name, columns in TABLES.items()} | {
        "counts": cells.agg(n="size", recoverable="sum").reset_index(),
        "documents": fit.roles[["corpus", "document"]].drop_duplicates().reset_index(drop=True),
        "curves": _curves(combiner, curves, table, count),
        "errors": pd.DataFrame(errors, columns=list(TABLES["errors"])),
    }
    if views:
        tables["correlations"] = correlations.correlations(combiner, table, seed)
        tables["decisions"] = decisions.decisions(combiner, table, resamples, seed)
    if controls:
        folds = min(len({(corpus, twin(name)) for corpus, name in tables["documents"].to_numpy()}), 5)
        used = table.drop(
            columns=[name for name in submodel_columns(table) if name not in combiner.submodels]
        )
        try:
            tables["controls"] = ablation.ablate(
                used,
                presets=CONTROLS,
                methods=["refitted"],
                folds=max(folds, 2),
                seeds=[seed],
                prior=combiner.prior,
            )
        except ArglinkError as error:
            log.warning("the controls are left out, as the corpus is too small to cross-validate: %s", error)
    return Study(seed, unit, count, draws, tables)


def write_study(
    model: Model,
    table: pd.DataFrame,
    folder: str | Path,
    resamples: int = STORED_RESAMPLES,
    seed: int = 0,
    *,
    controls: bool = True,
) -> None:
    """Store the study of a model in its folder. `table` is the one that its combiner was fitted to.

    The `controls` take fifteen more fits, which is most of the time.
    """
    table, given = table.copy(deep=False), model.combiner
    table.attrs = {"model": model.stored_signature}
    new_text = given.new_text if (table["corpus"] == given.new_text).any() else ""
    fit = Fit(table, given.submodels, prior=given.prior, new_text=new_text, start=given.start)
    if not _same(fit.combiner, given):
        raise ArglinkError(
            "fitting these corpora does not give the model's weights: it was not trained on just these, "
            "or it was trained by another version of arglink"
        )
    study = make_study(fit, table, resamples=resamples, seed=seed, controls=controls)
    content = {
        "format": FORMAT,
        "signature": model.stored_signature,
        **{name: getattr(study, name) for name in ("seed", "unit", "units")},
        **plain(vars(study.draws), 3),
        "tables": {
            name: json.loads(rows.to_json(orient="values", double_precision=6))
            for name, rows in study.tables.items()
        },
    }
    write_text(Path(folder) / FILE, json.dumps(content, separators=(",", ":")) + "\n")


def read_study(model: Model) -> Study | None:
    """None if the model's folder holds none, or one of other weights."""
    if model.folder is None or not (path := model.folder / FILE).exists():
        return None
    content = read_json(path)
    try:
        check_format(content, FORMAT, path)
        if content["signature"] != model.stored_signature:
            log.warning(
                "%s is not used: it is of %s, not %s", path, content["signature"], model.stored_signature
            )
            return None
        return _from_json(content, model.combiner)
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise ArglinkError(f"{path} is damaged: {type(error).__name__}: {error}") from error


def trained_on(study: Study | None, table: pd.DataFrame) -> int:
    """How many of the table's documents the study's combiner was fitted to."""
    seen = {(corpus, twin(name)) for corpus, name in study.tables["documents"].to_numpy()} if study else set()
    given = table[["corpus", "document"]].drop_duplicates().to_numpy()
    return sum((corpus, twin(name)) in seen for corpus, name in given)


def _from_json(content: dict[str, Any], combiner: Combiner) -> Study:
    draws = read_terms(content, (max(len(content["shared"]), 2), len(combiner.shared)))
    for term in ("by_construction", "by_corpus", "corpus_biases"):
        if set(getattr(draws, term)) != set(getattr(combiner, term)):
            raise ValueError(f"its {term} has other names than the model's")
    bootstrap, tables = content["format"] < 2, {}
    for name, columns in TABLES.items():
        stored = [] if bootstrap and name in LATER else content["tables"][name]
        if bootstrap and name == "controls":  # it knew no model-labelled corpus
            stored = [[*row, "people"] for row in stored]
        rows = [[np.nan if cell is None else cell for cell in row] for row in stored]
        tables[name] = pd.DataFrame(rows, columns=list(columns))
    draws = replace(draws, new_text=combiner.new_text)
    return Study(int(content["seed"]), str(content["unit"]), int(content["units"]), draws, tables, bootstrap)


def _same(first: Combiner, second: Combiner) -> bool:
    return dict(first.counts) == dict(second.counts) and all(
        np.allclose(first.weights(name), second.weights(name), atol=0.02) for name in first.counts
    )


def _curves(combiner: Combiner, draws: Sequence[Curves], table: pd.DataFrame, units: int) -> pd.DataFrame:
    """Each curve across the range of the scores that it was fitted to."""
    scores = raw_scores(table, combiner.submodels)[table["candidate"] >= 0]
    low, high = np.quantile(scores.astype(float), [0.001, 0.999], axis=0)
    grid = np.linspace(low, high, 41)
    values, half = combiner.curves(grid), margin(np.array([curves(grid) for curves in draws]), units)
    numbers = (part.T.ravel() for part in (grid, values, values - half, values + half))
    return pd.DataFrame(dict(zip(TABLES["curves"], (np.repeat(combiner.submodels, len(grid)), *numbers))))
