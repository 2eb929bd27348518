"""Score tables drawn from known weights."""

import numpy as np
import pandas as pd

from arglink.ensemble.table import CANDIDATE_COLUMNS, ROLE_COLUMNS

WEIGHTS = {
    "nominal agent": {"salience": 1.6, "narrative": 0.4, "deixis": 0.0, "bias": -2.0},
    "passive agent": {"salience": 0.6, "narrative": 1.2, "deixis": 0.0, "bias": -3.0},
}


def make_table(documents=20, roles=30, candidates=5, weights=WEIGHTS, corpus="made", seed=0):
    """Each submodel's score is standard normal, so its true curve is the identity."""
    rng = np.random.default_rng(seed)
    names = [name for name in next(iter(weights.values())) if name != "bias"]
    count = documents * roles
    constructions = rng.choice(list(weights), count)
    scores = rng.normal(size=(count, candidates, len(names)))
    true = np.array([[weights[c][name] for name in (*names, "bias")] for c in constructions])
    totals = np.einsum("rck,rk->rc", scores, true[:, :-1]) + true[:, -1:]
    answers = (np.pad(totals, ((0, 0), (0, 1))) + rng.gumbel(size=(count, candidates + 1))).argmax(1)
    role, candidate = np.divmod(np.arange(count * candidates), candidates)
    gap = role % roles
    table = pd.DataFrame(
        {
            "corpus": corpus,
            "document": [f"doc{number:03}" for number in role // roles],
            "gap": gap,
            "sentence": gap,
            "start": 0,
            "end": 1,
            "predicate": "sale",
            "predicate_from": 0,
            "predicate_to": 4,
            "tag": "NOUN",
            "roleset": "sell.01",
            "role": "arg0",
            "role_name": "agent",
            "context": [name.split()[0] for name in constructions[role]],
            "role_class": [name.split()[-1] for name in constructions[role]],
            "construction": constructions[role],
            "construction_reason": "it was drawn",
            "candidate": candidate,
            "entity": candidate,
            "filler": [f"e{number}" for number in candidate],
            "referent": [f"e{number}" for number in candidate],
            "filler_sentence": gap,
            "filler_start": candidate + 1,
            "filler_end": candidate + 2,
            "filler_from": 5 + 3 * candidate,
            "filler_to": 7 + 3 * candidate,
        }
    ).astype(ROLE_COLUMNS | CANDIDATE_COLUMNS)
    table[names] = scores.reshape(-1, len(names)).astype(np.float32)
    recoverable = answers[role] < candidates
    credit = (answers[role] == candidate).astype(float)
    return table.assign(recoverable=recoverable, credit=credit, distance=np.where(recoverable, 0.0, np.nan))
