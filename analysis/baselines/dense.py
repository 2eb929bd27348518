"""O'Gorman's (2019) Model 2: one feed-forward network over syntactic and semantic features."""

from collections import Counter
from collections.abc import Sequence
from math import log2

import numpy as np
import pandas as pd
import torch
from scipy.sparse import csr_matrix
from torch import Tensor
from torch.nn import functional

from ...annotate.syntax.tree import marker, paths
from ...data.errors import ArglinkError
from ...ensemble.combiner.combiner import against_none
from ...ensemble.table import role_starts
from ...submodels.features.syntax import syntactic_context
from ...submodels.gap import Gap
from .features import binned, feature_column, matrix, searched, vocabulary
from .indexed import IndexedDiscourse
from .linear import by_corpus
from .protocol import OUT, Baseline, Weights

WIDTH, BATCH, DROPOUT, DECAY = 32, 64, 0.3, 5.0
JOINT, TUNING = (6, 0.005), (2, 0.002)
"""The epochs and learning rate on all corpora together, and then on each alone."""
UNLINKED = 2
"""Each epoch draws so many roles with no filler for each that has one, and weighs them to stand for all."""
LAYERS = ("input", "hidden", "hidden bias", "output", "output bias")

Network = list[Tensor]


def describe(indexed: IndexedDiscourse, gap: Gap) -> list[list[str]]:
    discourse, document, (_, roleset, role) = indexed.discourse, indexed.document, gap.role
    context, arguments = syntactic_context(document, gap.token)[0], indexed.arguments(gap)
    common = [
        *discourse.lexicon.features(roleset, role),
        f"context={context}",
        f"context,role={context},{role}",
        f"predicate's relation={document.parse[gap.token].relation}",
        f"stated,role={sorted(arguments)},{role}",
        f"usually stated={indexed.expected(gap)}",
    ]
    routes, shares = paths(document, gap.token, 3), indexed.knowledge.type_shares(roleset, role)
    taken = {discourse.entity_at.get(head) for head in arguments.values()}
    same = {entity for _, entity in indexed.statements(gap)}
    rows = []
    for place, ((entity, mention), near) in enumerate(zip(gap.candidates, indexed.window(gap))):
        head, word, filled = (
            mention.head,
            document.parse[mention.head],
            indexed.filled.get(entity) or Counter(),
        )
        rows.append(
            [
                *common,
                f"head={word.lemma.lower()}",
                f"head's tag={word.tag}",
                f"relation={word.relation}",
                f"preposition={marker(document, head)}",
                f"kind={discourse.kinds[mention]}",
                f"type={indexed.chain_type(entity, mention, gap.token)}",
                f"type's share={round(log2(shares.get(indexed.supersense[head], 0) + 1e-3))}",
                f"length={binned(mention.end - mention.start)}",
                f"sentence distance={binned(indexed.back(gap, head))}",
                f"distance={binned(gap.token - head)}",
                f"rank={binned(place)}",
                f"path={routes.get(head)}",
                f"mentions={binned(len(discourse.entities[entity]))}",
                f"mentions in the window={binned(len(near))}",
                f"fills another role={entity in taken}",
                f"fills this role elsewhere={entity in same}",
                f"fills this number={binned(filled[role])}",
            ]
        )
    return rows


def columns(indexed: IndexedDiscourse, gaps: Sequence[Gap]) -> dict[str, np.ndarray]:
    return {"features": feature_column(gaps, lambda gap: describe(indexed, gap))}


def forward(network: Network, inputs: Tensor, training: bool = False) -> Tensor:
    """`inputs` is the sum of each row's feature embeddings."""
    _, hidden, hidden_bias, output, output_bias = network
    states = functional.dropout(inputs, DROPOUT, training)
    return (states @ hidden + hidden_bias).relu() @ output + output_bias


