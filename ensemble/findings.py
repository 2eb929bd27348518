"""All that a model found in one document, and its stored form. Counts, examples and outputs are made from it."""

import gzip
import json
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from ..data.document import Document, Mention, Span
from ..data.errors import ArglinkError
from ..data.versions import check_format
from .links import Link, Phrase, Ranked
from .table import DETAIL_COLUMNS, ROLE_COLUMNS

FORMAT = 1
COLUMNS = ROLE_COLUMNS | DETAIL_COLUMNS
_PLAIN = (
    "roleset", "role", "role_name", "construction", "probability", "reason", "referent", "frame", "element",
    "interpretation_probabilities", "omission_type_probabilities",
)  # fmt: skip


@dataclass(frozen=True)
class Findings:
    document: Document
    """As the model was given it."""
    sentences: tuple[tuple[int, int], ...]
    """The characters of each."""
    links: list[Link]
    """One for each unsaid role, linked or not."""
    roles: pd.DataFrame
    """A row for each role of each use of a predicate, said or not. `gap` is its place in `links`, or -1."""
    only: tuple[str, ...] = ()
    """The predicates and roles that the search was for, if not for all."""

    @classmethod
    def empty(cls, document: Document) -> "Findings":
        return cls(document, (), [], pd.DataFrame(columns=list(COLUMNS)).astype(COLUMNS))

    def to_bytes(self) -> bytes:
        """Compressed JSON. Of the document's layers, it keeps those that an output format needs."""
        kept = ("id", "text", "words", "offsets", "sentence_starts", "speakers", "entities")
        content = {
            "format": FORMAT,
            "document": {name: getattr(self.document, name) for name in kept},
            "meta": dict(self.document.meta),
            "sentences": self.sentences,
            "links": [_stored(link) for link in self.links],
            "roles": self.roles.to_dict("list"),
            "only": self.only,
        }
        return gzip.compress(json.dumps(content, separators=(",", ":")).encode(), 5, mtime=0)

    @classmethod
    def from_bytes(cls, stored: bytes, place: Path) -> "Findings":
        try:
            content = json.loads(gzip.decompress(stored))
            check_format(content, FORMAT, place)
            document = _document(content["document"], content["meta"])
            sentences = tuple((start, end) for start, end in content["sentences"])
            links = [_link(row, document, sentences) for row in content["links"]]
            roles = pd.DataFrame(content["roles"]).astype(COLUMNS)
            return cls(document, sentences, links, roles, tuple(content.get("only", ())))
        except (OSError, EOFError, zlib.error, ValueError, LookupError, TypeError) as error:
            raise ArglinkError(f"{place} is damaged: {type(error).__name__}: {error}") from error


def _stored(link: Link) -> dict[str, Any]:
    def place(phrase: Phrase) -> list[float]:
        return [phrase.start, phrase.end, *phrase.tokens]

    return {
        **{name: getattr(link, name) for name in _PLAIN},
        "predicate": place(link.predicate),
        "filler": link.filler and place(link.filler),
        "candidates": [[found.probability, *place(found)] for found in link.candidates],
    }


def _link(row: dict[str, Any], document: Document, sentences: tuple[tuple[int, int], ...]) -> Link:
    def phrase(start: int, end: int, *tokens: int) -> tuple[str, int, int, Span]:
        return document.text[start:end], start, end, Span(*tokens)

    predicate = Phrase(*phrase(*row["predicate"]))
    start, end = sentences[predicate.tokens.sentence]
    return Link(
        document=document.id,
        predicate=predicate,
        filler=row["filler"] and Phrase(*phrase(*row["filler"])),
        candidates=tuple(Ranked(*phrase(*place), share) for share, *place in row["candidates"]),
        sentence=document.text[start:end],
        sentence_start=start,
        meta=document.meta,
        **{name: row[name] for name in _PLAIN},
    )


def _document(layers: dict[str, Any], meta: dict[str, Any]) -> Document:
    starts, speakers, entities = (layers[name] for name in ("sentence_starts", "speakers", "entities"))
    return Document(
        layers["id"],
        layers["text"],
        tuple(layers["words"]),
        tuple((start, end) for start, end in layers["offsets"]),
        sentence_starts=None if starts is None else tuple(starts),
        speakers=None if speakers is None else tuple(speakers),
        entities=None if entities is None else tuple(tuple(Mention(*m) for m in one) for one in entities),
        meta=meta,
    )
