"""From a document to its score table."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file

from ..annotate.annotator import Annotator
from ..data.document import Analysis, Document, Mention, Predicate, Role, Span
from ..data.errors import ArglinkError
from ..data.files import cache_folder, digest, replacing
from ..data.progress import track
from ..submodels.discourse import Discourse
from ..submodels.features.syntax import syntactic_context
from ..submodels.protocol import Gap, Submodel
from ..submodels.registry import load_submodel
from .constructions import role_class
from .parts import ANNOTATION, Parts
from .table import CANDIDATE_COLUMNS, RESERVED, ROLE_COLUMNS, read_table, write_table

REVISION = 1
"""Part of every cache key. Raise it when the code would give other annotations or scores from the same weights."""
LAYERS = ("sentence_starts", "syntax", "predicates", "entities", "speakers", "roles")
CHUNK = 2048
"""Gaps that a submodel is asked about at a time, which bounds its memory."""


class Scorer:
    """The annotator and the submodels of one folder of parts. Each is loaded when it is first needed."""

    def __init__(self, parts: Parts, device: str = "cpu") -> None:
        self.parts, self.device = parts, device
        self._submodels: dict[str, Submodel] = {}

    @cached_property
    def annotator(self) -> Annotator:
        return Annotator(self.parts.folder, self.device)

    def submodel(self, name: str) -> Submodel:
        if name not in self._submodels:
            self._submodels[name] = load_submodel(name, self.parts.folder)
        return self._submodels[name]

    def discourse(self, document: Document, *, cache: bool = False) -> Discourse:
        """The document, annotated. With `cache`, its layers and vectors are kept on disk."""
        annotator = self.annotator
        path = cache_folder() / "annotated" / f"{self._key(document)}.safetensors" if cache else None
        if path and path.exists():
            try:
                with safe_open(path, "pt") as file:
                    annotated, vectors = (
                        _restore(document, file.metadata()["layers"]),
                        file.get_tensor("vectors"),
                    )
            except SafetensorError as error:
                raise ArglinkError(f"{path} is damaged; delete it, and it is made again") from error
        else:
            annotated, vectors = annotator.annotate(document)
            if path:
                layers = [getattr(annotated, layer) for layer in LAYERS]
                with replacing(path) as scratch:
                    save_file({"vectors": vectors}, scratch, {"layers": json.dumps(layers)})
        return Discourse(annotated, vectors, annotator.lexicon, annotator.encoder)

    def table(
        self, document: Document, submodels: Sequence[str | Submodel], *, cache: bool = False
    ) -> pd.DataFrame:
        """With `cache`, the columns of arglink's own submodels are computed once for each content of their weights."""
        wanted = {name: self.parts.digest(name) for name in submodels if isinstance(name, str)}
        path = cache_folder() / "tables" / f"{self._key(document)}.parquet" if cache else None
        table = read_table(path) if path and path.exists() else None
        stored = table.attrs if table is not None else {}
        stale = [name for name, content in wanted.items() if stored.get(name) != content]
        own = [submodel for submodel in submodels if not isinstance(submodel, str)]
        if table is None or stale or own:
            discourse = self.discourse(document, cache=cache)
            gaps = discourse.gaps()
            table = describe(discourse, gaps) if table is None else table
            table = table.assign(**{name: column(self.submodel(name), discourse, gaps) for name in stale})
            if path and stale:
                table.attrs = stored | wanted
                write_table(table, path)
            table = table.assign(**{submodel.name: column(submodel, discourse, gaps) for submodel in own})
        table.attrs = {}
        return table[[*ROLE_COLUMNS, *CANDIDATE_COLUMNS, *names_of(submodels)]]

    def _key(self, document: Document) -> str:
        return digest(REVISION, self.parts.digest(*ANNOTATION), document)


