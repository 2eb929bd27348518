"""Why each decision fell as it did: exact Shapley values by submodel."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import asdict, dataclass, field
from functools import cached_property
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ...data.document import Document
from ...data.errors import ArglinkError
from ...data.files import write_text
from ...data.formats.isrl import Answers
from ...ensemble.combiner.combiner import Combiner, best_rows, raw_scores
from ...ensemble.model import Model
from ...ensemble.table import role_starts
from ..evaluation.bootstrap import assign_units, draw
from ..evaluation.uncertainty import mean_interval
from ..evaluation.verdicts import verdicts
from ..sources import check_names
from .shapley import neutral_scores, probability_values

if TYPE_CHECKING:
    from shap import Explanation

    from .evidence import DocumentEvidence, Evidence

FORMAT = 1
SCALES = ("score", "probability", "no-link")
"""The best candidate's log odds against no link, its probability, and the probability of no link."""
EVIDENCE = 300
Choice = int | str | None
"""A candidate, by its rank from 1 or by its text; or None, for no link."""


@dataclass(eq=False, repr=False)
class Explanations:
    """Get one from `arglink.explain`. A decision's number is its row in `decisions`."""

    combiner: Combiner
    table: pd.DataFrame
    signature: str
    model: Model | None = None
    documents: Mapping[tuple[str, str], Document] = field(default_factory=dict)
    """By corpus and name. A bare score table has none."""
    answers: Mapping[tuple[str, str], Answers] = field(default_factory=dict)
    cache: bool = False
    render: "Callable[[Explanations, int], str]" = field(kw_only=True)
    """What makes the page for `html`."""
    _last_evidence: "tuple[Document, DocumentEvidence] | None" = field(default=None, init=False)

    def __post_init__(self) -> None:
        self.table = self.table.reset_index(drop=True)

    @cached_property
    def decisions(self) -> pd.DataFrame:
        """Each role's best row of the score table, with its `verdict` if there are gold labels."""
        rows = self.combiner.decide(self.table).reset_index(drop=True)
        rows["threshold"] = rows["corpus"].map(self.combiner.threshold).astype(float)
        return rows.assign(verdict=verdicts(rows, self.table)) if "credit" in rows else rows

    @property
    def background(self) -> pd.Series:
        """The raw score that a submodel outside a coalition is taken to give every candidate."""
        return pd.Series(neutral_scores(self.combiner), list(self.combiner.submodels), name="background")

    def shap(self, scale: str = "score") -> "Explanation":
        """Get the Shapley values of every decision, for the plots of the `shap` package.

        Args:
            scale: What is split: the best candidate's "score" or "probability", or the probability of "no-link".

        Returns:
            A row for each decision. Its `data` is the raw scores of the best candidate.

        Example:
            values = arglink.explain("Bill left for Paris. He arrived at noon.").shap()
        """
        return self._explanation(self.parts(scale), raw_scores(self.decisions, self.combiner.submodels))

    def candidates(self, decision: int) -> pd.DataFrame:
        """List the candidates of one role.

        Args:
            decision: The number of a row in `decisions`.

        Returns:
            The role's rows of the score table, with their `probability`, indexed by rank from 1.

        Example:
            print(arglink.explain("Bill left for Paris. He arrived at noon.").candidates(0))
        """
        rows = self.ranked(decision)
        found = self.table.iloc[rows].assign(probability=self.probabilities[rows])
        return found.set_axis(pd.RangeIndex(1, len(rows) + 1, name="rank"))

    def contrast(
        self, decision: int, this: Choice = 1, that: Choice = None, *, scale: str = "score"
    ) -> "Explanation":
        """Explain why one choice came out above another.

        Args:
            decision: The number of a row in `decisions`.
            this, that: Each is a candidate, by its rank from 1 or by its text; or None, for no link.
            scale: Whether to split the difference in "score" or in "probability".

        Returns:
            Each submodel's share of the difference.

        Example:
            values = arglink.explain("Bill left for Paris. He arrived at noon.").contrast(0, 1, None)
        """
        raw = [
            neutral_scores(self.combiner) if row is None else self._raw(row)
            for row in (self._row(decision, this), self._row(decision, that))
        ]
        return self._explanation(self.contrast_parts(decision, this, that, scale), raw[0] - raw[1])

    def evidence(self, decision: int, candidate: int | str = 1) -> "Evidence":
        """Show what the submodels saw of one candidate. A bare score table holds no evidence.

        Args:
            decision: The number of a row in `decisions`.
            candidate: Its rank from 1, or its text.

        Returns:
            The features behind the submodels' scores, and what else they read.

        Example:
            print(arglink.explain("Bill left for Paris. He arrived at noon.").evidence(0).cloze)
        """
        row = self._rows[self._checked(decision)]
        place = self.table["candidate"].iat[self._find(decision, candidate)]
        document = self.documents.get((row["corpus"], row["document"]))
        if self.model is None or document is None:
            raise ArglinkError("a score table holds no evidence; explain the text or the corpus itself")
        from .evidence import DocumentEvidence  # it imports torch

        if self._last_evidence is None or self._last_evidence[0] is not document:
            self._last_evidence = document, DocumentEvidence(self.model, document, cache=self.cache)
        return self._last_evidence[1].evidence(int(row["gap"]), int(place))

    def summary(self, by: str = "construction", *, scale: str = "score", seed: int = 0) -> pd.DataFrame:
        """Average each submodel's Shapley values over groups of decisions.

        Args:
            by: The column of `decisions` to group by.
            scale: As for `shap`.
            seed: Decides the resamples. The intervals resample these decisions, and take the weights as given.

        Returns:
            A row for each group and submodel: the mean absolute value (`importance`) and the `mean`, with 95%
            intervals.

        Example:
            print(arglink.explain(corpus="examples/corpus/data/train/tales").summary())
        """
        check_names([by], list(self.decisions.columns), "column")
        real = (self.decisions["candidate"] >= 0).to_numpy()
        decisions, values = self.decisions[real], self.parts(scale)[real, :-1]
        units, _ = assign_units(decisions)
        draws = draw(units, seed)
        rows = [
            (group, name, len(inside))
            + mean_interval(np.abs(column[inside]), units[inside], draws)
            + mean_interval(column[inside], units[inside], draws)
            for group, inside in decisions.groupby(by, observed=True, dropna=False).indices.items()
            for name, column in zip(self.combiner.submodels, values.T)
        ]
        columns = [by, "submodel", "n", "importance", "low", "high", "mean", "mean_low", "mean_high"]
        return pd.DataFrame(rows, columns=columns)

    def records(self, scale: str = "score", *, evidence: bool = False) -> Iterator[dict[str, Any]]:
        """Give the decisions as plain data, ready for JSON.

        Args:
            scale: As for `shap`.
            evidence: Add what the submodels saw of the best candidate.

        Returns:
            A record for each decision, as `arglink explain --format jsonl` prints it.

        Example:
            records = list(arglink.explain("Bill left for Paris. He arrived at noon.").records())
        """
        for number, parts in enumerate(self.parts(scale)):
            yield self.record(number, parts, scale, evidence=evidence)

    def html(self, path: str | Path | None = None, *, evidence: int = EVIDENCE) -> str:
        """Make the report: one page that needs no network.

        Args:
            path: A file to write it to as well.
            evidence: The most roles that get their evidence. Linked and recoverable roles come first.

        Returns:
            The page.

        Example:
            arglink.explain("Bill left for Paris. He arrived at noon.").html("report.html")
        """
        page = self.render(self, evidence)
        if path is not None:
            write_text(Path(path), page)
        return page

    def __len__(self) -> int:
        return len(self.decisions)

    def __repr__(self) -> str:
        return f"<Explanations of {len(self)} decisions by {self.signature}>"

    def _repr_html_(self) -> str:
        if not self.documents:
            return f'<div class="tex2jax_ignore mathjax_ignore">{self.summary().to_html(index=False)}</div>'
        frame = (
            'sandbox="allow-scripts allow-downloads allow-modals" style="width:100%;height:780px;border:0"'
        )
        return f'<iframe title="arglink" {frame} srcdoc="{escape(self._page)}"></iframe>'

    # What follows serves the report and the command line.

    @cached_property
    def probabilities(self) -> np.ndarray:
        return self.combiner.probabilities(self.table)

    @cached_property
    def score_parts(self) -> np.ndarray:
        """For each row of the table, each submodel's share of the score, and then the base value."""
        return self.combiner.terms(self.table) * self._real[:, None]

    @cached_property
    def probability_parts(self) -> np.ndarray:
        return probability_values(self.score_parts, self._bounds[:-1], self._real)

    def parts(self, scale: str) -> np.ndarray:
        """For each decision. Shapley values are linear, so those of no link follow from the candidates'."""
        check_names([scale], SCALES, "scale")
        if scale == "no-link":
            return self._certain - np.add.reduceat(self.probability_parts, self._bounds[:-1])
        best = best_rows(self.probabilities, self._bounds[:-1])
        return (self.score_parts if scale == "score" else self.probability_parts)[best]

    def contrast_parts(self, decision: int, this: Choice, that: Choice, scale: str) -> np.ndarray:
        check_names([scale], SCALES[:2], "scale for a contrast named")
        parts = self.score_parts if scale == "score" else self.probability_parts
        none = 0 * self._certain if scale == "score" else self._certain - parts[self.ranked(decision)].sum(0)
        first, second = self._row(decision, this), self._row(decision, that)
        return (none if first is None else parts[first]) - (none if second is None else parts[second])

    def ranked(self, decision: int) -> np.ndarray:
        """The table's rows for one role's candidates, the best first."""
        rows = np.arange(*self._bounds[self._checked(decision) : decision + 2])
        return rows[np.argsort(-self.probabilities[rows], kind="stable")][: self._real[rows].sum()]

    def record(self, decision: int, parts: np.ndarray, scale: str, *, evidence: bool) -> dict[str, Any]:
        row, real = self._rows[decision], self._rows[decision]["candidate"] >= 0
        predicate, best = (
            {"text": row[name], "start": row[f"{name}_from"], "end": row[f"{name}_to"]}
            for name in ("predicate", "filler")
        )
        record = {
            "format": FORMAT,
            "model": self.signature,
            "decision": decision,
            **{name: row[name] for name in ("corpus", "document", "gap")},
            "predicate": predicate,
            **{
                name: row[name]
                for name in ("roleset", "role", "role_name", "construction", "construction_reason")
            },
            "filler": best if row["linked"] else None,
            "probability": row["probability" if row["linked"] else "no_link"],
            "best": best | {"probability": row["probability"]} if real else None,
            "threshold": row["threshold"],
            "verdict": row.get("verdict"),
            "scale": scale,
            "base": float(parts[-1]),
            "output": float(parts.sum()),
            "shap": dict(zip(self.combiner.submodels, parts.tolist())),
        }
        return (
            record | {"evidence": asdict(self.evidence(decision)) if real else None} if evidence else record
        )

    @cached_property
    def _page(self) -> str:
        return self.html()

    @cached_property
    def _rows(self) -> list[dict[Any, Any]]:
        return self.decisions.to_dict("records")

    @cached_property
    def _bounds(self) -> np.ndarray:
        return np.append(role_starts(self.table), len(self.table))

    @cached_property
    def _real(self) -> np.ndarray:
        return (self.table["candidate"] >= 0).to_numpy()

    @property
    def _certain(self) -> np.ndarray:
        """The parts of a probability that is 1 whatever the submodels say."""
        return np.append(np.zeros(len(self.combiner.submodels)), 1)

    def _checked(self, decision: int) -> int:
        if not 0 <= decision < len(self):
            raise ArglinkError(f"there is no decision {decision}: there are {len(self)}, numbered from 0")
        return decision

    def _raw(self, row: int) -> np.ndarray:
        return raw_scores(self.table.iloc[[row]], self.combiner.submodels)[0]

    def _row(self, decision: int, choice: Choice) -> int | None:
        self._checked(decision)
        return None if choice is None else self._find(decision, choice)

    def _find(self, decision: int, choice: int | str) -> int:
        rows = self.ranked(decision)
        texts = self.table["filler"].iloc[rows].tolist()
        if isinstance(choice, str) and choice in texts:
            return int(rows[texts.index(choice)])
        if isinstance(choice, int | np.integer) and 1 <= choice <= len(rows):
            return int(rows[choice - 1])
        best = ", ".join(map(repr, texts[:5]))
        raise ArglinkError(
            f"decision {decision} has no candidate {choice!r}; it has {len(rows)}: {best or 'none'}"
        )

    def _explanation(self, parts: np.ndarray, data: np.ndarray) -> "Explanation":
        from shap import Explanation  # it takes seconds

        base = parts[:, -1].copy() if parts.ndim == 2 else float(parts[-1])
        return Explanation(parts[..., :-1].copy(), base, data, feature_names=list(self.combiner.submodels))
