"""Draws from the posterior of a fit, for intervals that allow for documents and for doubt about the spreads.

The likelihood is taken as normal about the fit (Laplace's approximation), and the spreads are sampled under it.
Given spreads, a draw is the fit that results when the prior's centre and the gradient are disturbed. The gradient
is disturbed document by document, so its variance is the one that the data shows, not the one that independent
roles would have.
"""

import numpy as np

from .combiner import Terms
from .curves import Curves
from .fitting import Fit
from .objective import totals
from .spreads import solve
from .threads import one_thread

FEW_LINKS = 10
"""A cell with so many links takes half of its gradient's variance from its documents, and half from the model."""


@one_thread()
def draw(fit: Fit, units: np.ndarray, count: int, seed: int) -> tuple[Terms, list[Curves]]:
    """`count` draws of the weights and of the curves. `units` numbers the document of each of `fit.used`."""
    chance, optimum = np.random.default_rng(seed), fit.optimum
    curvature, pull = optimum.point.normal(optimum.trust)
    noises = optimum.point.gather(_disturbances(fit, units, count, chance))
    draws = [
        solve(curvature, spreads, pull + noise + chance.standard_normal(len(pull)) / spreads)
        for noise, spreads in zip(noises, fit.spreads.sample(curvature, pull, optimum.effects, chance))
    ]
    terms, logs = zip(*map(fit.objective.split, draws))
    return fit.terms(np.array(terms)), [fit.objective.likelihood.family.curves(row) for row in logs]


def _disturbances(fit: Fit, units: np.ndarray, count: int, chance: np.random.Generator) -> np.ndarray:
    """For each draw and cell, noise to add to the gradient."""
    point, likelihood = fit.optimum.point, fit.objective.likelihood
    signs = chance.standard_normal((count, units.max() + 1))
    noises = []
    for cell, (curvature, trust) in enumerate(zip(point.found.curvatures, fit.optimum.trust)):
        inside = likelihood.cells == cell
        observed = signs @ totals(point.found.gradients[inside], units[inside], signs.shape[1])
        sizes, axes = np.linalg.eigh(curvature)
        modelled = chance.standard_normal(observed.shape) * np.sqrt(trust * sizes.clip(0)) @ axes.T
        share = FEW_LINKS / (FEW_LINKS + likelihood.best_credit[inside].sum())
        noises.append(np.sqrt(1 - share) * trust * point.looseness * observed + np.sqrt(share) * modelled)
    return np.stack(noises, 1)


def unpooled_errors(fit: Fit) -> dict[str, np.ndarray]:
    """The standard error that each construction's weights would have if only its own roles were used."""
    point, errors = fit.optimum.point, {}
    constructions = np.array([name for name, _ in fit.cells])
    curvatures = (
        point.by_weight.T @ point.found.curvatures @ point.by_weight * fit.optimum.trust[:, None, None]
    )
    for name in dict.fromkeys(constructions.tolist()):
        curvature = curvatures[constructions == name].sum(0)
        errors[name] = np.sqrt(np.linalg.inv(curvature + 1e-3 * np.eye(len(curvature))).diagonal())
    return errors