def names_of(submodels: Sequence[str | Submodel]) -> list[str]:
    names = [submodel if isinstance(submodel, str) else submodel.name for submodel in submodels]
    for name in names:
        if not re.fullmatch(r"[a-z][a-z0-9_]*", name) or name in RESERVED or names.count(name) > 1:
            raise ArglinkError(
                f"{name!r} cannot name a submodel: use lower-case letters, digits and underscores, "
                "and no name that another column has"
            )
    return names


def describe(discourse: Discourse, gaps: Sequence[Gap]) -> pd.DataFrame:
    """The table's rows, without scores."""
    document, lexicon = discourse.document, discourse.lexicon
    roles = []
    for number, (role, token, _, _) in enumerate(gaps):
        start, end = document.offsets[token]
        context, why_context = syntactic_context(document, token)
        kind, why_kind = role_class(role.roleset, role.name, lexicon)
        roles.append(
            (
                *(document.corpus, document.id, number, *role.predicate),
                *(document.text[start:end], start, end, document.parse[token].tag),
                *(role.roleset, role.name, lexicon.name(role.roleset, role.name)),
                *(context, kind, f"{context} {kind}", f"{why_context}; {why_kind}"),
            )
        )
    numbers = {
        found: n for n, found in enumerate(dict.fromkeys(c for gap in gaps for c in gap.candidates), 1)
    }
    fillers: list[tuple[object, ...]] = [(-1, -1, "", "", -1, -1, -1, -1, -1)]
    for entity, mention in numbers:
        span, named = (document.span(*found[:2]) for found in (mention, discourse.referent(entity, mention)))
        texts = (document.text[slice(*document.characters(place))] for place in (span, named))
        fillers.append((0, entity, *texts, *span, *document.characters(span)))
    rows = [[numbers[found] for found in gap.candidates] or [0] for gap in gaps]
    left = pd.DataFrame(roles, columns=list(ROLE_COLUMNS)).astype(ROLE_COLUMNS)
    right = pd.DataFrame(fillers, columns=list(CANDIDATE_COLUMNS)).astype(CANDIDATE_COLUMNS)
    left = left.loc[left.index.repeat([len(row) for row in rows])].reset_index(drop=True)
    right = right.iloc[[number for row in rows for number in row]].reset_index(drop=True)
    right["candidate"] += left.groupby("gap").cumcount().astype("int32")
    return pd.concat([left, right], axis=1)


def column(submodel: Submodel, discourse: Discourse, gaps: Sequence[Gap]) -> np.ndarray:
    """One submodel's scores, in the order of the table's rows."""
    asked, answers = [gap for gap in gaps if gap.candidates], []
    for first in track(range(0, len(asked), CHUNK), submodel.name):
        chunk = asked[first : first + CHUNK]
        rows = [np.asarray(row, np.float32) for row in submodel.score(discourse, chunk)]
        if [row.shape for row in rows] != [(len(gap.candidates),) for gap in chunk]:
            raise ArglinkError(f"{submodel.name}: must give each gap one number for each of its candidates")
        if not all(np.isfinite(row).all() for row in rows):
            raise ArglinkError(f"{submodel.name}: gave a score that is not finite in {discourse.document.id}")
        answers += rows
    given, nothing = iter(answers), np.zeros(1, np.float32)
    return np.concatenate([nothing[:0], *(next(given) if gap.candidates else nothing for gap in gaps)])


def _restore(document: Document, layers: str) -> Document:
    starts, syntax, predicates, entities, speakers, roles = json.loads(layers)
    return replace(
        document,
        sentence_starts=tuple(starts),
        syntax=tuple(Analysis(*row) for row in syntax),
        predicates=tuple(
            Predicate(token, roleset, tuple(map(tuple, found))) for token, roleset, found in predicates
        ),
        entities=tuple(tuple(Mention(*mention) for mention in entity) for entity in entities),
        speakers=None if speakers is None else tuple(speakers),
        roles=None if roles is None else tuple(Role(Span(*place), *names) for place, *names in roles),
    )