def learn(table: pd.DataFrame) -> Weights:
    if not (table["credit"] > 0).any():
        raise ArglinkError("there is nothing to learn from: no role has a gold filler among its candidates")
    rows = table[searched(table)]
    names, starts = vocabulary(rows, shared=True), role_starts(rows)
    roles = np.split(np.arange(len(rows)), starts[1:])
    indicators, credit = matrix(rows, names), rows["credit"].to_numpy(np.float32)
    corpora = rows["corpus"].to_numpy()[starts]
    with torch.random.fork_rng([]), torch.enable_grad():
        torch.manual_seed(0)
        joint = [
            torch.randn(len(names), WIDTH) * 0.02,
            torch.randn(WIDTH, WIDTH) * WIDTH**-0.5,
            torch.zeros(WIDTH),
            torch.randn(WIDTH) * WIDTH**-0.5,
            torch.tensor([np.log(credit.mean())], dtype=torch.float32),
        ]
        networks = {"": _train(joint, indicators, credit, roles, *JOINT)}
        for corpus in sorted(set(corpora)) if len(set(corpora)) > 1 else ():
            own = [role for role, name in zip(roles, corpora) if name == corpus]
            networks[corpus] = _train(networks[""], indicators, credit, own, *TUNING)
    layers = {f"{c}/{name}": t.numpy() for c, network in networks.items() for name, t in zip(LAYERS, network)}
    return {"features": names, **layers}


def _train(
    start: Network,
    indicators: csr_matrix,
    credit: np.ndarray,
    roles: list[np.ndarray],
    epochs: int,
    rate: float,
) -> Network:
    """The loss is the likelihood of the candidates, summed by their credit, or of no link."""
    network, rng = [layer.clone().requires_grad_() for layer in start], np.random.default_rng(0)
    optimiser = torch.optim.AdamW(network[:-1], rate, weight_decay=DECAY)
    optimiser.add_param_group({"params": network[-1:], "weight_decay": 0})
    linked = np.array([credit[role].any() for role in roles])
    others = np.flatnonzero(~linked)
    drawn = min(UNLINKED * int(linked.sum()), len(others))
    counts = torch.tensor(np.where(linked, 1, len(others) / max(drawn, 1)), dtype=torch.float32)
    for epoch in range(epochs):
        for group in optimiser.param_groups:
            group["lr"] = rate * (1 - epoch / epochs)
        order = rng.permutation(np.append(np.flatnonzero(linked), rng.choice(others, drawn, replace=False)))
        for first in range(0, len(order), BATCH):
            batch = order[first : first + BATCH]
            rows, sizes = np.concatenate([roles[n] for n in batch]), [len(roles[n]) for n in batch]
            features = indicators[rows]
            inputs = torch.from_numpy(features @ network[0].detach().numpy()).requires_grad_()
            losses = _losses(forward(network, inputs, training=True), torch.from_numpy(credit[rows]), sizes)
            optimiser.zero_grad()
            (losses @ counts[batch] / BATCH).backward()
            network[0].grad = torch.from_numpy(
                features.T @ np.asarray(inputs.grad)
            )  # scipy's product is faster
            optimiser.step()
    return [layer.detach() for layer in network]


def _losses(scores: Tensor, credit: Tensor, sizes: list[int]) -> Tensor:
    real = torch.arange(max(sizes)) < torch.tensor(sizes)[:, None]
    grid = functional.pad(torch.full(real.shape, -1e4).masked_scatter(real, scores), (0, 1))
    right = torch.zeros(real.shape).masked_scatter(real, credit)
    right = torch.cat([right, (right.sum(1, keepdim=True) == 0).float()], 1)
    return grid.logsumexp(1) - (grid + right.log()).logsumexp(1)


def assess(weights: Weights, table: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    indicators, scores = matrix(table, weights["features"]), np.zeros(len(table))
    for corpus, rows in by_corpus(weights, table, "input"):
        network = [torch.tensor(weights[f"{corpus}/{name}"]) for name in LAYERS]
        scores[rows] = forward(network, torch.from_numpy(indicators[rows] @ network[0].numpy())).numpy()
    scores[~searched(table)] = OUT
    return scores, against_none(scores, role_starts(table))[0]


BASELINE = Baseline("dense", columns, assess, learn)
