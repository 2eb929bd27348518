"""Score tables drawn from known weights, to measure how far the weights' intervals and tests can be trusted."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from ...data.progress import track
from ...ensemble.constructions import CONSTRUCTIONS
from ...ensemble.table import CANDIDATE_COLUMNS, ROLE_COLUMNS
from .ablation import ablate
from .estimation import estimate
from .study import CONTROLS

USUAL = {"first": 0.0, "second": 0.0, "third": 0.3, "fourth": 0.5, "fifth": 0.7, "sixth": 1.0}
MIXTURE = (207, 300, 1399, 273, 43, 192, 22, 17, 40, 184, 159, 534, 848, 825, 1133, 241, 222, 368)
"""The roles of each of `CONSTRUCTIONS` in SemEval train and MS-AMR open."""
PLANTED = ("nominal patient", "first")
SCENARIOS = ("no differences", "small differences everywhere", "one large difference")
SMALL, LARGE = 0.15, 2.0
DIFFERENCES = {"third": 0.25, "fourth": 0.5}
BIAS, LINKED = -3.7, 0.3
"""The usual bias, and the share of roles that it links."""
CANDIDATES, ROLES_A_DOCUMENT = 8, 50
DOCUMENT_WEIGHT, DOCUMENT_BIAS = 0.1, 0.3
"""The standard deviations with which a document's weights and bias stray from its corpus's."""


def true_weights(scenario: str, chance: np.random.Generator) -> pd.DataFrame:
    """A row for each construction, and a column for each submodel and the bias. Biases always differ."""
    weights = pd.DataFrame([USUAL] * len(CONSTRUCTIONS), list(CONSTRUCTIONS))
    if scenario == SCENARIOS[1]:
        weights += chance.normal(0, SMALL, weights.shape)
    if scenario == SCENARIOS[2]:
        weights.loc[PLANTED] = LARGE
    return weights.assign(bias=chance.normal(BIAS, 0.3, len(weights)))


def simulated_table(
    weights: pd.DataFrame, roles: int, chance: np.random.Generator, mixture: Sequence[float] | None = MIXTURE
) -> pd.DataFrame:
    """Each score is standard normal, so its true curve is the identity. With no `mixture`, all are as common."""
    shares = None if mixture is None else np.divide(mixture, sum(mixture))
    constructions, (documents, gaps) = (
        chance.choice(len(weights), roles, p=shares),
        np.divmod(np.arange(roles), ROLES_A_DOCUMENT),
    )
    strays = [DOCUMENT_WEIGHT] * (weights.shape[1] - 1) + [DOCUMENT_BIAS]
    true = (
        weights.to_numpy()[constructions]
        + chance.normal(0, strays, (documents[-1] + 1, len(strays)))[documents]
    )
    scores = chance.standard_normal((roles, CANDIDATES, len(strays) - 1), np.float32)
    totals = np.pad(np.einsum("rck,rk->rc", scores, true[:, :-1]) + true[:, -1:], ((0, 0), (0, 1)))
    answers = (totals + chance.gumbel(size=totals.shape)).argmax(1)
    role, candidate = np.divmod(np.arange(roles * CANDIDATES), CANDIDATES)
    blank = {name: "" if kind == "str" else 0 for name, kind in (ROLE_COLUMNS | CANDIDATE_COLUMNS).items()}
    columns = {
        "corpus": "simulated",
        "document": documents.astype(str)[role],
        "gap": gaps[role],
        "construction": weights.index[constructions[role]],
        "candidate": candidate,
        "recoverable": answers[role] < CANDIDATES,
        "credit": (answers[role] == candidate).astype(float),
        "distance": np.nan,
    }
    return pd.DataFrame(blank | columns | dict(zip(weights.columns[:-1], scores.reshape(len(role), -1).T)))


def trials(scenario: str, runs: int, roles: int = 3000, seed: int = 0) -> pd.DataFrame:
    """A row for each simulated corpus.

    Returns:
        `covered` and `thin_covered`, the shares of true weights that the intervals cover, in all cells and in
        thin ones; the `planted` cell's weight, and `planted_covered`; the contrasts with q at most 0.05
        (`discoveries`), and the share of them that are `false`: the true difference is 0, or has the other sign.
    """
    rows = []
    for run in track(range(runs), scenario):
        chance = np.random.default_rng([seed, SCENARIOS.index(scenario), run])
        true = true_weights(scenario, chance)
        found = estimate(simulated_table(true, roles, chance), seed=run)
        flat: Any = true.stack()
        cells = found.table.set_index(["construction", "submodel"])
        covered = flat[cells.index].between(cells["low"], cells["high"])
        sure = found.contrasts().query("q <= 0.05")
        first, second = (
            flat[list(zip(sure[side], sure["submodel"]))].to_numpy() for side in ("first", "second")
        )
        false = ((first - second) * sure["difference"] <= 0).sum() / max(len(sure), 1)
        planted = cells["weight"][PLANTED], covered[PLANTED]
        rows.append((covered.mean(), covered[cells["thin"]].mean(), *planted, len(sure), false))
    names = ["covered", "thin_covered", "planted", "planted_covered", "discoveries", "false"]
    return pd.DataFrame(rows, columns=names)


def control_trials(scenario: str, runs: int, roles: int = 3000, seed: int = 0) -> pd.DataFrame:
    """A row for each simulated corpus: for each control, whether its held-out log loss is worse at q ≤ 0.05."""
    rows = []
    for run in track(range(runs), "controls"):
        chance = np.random.default_rng([seed, SCENARIOS.index(scenario), run])
        table = simulated_table(true_weights(scenario, chance), roles, chance)
        losses = ablate(table, presets=CONTROLS, methods=["refitted"], seeds=[run])
        losses = losses.query("measure == 'log loss' and variant != 'full'").set_index("variant")
        rows.append((losses["difference"] > 0) & (losses["q"] <= 0.05))
    return pd.DataFrame(rows).reset_index(drop=True)


def power_trials(links: int, runs: int, seed: int = 0) -> pd.DataFrame:
    """Six constructions have about so many links each, and one of them differs in two submodels, by `DIFFERENCES`.

    Returns:
        For each run and `true` difference, its contrast with one other construction. `q` is over all contrasts.
    """
    names = [name for name in CONSTRUCTIONS if name.split()[0] in ("nominal", "passive")]
    true, rows = pd.DataFrame([USUAL | {"bias": BIAS}] * len(names), names), []
    true.loc["passive agent", list(DIFFERENCES)] += list(DIFFERENCES.values())
    for run in track(range(runs), f"{links} links"):
        chance = np.random.default_rng([seed, links, run])
        table = simulated_table(true, round(links * len(names) / LINKED), chance, None)
        found = (
            estimate(table, seed=run)
            .contrasts()
            .query("first == 'passive agent' and second == 'nominal agent'")
        )
        rows.append(found.assign(true=found["submodel"].map(DIFFERENCES)).dropna(subset="true"))
    return pd.concat(rows, ignore_index=True)
