"""Leaving out the work that a search does not need: documents, predicates and roles."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from ..annotate.annotator import Annotator
from ..annotate.encoder.roberta import plain
from ..annotate.syntax.lemmas import lemmatise
from ..data.document import Document, Role
from ..submodels.discourse import Discourse
from ..submodels.gap import Gap
from ..submodels.tuned.discourse import TunedDiscourse
from ..submodels.tuned.status import OUTCOMES
from .description import framenet_name
from .links import Link
from .reasons import why_unlinked
from .settings import Settings


class Sieve:
    """Tells from its words alone that a document has none of some predicates.

    It lets through every word that the annotator's own lemmatiser could, under any tag, take to a lemma that evokes
    one of them. So it knows *sold* and *sale* for `sell`, and drops nothing that the annotator would have found.
    """

    def __init__(self, annotator: Annotator, names: Collection[str]) -> None:
        self.names, self.rules = set(names), annotator.pipeline.parser.settings["lemmas"]
        lexicon = annotator.lexicon
        aliases = (alias for name in filter(self._names, lexicon.rolesets) for alias in lexicon.aliases(name))
        words = {alias.rpartition(".")[0] for alias in aliases}
        seen = annotator.labeller.settings["seen"]
        self.lemmas = (
            words
            | {word.rpartition("_")[0] for word in words if "_" in word}
            | {lemma for lemma, rolesets in seen.items() if any(map(self._names, rolesets))}
        )
        edits = {edit for endings in self.rules.values() for edit in endings.values()} | {"0"}
        self._stems = {
            (lemma.removesuffix(edit[1:]), int(edit[0]))
            for lemma in self.lemmas
            for edit in edits
            if lemma.endswith(edit[1:])
        }
        self._passes = lru_cache(maxsize=200_000)(self._may_evoke)

    def may_hold(self, document: Document) -> bool:
        return (
            document.roles is not None
            or any(self._names(predicate.roleset) for predicate in document.predicates or ())
            or any(word.lemma.lower() in self.lemmas for word in document.syntax or ())
            or any(document.text[start:end].lower() in self.names for start, end in document.offsets)
            or any(map(self._passes, document.words))
        )

    def _names(self, roleset: str) -> bool:
        return roleset in self.names or roleset.rpartition(".")[0] in self.names

    def _may_evoke(self, word: str) -> bool:
        lower = plain(word).lower()
        if word.lower() in self.lemmas or lower in self.lemmas:
            return True
        near = any((lower[: len(lower) - cut], cut) in self._stems for cut in range(min(len(lower), 9) + 1))
        return near and any(
            lemmatise(plain(word), tag, self.rules).lower() in self.lemmas for tag in self.rules
        )


class _Names(NamedTuple):
    roleset: str
    role: str
    role_name: str
    element: str


def selected_roles(discourse: Discourse, settings: Settings) -> Sequence[Role]:
    document, lexicon = discourse.document, discourse.lexicon

    def selected(role: Role) -> bool:
        word = document.text[slice(*document.offsets[discourse.token_of(role)])]
        names = _Names(*role[1:], lexicon.name(*role[1:]), framenet_name(lexicon, role)[1])
        return settings.selects(word, names)

    if not (settings.predicates or settings.roles):
        return discourse.roles
    predicates = {
        role.predicate for role in discourse.roles if selected(role)
    }  # their roles are decided together
    return [role for role in discourse.roles if role.predicate in predicates]


def hopeful_gaps(discourse: Discourse, roles: Sequence[Role], least: float, *, keep: bool) -> list[Gap]:
    """The roles with their candidates. One with under the `least` chance is left out or, with `keep`, gets none."""
    if isinstance(discourse, TunedDiscourse):
        discourse.least_chance = least
    hopeful = discourse.gaps([role for role in roles if not discourse.hopeless(role)])
    if not keep:
        return hopeful
    found = {gap.role: gap for gap in hopeful}
    return [found.get(role) or Gap(role, discourse.token_of(role), ()) for role in roles]


def with_status(discourse: Discourse, gaps: Sequence[Gap], links: list[Link]) -> list[Link]:
    """The links, where each hopeless role has its probability and its reason from referential status."""
    places = [place for place, gap in enumerate(gaps) if discourse.hopeless(gap.role)]
    if places and isinstance(discourse, TunedDiscourse):
        rows = discourse.rows([gaps[place] for place in places])
        for place, row, label in zip(places, rows, discourse.outcomes[rows].argmax(1).tolist()):
            no_link = 1 - discourse.chances[row]
            reason = why_unlinked(1, no_link, OUTCOMES[label], links[place].interpretation)
            links[place] = replace(links[place], probability=no_link, reason=reason)
    return links
