"""A discourse, indexed for the questions that several baselines ask."""

from collections import Counter, defaultdict
from functools import lru_cache

from ...annotate.syntax.tree import base_relation
from ...data.document import Mention
from ...data.formats.frames import roleset_key
from ...submodels.discourse import Discourse
from ...submodels.gap import Gap
from .knowledge import Knowledge

WINDOW = 2
"""The usual search space is the predicate's sentence and so many before it."""


class IndexedDiscourse:
    def __init__(self, discourse: Discourse, knowledge: Knowledge) -> None:
        self.discourse, self.document, self.knowledge = discourse, discourse.document, knowledge
        document = self.document
        self.sentence = [number for number, tokens in enumerate(document.sentences) for _ in tokens]
        """Of each token."""
        self.supersense = [knowledge.supersense(document, token) for token in range(len(document.words))]
        """Of each token."""
        self.stated: dict[tuple[str, str], list[tuple[int, int]]] = defaultdict(list)
        """For a roleset and role, each predicate that states it, with the entity that fills it, in order."""
        self.filled: dict[int, Counter[str]] = defaultdict(Counter)
        """For an entity, how often it is the explicit filler of each role number."""
        self._arguments = {token: arguments for token, _, arguments in document.predicates or ()}
        for token, roleset, arguments in sorted(document.predicates or ()):
            for role, head in arguments:
                if head in discourse.entity_at:
                    self.stated[roleset_key(roleset), role].append((token, discourse.entity_at[head]))
                    self.filled[discourse.entity_at[head]][role] += 1
        self._window = lru_cache(maxsize=10_000)(self._find_window)

    def window(self, gap: Gap) -> list[list[Mention]]:
        """For each candidate, its mentions in the usual search space, the nearest first."""
        return [self._window(gap.token, found.entity) for found in gap.candidates]

    def free_window(self, gap: Gap) -> list[list[Mention]]:
        """The same, less the predicate's own explicit arguments."""
        heads = set(self.arguments(gap).values())
        return [[mention for mention in near if mention.head not in heads] for near in self.window(gap)]

    def arguments(self, gap: Gap) -> dict[str, int]:
        """The head of each of the predicate's other roles. The gap's own is unstated, whatever the labeller says."""
        return {role: head for role, head in self._arguments.get(gap.token, ()) if role != gap.role.name}

    def statements(self, gap: Gap) -> list[tuple[int, int]]:
        """Where the document states this role of this roleset: the predicate, and the entity."""
        return self.stated.get((roleset_key(gap.role.roleset), gap.role.name), [])

    def expected(self, gap: Gap) -> bool:
        """Whether the role is in its roleset's predominant set of roles."""
        return gap.role.name in self.knowledge.pattern(gap.role.roleset)

    def back(self, gap: Gap, token: int) -> int:
        """The sentences from a token to the predicate; negative if the token's comes later."""
        return self.sentence[gap.token] - self.sentence[token]

    def is_subject(self, mention: Mention) -> bool:
        return base_relation(self.document, mention.head) in ("nsubj", "csubj")

    def chain_type(self, entity: int, mention: Mention, token: int) -> str:
        """The mention's supersense or, for a pronoun, that of its chain's nearest content word."""
        parse, head = self.document.parse, mention.head
        if parse[head].tag == "PRON":
            content = (m.head for m in self.discourse.mentions(entity, token) if parse[m.head].tag != "PRON")
            head = min(content, key=lambda other: abs(other - mention.head), default=head)
        return self.supersense[head]

    def _find_window(self, token: int, entity: int) -> list[Mention]:
        near = self.discourse.mentions(entity, token)
        inside = [m for m in near if 0 <= self.sentence[token] - self.sentence[m.head] <= WINDOW]
        return sorted(inside, key=lambda mention: abs(mention.head - token))
