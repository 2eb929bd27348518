"""Applying a linear classifier, which may have weights of its own for a corpus."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.special import expit

from .features import matrix, searched
from .protocol import OUT, Weights


def by_corpus(weights: Weights, table: pd.DataFrame, name: str) -> Iterator[tuple[str, np.ndarray]]:
    """Each corpus's rows, with the corpus whose weights serve it: itself if there is `corpus/name`, else ""."""
    codes, corpora = pd.factorize(table["corpus"])
    for code, corpus in enumerate(corpora):
        yield corpus if f"{corpus}/{name}" in weights else "", codes == code


def assess_linear(weights: Weights, table: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """`corpus/linear` has a weight for each of `features`, and then the bias."""
    indicators, scores = matrix(table, weights["features"]), np.zeros(len(table))
    for corpus, rows in by_corpus(weights, table, "linear"):
        vector = weights[f"{corpus}/linear"]
        scores[rows] = indicators[rows] @ vector[:-1] + vector[-1]
    scores[~searched(table)] = OUT
    return scores, expit(scores)
