"""Gerber and Chai (2010, 2012): logistic regression over a predicate, a role and a coreference chain."""

from collections.abc import Sequence
from math import log2

import numpy as np
import pandas as pd
from scipy.sparse import csr_matrix, hstack

from ...annotate.syntax.tree import child, marker
from ...data.document import Mention
from ...data.formats.frames import roleset_key
from ...submodels.gap import Gap
from .features import binned, examples, feature_column, matrix, vocabulary
from .indexed import IndexedDiscourse
from .linear import assess_linear
from .protocol import Baseline, Weights

COST = 0.1
"""scikit-learn's C: the inverse of the strength of the L2 penalty."""


def describe(indexed: IndexedDiscourse, gap: Gap) -> list[list[str]]:
    common = filler_independent(indexed, gap)
    return [
        [*common, *_of_chain(indexed, gap, found.entity, near)] if near else []
        for found, near in zip(gap.candidates, indexed.free_window(gap))
    ]


def filler_independent(indexed: IndexedDiscourse, gap: Gap) -> list[str]:
    document, role, word = indexed.document, gap.role.name, indexed.document.parse[gap.token]
    slot = indexed.discourse.lexicon.slot(gap.role.roleset, role)
    following = document.parse[gap.token + 1].tag if gap.token + 1 < len(document.words) else ""
    return [
        f"role={role}",
        f"predicate,role={roleset_key(gap.role.roleset)},{role}",
        f"verbnet={slot.verbnet}",
        f"function tag,role={slot.tag},{role}",
        f"morphology,role={word.tag},{word.features},{role}",
        f"relation,role={word.relation},{role}",
        f"parent's tag={document.parse[word.head].tag if word.head >= 0 else ''}",
        f"next tag={following}",
        f"left siblings={binned(sum(token < gap.token for token in document.children[gap.token]))}",
        f"has a subject,role={child(document, gap.token, 'nsubj') is not None},{role}",
        f"stated,role={sorted(indexed.arguments(gap))},{role}",
        f"usually stated,tag={indexed.expected(gap)},{word.tag}",
        f"predicate's frequency={binned(indexed.knowledge.frequency.get(word.lemma.lower(), 0))}",
    ]


def _of_chain(indexed: IndexedDiscourse, gap: Gap, entity: int, near: list[Mention]) -> list[str]:
    discourse, parse, role = indexed.discourse, indexed.document.parse, gap.role.name
    target, verbnet = (
        f"{roleset_key(gap.role.roleset)},{role}",
        discourse.lexicon.slot(gap.role.roleset, role).verbnet,
    )
    chain, head = discourse.mentions(entity, gap.token), near[0].head
    share = indexed.knowledge.type_shares(gap.role.roleset, role).get(indexed.supersense[head], 0)
    taken = any(discourse.entity_at.get(token) == entity for token in indexed.arguments(gap).values())
    names = [
        f"sentence distance={indexed.back(gap, head)}",
        f"distance={binned(gap.token - head)}",
        f"head,target={parse[head].lemma},{target}",
        f"head,role={parse[head].lemma},{role}",
        f"tag,role={parse[head].tag},{role}",
        f"relation,role={parse[head].relation},{role}",
        f"preposition,role={marker(indexed.document, head)},{role}",
        f"same governor={parse[head].head == parse[gap.token].head >= 0}",
        f"governs the predicate,role={parse[gap.token].head == head},{role}",
        f"mentions={binned(len(discourse.entities[entity]))}",
        f"mentions in the window={binned(len(near))}",
        f"definite={4 * sum(discourse.kinds[m] == 'definite' for m in chain) // len(chain)}",
        f"subjects,role={4 * sum(map(indexed.is_subject, chain)) // len(chain)},{role}",
        f"fills another role={taken}",
        f"type's share={round(log2(share + 1e-3))}",
    ]
    for supersense in dict.fromkeys(indexed.supersense[mention.head] for mention in chain):
        names += [f"type,target={supersense},{target}", f"type,verbnet={supersense},{verbnet or role}"]
    for event in discourse.events(entity, gap):
        filled = f"{roleset_key(event.roleset)},{event.role}"
        names += [f"filled,target={filled},{target}", f"fills the target={filled == target}"]
        if event.head == head:
            other = discourse.lexicon.slot(event.roleset, event.role).verbnet
            names += [f"filled,role={event.role},{role}", f"verbnet roles={other},{verbnet}"]
    return names


def columns(indexed: IndexedDiscourse, gaps: Sequence[Gap]) -> dict[str, np.ndarray]:
    return {"features": feature_column(gaps, lambda gap: describe(indexed, gap))}


def learn(table: pd.DataFrame) -> Weights:
    rows, right = examples(table)
    names = vocabulary(rows, shared=True)
    return {"features": names, "/linear": _regression(matrix(rows, names), right)}


def adapt(start: Weights, table: pd.DataFrame) -> Weights:
    """A second regression, which has the first one's score as one more feature. It serves all the table's corpora."""
    rows, right = examples(table)
    indicators, first = matrix(rows, start["features"]), start["/linear"][:-1]
    *own, scale, bias = _regression(
        hstack([indicators, csr_matrix(indicators @ first[:, None])], "csr"), right
    )
    vector = np.append(scale * first + own, bias)
    return start | {f"{corpus}/linear": vector for corpus in table["corpus"].unique()}


def _regression(inputs: csr_matrix, right: np.ndarray) -> np.ndarray:
    """The weights, and then the bias."""
    from sklearn.linear_model import LogisticRegression  # predicting needs none of it

    fitted = LogisticRegression(C=COST, solver="newton-cg", tol=1e-5).fit(inputs.astype(float), right)
    return np.append(fitted.coef_[0], fitted.intercept_)


BASELINE = Baseline("gerber-chai", columns, assess_linear, learn, adapt)
