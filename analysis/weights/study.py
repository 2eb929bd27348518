"""What is known of a combiner's weights only through its training data, and the file that keeps it."""

import json
import logging
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ...data.errors import ArglinkError
from ...data.files import read_json, write_text
from ...data.formats.isrl import twin
from ...data.progress import track
from ...data.versions import check_format
from ...ensemble.combiner.combiner import Combiner, raw_scores
from ...ensemble.combiner.fitting import Problem
from ...ensemble.model import Model
from ...ensemble.table import submodel_columns
from ..evaluation.bootstrap import assign_units
from ..evaluation.uncertainty import margin
from ..experiments import ablation
from . import correlations

log = logging.getLogger("arglink")
FORMAT = 1
FILE = "study.json"
RESAMPLES = 100
CONTROLS = ("no-construction-weights", "shuffled-constructions")
TABLES = {
    "counts": ("corpus", "construction", "n", "recoverable"),
    "documents": ("corpus", "document"),
    "curves": ("submodel", "score", "value", "low", "high"),
    "correlations": correlations.COLUMNS,
    "controls": (*ablation.COLUMNS[:-1], "q", "signature"),
}


@dataclass(frozen=True, eq=False)
class Study:
    seed: int
    unit: str
    units: int
    """How many of `unit` were resampled."""
    shared: np.ndarray
    """A row for each refit, holding what the combiner's array of that name does. So have the next two."""
    by_construction: dict[str, np.ndarray]
    by_corpus: dict[str, np.ndarray]
    tables: dict[str, pd.DataFrame]
    """Those of `TABLES`. `controls` is empty if they were not run."""

    def refits(self, construction: str, corpus: str = "") -> np.ndarray:
        """`Combiner.weights` in each refit."""
        return self.shared + self.by_construction.get(construction, 0) + self.by_corpus.get(corpus, 0)


def make_study(
    table: pd.DataFrame,
    *,
    resamples: int = RESAMPLES,
    seed: int = 0,
    controls: bool = True,
    expected: Combiner | None = None,
) -> tuple[Combiner, Study]:
    """Fit the table, and refit it to resamples of its documents. The fit must be `expected`, if that is given."""
    if resamples < 2 or seed < 0:
        raise ArglinkError(
            f"it takes 2 resamples or more and a seed of 0 or more, not {resamples} and {seed}"
        )
    problem = Problem(table, expected.submodels if expected else None)
    combiner = problem.solve()
    if expected and not _same(combiner, expected):
        raise ArglinkError(
            "fitting these corpora does not give the model's weights: it was not trained on just these, "
            "or it was trained by another version of arglink"
        )
    units, unit = assign_units(problem.roles)
    count = int(units.max()) + 1
    if count < 2:
        raise ArglinkError("all the roles are in one sentence, which is too little for intervals")
    draws = np.random.default_rng(seed).multinomial(count, np.full(count, 1 / count), resamples)
    refits = [problem.solve(taken[units]) for taken in track(draws, "resamples")]
    cells = problem.roles.groupby(["corpus", "construction"])["recoverable"]
    tables = {
        "counts": cells.agg(n="size", recoverable="sum").reset_index(),
        "documents": problem.roles[["corpus", "document"]].drop_duplicates().reset_index(drop=True),
        "curves": _curves(combiner, refits, table, count),
        "correlations": correlations.correlations(combiner, table, seed),
        "controls": pd.DataFrame(columns=list(TABLES["controls"])),
    }
    folds = min(len({(corpus, twin(name)) for corpus, name in tables["documents"].to_numpy()}), 5)
    if controls:
        used = table.drop(
            columns=[name for name in submodel_columns(table) if name not in combiner.submodels]
        )
        try:
            tables["controls"] = ablation.ablate(
                used, presets=CONTROLS, methods=["refitted"], folds=max(folds, 2), seeds=[seed]
            )
        except ArglinkError as error:
            log.warning("the controls are left out, as the corpus is too small to cross-validate: %s", error)
    terms = (
        {name: np.array([getattr(refit, term)[name] for refit in refits]) for name in getattr(combiner, term)}
        for term in ("by_construction", "by_corpus")
    )
    shared = np.array([refit.shared for refit in refits])
    return combiner, Study(seed, unit, count, shared, next(terms), next(terms), tables)


def write_study(
    model: Model, table: pd.DataFrame, folder: str | Path, resamples: int = RESAMPLES, seed: int = 0
) -> None:
    """Store the study of a model in its folder. `table` is the one that its combiner was fitted to."""
    table = table.copy(deep=False)
    table.attrs = {"model": model.stored_signature}
    _, study = make_study(table, resamples=resamples, seed=seed, expected=model.combiner)
    content = {
        "format": FORMAT,
        "signature": model.stored_signature,
        **{name: getattr(study, name) for name in ("seed", "unit", "units")},
        "shared": study.shared.round(4).tolist(),
        "by_construction": {name: rows.round(4).tolist() for name, rows in study.by_construction.items()},
        "by_corpus": {name: rows.round(4).tolist() for name, rows in study.by_corpus.items()},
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
    except (KeyError, TypeError, ValueError) as error:
        raise ArglinkError(f"{path} is damaged: {type(error).__name__}: {error}") from error


def trained_on(study: Study | None, table: pd.DataFrame) -> int:
    """How many of the table's documents the study's combiner was fitted to."""
    seen = {(corpus, twin(name)) for corpus, name in study.tables["documents"].to_numpy()} if study else set()
    given = table[["corpus", "document"]].drop_duplicates().to_numpy()
    return sum((corpus, twin(name)) in seen for corpus, name in given)


def _from_json(content: dict[str, Any], combiner: Combiner) -> Study:
    shape = (max(len(content["shared"]), 2), len(combiner.shared))

    def refits(rows: object) -> np.ndarray:
        array = np.array(rows, float)
        if array.shape != shape or not np.isfinite(array).all():
            raise ValueError(f"expected finite numbers in the shape {shape}")
        return array

    tables = {}
    for name, columns in TABLES.items():
        rows = [[np.nan if cell is None else cell for cell in row] for row in content["tables"][name]]
        tables[name] = pd.DataFrame(rows, columns=list(columns))
    return Study(
        int(content["seed"]),
        str(content["unit"]),
        int(content["units"]),
        refits(content["shared"]),
        {name: refits(content["by_construction"][name]) for name in combiner.by_construction},
        {name: refits(content["by_corpus"][name]) for name in combiner.by_corpus},
        tables,
    )


def _same(first: Combiner, second: Combiner) -> bool:
    return dict(first.counts) == dict(second.counts) and all(
        np.allclose(first.weights(name), second.weights(name), atol=0.02) for name in first.counts
    )


def _curves(combiner: Combiner, refits: list[Combiner], table: pd.DataFrame, units: int) -> pd.DataFrame:
    """Each curve across the range of the scores that it was fitted to."""
    scores = raw_scores(table[table["candidate"] >= 0], combiner.submodels)
    low, high = np.quantile(scores.astype(float), [0.001, 0.999], axis=0)
    grid = np.linspace(low, high, 41)
    values, half = combiner.curves(grid), margin(np.array([refit.curves(grid) for refit in refits]), units)
    numbers = (part.T.ravel() for part in (grid, values, values - half, values + half))
    return pd.DataFrame(dict(zip(TABLES["curves"], (np.repeat(combiner.submodels, len(grid)), *numbers))))
