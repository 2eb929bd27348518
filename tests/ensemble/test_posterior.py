"""The approximate posterior, against Hamiltonian Monte Carlo on the exact one."""

import numpy as np
import pytest
from synthetic import make_table

from arglink.ensemble.combiner.curves import IDENTITY, PIECES
from arglink.ensemble.combiner.fitting import Fit
from arglink.ensemble.combiner.posterior import draw

NAMES, CANDIDATES, CHAINS = ["salience", "narrative"], 3, 24
TRUE = {
    name: {"salience": salience, "narrative": 0.3, "bias": -1.0}
    for name, salience in {"nominal agent": 1.3, "nominal patient": 0.6, "passive agent": 0.6}.items()
}


def exact_posterior(made, table):
    """Minus the log density and its gradient, for each chain. A point is the standardised terms, then the effects."""
    hierarchy, count = made.hierarchy, len(made.hierarchy.terms)
    usual = np.log([term.spread for term in hierarchy.terms])
    loadings = np.log([made.spreads(unit)[:count] for unit in np.eye(len(made.optimum.effects))]) - usual
    cells = [hierarchy.constructions.index(name) for name in table["construction"]]
    inputs = np.einsum("rk,rkt->rt", table[NAMES].assign(bias=1.0), hierarchy.design[cells, 0])
    inputs = np.ascontiguousarray(inputs.reshape(-1, CANDIDATES, count).swapaxes(0, 1)).reshape(-1, count)
    right = table["credit"].to_numpy().reshape(-1, CANDIDATES).T.ravel() @ inputs

    def terms_of(points):
        spreads = np.exp(usual + points[:, count:] @ loadings)
        return points[:, :count] * spreads, spreads

    def energy(points):
        terms, spreads = terms_of(points)
        powers = np.exp(terms @ inputs.T).reshape(len(points), CANDIDATES, -1)
        totals = 1 + powers.sum(1)
        slopes = (powers / totals[:, None]).reshape(len(points), -1) @ inputs - right
        value = np.log(totals).sum(1) - terms @ right + (points**2).sum(1) / 2
        return value, points + np.hstack([slopes * spreads, (slopes * terms) @ loadings.T])

    return energy, lambda points: terms_of(points)[0]


def hamiltonian(energy, points, scales, chance, rounds=110, leaps=25):
    for _ in range(rounds):
        steps = scales * chance.uniform(0.01, 0.15, (len(points), 1))
        momenta, moved = chance.standard_normal(points.shape), points
        value, gradient = energy(points)
        before = value + (momenta**2).sum(1) / 2
        for _ in range(leaps):
            momenta = momenta - steps * gradient / 2
            moved = moved + steps * momenta
            value, gradient = energy(moved)
            momenta = momenta - steps * gradient / 2
        accepted = value + (momenta**2).sum(1) / 2 - before < chance.standard_exponential(len(points))
        points = np.where(accepted[:, None], moved, points)
        yield points


@pytest.mark.filterwarnings("ignore::RuntimeWarning")  # a path that diverges overflows, and is rejected
def test_estimates_and_their_spread_agree_with_mcmc():
    table, chance = make_table(100, 5, CANDIDATES, TRUE), np.random.default_rng(0)
    table.loc[table["document"] < "doc002", "construction"] = "passive patient"
    made = Fit(table, NAMES, curves=dict.fromkeys(NAMES, IDENTITY))
    energy, terms_of = exact_posterior(made, table)
    usual = made.spreads(0 * made.optimum.effects)[: -PIECES * len(NAMES)]
    scales = np.append(np.minimum(1, 0.4 / usual), np.ones(len(made.optimum.effects)))
    chains = hamiltonian(energy, chance.normal(0, 0.3, (CHAINS, len(scales))) * scales, scales, chance)
    exact = made.terms(terms_of(np.vstack(list(chains)[30:])))
    approximate, _ = draw(made, made.objective.documents, 500, 0)
    for name in made.combiner.counts:
        mean, spread = exact.weights(name).mean(0), exact.weights(name).std(0)
        assert (approximate.weights(name).mean(0) - mean) / spread == pytest.approx(0, abs=0.3)
        assert (made.combiner.weights(name) - mean) / spread == pytest.approx(0, abs=0.5)
        assert approximate.weights(name).std(0) / spread == pytest.approx(1, abs=0.2)
