"""What the tuned submodels know of a candidate for a role, in groups by the kind of evidence."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

import torch
from torch import Tensor

from ...annotate.coreference.antecedents import is_coordination
from ...annotate.syntax.tree import base_relation, feature, paths
from ...data.document import Mention
from .. import referentiality
from ..cloze import FORMS
from ..discourse import Discourse, Event
from ..gap import Gap
from ..salience import PEOPLE, place_features, scale
from ..selectional_preference import head_word
from .arrays import by_candidate, hashed

CANDIDATES = 40
MENTIONS, WORDS = 10, 4
"""Of an entity, the nearest mentions whose attention counts, and the head words that the mask may predict."""


class Near(NamedTuple):
    """A candidate as seen from a predicate. It is the same for all the predicate's roles."""

    entity: int
    best: Mention
    mentions: list[Mention]
    events: list[Event]
    pronouns: dict[str, Mention]


class PairDescriber:
    """The features of the candidates in one document."""

    def __init__(self, discourse: Discourse, directions: Callable[[Tensor], Tensor]) -> None:
        """`directions` turns the encoder's vectors into unit vectors whose products say how alike words are."""
        self.discourse, self.document, self.directions = discourse, discourse.document, directions
        self._form = cache(lambda mention: referentiality.describe(discourse, mention))
        self._slot = cache(discourse.lexicon.slot)
        self._lemmas = [word.lemma.lower() for word in self.document.parse]
        self._fillers: dict[tuple[str, str], set[str]] = defaultdict(set)
        self._arguments: dict[int, list[tuple[str, int]]] = defaultdict(list)
        for token, roleset, arguments in self.document.predicates or ():
            self._arguments[token] = list(arguments)
            for role, head in arguments:
                self._fillers[roleset, role].add(self._lemmas[head])
        self.of_predicate = {"place": (self._place, 26), "form": (self._forms, 12), "kind": (self._kind, 3)}
        self.of_predicate |= {"person": (self._person, 4), "history": (self._history, 4)}
        self.of_role = {"echo": (self._echo, 6), "stated": (self._stated, 2)}

    def near(self, gap: Gap) -> list[Near]:
        discourse = self.discourse
        return [
            Near(
                entity,
                best,
                discourse.mentions(entity, gap.token),
                discourse.events(entity, gap),
                discourse.participant(entity, gap),
            )
            for entity, best in gap.candidates
        ]

    def names(self, gap: Gap, group: str) -> list[list[str]]:
        return (self.of_predicate | self.of_role)[group][0](gap, self.near(gap))

    def arrays(self, gaps: Sequence[Gap]) -> dict[str, Tensor]:
        firsts = {gap.token: gap for gap in gaps}
        near = {token: self.near(gap) for token, gap in firsts.items()}
        flat = [(token, found) for token, row in near.items() for found in row]
        shared = {
            key: torch.cat([hashed(describe(gap, near[token]), width) for token, gap in firsts.items()])
            for key, (describe, width) in self.of_predicate.items()
        }
        shared |= {
            "present": torch.ones(len(flat), dtype=torch.bool),
            "head": torch.tensor([found.best.head for _, found in flat], dtype=torch.int32),
            **self._words(flat),
        }
        place = {token: row for row, token in enumerate(firsts)}
        rows, counts = [place[gap.token] for gap in gaps], [len(gap.candidates) for gap in gaps]
        own = {
            key: torch.cat([hashed(describe(gap, near[gap.token]), width) for gap in gaps])
            for key, (describe, width) in self.of_role.items()
        }
        own["likeness"] = self._likeness(gaps, near)
        return {
            **{
                key: by_candidate(array, map(len, near.values()), CANDIDATES)[rows]
                for key, array in shared.items()
            },
            **{key: by_candidate(array, counts, CANDIDATES) for key, array in own.items()},
        }

    def _place(self, gap: Gap, near: list[Near]) -> list[list[str]]:
        """Salience: where the entity's mentions stand, and what they do there."""
        document, token = self.document, gap.token
        here, routes = document.sentence_of(token), paths(document, token, 6)
        sentence, above = document.sentences[here], document.parse[token].head
        rows = place_features(self.discourse, gap)
        for row, (entity, best, mentions, events, _) in zip(rows, near):
            inside = [mention.head for mention in mentions if mention.head in sentence]
            route = min((routes[head] for head in inside if head in routes), key=len, default=())
            ups = sum(step[0] == "^" for step in route)
            nearest = min(events, key=lambda event: abs(event.token - token), default=None)
            governing = next((event.role for event in events if event.token == above), None)
            row += [
                f"sentences away={max(min(document.sentence_of(best.head) - here, 4), -6)}",
                f"mentions in the sentence={min(len(inside), 3)}",
                f"route shape={ups},{len(route) - ups},{''.join(route[-1:])}",
                f"route start={''.join(route[:1])},{''.join(route[-1:])}",
                f"governor's role={governing},{base_relation(document, token)}",
                f"nearest role={nearest and nearest.role},{nearest and scale(abs(nearest.token - token)) // 2}",
                f"times subject={min(sum(document.parse[m.head].relation == 'nsubj' for m in mentions), 5)}",
                f"first mention={min(document.sentence_of(self.discourse.entities[entity][0].head), 3)}",
            ]
        return rows

    def _forms(self, gap: Gap, near: list[Near]) -> list[list[str]]:
        return [self._form(found.best) for found in near]

    def _kind(self, gap: Gap, near: list[Near]) -> list[list[str]]:
        """Selectional preference: what sort of thing the entity is."""
        rows = []
        for found in near:
            head, sorts = found.best.head, {self.discourse.kinds[mention] for mention in found.mentions}
            rows.append(
                [
                    f"sort={'event' in sorts},{not PEOPLE.isdisjoint(sorts)},{'name' in sorts}",
                    f"pronouns={','.join(sorted(sorts & FORMS.keys()))}",
                    f"number={feature(self.document, head, 'Number')},{self.document.parse[head].tag}",
                ]
            )
        return rows

    def _person(self, gap: Gap, near: list[Near]) -> list[list[str]]:
        """Deixis: whether the entity is one of those who talk at the gap, or is named by another pronoun of theirs."""
        speech, kinds, rows = self.discourse.speech, self.discourse.kinds, []
        turn = speech.at(gap.token)
        for found in near:
            used = ",".join(sorted(found.pronouns))
            nearest = min((abs(m.head - gap.token) for m in found.pronouns.values()), default=None)
            called = {kinds[mention] for mention in found.mentions} & {"I", "we", "you"}
            addressed = any(self.document.parse[m.head].relation == "vocative" for m in found.mentions)
            cues = (
                speech.at(m.head + step).cue == m.head
                for m in found.mentions
                for step in (-3, 3)
                if 0 <= m.head + step < len(speech.turn_of)
            )
            rows.append(
                [
                    f"is to the speaker={used}",
                    f"is to the speaker,quoted,close={used},{turn.quoted},{nearest is not None and nearest < 60}",
                    f"anyone calls it={','.join(sorted(called))},{used}",
                    f"speaks,is called={any(cues)},{addressed}",
                ]
            )
        return rows

    def _history(self, gap: Gap, near: list[Near]) -> list[list[str]]:
        """Narrative: the roles that the entity has just filled, and will fill next."""
        rows = []
        for found in near:
            earlier = [event for event in found.events if event.token < gap.token]
            later = [event for event in found.events if event.token > gap.token]
            last, following = (
                (side and self._slot(side[0].roleset, side[0].role)) or None
                for side in (earlier[::-1], later)
            )
            rows.append(
                [
                    f"last event={earlier[-1].roleset + ':' + earlier[-1].role if earlier else None}",
                    f"last was={last and last.verbnet},{last and last.tag}",
                    f"next is={following and following.verbnet},{following and following.tag}",
                    f"roles filled={scale(len(earlier))},{bool(later)}",
                ]
            )
        return rows

    def _echo(self, gap: Gap, near: list[Near]) -> list[list[str]]:
        """Narrative: whether the entity fills this role, or one like it, elsewhere."""
        _, roleset, name = gap.role
        slot, words, rows = self._slot(roleset, name), self._fillers[roleset, name], []
        for found in near:
            again = other = number = tagged = named = framed = 0
            for event in found.events:
                if event.token != gap.token:
                    theirs = self._slot(event.roleset, event.role)
                    again += event.roleset == roleset and event.role == name
                    other += event.roleset == roleset and event.role != name
                    number += event.role == name
                    tagged += theirs.tag == slot.tag
                    named += theirs.verbnet == slot.verbnet != ""
                    framed += (
                        bool(theirs.framenet and slot.framenet) and theirs.framenet[0] == slot.framenet[0]
                    )
            rows.append(
                [
                    f"fills this role elsewhere={min(again, 2)}",
                    f"fills another role of the roleset={other > 0}",
                    f"roles of this number={min(number, 4)}",
                    f"roles of this tag={min(tagged, 3)},{slot.tag}",
                    f"same VerbNet role,FrameNet element={min(named, 2)},{framed > 0}",
                    f"its word fills this role={self._lemmas[found.best.head] in words},{bool(words)}",
                ]
            )
        return rows

    def _stated(self, gap: Gap, near: list[Near]) -> list[list[str]]:
        """Whether the entity, or the speaker or addressee that it is, already fills a role of this predicate."""
        discourse = self.discourse
        stated: dict[int | str, str] = {}
        for role, head in self._arguments[gap.token]:
            stated[discourse.entity_at.get(head, -1)] = role
            stated[head_word(self.document, head)] = role
        rows = []
        for found in near:
            ways: dict[str, Sequence[int | str]] = {
                "itself": [found.entity],
                "as a pronoun": list(found.pronouns),
            }
            ways["by its word"] = [self.document.parse[found.best.head].lemma] * (
                discourse.kinds[found.best] == "name"
            )
            way, role = next(
                ((way, stated[key]) for way, keys in ways.items() for key in keys if key in stated), ("", "")
            )
            rows.append(
                [f"already fills={way},{role == gap.role.name}", f"already fills={role},{gap.role.name}"]
                if way
                else []
            )
        return rows

    def _likeness(self, gaps: Sequence[Gap], near: dict[int, list[Near]]) -> Tensor:
        """How like this predicate is the likest one of which the entity fills this role's number, and any role."""
        tokens = sorted(
            {*near, *(event.token for row in near.values() for found in row for event in found.events)}
        )
        place = {token: row for row, token in enumerate(tokens)}
        directions, best = self.directions(self.discourse.vectors[tokens]), {}
        for token, row in near.items():
            cosines = (directions @ directions[place[token]]).tolist()
            best[token] = [
                {
                    event.role: cosine
                    for cosine, event in sorted(
                        (cosines[place[e.token]], e) for e in found.events if e.token != token
                    )
                }
                for found in row
            ]
        rows = [
            (roles.get(gap.role.name, 0.0), max(roles.values(), default=0.0))
            for gap in gaps
            for roles in best[gap.token]
        ]
        return torch.tensor(rows).view(-1, 2).half()

    def _words(self, flat: list[tuple[int, Near]]) -> dict[str, Tensor]:
        """For the cloze: each entity's nearest heads, its words' first pieces, and the pronouns that would fit it."""
        document, kinds, split = self.document, self.discourse.kinds, self.discourse.encoder.split
        heads, pieces, pronouns, nouns = [], [], [], []
        for token, found in flat:
            mentions = sorted(found.mentions, key=lambda mention: abs(mention.head - token))[:MENTIONS]
            named = [m.head for m in mentions if kinds[m] not in FORMS]
            own = list(dict.fromkeys(split(f" {document.words[head]}")[0] for head in named))
            used = {kinds[m] for m in mentions} & FORMS.keys()
            plural = feature(document, found.best.head, "Number") == "Plur" or is_coordination(
                document, found.best
            )
            guessed = {"they"} if plural else {"he", "she"} if kinds[found.best] == "name" or used else {"it"}
            fitting = found.pronouns.keys() or used - {"I", "we", "you"} or guessed
            heads.append([*(m.head for m in mentions), *[-1] * MENTIONS][:MENTIONS])
            pieces.append([*own, *[-1] * WORDS][:WORDS])
            pronouns.append([sort in fitting for sort in FORMS])
            nouns.append(split(f" {head_word(document, named[0] if named else found.best.head)}")[0])
        arrays = {"heads": heads, "pieces": pieces, "noun": nouns}
        return {key: torch.tensor(rows, dtype=torch.int32) for key, rows in arrays.items()} | {
            "fitting": torch.tensor(pronouns)
        }
