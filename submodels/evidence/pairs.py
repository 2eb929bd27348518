"""What the tuned submodels know of a candidate for a role, in groups by the kind of evidence."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache
from itertools import compress, zip_longest

import numpy as np
import torch
from torch import Tensor

from ...annotate.coreference.antecedents import is_coordination
from ...annotate.syntax.tree import base_relation, feature
from ...data.document import Mention
from .. import referentiality
from ..cloze import FORMS
from ..discourse import Discourse
from ..features.columns import Feature, names_by_candidate, objects, or_none
from ..gap import Gap
from ..nearby import LONGEST_ROUTE, Pairs
from ..salience import PEOPLE, place_features, scales
from ..selectional_preference import head_word
from .arrays import by_candidate

CANDIDATES = 40
MENTIONS, WORDS = 10, 4
"""Of an entity, the nearest mentions whose attention counts, and the head words that the mask may predict."""
TALKERS = ("I", "we", "you")


class PairDescriber:
    """The features of the candidates in one document."""

    def __init__(
        self,
        discourse: Discourse,
        directions: Callable[[Tensor], Tensor],
        overlooked: Callable[[int], list[tuple[str, int]]] = lambda token: [],
    ) -> None:
        """`directions` turns the encoder's vectors into unit vectors whose products say how alike words are.

        `overlooked` gives the roles and heads that a predicate seems to state, besides those that were labelled.
        """
        self.overlooked = cache(overlooked)
        self.discourse, self.document, self.directions = discourse, discourse.document, directions
        document, split = discourse.document, discourse.encoder.split
        self._form = cache(self._mention_form)
        self._number = cache(lambda head: feature(document, head, "Number"))
        self._plural = cache(lambda m: self._number(m.head) == "Plur" or is_coordination(document, m))
        self._piece = cache(lambda head: split(f" {document.words[head]}")[0])
        self._noun = cache(lambda head: split(f" {_impersonal(head_word(document, head))}")[0])
        self._lemmas = [word.lemma.lower() for word in document.parse]
        self._fillers: dict[tuple[str, str], set[str]] = defaultdict(set)
        self._arguments: dict[int, list[tuple[str, int]]] = defaultdict(list)
        for token, roleset, arguments in document.predicates or ():
            self._arguments[token] = list(arguments)
            for role, head in arguments:
                self._fillers[roleset, role].add(self._lemmas[head])
        self.of_predicate = {"place": (_place, 24), "form": (self._forms, 12), "kind": (self._kind, 3)}
        self.of_predicate |= {"person": (_person, 4), "history": (_history, 4)}
        self.of_role = {"echo": (self._echo, 6), "stated": (self._stated, 2)}

    def names(self, gap: Gap, group: str) -> list[list[str]]:
        return names_by_candidate((self.of_predicate | self.of_role)[group][0](Pairs(self.discourse, [gap])))

    def arrays(self, gaps: Sequence[Gap]) -> dict[str, Tensor]:
        firsts = {gap.token: gap for gap in gaps}
        pairs, of_roles = Pairs(self.discourse, list(firsts.values())), Pairs(self.discourse, gaps)
        shared = {
            key: _hashed(describe, pairs, width) for key, (describe, width) in self.of_predicate.items()
        }
        shared |= {
            "present": torch.ones(len(pairs.entity), dtype=torch.bool),
            "head": torch.tensor([mention.head for mention in pairs.answers], dtype=torch.int32),
            **self._words(pairs),
        }
        place = {token: row for row, token in enumerate(firsts)}
        rows, counts = [place[gap.token] for gap in gaps], [len(gap.candidates) for gap in gaps]
        own = {key: _hashed(describe, of_roles, width) for key, (describe, width) in self.of_role.items()}
        own["likeness"] = self._likeness(of_roles)
        return {
            **{
                key: by_candidate(array, (len(gap.candidates) for gap in pairs.gaps), CANDIDATES)[rows]
                for key, array in shared.items()
            },
            **{key: by_candidate(array, counts, CANDIDATES) for key, array in own.items()},
        }

    def _mention_form(self, mention: Mention) -> list[str]:
        """Referentiality. It does not read a personal pronoun's kind, lemma and morphology, which tell its person."""
        names = referentiality.describe(self.discourse, mention)
        return ["kind=personal pronoun", *names[3:]] if self.discourse.kinds[mention] in PEOPLE else names

    def _forms(self, pairs: Pairs) -> list[Feature]:
        return [Feature("{}", names) for names in zip_longest(*map(self._form, pairs.answers), fillvalue="")]

    def _kind(self, pairs: Pairs) -> list[Feature]:
        """Selectional preference: what sort of thing the entity is."""
        heads = [mention.head for mention in pairs.answers]
        sorts = pairs.is_called("event"), pairs.is_called(*PEOPLE), pairs.is_called("name")
        tags = [self.document.parse[head].tag for head in heads]
        return [
            Feature("sort={},{},{}", *sorts),
            Feature("pronouns={}", _called(pairs, sorted(FORMS.keys() - PEOPLE))),
            Feature("number={},{}", list(map(self._number, heads)), tags),
        ]

    def _echo(self, pairs: Pairs) -> list[Feature]:
        """Narrative: whether the entity fills this role, or one like it, elsewhere."""
        chains, near = self.discourse.event_chains, pairs.events
        roles, elsewhere = [gap.role[1:] for gap in pairs.gaps], near.offset != 0
        slots = [self.discourse.lexicon.slot(*role) for role in roles]

        def same(theirs: np.ndarray, own: list[str | bool]) -> np.ndarray:
            return elsewhere & (theirs[near.row] == objects(own)[pairs.gap[near.pair]])

        roleset = same(chains.roleset, [roleset for roleset, _ in roles])
        number = same(chains.role, [name for _, name in roles])
        tagged = same(chains.tag, [slot.tag for slot in slots])
        named = same(chains.verbnet, [slot.verbnet or False for slot in slots])
        framed = same(chains.element, [next(iter(slot.framenet), False) for slot in slots])
        words = [self._fillers[role] for role in roles]
        known = [self._lemmas[m.head] in words[gap] for m, gap in zip(pairs.answers, pairs.gap.tolist())]
        return [
            Feature("fills this role elsewhere={}", near.count(roleset & number).clip(max=2)),
            Feature("fills another role of the roleset={}", near.any(roleset & ~number)),
            Feature("roles of this number={}", near.count(number).clip(max=4)),
            Feature(
                "roles of this tag={},{}",
                near.count(tagged).clip(max=3),
                pairs.of_gap([s.tag for s in slots]),
            ),
            Feature(
                "same VerbNet role,FrameNet element={},{}", near.count(named).clip(max=2), near.any(framed)
            ),
            Feature("its word fills this role={},{}", known, pairs.of_gap(list(map(bool, words)))),
        ]

    def _stated(self, pairs: Pairs) -> list[Feature]:
        """Whether the entity, or the speaker or addressee that it is, already fills a role of this predicate."""
        discourse, pronouns, ways, roles = self.discourse, iter(pairs.pronouns), [], []
        for gap in pairs.gaps:
            stated: dict[int | str, str] = {}
            for role, head in self._arguments[gap.token]:
                stated[discourse.entity_at.get(head, -1)] = role
                stated[head_word(self.document, head)] = role
            marked = {discourse.entity_at.get(head): role for role, head in self.overlooked(gap.token)}
            for (entity, best), used in zip(gap.candidates, pronouns):
                lemma, way, role = self.document.parse[best.head].lemma, "", ""
                if entity in stated:
                    way, role = "itself", stated[entity]
                elif found := [stated[pronoun] for pronoun in used if pronoun in stated]:
                    way, role = "as a pronoun", found[0]
                elif lemma in stated and discourse.kinds[best] == "name":
                    way, role = "by its word", stated[lemma]
                elif entity in marked:
                    way, role = "by its preposition", marked[entity]
                ways.append(way and f"already fills={way},{role == gap.role.name}")
                roles.append(way and f"already fills={role},{gap.role.name}")
        return [Feature("{}", ways), Feature("{}", roles)]

    def _likeness(self, pairs: Pairs) -> Tensor:
        """How like this predicate is the likest one of which the entity fills this role's number, and any role."""
        chains, near = self.discourse.event_chains, pairs.events
        predicates, theirs = np.unique([gap.token for gap in pairs.gaps]), chains.token[near.row]
        tokens = np.union1d(predicates, theirs)
        directions = self.directions(self.discourse.vectors[tokens])
        products = torch.stack([directions @ directions[row] for row in np.searchsorted(tokens, predicates)])
        cosines = products.numpy()[
            np.searchsorted(predicates, pairs.token[near.pair]), np.searchsorted(tokens, theirs)
        ]
        number = chains.role[near.row] == objects(gap.role.name for gap in pairs.gaps)[pairs.gap[near.pair]]
        best = np.full((near.size, 2), -np.inf, np.float32)
        for column, mask in zip(best.T, (number & (near.offset != 0), near.offset != 0)):
            np.maximum.at(column, near.pair[mask], cosines[mask])
        return torch.from_numpy(best).nan_to_num(neginf=0).half()

    def _words(self, pairs: Pairs) -> dict[str, Tensor]:
        """For the cloze: each entity's nearest heads, its words' first pieces, and the pronouns that would fit it."""
        chains, near, sorts = self.discourse.mention_chains, pairs.mentions, np.array(list(FORMS))
        heads, forms = chains.head[near.row], pairs.kinds[:, None] == sorts
        nearest = near.sorted(np.ones(len(heads), bool), np.abs(near.offset))
        nearest = nearest[near.ranks(nearest) < MENTIONS]
        named, pieces = nearest[~forms[nearest].any(1)], np.zeros(len(heads), int)
        pieces[named] = list(map(self._piece, heads[named].tolist()))
        _, distinct = np.unique(pieces[named] * near.size + near.pair[named], return_index=True)
        noun = near.table(named, heads, 1)[:, 0]

        used = np.zeros((near.size, len(sorts)), bool)
        entries, columns = forms[nearest].nonzero()
        used[near.pair[nearest[entries]], columns] = True
        plural = np.array(list(map(self._plural, pairs.answers)), bool)[:, None]
        person = ((chains.kind[pairs.best] == "name") | used.any(1))[:, None]
        fitting = np.where(
            plural, sorts == "they", np.where(person, np.isin(sorts, ("he", "she")), sorts == "it")
        )
        used &= ~np.isin(sorts, TALKERS)
        fitting = np.where(used.any(1, keepdims=True), used, fitting)
        for row, pronouns in compress(zip(fitting, pairs.pronouns), pairs.pronouns):
            row[:] = [sort in pronouns for sort in FORMS]
        arrays = {
            "heads": near.table(nearest, heads, MENTIONS),
            "pieces": near.table(named[np.sort(distinct)], pieces, WORDS),
            "noun": np.array(
                list(map(self._noun, np.where(noun >= 0, noun, chains.head[pairs.best]).tolist()))
            ),
        }
        return {key: torch.from_numpy(array).int() for key, array in arrays.items()} | {
            "fitting": torch.from_numpy(fitting)
        }


