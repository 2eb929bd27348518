"""From a document to its score table."""

import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
from torch import Tensor

from ..annotate.cache import code_digest
from ..annotate.encoder.precision import choose_precision
from ..annotate.encoder.roberta import load_encoder
from ..annotate.together import GroupAnnotator
from ..data.document import Document
from ..data.errors import ArglinkError
from ..data.files import cache_folder, digest
from ..data.progress import track
from ..submodels.discourse import Discourse
from ..submodels.gap import Gap
from ..submodels.protocol import Submodel
from ..submodels.referential_status import ReferentialStatus
from ..submodels.tuned.discourse import Toolkit, TunedDiscourse
from ..submodels.tuned.together import judge_together, score_together
from .description import describe, describe_each
from .interpretations import interpret
from .parts import Parts, part_file
from .table import CANDIDATE_COLUMNS, RESERVED, ROLE_COLUMNS, optional_columns, read_table, write_table

CODE = (
    "annotate/**/*.py", "submodels/**/*.py", "data/lexicon.py", "data/corpora/names.py",
    *(f"ensemble/{name}.py" for name in ("constructions", "description", "interpretations", "table_maker")),
)  # fmt: skip
"""What a cached table depends on, besides the weights and the document."""
CHUNK = 1024
"""Gaps that the submodels are asked about at a time, which bounds their memory."""


class TableMaker:
    """The annotator and the submodels of one folder of parts. Each is loaded when it is first needed."""

    def __init__(self, parts: Parts, device: str = "cpu", precision: str = "auto") -> None:
        exact = precision == "auto" and not parts.design.tuned  # as those models ran when they were stored
        self.parts, self.device = parts, device
        self.precision = choose_precision("float32" if exact else precision, device)
        self._submodels: dict[str, Submodel] = {}

    @cached_property
    def annotator(self) -> GroupAnnotator:
        return GroupAnnotator(self.parts.folder, self.device, self.parts.design.encoders[0])

    @cached_property
    def toolkit(self) -> Toolkit:
        return Toolkit(self.annotator, self.parts.folder, self.parts.design, self.device, self.precision)

    def submodel(self, name: str) -> Submodel:
        if name not in self._submodels:
            self._submodels[name] = self.parts.design.load(name, self.parts.folder, self.device)
        return self._submodels[name]

    def discourse(self, document: Document, *, cache: bool = False) -> Discourse:
        """The document, annotated. With `cache`, what is costly to compute about it is kept on disk."""
        return self._discourse(document, *self.annotator.annotate(document, cache=cache), cache)

    def discourses(self, documents: Sequence[Document]) -> list[Discourse]:
        """`discourse` for each document. Short ones share the work."""
        annotated = self.annotator.annotate_each(documents)
        found = [self._discourse(given, *pair, False) for given, pair in zip(documents, annotated)]
        judge_together([discourse for discourse in found if isinstance(discourse, TunedDiscourse)])
        return found

    def joint_table(
        self, asked: Sequence[tuple[Discourse, Sequence[Gap]]], submodels: Sequence[str | Submodel]
    ) -> pd.DataFrame:
        """One table for some gaps of each of several documents. `gap` counts through them all."""
        loaded = {
            name: self.submodel(name) if isinstance(submodel, str) else submodel
            for name, submodel in zip(names_of(submodels), submodels)
        }
        tuned = [
            (one, [gap for gap in gaps if gap.candidates])
            for one, gaps in asked
            if isinstance(one, TunedDiscourse)
        ]
        score_together(tuned, loaded.values())
        scores = [columns(loaded, discourse, gaps) for discourse, gaps in asked]
        extra = None
        if self._interprets:
            status = self.toolkit.part(ReferentialStatus)
            extra = pd.concat([interpret(*pair, status) for pair in asked], ignore_index=True)
        joined = {name: np.concatenate([found[name] for found in scores]) for name in loaded}
        return describe_each(asked, extra).assign(**joined)

    def table(
        self,
        document: Document,
        submodels: Sequence[str | Submodel],
        *,
        cache: bool = False,
    ) -> pd.DataFrame:
        """With `cache`, the columns of arglink's own submodels are computed once for each content of their weights."""
        wanted = {name: self.parts.digest(name) for name in submodels if isinstance(name, str)}
        path = cache_folder() / "tables" / f"{self._key(document)}.parquet" if cache else None
        table = _cached_table(path) if path else None
        stored = table.attrs if table is not None else {}
        stale = {name: self.submodel(name) for name, content in wanted.items() if stored.get(name) != content}
        own = {submodel.name: submodel for submodel in submodels if not isinstance(submodel, str)}
        if table is None or stale or own:
            discourse = self.discourse(document, cache=cache)
            gaps = discourse.gaps()
            table = self.describe(discourse, gaps) if table is None else table
            table = table.assign(**columns(stale, discourse, gaps))
            if path and stale:
                table.attrs = stored | wanted
                write_table(table, path)
            table = table.assign(**columns(own, discourse, gaps))
        table.attrs = {}
        return table[[*ROLE_COLUMNS, *CANDIDATE_COLUMNS, *names_of(submodels), *optional_columns(table)]]

    def describe(self, discourse: Discourse, gaps: Sequence[Gap]) -> pd.DataFrame:
        """The table's rows without scores, with their interpretations if the parts have referential status."""
        if not self._interprets:
            return describe(discourse, gaps)
        return describe(discourse, gaps, interpret(discourse, gaps, self.toolkit.part(ReferentialStatus)))

    def _discourse(self, given: Document, annotated: Document, vectors: Tensor, cache: bool) -> Discourse:
        if self.parts.design.tuned:
            return self.toolkit.discourse_of(given, annotated, vectors, cache)
        encoder = load_encoder(self.device, self.parts.design.encoders[0], self.precision)
        return Discourse(annotated, vectors, self.annotator.lexicon, encoder)

    @cached_property
    def _interprets(self) -> bool:
        return part_file(self.parts.folder, ReferentialStatus.name).is_file()

    def _key(self, document: Document) -> str:
        status = self._interprets and self.toolkit.content(ReferentialStatus.name)
        parts = self.parts.design, self.parts.digest(*self.parts.annotation), status
        return digest(code_digest(*CODE), self.precision, parts, document)


