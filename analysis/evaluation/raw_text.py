"""Scoring a model as users run it: it finds the predicates and roles itself, and no corpus is named."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ...data.document import Document
from ...data.formats.isrl import Answers
from ...data.labelling.labels import NO_GAP
from ...ensemble.linker import Linker
from ...ensemble.links import Link
from ...ensemble.training.corpora import Corpora, labelled_documents
from .bootstrap import assign_units, draw
from .outcomes import outcome, outcome_table
from .scoring import Score, score
from .uncertainty import mean_interval

THRESHOLDS = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8)
BINS = np.arange(11) / 10


@dataclass(frozen=True)
class RawScore:
    """How a model does on raw text. Measures run from 0 to 1, and `low` and `high` bound a 95% interval.

    Attributes:
        full: With the model's own threshold. A recoverable role that the model does not list is missed.
        link_only: Just the recoverable roles, of which each one that the model lists is linked.
        roles: A row for each role that is listed or labelled, with the best candidate's `probability` and `earned`.
    """

    full: Score
    link_only: Score
    roles: pd.DataFrame

    def by_threshold(self, thresholds: tuple[float, ...] = THRESHOLDS) -> pd.DataFrame:
        """The links made, their precision with its interval, recall and F1, at each threshold."""
        rows = []
        for threshold in thresholds:
            linked = self.roles["probability"] >= threshold
            found = score(self.roles.assign(linked=linked, credit=self.roles["earned"] * linked))
            rows.append((threshold, found.linked, *self._mean(linked, "earned"), found.recall, found.f1))
        return pd.DataFrame(rows, columns=["threshold", "links", "precision", "low", "high", "recall", "f1"])

    def calibration(self) -> pd.DataFrame:
        """For each tenth of probability, the roles in it, their mean probability, and the credit that they earn."""
        bins = pd.cut(
            self.roles["probability"], BINS.tolist(), include_lowest=True, labels=BINS[:-1].tolist()
        )
        rows = [
            (least, len(group), group.mean(), *self._mean(bins == least, "earned"))
            for least, group in self.roles["probability"].groupby(bins, observed=True)
        ]
        return pd.DataFrame(rows, columns=["from", "roles", "probability", "credit", "low", "high"])

    def no_gap(self) -> tuple[float, float, float]:
        """The share of listed roles that are labelled `S` or `X`, and its interval."""
        return self._mean(self.roles["listed"], "no_gap")

    def _mean(self, taken: pd.Series, column: str) -> tuple[float, float, float]:
        if not taken.any():
            return np.nan, np.nan, np.nan
        units = assign_units(self.roles[taken])[0]
        return mean_interval(self.roles.loc[taken, column].to_numpy(float), units, draw(units, 0))


def raw_score(corpora: Corpora, model: Linker) -> RawScore:
    """The model gets each document's words, sentences and speakers, and neither its roles nor its corpus's name."""
    rows = []
    for document, answers in labelled_documents(corpora):
        links = model.decide(replace(document, roles=None, corpus=""), cache=True)
        rows += _rows(document, answers, links)
    roles = outcome_table(rows)
    forced = roles.assign(linked=roles["probability"].notna(), credit=roles["earned"])
    return RawScore(
        score(roles, model=model.signature), score(forced, setting="link-only", model=model.signature), roles
    )


def _rows(document: Document, answers: Answers, links: list[Link]) -> list[dict[str, Any]]:
    decided, rows = {link.key: link for link in links}, []
    for role in sorted({*answers, *decided}):
        link, answer = decided.get(role), answers.get(role)
        best = link.candidates[0] if link and link.candidates else None
        row = outcome(document.corpus, document.id, role, answer, best.tokens if best else None)
        linked = bool(link and link.filler)
        rows.append(
            row
            | {
                "linked": linked,
                "credit": row["credit"] * linked,
                "earned": row["credit"],
                "listed": link is not None,
            }
            | {
                "probability": best.probability if best else np.nan,
                "no_gap": bool(answer and answer.label in NO_GAP),
            }
            | {"genre": document.meta.get("genre", ""), "construction": link.construction if link else ""}
        )
    return rows
