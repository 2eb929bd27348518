"""A model: pretrained parts and a combiner."""

import logging
from collections.abc import Mapping, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeGuard

import pandas as pd

from ..data.document import Document
from ..data.errors import ArglinkError
from ..submodels.protocol import Submodel
from .combiner.combiner import Combiner
from .constructions import Taxonomy
from .fingerprint import fingerprint
from .linker import Linker
from .links import Link, make_links, with_descriptions
from .parts import MODELS, Parts
from .plugins import how_to_name
from .rolesets import shipped_lexicon
from .rules import Rules
from .settings import Settings, Threshold, as_threshold
from .table import origin, precision_mark, read_table, with_answers, with_constructions, without_precision
from .training.corpora import Corpora, join_tables, labelled_documents, paths_of

if TYPE_CHECKING:
    from ..submodels.discourse import Discourse
    from .training.folds import Learner

log = logging.getLogger("arglink")
SKIPS_UNDER = 0.55
"""A search for links skips a role whose chance, by referential status, is under this share of the threshold."""
STRETCH = 10_000
"""A search decides on the predicates of so many tokens at a time, and never holds a whole novel's score table."""


class Model(Linker):
    """A linker whose combiner weighs the scores of submodels. Get one from `arglink.load` or `arglink.train`."""

    weighs_submodels = True
    gains_from_groups = True

    def __init__(
        self,
        name: str,
        combiner: Combiner,
        parts: Parts,
        *,
        device: str = "cpu",
        submodels: Sequence[Submodel] = (),
        taxonomy: Taxonomy | None = None,
        folder: Path | None = None,
        plugins: Mapping[str, str] | None = None,
    ) -> None:
        super().__init__(name, parts, device, folder)
        self.combiner, self.taxonomy = combiner, taxonomy
        self.plugins = dict(plugins or {})
        """The name and the digest of each plug-in that it was trained with."""
        own = {submodel.name: submodel for submodel in submodels}
        for missing in sorted(set(combiner.submodels) - {*own, *parts.design.submodels}):
            raise ArglinkError(
                f"{name} uses your submodel {missing!r}: {how_to_name(self.plugins)}, "
                "or pass it as `arglink.load(..., submodels=[...])`"
            )
        self.submodels: list[str | Submodel] = [own.get(name, name) for name in combiner.submodels]
        if unused := sorted(set(own) - set(combiner.submodels)):
            log.warning(
                "%s was not trained with your submodel %s, so it is not used; `arglink train --plugin`, or "
                "`arglink.train(..., submodels=[...])`, makes a model that weighs it",
                name, ", ".join(map(repr, unused)),
            )  # fmt: skip

    @cached_property
    def weights_signature(self) -> str:
        return self.stored_signature + _own_mark([*self._own, *([self.taxonomy] if self.taxonomy else [])])

    def table(self, document: Document, *, cache: bool = False) -> pd.DataFrame:
        """Score every candidate of every role of a document.

        Args:
            document, cache: As for `decide`.

        Returns:
            The score table: a row for each role and candidate, and a column for each submodel.

        Example:
            model = arglink.load()
            table = model.table(model.read("Bill left for Paris. He arrived at noon."))
        """
        table = self.scorer.table(document, self.submodels, cache=cache)
        return with_constructions(table, self.taxonomy) if self.taxonomy else table

    def decide(
        self,
        document: Document,
        *,
        always_link: bool = False,
        threshold: Threshold = None,
        cache: bool = False,
    ) -> list[Link]:
        return self._links(self.table(document, cache=cache), always_link, threshold, document)

    def links(
        self, table: pd.DataFrame, *, always_link: bool = False, threshold: Threshold = None
    ) -> list[Link]:
        """Decide on every role of a score table.

        Args:
            table: From `table` or `arglink.score_table`.
            always_link, threshold: As for `decide`.

        Returns:
            A `Link` for each role. A table has no text, so the links have no `sentence` and no `meta`.

        Example:
            links = arglink.load().links(arglink.score_table("examples/corpus/data/train/tales"))
        """
        return self._links(table, always_link, threshold, None)

    def _decide_each(
        self, discourses: "Sequence[Discourse]", settings: Settings, unlinked: bool
    ) -> list[list[Link]]:
        from .search import hopeful_gaps, selected_roles, with_status

        asked = []
        for discourse in discourses:
            roles, least = (
                selected_roles(discourse, settings),
                self._least_chance(settings, discourse.document.corpus),
            )
            asked.append((discourse, hopeful_gaps(discourse, roles, least, keep=unlinked)))
        decided = {}
        for stretch in sorted({gap.token // STRETCH for _, gaps in asked for gap in gaps}):
            some = [(one, [gap for gap in gaps if gap.token // STRETCH == stretch]) for one, gaps in asked]
            table = self.scorer.joint_table(some, self.submodels)
            table = with_constructions(table, self.taxonomy) if self.taxonomy else table
            sources = [discourse.document for discourse, gaps in some for _ in gaps]
            decided[stretch] = iter(self._links(table, settings.always_link, settings.threshold, sources))
        return [
            with_status(one, gaps, [next(decided[gap.token // STRETCH]) for gap in gaps])
            for one, gaps in asked
        ]

    def _least_chance(self, settings: Settings, corpus: str) -> float:
        """Only the shipped combiners are known to agree with referential status about which roles are hopeless."""
        if self.name not in MODELS or settings.all or settings.always_link:
            return 0.0
        own = self.combiner.threshold(corpus)
        return SKIPS_UNDER * (own if settings.threshold is None else min(own, settings.threshold))

    def _links(
        self,
        table: pd.DataFrame,
        always_link: bool,
        threshold: Threshold,
        document: Document | Sequence[Document] | None,
    ) -> list[Link]:
        linked = self.combiner.decide(table, always_link=always_link, threshold=as_threshold(threshold))[
            "linked"
        ]
        links = make_links(table, self.combiner.probabilities(table), linked.to_numpy(), document)
        return with_descriptions(links, shipped_lexicon())

    @property
    def decider(self) -> Combiner:
        return self.combiner

    def learner(self, submodels: Sequence[Submodel] = ()) -> "Learner":
        from .combiner.fitting import fit  # scipy is slow to import, and linking needs none of it

        return partial(fit, submodels=[*self.combiner.submodels, *(submodel.name for submodel in submodels)])

    @classmethod
    def labelled_tables(
        cls, corpora: Corpora, models: Sequence[Self], submodels: Sequence[Submodel] = ()
    ) -> list[pd.DataFrame]:
        return [model._score(paths_of(corpora), submodels) for model in models]

    def train(
        self,
        corpora: Corpora,
        *,
        name: str = "custom",
        submodels: Sequence[Submodel] = (),
        taxonomy: Taxonomy | None = None,
        warm_start: bool | None = None,
    ) -> Self:
        table = self.labelled_table(corpora, submodels)
        if not submodels and without_precision(origin(table)) != self.weights_signature:
            log.warning(
                "the scores to train on are by %s, but the new model will use the submodels of %s",
                origin(table), self.weights_signature,
            )  # fmt: skip
        model = self.refit(table, name, submodels, taxonomy, self.combiner if warm_start else None)
        links, before = (sum(found for _, found in one.combiner.counts.values()) for one in (model, self))
        if warm_start is None and links < before:
            log.warning(
                "%s is fitted from scratch to %d links, and takes nothing from the combiner of %s, which saw %d; "
                "choose with --warm-start or --from-scratch (in Python, warm_start=)",
                name, links, self.name, before,
            )  # fmt: skip
        return model

    def refit(
        self,
        table: pd.DataFrame,
        name: str,
        submodels: Sequence[Submodel] = (),
        taxonomy: Taxonomy | None = None,
        start: Combiner | None = None,
    ) -> Self:
        from .combiner.fitting import fit

        table = with_constructions(table, taxonomy) if taxonomy else table
        combiner = fit(
            table, [*self.combiner.submodels, *(submodel.name for submodel in submodels)], start=start
        )
        own, taxonomy = [*self._own, *submodels], taxonomy or self.taxonomy
        model = type(self)(
            name,
            combiner,
            self.parts,
            device=self.device,
            submodels=own,
            taxonomy=taxonomy,
            plugins=self.plugins,
        )
        model.asked_precision = self.asked_precision
        if "scorer" in vars(self):
            model.scorer = self.scorer
        return model

    def _score(self, paths: Sequence[Path], submodels: Sequence[Submodel]) -> pd.DataFrame:
        """The labelled table of corpus folders and stored tables."""
        stored = [path for path in paths if path.suffix == ".parquet"]
        if stored and submodels:
            raise ArglinkError(
                f"{stored[0]}: a stored table has no text for your submodels to read; give the corpus"
            )
        tables, signature = (
            [read_table(path) for path in stored],
            self.weights_signature + _own_mark(submodels),
        )
        for document, answers in labelled_documents([path for path in paths if path not in stored]):
            scores = self.scorer.table(document, [*self.submodels, *submodels], cache=True)
            tables.append(with_answers(scores, answers, document.meta.get("genre")))
            tables[-1].attrs = {"model": signature + precision_mark(self.precision)}
        table = join_tables(tables)
        return with_constructions(table, self.taxonomy) if self.taxonomy else table

    @property
    def _own(self) -> list[Submodel]:
        return [submodel for submodel in self.submodels if not isinstance(submodel, str)]

    def _content(self) -> dict[str, Any]:
        return {
            "own_taxonomy": self.taxonomy is not None,
            "combiner": self.combiner.to_json(),
            **({"plugins": self.plugins} if self.plugins else {}),
            **({"rules": self.taxonomy.to_json()} if isinstance(self.taxonomy, Rules) else {}),
        }

    @property
    def _thresholds(self) -> Mapping[str, float]:
        return self.combiner.thresholds

    @property
    def _parts(self) -> list[str]:
        return [*self.parts.annotation, *(name for name in self.submodels if isinstance(name, str))]


def has_combiner(model: Linker) -> TypeGuard[Model]:
    return model.weighs_submodels


def _own_mark(code: Sequence[object]) -> str:
    """What a user's submodels and taxonomy add to a signature."""
    return f"+own:{fingerprint(code)}" if code else ""
