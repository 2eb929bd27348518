"""Feizabadi and Padó's three experiments on training with two corpora."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from ...data.errors import ArglinkError
from ...data.formats.isrl import corpus_name
from ...data.progress import track
from ...ensemble.combiner.combiner import Decider
from ...ensemble.linker import Linker, labelled_tables
from ...ensemble.training.corpora import Corpora, paths_of
from ...ensemble.training.folds import Fold, Learner, check_apart, split
from ..baselines.fitted import pooled
from ..evaluation.outcomes import decision_outcomes
from ..evaluation.scoring import SETTINGS, score
from .comparison import measures

LEARNERS = ("feizabadi-pado", "default")
SHARES = (0, 5, 10, 20, 50, 100)
"""Percent of the other corpus's predicates that are added to all of the target's."""
MIXTURES = tuple(range(0, 101, 10))
"""Percent of a training set of constant size that comes from the other corpus."""
PARTS_OF_SPEECH = {"VERB": "verbal", "AUX": "verbal", "NOUN": "nominal", "PROPN": "nominal"}
GROUPS = {"role": ("arg0", "arg1", "arg2"), "pos": ("verbal", "nominal")}
UNREAD = ["predicate", "roleset", "role_name", "context", "role_class", "construction_reason", "filler"]
"""Text that no learner reads, and that each of some hundred training sets would copy."""
KEPT = ["corpus", "document", "sentence", "role", "tag", "candidate", "recoverable", "linked", "credit"]


@dataclass(frozen=True)
class Combination:
    """Each table has a row for each system, target corpus, setting and training set, tested against in-domain."""

    conditions: pd.DataFrame
    """In-domain, out-of-domain, concatenation and augmentation, for all roles and for each `group`."""
    shares: pd.DataFrame
    """All of the target's training data, and a growing `percent` of the other corpus."""
    mixtures: pd.DataFrame
    """A constant number of `predicates`, a growing `percent` of them from the other corpus."""


def run_combination(
    corpora: Corpora, models: Sequence[Linker], *, test: Corpora, folds: int, draws: int, seed: int
) -> Combination:
    """The work of `arglink.combine_corpora`."""
    names, tested = ({corpus_name(path) for path in paths_of(given)} for given in (corpora, test))
    if len(names) != 2:
        raise ArglinkError(
            f"it takes corpora with two different names, not: {', '.join(sorted(names)) or 'none'}"
        )
    if tested - names:
        raise ArglinkError(f"the test corpus {min(tested - names)} is neither {' nor '.join(sorted(names))}")
    if draws < 1:
        raise ArglinkError(f"the number of draws is at least 1, not {draws}")
    if not models:
        raise ArglinkError("no model was given")
    tests = labelled_tables(test, models) if test else [None] * len(models)
    results = [
        experiments(table, model.learner(), model.name, test=held_out, folds=folds, draws=draws, seed=seed)
        for model, table, held_out in zip(models, labelled_tables(corpora, models), tests)
    ]
    return Combination(
        *(pd.concat(tables, ignore_index=True) for tables in zip(*(vars(r).values() for r in results)))
    )


def experiments(
    table: pd.DataFrame,
    learn: Learner,
    name: str,
    *,
    test: pd.DataFrame | None = None,
    folds: int = 3,
    draws: int = 3,
    seed: int = 0,
) -> Combination:
    """The three experiments for one learner, on a table of two corpora."""
    if table["corpus"].nunique() != 2:
        raise ArglinkError("each of the two corpora must list roles")
    if test is not None:
        check_apart(table, test)
    table = table.drop(columns=UNREAD)
    rows: dict[str, list[dict[str, Any]]] = defaultdict(list)
    for corpus in sorted(table["corpus"].unique()):
        own, other = (
            table[mask].reset_index(drop=True)
            for mask in (table["corpus"] == corpus, table["corpus"] != corpus)
        )
        if test is not None and (test["corpus"] == corpus).any():
            protocol, splits = "test", [Fold(0, own, test[test["corpus"] == corpus])]
        else:
            protocol, splits = f"{folds}-fold", list(split(own, folds=folds, seed=seed))
        target = Target(splits, other, learn, name, draws, seed)
        head = {"system": name, "corpus": corpus, "protocol": protocol}
        for field, found in (
            ("conditions", target.conditions()),
            ("shares", target.shares()),
            ("mixtures", target.mixtures()),
        ):
            rows[field] += [head | row for row in found]
    return Combination(**{field: pd.DataFrame(found) for field, found in rows.items()})


