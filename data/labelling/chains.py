"""From the one mention that a labeller chose to all the mentions of the same thing."""

from collections import defaultdict
from collections.abc import Sequence

from ..document import Document, Span
from ..formats.isrl import Answer, Answers, dice
from .labels import Labels

LEAST_OVERLAP = 0.75
"""The Dice overlap at which a span with other bounds is still the same mention."""


class Chains:
    """A document's entities, found by a span."""

    def __init__(self, document: Document) -> None:
        self._within: dict[int, list[tuple[Span, Span, tuple[Span, ...]]]] = defaultdict(list)
        for entity in document.entities or ():
            mentions = [m for m in entity if document.sentence_of(m.start) == document.sentence_of(m.end - 1)]
            chain = tuple(document.span(m.start, m.end) for m in mentions)
            for span, mention in zip(chain, mentions):
                self._within[span.sentence].append(
                    (span, document.span(mention.head, mention.head + 1), chain)
                )

    def of(self, chosen: Span) -> tuple[Span, ...]:
        """The chain of the mention that a span stands for, or nothing if it stands for none.

        That is a mention whose head it holds, and which it nearly matches or else opens: a labeller may
        stop before a long relative clause.
        """
        fitting = [
            (overlap, chain)
            for span, head, chain in self._within.get(chosen.sentence, ())
            if chosen.start <= head.start < chosen.end
            and (
                (overlap := dice(chosen, (span,))) >= LEAST_OVERLAP
                or (span.start == chosen.start and span.end > chosen.end)
            )
        ]
        return max(fitting, key=lambda pair: pair[0], default=(0, ()))[1]


def first_chain(chosen: Span, sources: Sequence[Chains]) -> tuple[Span, ...]:
    """A span's chain in the first source that has one, such as gold entities and then predicted ones."""
    return next(filter(None, (source.of(chosen) for source in sources)), ())


def with_chains(labels: Labels, *documents: Document) -> Answers:
    """Labels as gold answers. A link gets the `first_chain` of its chosen mention in these documents."""
    sources = [Chains(document) for document in documents]
    answers = {}
    for role, (code, mentions) in labels.items():
        chain = first_chain(mentions[0], sources) if mentions else ()
        answers[role] = Answer(bool(mentions), tuple(dict.fromkeys([*mentions, *chain])), label=code)
    return answers
