"""Feizabadi and Padó (2015): Naive Bayes on ten features, with feature augmentation across corpora."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.sparse import csr_matrix

from ...annotate.syntax.tree import child
from ...data.document import Mention
from ...submodels.gap import Gap
from .features import binned, examples, feature_column, matrix, vocabulary
from .indexed import IndexedDiscourse
from .linear import assess_linear
from .protocol import Baseline, Weights

SMOOTHING = 10
"""Each class gets so many imagined examples, whose features are as common as in both classes together."""


def describe(indexed: IndexedDiscourse, gap: Gap) -> list[list[str]]:
    """The features of their Table 2, for each entity's nearest mention in the window."""
    document, role = indexed.document, gap.role.name
    rows: list[list[str]] = []
    expected = f"expected roles={indexed.discourse.lexicon.roles(gap.role.roleset)},{role}"
    for found, near in zip(gap.candidates, indexed.free_window(gap)):
        if not near:
            rows.append([])
            continue
        mention, word = near[0], document.parse[near[0].head]
        filled = indexed.filled.get(found.entity) or Counter()
        rows.append(
            [
                expected,
                f"semantic type={indexed.chain_type(found.entity, mention, gap.token)}",
                f"frequency={binned(indexed.knowledge.frequency.get(word.lemma.lower(), 0)) // 2}",
                f"pos={word.tag}",
                f"constituent={constituent(indexed, mention)}",
                f"distance={indexed.back(gap, mention.head)}",
                f"salience={len(indexed.discourse.entities[found.entity]) > 1}",
                f"previous role={bool(filled)}",
                f"same role={filled[role] > 0}",
                f"role percentage={-(-4 * filled[role] // max(filled.total(), 1))}",
            ]
        )
    return rows


def constituent(indexed: IndexedDiscourse, mention: Mention) -> str:
    document, word = indexed.document, indexed.document.parse[mention.head]
    if word.tag == "VERB" or indexed.discourse.kinds[mention] == "event":
        return "VP" if child(document, mention.head, "nsubj", "csubj") is None else "S"
    if word.relation == "nmod:poss":
        return "possessive"
    if child(document, mention.head, "case") is not None:
        return "PP"
    return {"ADV": "ADVP", "ADJ": "ADJP"}.get(word.tag, "NP")


def columns(indexed: IndexedDiscourse, gaps: Sequence[Gap]) -> dict[str, np.ndarray]:
    expected = np.array([indexed.expected(gap) for gap in gaps], bool)
    return {
        "features": feature_column(gaps, lambda gap: describe(indexed, gap)),
        "wanted": expected.repeat([len(gap.candidates) or 1 for gap in gaps]),
    }


def learn(table: pd.DataFrame) -> Weights:
    """With several corpora, each feature has a general copy and one that is counted within the row's corpus."""
    rows, right = examples(table)
    names = vocabulary(rows)
    indicators = matrix(rows, names)
    general, prior = log_ratios(indicators, right), np.log(right.sum() / (~right).sum())
    weights = {"features": names, "/linear": np.append(general, prior)}
    codes, corpora = pd.factorize(rows["corpus"])
    for code, corpus in enumerate(corpora if len(corpora) > 1 else ()):
        own = codes == code
        weights[f"{corpus}/linear"] = np.append(general + log_ratios(indicators[own], right[own]), prior)
    return weights


def log_ratios(indicators: csr_matrix, right: np.ndarray) -> np.ndarray:
    """log P(feature | right) - log P(feature | wrong); 0 for a feature that these rows lack."""
    counts = [indicators.T @ rows.astype(float) for rows in (right, ~right)]
    imagined = SMOOTHING * np.maximum(counts[0] + counts[1], 1e-9) / len(right)
    shares = [(count + imagined) / (rows.sum() + SMOOTHING) for count, rows in zip(counts, (right, ~right))]
    return np.where(counts[0] + counts[1] > 0, np.log(shares[0] / shares[1]), 0)


def assess(weights: Weights, table: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Only the roles of the predominant set are linked."""
    scores, probabilities = assess_linear(weights, table)
    return scores, probabilities * table["wanted"].to_numpy()


BASELINE = Baseline("feizabadi-pado", columns, assess, learn)
