"""Cloze: would a masked language model say this entity in the gap?"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from ..annotate.coreference.antecedents import PRONOUNS, is_coordination
from ..annotate.coreference.speakers import PERSONS
from ..annotate.encoder.roberta import Encoder, Memory, windows
from ..annotate.encoder.spec import BASE
from ..annotate.part import drop_out
from ..annotate.syntax.tree import child, feature
from ..data.progress import track
from .discourse import Discourse
from .features.probes import Window
from .features.realisation import Edit
from .gap import Candidate, Gap
from .markings import Markings

WINDOW, BEFORE, AFTER = 232, 192, 56
LEAD, TAIL = 2, 2
"""The pieces on each side of an edit that a probe reads again."""
PROBES = 64
SHAPES = ("event", "name", "definite", "indefinite")
"""The forms of filler that have an offset; the first features say which one a candidate has."""
WORD_FEATURES = len(SHAPES) + 14
FEATURES = WORD_FEATURES + BASE.layers * BASE.heads
FORMS = {
    sort: [form for form, s in (PERSONS | PRONOUNS).items() if s == sort]
    for sort in ("I", "we", "you", "he", "she", "it", "they", "this")
}


def pronoun_pieces(encoder: Encoder) -> dict[str, list[int]]:
    """For each sort of pronoun, those of its forms that are one piece."""
    spellings = {
        sort: [f" {word}" for form in forms for word in (form, form.title())] for sort, forms in FORMS.items()
    }
    return {
        sort: [ids[0] for ids in map(encoder.split, words) if len(ids) == 1]
        for sort, words in spellings.items()
    }


class Cloze(Markings):
    """A small network reads what the mask predicts and which mentions it attends to.

    It gives log probabilities over a gap's candidates. Gaps that are made by taking out an argument have
    other forms of filler than real ones, hardly any clauses for one, so each form has an offset that is
    fitted to real roles. For a document that they were fitted to, there is a set fitted without it.
    """

    name = "cloze"
    mean: Tensor
    deviation: Tensor

    def __init__(self, settings: dict[str, Any]) -> None:
        super().__init__(settings)
        self.register_buffer("mean", torch.zeros(FEATURES))
        self.register_buffer("deviation", torch.ones(FEATURES))
        self.attention = nn.Linear(BASE.layers * BASE.heads, 8)
        self.output = nn.Sequential(nn.Linear(WORD_FEATURES + 8, 32), nn.GELU(), nn.Linear(32, 1))

    def forward(self, gaps: Sequence[Tensor]) -> Tensor:
        """A row for each gap, without the offsets."""
        standard = (torch.cat(list(gaps)) - self.mean) / self.deviation
        words, attention = standard.tensor_split([WORD_FEATURES], 1)
        attended = self.attention(drop_out(attention, 0.3 * self.training))
        scores = self.output(torch.cat([words, attended], 1))[:, 0]
        return pad_sequence(list(scores.split([len(gap) for gap in gaps])), True, -1e4).log_softmax(1)

    def score(self, discourse: Discourse, gaps: Sequence[Gap]) -> list[np.ndarray]:
        offsets = self.settings["offsets"]
        scores = {}
        for place, features in self.read(discourse, gaps):
            own = torch.tensor(offsets.get(discourse.sources[gaps[place].token], offsets[""]))
            scores[place] = (self([features])[0] + features[:, : len(SHAPES)] @ own).log_softmax(0).numpy()
        return [scores[place] for place in range(len(gaps))]

    def read(self, discourse: Discourse, gaps: Sequence[Gap]) -> Iterator[tuple[int, Tensor]]:
        """Each gap's place, with the features of its candidates."""
        encoder = discourse.encoder
        pieces, absent = _text(discourse, gaps)
        stretches = list(windows(pieces, WINDOW, BEFORE, AFTER))
        firsts, within = [core.start for core, _ in stretches], defaultdict(list)
        for place, gap in enumerate(gaps):
            within[bisect_right(firsts, gap.token) - 1].append(place)
        for number, places in track(within.items(), "cloze"):
            window = _Window(discourse, pieces, stretches[number][1])
            memory = encoder.remember(window.ids)[1]
            for first in range(0, len(places), PROBES // 2):
                batch = places[first : first + PROBES // 2]
                edits = [edit for place in batch for edit in self.edits(discourse, gaps[place], absent)]
                words, attention = window.ask(edits, memory)
                for place, predicted, attended in zip(batch, words.split(2), attention.split(2)):
                    yield place, window.describe(gaps[place], predicted.numpy(), attended.mean(0))


class _Window(Window):
    def __init__(self, discourse: Discourse, pieces: list[list[int]], tokens: range) -> None:
        super().__init__(discourse.encoder, pieces, tokens)
        self.discourse = discourse
        self.forms = pronoun_pieces(discourse.encoder)

    def ask(self, edits: list[Edit], memory: Memory) -> tuple[Tensor, Tensor]:
        """For each edit, the mask's log probabilities of pieces, and each head's attention to the window."""
        encoder = self.discourse.encoder
        probed = encoder.probe([self.probe(edit, LEAD, TAIL) for edit in edits], memory)
        return encoder.predict(probed.states[-1]).log_softmax(-1), probed.attention

    def describe(self, gap: Gap, predicted: np.ndarray, attention: Tensor) -> Tensor:
        covered, rows = np.zeros((len(gap.candidates), len(self.ids)), np.float32), []
        pronouns = {sort: np.logaddexp.reduce(predicted[0, ids]) for sort, ids in self.forms.items()}
        for row, found in zip(covered, gap.candidates):
            for mention in self.discourse.mentions(found.entity, gap.token, gap.hidden):
                row[self.position(mention.head) : self.position(mention.head + 1)] = 1
            rows.append([*self._words(gap, found, predicted, pronouns), row.any()])
        return torch.cat(
            [
                torch.tensor(np.array(rows, np.float32)),
                (torch.from_numpy(covered) @ attention.T + 1e-3).log(),
            ],
            1,
        )

    def _words(
        self, gap: Gap, found: Candidate, predicted: np.ndarray, pronouns: dict[str, float]
    ) -> list[float]:
        """How likely the mask finds the entity's own words, and the pronoun that the speaker would use for it."""
        discourse, document = self.discourse, self.discourse.document
        mentions = discourse.mentions(found.entity, gap.token, gap.hidden)
        sorts, best = [discourse.kinds[mention] for mention in mentions], discourse.kinds[found.mention]
        heads = [
            discourse.encoder.split(f" {document.words[m.head]}")
            for m, sort in zip(mentions, sorts)
            if sort not in FORMS
        ]
        head = found.mention.head
        plural = feature(document, head, "Number") == "Plur" or is_coordination(document, found.mention)
        present = list(discourse.participant(found.entity, gap))
        used = [sort for sort in sorts if sort in FORMS]
        guessed = ["they"] if plural else ["he", "she"] if best == "name" or used else ["it"]
        fitting = present or [sort for sort in used if sort not in PERSONS.values()] or guessed
        pronoun = max(pronouns[sort] for sort in fitting)
        bare, after_the = predicted[:, [ids[0] for ids in heads]].max(1) if heads else (-20.0, -20.0)
        return [
            *(best == shape for shape in SHAPES),
            np.log1p(discourse.topicality(found.mention, gap.hidden)),
            pronoun,
            pronoun - max(pronouns.values()),
            bare,
            after_the,
            after_the - predicted[1].max(),
            np.log(min((ids[0] for ids in heads), default=50_000)),  # pieces are numbered by frequency
            min(map(len, heads), default=0) > 1,
            bool(heads),
            bool(present),
            bool(used),
            any(
                event.token == gap.token and event.role != gap.role.name
                for event in discourse.events(found.entity, gap)
            ),
            found.mention.start <= gap.token < found.mention.end,
        ]


def _text(discourse: Discourse, gaps: Sequence[Gap]) -> tuple[list[list[int]], frozenset[int]]:
    """Each word's pieces. An argument that pretraining took out has none, and a possessor becomes *the*."""
    document, absent = discourse.document, set()
    pieces = discourse.encoder.pieces(document.words)
    for hidden in filter(None, (gap.hidden for gap in gaps)):
        preposition = child(document, hidden.head, "case")
        for token in (*range(hidden.start, hidden.end), *([] if preposition is None else [preposition])):
            pieces[token] = []
            absent.add(token)
        if document.parse[hidden.head].relation == "nmod:poss":
            pieces[hidden.start] = discourse.encoder.split(" the")
    return pieces, frozenset(absent)
