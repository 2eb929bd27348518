"""Text for pretraining the submodels: gold chains with automatic roles, and gaps made in it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ...annotate.mentions import noun_phrases
from ...annotate.training.coreference import gold_chains
from ...annotate.workbench import Workbench
from ...data.document import Mention, Role
from ...data.progress import track
from ..discourse import Discourse
from ..protocol import Gap


def discourses(
    bench: Workbench, split: str, corpora: Sequence[str] = ("gum", "litbank")
) -> Iterator[Discourse]:
    """Our parse, mentions and explicit roles, with the mentions grouped as the annotators grouped them."""
    for corpus in corpora:
        for gold in track(bench.documents(corpus, split), f"annotating {corpus} {split}"):
            document = bench.labelled(gold)
            mentions, chains = noun_phrases(document), defaultdict(list)
            for place, (mention, chain) in enumerate(zip(mentions, gold_chains(document, mentions))):
                chains[chain if chain >= 0 else -1 - place].append(mention)
            document = replace(document, entities=tuple(map(tuple, chains.values())), corpus=corpus)
            yield Discourse(document, bench.vectors(document), bench.lexicon, bench.encoder)


def arguments(discourse: Discourse) -> Iterator[tuple[Role, int, int, Mention]]:
    """Each explicit argument that is a noun phrase: its role, predicate, entity and mention."""
    for predicate in discourse.document.predicates or ():
        place = discourse.document.span(predicate.token, predicate.token + 1)
        for name, head in predicate.arguments:
            entity = discourse.entity_at.get(head)
            if entity is not None and head != predicate.token:
                mention = next(m for m in discourse.mentions(entity, head) if m.head == head)
                if discourse.kinds[mention] != "event" and not mention.start <= predicate.token < mention.end:
                    yield Role(place, predicate.roleset, name), predicate.token, entity, mention


def make_gap(
    discourse: Discourse, role: Role, token: int, entity: int, hidden: Mention | None
) -> tuple[Gap, int]:
    """The gap that taking out a mention leaves, and its entity's place among the candidates, or -1."""
    gap = Gap(role, token, discourse.candidates(token, hidden), hidden)
    return gap, next((place for place, found in enumerate(gap.candidates) if found.entity == entity), -1)


def nearest_earlier(gap: Gap) -> int:
    """The trivial baseline for ranking: the candidate whose mention is closest before the predicate."""
    return int(np.argmin([(gap.token - candidate.mention.head) % 10**9 for candidate in gap.candidates]))
