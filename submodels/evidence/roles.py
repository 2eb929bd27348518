"""What the tuned submodels know of a role, apart from its candidates.

Nothing here reads a corpus's list of roles: what is stated or missing is as our own labeller finds it.
"""

import math
from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
import torch
from torch import Tensor

from ...annotate.encoder.roberta import plain
from ...annotate.roles.labeller import Certainty
from ...annotate.syntax.tree import base_relation, child, feature, marker
from ...data.corpora.names import OWN_HABITS
from ...data.document import Predicate
from ..discourse import Discourse
from ..features.prepositions import marking
from ..features.status import Occurrence, context_features, role_features
from ..features.syntax import syntactic_context
from ..gap import Gap
from ..referential_status import ReferentialStatus
from .arrays import hashed

WIDTHS = {"lexical": 8, "rates": 44, "context": 7, "clause": 44, "corpus": 1}


class RoleDescriber:
    """The features of the roles of one document."""

    def __init__(
        self,
        discourse: Discourse,
        status: ReferentialStatus,
        markings: dict[str, str],
        certainty: Mapping[int, Certainty],
    ) -> None:
        self.discourse, self.status, self.markings, self.certainty = discourse, status, markings, certainty
        self.corpus = OWN_HABITS.get(discourse.document.corpus, "")
        self._predicates = {predicate.token: predicate for predicate in discourse.document.predicates or ()}
        self._repeats = Counter(roleset for _, roleset in {role[:2] for role in discourse.missing_roles})

    def arrays(self, gaps: Sequence[Gap]) -> dict[str, Tensor]:
        described = [self.names(gap) for gap in gaps]
        arrays = {key: hashed([names[key] for names in described], width) for key, width in WIDTHS.items()}
        document, cases = self.discourse.document, []
        for gap, names in zip(gaps, described):
            role = [*names["lexical"], *names["rates"], *names["corpus"]]
            context = context_features(document, gap.token, gap.role.name)
            cases.append(self.status.case(role, self.corpus, context, self.discourse.vectors[gap.token]))
        sources = [self.discourse.sources[gap.token] for gap in gaps]
        odds = self.status.odds(cases, sources) if gaps else np.zeros(0)
        doubts = torch.tensor([self._doubts(gap) for gap in gaps]).view(len(gaps), 3)
        return arrays | {"pretrained_status": torch.tensor(odds).float(), "doubts": doubts}

    def names(self, gap: Gap) -> dict[str, list[str]]:
        document, lexicon, token = self.discourse.document, self.discourse.lexicon, gap.token
        _, roleset, name = gap.role
        word, turn = document.parse[token], self.discourse.speech.at(token)
        found = Occurrence(
            roleset, name, word.tag, self.corpus, len(document.sentences), self._repeats[roleset]
        )
        lexical, context = lexicon.features(roleset, name), syntactic_context(document, token)[0]
        *rates, corpus = role_features(found, lexicon, self.status.settings["habits"])[len(lexical) :]
        return {
            "lexical": lexical,
            "rates": rates,
            "corpus": [corpus],
            "context": [
                f"context={context}",
                f"context,number={context},{name}",
                f"context,tag={context},{lexicon.slot(roleset, name).tag}",
                f"predicate={word.tag},{word.relation}",
                f"mood={feature(document, token, 'Mood')},{feature(document, token, 'VerbForm')},{name}",
                f"introduced by={marker(document, token)}",
                f"speech={turn.quoted},{turn.addressee >= 0}",
            ],
            "clause": self._clause(gap, context),
        }

    def _clause(self, gap: Gap, context: str) -> list[str]:
        """Whether the sentence states the role after all, or uses the word as no predicate."""
        document, token, (_, roleset, name) = self.discourse.document, gap.token, gap.role
        word = document.parse[token]
        arguments = self._predicates.get(token, Predicate(token, roleset)).arguments
        taken = {head for _, head in arguments}
        usual = marking(self.markings, roleset, name, word.tag in ("VERB", "AUX"), self.discourse.lexicon)
        free = [other for other in document.children[token] if other not in taken]
        above = document.parse[word.head] if word.head >= 0 else word
        subject = child(document, token, "nsubj")
        return [
            f"stated={','.join(role for role, _ in arguments)},{name}",
            f"usual marker={usual},{any(marker(document, other) == usual for other in free)}",
            f"word={document.words[token].lower()},{word.tag}",
            f"governor={above.lemma.lower()},{base_relation(document, token)}",
            f"attachment={word.relation},{above.tag},{word.head in taken},{name}",
            f"governor's subject={word.head >= 0 and child(document, word.head, 'nsubj') is not None},{word.relation}",
            f"subject={'' if subject is None else document.words[subject].lower()}",
            f"next word={plain(''.join(document.words[token + 1 : token + 2])).lower()}",
            f"last word={plain(''.join(document.words[max(token - 1, 0) : token])).lower()}",
            f"ending={word.tag},{word.lemma[-3:].lower()},{name}",
            f"sentence length={len(document.sentences[document.sentence_of(token)]).bit_length()}",
            *context_features(document, token, name)[2:],
            *dict.fromkeys(f"free={context},{document.parse[other].relation},{name}" for other in free),
            *dict.fromkeys(f"free marker={marker(document, other)},{usual}" for other in free),
        ]

    def overlooked(self, token: int) -> list[tuple[str, int]]:
        """Phrases that the labeller gave no role, each with the one missing role that its preposition marks."""
        document, lexicon = self.discourse.document, self.discourse.lexicon
        _, roleset, arguments = self._predicates.get(token, Predicate(token, ""))
        verbal, taken = document.parse[token].tag in ("VERB", "AUX"), dict(arguments)
        missing = [name for name in lexicon.roles(roleset) if name not in taken]
        marks = [marking(self.markings, roleset, name, verbal, lexicon) for name in missing]
        return [
            (missing[marks.index(mark)], head)
            for head in document.children[token]
            if head not in taken.values() and marks.count(mark := marker(document, head)) == 1
        ]

    def _doubts(self, gap: Gap) -> list[float]:
        """The labeller's log odds of the word being a predicate, of its sense, and of the role being unfilled."""
        found = self.certainty.get(gap.token, Certainty(0.5, 0.5, {}))
        shares = found.predicate, found.sense, found.unfilled.get(gap.role.name, 1.0)
        return [math.log((share + 1e-4) / (1 - share + 1e-4)) for share in shares]
