"""An annotated document, indexed for the questions that submodels ask of it."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from torch import Tensor

from ..annotate.annotator import predicate_token
from ..annotate.coreference.antecedents import kind
from ..annotate.coreference.mentions import clause
from ..annotate.coreference.speakers import find_speech
from ..annotate.encoder.roberta import Encoder
from ..annotate.syntax.tree import base_relation, child
from ..data.corpora.names import NAMELESS
from ..data.document import Document, Entity, Mention, Role
from ..data.lexicon import Lexicon
from .features.chains import Events, Mentions
from .gap import Candidate, Gap
from .known_texts import labelled_sources

CANDIDATES = 40
REACH = 600
"""Mentions further off than this, on either side, add nothing to the cheap score."""
LARGEST = 10
"""So many of the document's largest entities are considered however far off they are."""
NEARBY = 12
"""Of an entity's mentions or events, those on each side of a gap that a submodel reads."""
TOPIC_REACH = 700
"""The words on each side that count towards a topic, so that a novel reads like a chapter."""
CLAUSES = {"root", "conj", "ccomp", "advcl", "parataxis", "xcomp", "csubj"}


class Event(NamedTuple):
    """An explicit role that an entity fills."""

    token: int
    roleset: str
    role: str
    head: int


class Discourse:
    """An annotated document, as a submodel gets it.

    Attributes:
        document: The text, with its sentences, syntax, predicates and chains.
        vectors: The encoder's vector for each word.
        lexicon: PropBank's rolesets.
        entities: Chains of mentions, and then events. A candidate's `entity` is a place in this list.
    """

    exact = False
    """Whether a listed role that is also a missing one is taken at its place, whatever word stands there."""

    def __init__(self, document: Document, vectors: Tensor, lexicon: Lexicon, encoder: Encoder) -> None:
        self.document, self.vectors, self.lexicon, self.encoder = document, vectors, lexicon, encoder
        self.speech = find_speech(document)
        chains = [tuple(sorted(entity, key=lambda m: m.head)) for entity in document.entities or ()]
        headed = {mention.head for entity in chains for mention in entity}
        events = [
            (clause(document, token),)
            for token in range(len(document.words))
            if token not in headed and self._heads_clause(token)
        ]
        self.entities: list[Entity] = [*chains, *events]
        """The document's entities, then its events; each one's mentions in the order of their heads."""
        self.kinds = {m: kind(document, m) for entity in chains for m in entity} | {
            m: "event" for (m,) in events
        }
        ordered = sorted(
            (m.head, m.end - m.start, n, m) for n, entity in enumerate(self.entities) for m in entity
        )
        self.entity_at = {head: number for head, _, number, _ in reversed(ordered)}
        """The entity of the shortest mention that a token heads."""
        self.ordered = [(number, mention) for _, _, number, mention in ordered]
        """Every mention after its entity, in the order of their heads."""
        self._heads = np.array([row[0] for row in ordered], int)
        self._owners = np.array([row[2] for row in ordered], int)
        self._weights = np.array([self._weight(row[3]) for row in ordered])
        self._sizes = np.array([len(entity) for entity in self.entities], int)
        self._largest = np.argsort(-self._sizes, kind="stable")[:LARGEST]

    @cached_property
    def roles(self) -> Sequence[Role]:
        """Those that the document lists or, if it has no list, the missing ones."""
        return self.missing_roles if self.document.roles is None else self.document.roles

    @cached_property
    def sources(self) -> list[str]:
        """For each token, the document of people's labels that it comes from, or an empty string."""
        return labelled_sources(self.document)

    @cached_property
    def missing_roles(self) -> Sequence[Role]:
        """Those that a predicate's roleset has and its sentence lacks, whatever the document lists."""
        return [
            Role(self.document.span(token, token + 1), roleset, name)
            for token, roleset, arguments in self.document.predicates or ()
            if self.document.parse[token].tag != "AUX"
            for name in self.lexicon.roles(roleset)
            if name not in dict(arguments)
        ]

    def gaps(self, roles: Sequence[Role] | None = None) -> list[Gap]:
        """Each of `roles`, or of the given ones among them, with its candidates."""
        roles = self.roles if roles is None else roles
        tokens = [self.token_of(role) for role in roles]
        distinct = sorted(set(tokens))
        candidates = dict(zip(distinct, self.candidates_at(distinct)))
        return [Gap(role, token, candidates[token]) for role, token in zip(roles, tokens)]

    def token_of(self, role: Role) -> int:
        """A role's predicate. Only a listed one can be a little off."""
        if role in self._missing:
            return self.document.sentences[role.predicate.sentence][role.predicate.start]
        return predicate_token(self.document, role, self.lexicon)

    def hopeless(self, role: Role) -> bool:
        """Whether a role is so unlikely to have a filler that a search for links may skip it."""
        return False

    def candidates_at(self, tokens: Sequence[int]) -> list[tuple[Candidate, ...]]:
        return [self.candidates(token) for token in tokens]

    def candidates(self, token: int, hidden: Mention | None = None) -> tuple[Candidate, ...]:
        """The entities that a cheap score ranks first: many mentions, close by, and mostly before."""
        middle = int(np.searchsorted(self._heads, token))
        part = slice(max(middle - REACH, 0), middle + REACH)
        offsets = self._heads[part] - token
        activation = self._weights[part] / (1 + np.where(offsets < 0, -offsets, 1.5 * offsets) / 20)
        if hidden:
            activation[(self._heads[part] >= hidden.start) & (self._heads[part] < hidden.end)] = 0
        entities, places = np.unique([*self._owners[part], *self._largest], return_inverse=True)
        scores = np.bincount(places[: len(activation)], activation, len(entities))
        found = []
        for entity in entities[
            np.argsort(-scores - 0.02 * np.log(self._sizes[entities.astype(int)]), kind="stable")
        ].tolist():
            mentions = self.mentions(entity, token, hidden)
            if mentions and all(mention.head != token for mention in mentions):
                found.append(Candidate(entity, min(mentions, key=lambda mention: self._cost(mention, token))))
            if len(found) == CANDIDATES:
                break
        return tuple(found)

    def mentions(self, entity: int, token: int, hidden: Mention | None = None) -> list[Mention]:
        """The mentions of an entity that are nearest a token, in order."""
        chain = self.entities[entity]
        middle = bisect_left(chain, token, key=lambda mention: mention.head)
        near = chain[max(middle - NEARBY, 0) : middle + NEARBY]
        return [mention for mention in near if not (hidden and hidden.start <= mention.head < hidden.end)]

    def referent(self, entity: int, mention: Mention) -> Mention:
        """What a reader would want in place of a pronoun: the entity's nearest name or else noun, if it has one."""
        tags = {m: self.document.parse[m.head].tag for m in (mention, *self.mentions(entity, mention.head))}
        named = [m for m, tag in tags.items() if tag in ("PROPN", "NOUN") and tags[mention] == "PRON"]
        return min(named, key=lambda m: (tags[m] == "NOUN", abs(m.head - mention.head)), default=mention)

    def events(self, entity: int, gap: Gap) -> list[Event]:
        """The explicit roles of an entity that are nearest a gap, in order."""
        chain, hidden = self.roles_filled.get(entity, []), gap.hidden
        middle = bisect_left(chain, gap.token, key=lambda event: event.token)
        near = chain[max(middle - NEARBY, 0) : middle + NEARBY]
        return [event for event in near if not (hidden and hidden.start <= event.head < hidden.end)]

    def participant(self, entity: int, gap: Gap) -> dict[str, Mention]:
        """The pronouns, of `I`, `we` and `you`, that whoever speaks at the gap would use for an entity.

        Each comes with a mention that shows it: the addressee's own "I" is the speaker's "you".
        """
        turn, found = self.speech.at(gap.token), {}
        for mention in self.mentions(entity, gap.token, gap.hidden):
            sort, voice = self.kinds[mention], self.speech.at(mention.head).speaker
            if mention.head == turn.cue:
                found["I"] = mention
            elif sort in ("I", "we", "you") and voice in (turn.speaker, turn.addressee):
                found[sort if voice == turn.speaker else {"I": "you", "you": "I", "we": "we"}[sort]] = mention
        return found

    def topicality(self, mention: Mention, hidden: Mention | None = None) -> int:
        """How often a noun's lemma comes in the document, whatever it refers to; 0 for other words."""
        word = self.document.parse[mention.head]
        if word.tag not in ("NOUN", "PROPN"):
            return 0
        places = self._places[word.lemma.lower()]
        near = bisect_left(places, mention.head + TOPIC_REACH) - bisect_left(
            places, mention.head - TOPIC_REACH
        )
        return near - bool(hidden and self.document.parse[hidden.head].lemma.lower() == word.lemma.lower())

    @cached_property
    def _missing(self) -> set[Role]:
        """The missing roles, where they are exactly where they are said to be."""
        return set(self.missing_roles) if self.document.roles is None or self.exact else set()

    @cached_property
    def _places(self) -> dict[str, list[int]]:
        places = defaultdict(list)
        for token, word in enumerate(self.document.parse):
            places[word.lemma.lower()].append(token)
        return places

    @cached_property
    def mention_chains(self) -> Mentions:
        return Mentions(self.document, self.speech, self.entities, self.kinds)

    @cached_property
    def event_chains(self) -> Events:
        return Events(self.document, self.lexicon, self.roles_filled)

    @cached_property
    def roles_filled(self) -> dict[int, list[Event]]:
        """By entity, all its explicit roles, in order."""
        events = defaultdict(list)
        for predicate in sorted(self.document.predicates or ()):
            for role, head in predicate.arguments:
                if head in self.entity_at:
                    events[self.entity_at[head]].append(Event(predicate.token, predicate.roleset, role, head))
        return events

    def _heads_clause(self, token: int) -> bool:
        predicative = (
            self.document.parse[token].tag == "VERB" or child(self.document, token, "cop") is not None
        )
        return predicative and base_relation(self.document, token) in CLAUSES

    def _weight(self, mention: Mention) -> float:
        modifier = self.document.parse[mention.head].relation in ("compound", "obl:unmarked", "advmod")
        return 0.4 if modifier or self.kinds[mention] == "event" else 1.0

    def _cost(self, mention: Mention, token: int) -> float:
        """Near mentions are safest from errors of coreference; short ones and subjects from those of the parse."""
        distance = token - mention.head if mention.head < token else 1.5 * (mention.head - token)
        subject = base_relation(self.document, mention.head) == "nsubj"
        if self.kinds[mention] == "name" and self.document.corpus in NAMELESS:
            distance += len(self.document.words) ** 2
        return (distance + 10) * (mention.end - mention.start) ** 0.3 / (1 + subject)