class Target:
    """One corpus as the target domain. Every condition is scored on the same roles."""

    def __init__(
        self, splits: Sequence[Fold], other: pd.DataFrame, learn: Learner, name: str, draws: int, seed: int
    ) -> None:
        self.splits, self.other, self.learn, self.name, self.seed = splits, other, learn, name, seed
        self.ranks = [
            (
                [predicate_ranks(fold.train, (seed, draw, 0)) for fold in splits],
                predicate_ranks(other, (seed, draw, 1)),
            )
            for draw in range(draws)
        ]
        """For each draw, a random order of the predicates of each split, and of the other corpus."""
        self.in_domain = self._decide([self._fit(fold.train) for fold in splits])
        self.augmented = self._decide([self._fit(fold.train, other) for fold in splits])

    def conditions(self) -> Iterator[dict[str, Any]]:
        joined = [
            self.learn(pooled(pd.concat([fold.train, self.other], ignore_index=True))) for fold in self.splits
        ]
        found = {
            "in-domain": self.in_domain,
            "out-of-domain": self._decide([self._fit(self.other)] * len(self.splits)),
            "concatenation": self._decide(joined),
            "augmentation": self.augmented,
        }
        groups = {"all": np.ones(len(self.in_domain), bool)}
        groups |= {
            v: (self.in_domain[column] == v).to_numpy() for column, values in GROUPS.items() for v in values
        }
        for (group, inside), setting in product(groups.items(), SETTINGS):
            if self.in_domain["recoverable"][inside].any():
                parts = {condition: decisions[inside] for condition, decisions in found.items()}
                for condition, part in parts.items():
                    scores = measures(part, parts["in-domain"], setting, self.seed, self.name)
                    yield {"setting": setting, "group": group, "training": condition, **scores}

    def shares(self) -> Iterator[dict[str, Any]]:
        found = {0: [self.in_domain] * len(self.ranks), 100: [self.augmented] * len(self.ranks)}
        for percent in track(SHARES[1:-1], "shares"):
            samples = [self.other[ranks < (ranks.max() + 1) * percent / 100] for _, ranks in self.ranks]
            found[percent] = [
                self._decide([self._fit(s.train, sample) for s in self.splits]) for sample in samples
            ]
        return self._curve(found)

    def mixtures(self) -> Iterator[dict[str, Any]]:
        """Rows for training sets of one size, which is the most that either corpus can supply alone."""
        size = 1 + int(min(ranks.max() for ranks in (*self.ranks[0][0], self.ranks[0][1])))
        found = defaultdict(list)
        for percent, (own, others) in track(list(product(MIXTURES, self.ranks)), "mixtures"):
            foreign = round(size * percent / 100)
            sample = self.other[others < foreign]
            systems = [
                self._fit(s.train[ranks < size - foreign], sample) for s, ranks in zip(self.splits, own)
            ]
            found[percent].append(self._decide(systems))
        return ({"predicates": size} | row for row in self._curve(found))

    def _fit(self, *tables: pd.DataFrame) -> Decider:
        """Fit to one corpus with shared weights alone, or to two with feature augmentation."""
        given = [table for table in tables if len(table)]
        return self.learn(pd.concat(given, ignore_index=True) if len(given) > 1 else pooled(given[0]))

    def _decide(self, systems: Sequence[Decider]) -> pd.DataFrame:
        parts = [system.decide(fold.test)[KEPT] for system, fold in zip(systems, self.splits)]
        decisions = pd.concat(parts, ignore_index=True)
        return decisions.assign(pos=decisions["tag"].map(PARTS_OF_SPEECH))

    def _curve(self, found: dict[int, list[pd.DataFrame]]) -> Iterator[dict[str, Any]]:
        """A row for each setting and percent. All draws are scored together, so counts are totals over them."""
        together = {percent: pd.concat(found[percent], ignore_index=True) for percent in sorted(found)}
        for setting, (percent, decisions) in product(SETTINGS, together.items()):
            each = [score(decision_outcomes(draw, setting), setting=setting).f1 for draw in found[percent]]
            yield {
                "setting": setting,
                "percent": percent,
                "draws": len(each),
                "worst_draw": min(each),
                "best_draw": max(each),
                **measures(decisions, together[0], setting, self.seed, self.name),
            }


def predicate_ranks(table: pd.DataFrame, seed: Sequence[int]) -> np.ndarray:
    """For each row, its predicate's rank in a random order. A sample takes the first ranks, so samples are nested."""
    groups = table.groupby(["document", "sentence", "start", "end"])
    return np.random.default_rng(seed).permutation(groups.ngroups)[groups.ngroup().to_numpy()]