def _cached_table(path: Path) -> pd.DataFrame | None:
    """None if it is missing or damaged: either way it is made again."""
    try:
        return read_table(path)
    except ArglinkError:
        return None


def names_of(submodels: Sequence[str | Submodel]) -> list[str]:
    names = [submodel if isinstance(submodel, str) else submodel.name for submodel in submodels]
    for name in names:
        if not re.fullmatch(r"[a-z][a-z0-9_]*", name) or name in RESERVED or names.count(name) > 1:
            raise ArglinkError(
                f"{name!r} cannot name a submodel: use lower-case letters, digits and underscores, "
                "and no name that another column has"
            )
    return names


def columns(
    submodels: Mapping[str, Submodel], discourse: Discourse, gaps: Sequence[Gap]
) -> dict[str, np.ndarray]:
    """Each submodel's scores, in the order of the table's rows. All see one chunk before the next, to share work."""
    asked = [gap for gap in gaps if gap.candidates]
    answers: dict[str, list[np.ndarray]] = {name: [] for name in submodels}
    for first in track(range(0, len(asked) * bool(submodels), CHUNK), "scoring"):
        chunk = asked[first : first + CHUNK]
        for name, submodel in submodels.items():
            rows = [np.asarray(row, np.float32) for row in submodel.score(discourse, chunk)]
            if [row.shape for row in rows] != [(len(gap.candidates),) for gap in chunk]:
                raise ArglinkError(f"{name}: must give each gap one number for each of its candidates")
            answers[name].append(np.concatenate(rows))
            if not np.isfinite(answers[name][-1]).all():
                raise ArglinkError(f"{name}: gave a score that is not finite in {discourse.document.id}")
    sizes = np.array([len(gap.candidates) for gap in gaps], int)
    places = np.cumsum(sizes)[sizes == 0]  # a gap with no candidate has one row, which scores 0
    nothing = np.zeros(0, np.float32)
    return {name: np.insert(np.concatenate([nothing, *rows]), places, 0) for name, rows in answers.items()}