def _place(pairs: Pairs) -> list[Feature]:
    """Salience: where the entity's mentions stand, and what they do there."""
    document, chains, filled = (
        pairs.discourse.document,
        pairs.discourse.mention_chains,
        pairs.discourse.event_chains,
    )
    near, events, tokens = pairs.mentions, pairs.events, [gap.token for gap in pairs.gaps]
    inside = chains.sentence[near.row] == pairs.sentence[near.pair]
    routes = pairs.routes(LONGEST_ROUTE, inside)
    ups = np.array([sum([step[0] == "^" for step in route]) if route else 0 for route in routes], int)
    starts, ends = ["".join(route[:1]) for route in routes], ["".join(route[-1:]) for route in routes]
    nearest = events.first(np.ones(len(events.row), bool), np.abs(events.offset))
    distance = or_none(nearest >= 0, scales(np.abs(filled.token[nearest] - pairs.token)) // 2)
    above = pairs.of_gap([document.parse[token].head for token in tokens])
    governing = events.first(filled.token[events.row] == above[events.pair])
    relations = pairs.of_gap([base_relation(document, token) for token in tokens])
    first = np.searchsorted(chains.keys, pairs.entity * chains.words)
    return [
        *place_features(pairs)[2:],  # the first two say what the entity is, which is the others' evidence
        Feature("sentences away={}", (chains.sentence[pairs.best] - pairs.sentence).clip(-6, 4)),
        Feature("mentions in the sentence={}", near.count(inside).clip(max=3)),
        Feature("route shape={},{},{}", ups, np.array(list(map(len, routes)), int) - ups, ends),
        Feature("route start={},{}", starts, ends),
        Feature("governor's role={},{}", filled.role[governing], relations),
        Feature("nearest role={},{}", filled.role[nearest], distance),
        Feature("times subject={}", near.count(chains.relation[near.row] == "nsubj").clip(max=5)),
        Feature("first mention={}", chains.sentence[first].clip(max=3)),
    ]


def _person(pairs: Pairs) -> list[Feature]:
    """Deixis: whether the entity is one of those who talk at the gap, or is named by another pronoun of theirs."""
    chains, near = pairs.discourse.mention_chains, pairs.mentions
    used = [",".join(sorted(found)) if found else "" for found in pairs.pronouns]
    close = [
        bool(found) and any(abs(mention.head - token) < 60 for mention in found.values())
        for found, token in zip(pairs.pronouns, pairs.token.tolist())
    ]
    quoted = pairs.of_gap([pairs.discourse.speech.at(gap.token).quoted for gap in pairs.gaps])
    addressed = near.any(chains.relation[near.row] == "vocative")
    return [
        Feature("is to the speaker={}", used),
        Feature("is to the speaker,quoted,close={},{},{}", used, quoted, close),
        Feature("anyone calls it={},{}", _called(pairs, TALKERS), used),
        Feature("speaks,is called={},{}", near.any(chains.speaks[near.row]), addressed),
    ]


def _history(pairs: Pairs) -> list[Feature]:
    """Narrative: the roles that the entity has just filled, and will fill next."""
    chains, near = pairs.discourse.event_chains, pairs.events
    last, following = near.last(near.offset < 0), near.first(near.offset > 0)
    events = [role and f"{roleset}:{role}" for roleset, role in zip(chains.roleset[last], chains.role[last])]
    return [
        Feature("last event={}", events),
        Feature("last was={},{}", chains.verbnet[last], chains.tag[last]),
        Feature("next is={},{}", chains.verbnet[following], chains.tag[following]),
        Feature("roles filled={},{}", scales(near.count(near.offset < 0)), following >= 0),
    ]


def _impersonal(word: str) -> str:
    """Who talks is for deixis to know. If the others knew it too, deixis would have nothing of its own."""
    return "he" if word in PEOPLE else word


def _called(pairs: Pairs, kinds: Sequence[str]) -> list[str]:
    """Those of the kinds that a candidate's nearby mentions have, with commas between."""
    rows = list(zip(*(pairs.is_called(kind).tolist() for kind in kinds)))
    joined = {row: ",".join(compress(kinds, row)) for row in set(rows)}
    return [joined[row] for row in rows]


def _hashed(describe: Callable[[Pairs], list[Feature]], pairs: Pairs, width: int) -> Tensor:
    """As `arrays.hashed` would give for the features' names."""
    hashes = np.zeros((len(pairs.entity), width), np.int32)
    for column, found in zip(hashes.T, describe(pairs)):
        column[:] = found.hashes()
    return torch.from_numpy(hashes)
