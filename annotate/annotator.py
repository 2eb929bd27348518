"""All the layers of annotation, from one pass of the encoder."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from operator import attrgetter
from pathlib import Path
from typing import Any

from torch import Tensor

from ..data.document import Analysis, Document, Mention, Predicate, Role, Span
from ..data.errors import ArglinkError
from ..data.files import digest
from ..data.lexicon import Lexicon
from ..data.limits import check_document, check_text
from .cache import cached_json, cached_vectors, code_digest
from .coreference.resolver import Resolver
from .coreference.speakers import find_speech
from .encoder.roberta import load_encoder
from .encoder.spec import BASE, EncoderSpec
from .roles.features import role_names
from .roles.labeller import Labeller
from .syntax.parser import Parser
from .syntax.pipeline import Pipeline

LAYERS = ("sentence_starts", "syntax", "predicates", "entities", "speakers", "roles")
ANNOTATION_CODE = (
    "annotate/annotator.py",
    "annotate/syntax/*.py",
    "annotate/roles/*.py",
    "annotate/coreference/*.py",
)


class Annotator:
    """Adds the layers that a document lacks, and keeps those that it has."""

    def __init__(
        self, parts: Path, device: str = "cpu", spec: EncoderSpec = BASE, precision: str = "float32"
    ) -> None:
        self.lexicon = Lexicon.load(parts)
        self.labeller, self.resolver = (
            Labeller.load(parts, device=device),
            Resolver.load(parts, device=device),
        )
        parser = Parser.load(parts, device=device)
        self.encoder = load_encoder(device, spec, precision)
        self.pipeline = Pipeline(self.encoder, parser)

    @cached_property
    def content(self) -> str:
        """A digest of all that the layers depend on, but the document."""
        parts = [part.content() for part in (self.pipeline.parser, self.labeller, self.resolver)]
        encoder = self.encoder.spec, self.encoder.precision
        return digest(
            encoder, parts, self.lexicon.rolesets, self.lexicon.older, code_digest(*ANNOTATION_CODE)
        )

    def tokenise(self, text: str, id: str) -> Document:
        check_text(id, text)
        return self.pipeline.tokenise(text, id)

    def annotate(self, document: Document, *, cache: bool = False) -> tuple[Document, Tensor]:
        """The document with every layer, and the encoder's vector for each word. `cache` keeps both on disk."""
        check_document(document, document.id)
        if not cache:
            vectors = self.encoder.vectors(document.words)
            return self._complete(document, vectors), vectors
        vectors = cached_vectors(self.encoder, document.words)
        key = self.content, replace(document, id="", corpus="")
        layers = cached_json("layers", key, lambda: attrgetter(*LAYERS)(self._complete(document, vectors)))
        return _restore(document, layers), vectors

    def _complete(self, document: Document, vectors: Tensor) -> Document:
        return self._after_syntax(self.pipeline.parse(document, vectors), vectors)

    def _after_syntax(self, document: Document, vectors: Tensor) -> Document:
        if document.predicates is None:
            given: Mapping[int, str] = {
                predicate_token(document, role, self.lexicon): role.roleset for role in document.roles or ()
            }
            document = replace(
                document, predicates=self.labeller.label(document, vectors, self.lexicon, given)
            )
        if not all(role.roleset and role.name for role in document.roles or ()):
            document = replace(document, roles=complete_roles(document, self.lexicon))
        if document.entities is None:
            document = replace(
                document, entities=self.resolver.resolve(document, vectors, find_speech(document))
            )
        return document


def _restore(document: Document, layers: list[Any]) -> Document:
    starts, syntax, predicates, entities, speakers, roles = layers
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


def complete_roles(document: Document, lexicon: Lexicon) -> tuple[Role, ...]:
    """The listed roles. An empty roleset is the predicate's own, and an empty name is each role that it misses."""
    predicates = {predicate.token: predicate for predicate in document.predicates or ()}
    roles = []
    for role in document.roles or ():
        token = predicate_token(document, role, lexicon)
        found = predicates.get(token, Predicate(token, ""))
        if not (roleset := role.roleset or found.roleset):
            raise ArglinkError(f"{document.id}: the predicate {document.words[token]!r} needs a roleset")
        if role.roleset and not role.name and not lexicon.knows(roleset):
            raise ArglinkError(
                f"{document.id}: PropBank has no roleset {lexicon.with_nearest(roleset)}; "
                "correct it, leave it out, or name the roles to resolve"
            )
        missing = [name for name in role_names(roleset, lexicon) if name not in dict(found.arguments)]
        roles += [Role(role.predicate, roleset, name) for name in ([role.name] if role.name else missing)]
    return tuple(dict.fromkeys(roles))


def predicate_token(document: Document, role: Role, lexicon: Lexicon) -> int:
    """The word that a listed role belongs to.

    Offsets that come from automatic alignment can be a little off. If the listed word does not look
    like the roleset, and one within three tokens does, that one is taken.
    """
    sentence = document.sentences[role.predicate.sentence]
    listed = sentence[role.predicate.start : role.predicate.end] or sentence[-1:]
    stems = {
        alias.split(".")[0].split("_")[0][:4] for alias in (*lexicon.aliases(role.roleset), role.roleset)
    }
    nearby = range(max(sentence.start, listed.start - 3), min(sentence.stop, listed.stop + 3))
    for token in (*listed, *sorted(nearby, key=lambda token: abs(token - listed.start))):
        if {document.parse[token].lemma.lower()[:4], document.words[token].lower()[:4]} & stems:
            return token
    return listed.start
