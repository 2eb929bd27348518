"""Text for pretraining the submodels: our annotation, beside the chains that annotators found."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ...annotate.coreference.mentions import noun_phrases
from ...annotate.training.context import TrainingContext
from ...annotate.training.coreference import gold_chains
from ...data.document import Document, Mention, Role
from ...data.progress import track
from ..discourse import Discourse

CORPORA = ("gum", "litbank")


def discourses(
    training: TrainingContext, split: str, corpora: Sequence[str] = CORPORA
) -> Iterator[Discourse]:
    """Our parse, mentions and explicit roles, with the mentions grouped as the annotators grouped them."""
    for corpus in corpora:
        for gold in track(training.documents(corpus, split), f"annotating {corpus} {split}"):
            document = training.labelled(gold)
            mentions, chains = noun_phrases(document), defaultdict(list)
            for place, (mention, chain) in enumerate(zip(mentions, gold_chains(document, mentions))):
                chains[chain if chain >= 0 else -1 - place].append(mention)
            document = replace(document, entities=tuple(map(tuple, chains.values())), corpus=corpus)
            yield Discourse(document, training.vectors(document), training.lexicon, training.encoder)


def as_in_use(training: TrainingContext, gold: Document, corpus: str) -> tuple[Discourse, dict[Mention, int]]:
    """The document with our chains too, errors and all, and the gold entity of each mention, or -1."""
    labelled = training.labelled(gold)
    document = replace(labelled, entities=training.entities(labelled), corpus=corpus)
    discourse = Discourse(document, training.vectors(document), training.lexicon, training.encoder)
    mentions = list(discourse.kinds)
    return discourse, dict(zip(mentions, gold_chains(labelled, mentions)))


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
