"""O'Gorman's (2019) Model 2: one feed-forward network over syntactic and semantic features."""

from collections import Counter
from collections.abc import Sequence
from math import log2

import numpy as np
import pandas as pd
import torch
from torch import Tensor
from torch.nn import functional

from ...annotate.syntax.tree import marker, paths
from ...ensemble.combiner.combiner import against_none
from ...ensemble.table import role_starts
from ...submodels.features.syntax import syntactic_context
from ...submodels.gap import Gap
from .features import binned, feature_column, matrix, searched, vocabulary
from .indexed import IndexedDiscourse
from .linear import by_corpus
from .networks import (
    ABSENT,
    Draw,
    Schedule,
    Train,
    adapted,
    check_fillers,
    jointly_then_alone,
    link_losses,
    network_of,
    seeded,
    stored,
)
from .protocol import OUT, Baseline, Weights

WIDTH, BATCH, DROPOUT, DECAY = 32, 64, 0.3, 5.0
JOINT, TUNING = (6, 0.005), (2, 0.002)
"""The epochs and learning rate on all corpora together, and then on each alone."""
FEW = 400
"""With more links than this, the weight decay falls in proportion, as the weight of a prior would."""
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
    check_fillers(table)
    rows = table[searched(table)]
    names, corpora = vocabulary(rows, shared=True), rows["corpus"].to_numpy()[role_starts(rows)]
    links = np.count_nonzero(np.add.reduceat(rows["credit"].to_numpy(), role_starts(rows)))
    joint, alone = (Schedule(*stage, DECAY * min(1, FEW / links)) for stage in (JOINT, TUNING))
    with seeded():
        layers = [
            torch.randn(len(names), WIDTH) * 0.02,
            torch.randn(WIDTH, WIDTH) * WIDTH**-0.5,
            torch.zeros(WIDTH),
            torch.randn(WIDTH) * WIDTH**-0.5,
            torch.tensor([np.log(rows["credit"].mean())], dtype=torch.float32),
        ]
        start = {name: layer.numpy() for name, layer in zip(LAYERS, layers)}
        networks = jointly_then_alone(_trainer(rows, names), start, corpora, joint, alone)
    return {"features": names, **stored(networks)}


def adapt(start: Weights, table: pd.DataFrame) -> Weights:
    rows, tuning = table[searched(table)], Schedule(*TUNING, 0)
    train, corpora = _trainer(rows, start["features"]), rows["corpus"].to_numpy()[role_starts(rows)]
    with seeded():
        return adapted(start, jointly_then_alone(train, network_of(start, ""), corpora, tuning, tuning))


def _trainer(rows: pd.DataFrame, names: np.ndarray) -> Train:
    starts = role_starts(rows)
    roles = np.split(np.arange(len(rows)), starts[1:])
    indicators, credit = matrix(rows, names), rows["credit"].to_numpy(np.float32)
    linked = np.add.reduceat(credit, starts) > 0

    def train(start: Weights, chosen: np.ndarray, schedule: Schedule) -> Weights:
        network = [torch.tensor(start[name], requires_grad=True) for name in LAYERS]
        draw = Draw(linked, chosen)
        optimiser = torch.optim.AdamW(network[:-1], weight_decay=schedule.decay, fused=True)
        optimiser.add_param_group({"params": network[-1:], "weight_decay": 0})
        for order in draw.epochs(optimiser, schedule):
            for first in range(0, len(order), BATCH):
                batch = order[first : first + BATCH]
                taken, sizes = np.concatenate([roles[n] for n in batch]), [len(roles[n]) for n in batch]
                features = indicators[taken]
                inputs = torch.from_numpy(features @ network[0].detach().numpy()).requires_grad_()
                losses = _losses(forward(network, inputs, True), torch.from_numpy(credit[taken]), sizes)
                optimiser.zero_grad()
                (losses @ draw.counts[batch] / BATCH).backward()
                network[0].grad = torch.from_numpy(features.T @ np.asarray(inputs.grad))  # scipy's is faster
                optimiser.step()
        return {name: layer.detach().numpy() for name, layer in zip(LAYERS, network)}

    return train


def _losses(scores: Tensor, credit: Tensor, sizes: list[int]) -> Tensor:
    real = torch.arange(max(sizes)) < torch.tensor(sizes)[:, None]
    grid = torch.full(real.shape, ABSENT).masked_scatter(real, scores)
    return link_losses(grid, torch.zeros(real.shape).masked_scatter(real, credit))


def assess(weights: Weights, table: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    indicators, scores = matrix(table, weights["features"]), np.zeros(len(table))
    for corpus, rows in by_corpus(weights, table, "input"):
        network = [torch.tensor(weights[f"{corpus}/{name}"]) for name in LAYERS]
        scores[rows] = forward(network, torch.from_numpy(indicators[rows] @ network[0].numpy())).numpy()
    scores[~searched(table)] = OUT
    return scores, against_none(scores, role_starts(table))[0]


BASELINE = Baseline("dense", columns, assess, learn, adapt)
