"""Explicit semantic roles: predicates, their rolesets, and the heads of their numbered arguments."""

from collections.abc import Container, Iterator, Mapping, Sequence
from operator import itemgetter
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import gelu
from torch.nn.utils.rnn import pad_sequence
from torch.utils.weak import WeakIdKeyDictionary

from ...data.document import Document, Predicate
from ...data.lexicon import Lexicon
from ..devices import on_device
from ..part import Features, Part, Projection, drop_out
from .features import (
    PREDICATE_TAGS,
    Choice,
    Frame,
    describe_choice,
    describe_frame,
    role_names,
    senses,
    shift,
)

SIZE, PAIR = 192, 128


class Certainty(NamedTuple):
    """The labeller's probabilities of a word being a predicate, of its sense, and of each role being unfilled."""

    predicate: float
    sense: float
    unfilled: dict[str, float]


class Labeller(Part):
    """Each role picks one head near the predicate in the tree, or none."""

    name = "roles"

    def __init__(self, settings: dict[str, Any]) -> None:
        super().__init__(settings)
        self.reading = Projection(SIZE, 0.1)
        self.word_features = Features(settings["words"], 64, 0.1)
        self.sense_features = Features(settings["senses"], 65, 0.1)
        self.role_features = Features(settings["roles"], PAIR, 0.15)
        self.pair_features = Features(settings["pairs"], PAIR, 0.1)
        self.word, self.not_predicate = nn.Linear(SIZE, 64), nn.Linear(64, 1)
        self.predicate, self.argument = nn.Linear(SIZE, PAIR), nn.Linear(SIZE, 2 * PAIR)
        self.gate = nn.Linear(PAIR, PAIR)
        self.pair, self.unfilled = nn.Linear(PAIR, PAIR), nn.Linear(SIZE, PAIR)
        self._labelled = WeakIdKeyDictionary()
        """While a text's vectors live: what `label` last read and found, and its certainty."""

    def number_choice(self, choice: Choice) -> Choice:
        options = [self.sense_features.numbers(sense) for sense in choice.senses]
        return Choice(choice.token, self.word_features.numbers(choice.features), options)

    def number_frame(self, frame: Frame) -> Frame:
        roles = [self.role_features.numbers(role) for role in frame.roles]
        return frame._replace(roles=roles, pairs=[self.pair_features.numbers(pair) for pair in frame.pairs])

    @on_device
    def read(self, vectors: Tensor) -> Tensor:
        return drop_out(gelu(self.reading(vectors)), 0.1 * self.training)

    @on_device
    def score_senses(self, states: Tensor, choices: Sequence[Choice]) -> Tensor:
        """A row for each word: first for not being a predicate, then for each sense."""
        words = self.word(states[[choice.token for choice in choices]])
        words = gelu(words + self.word_features([choice.features for choice in choices]))
        options = self.sense_features([sense for choice in choices for sense in choice.senses])
        counts = [len(choice.senses) for choice in choices]
        scores = (words.repeat_interleave(torch.tensor(counts), 0) * options[:, 1:]).sum(1) + 4 * options[
            :, 0
        ]
        return torch.cat([self.not_predicate(words), pad_sequence(list(scores.split(counts)), True, -1e4)], 1)

    @on_device
    def score_arguments(self, states: Tensor, frames: Sequence[Frame]) -> Tensor:
        """For each predicate and role: first the score of staying unfilled, then of each candidate."""
        counts, sizes = [len(frame.candidates) for frame in frames], [len(frame.roles) for frame in frames]
        predicates = states[[frame.token for frame in frames]]
        own, gated = self.argument(states)[[token for frame in frames for token in frame.candidates]].chunk(
            2, 1
        )
        above = self.predicate(predicates)
        above, gate = (part.repeat_interleave(torch.tensor(counts), 0) for part in (above, self.gate(above)))
        pairs = gelu(
            above + own + gate * gated + self.pair_features([p for frame in frames for p in frame.pairs])
        )
        pairs = _padded(self.pair(drop_out(pairs, 0.1 * self.training)) + pairs, counts)
        roles = _padded(self.role_features([role for frame in frames for role in frame.roles]), sizes)
        scores = roles @ torch.cat([self.unfilled(predicates)[:, None], pairs], 1).transpose(1, 2)
        return scores.masked_fill(torch.arange(scores.shape[2]) > torch.tensor(counts)[:, None, None], -1e4)

    def label(
        self, document: Document, vectors: Tensor, lexicon: Lexicon, given: Mapping[int, str | None]
    ) -> tuple[Predicate, ...]:
        """All predicates. The given tokens are among them, with their rolesets if those are given too."""
        possible = (token for token, word in enumerate(document.parse) if word.tag in PREDICATE_TAGS)
        predicates, certainty = self._label(document, vectors, lexicon, {*possible, *given}, given)
        self._labelled[vectors] = (document.parse, predicates, lexicon), certainty
        return predicates

    def certainty(self, document: Document, vectors: Tensor, lexicon: Lexicon) -> dict[int, Certainty]:
        """For each of the predicates that a document has, by its token. If `label` found them, it costs nothing."""
        labelled, certainty = self._labelled.get(vectors, (None, {}))
        if labelled == (document.parse, document.predicates, lexicon):
            return certainty
        known = {predicate.token: predicate.roleset for predicate in document.predicates or ()}
        return self._label(document, vectors, lexicon, known, known)[1]

    def _label(
        self,
        document: Document,
        vectors: Tensor,
        lexicon: Lexicon,
        possible: Container[int],
        given: Mapping[int, str | None],
    ) -> tuple[tuple[Predicate, ...], dict[int, Certainty]]:
        predicates, certainty = [], {}
        for tokens, states in self._stretches(document, vectors):
            options = {
                t: senses(document, t, lexicon, self.settings["seen"]) for t in tokens if t in possible
            }
            shares = dict(self._senses(document, tokens, states, lexicon, options))
            rolesets = _rolesets(document, options, shares, given)
            frames = self._frames(document, tokens, states, lexicon, rolesets)
            for token, (frame, names, unfilled, picks, order) in zip(rolesets, frames):
                heads = {picks[role]: names[role] for role in order if role < len(names)}
                arguments = sorted((name, frame.candidates[pick - 1]) for pick, name in heads.items() if pick)
                predicates.append(Predicate(token, rolesets[token], tuple(arguments)))
                word = 0.5, 0.5
                if token in shares:
                    real, sense = 1 - shares[token][0], dict(zip(options[token], shares[token][1:]))
                    word = real, min(sense.get(rolesets[token], 0.0) / max(real, 1e-6), 1.0)
                certainty[token] = Certainty(*word, dict(zip(names, unfilled)))
        return tuple(predicates), certainty

    def _stretches(self, document: Document, vectors: Tensor) -> Iterator[tuple[range, Tensor]]:
        for first in range(0, len(document.sentences), 32):
            group = document.sentences[first : first + 32]
            yield range(group[0].start, group[-1].stop), self.read(vectors[group[0].start : group[-1].stop])

    def _frames(
        self, document: Document, tokens: range, states: Tensor, lexicon: Lexicon, rolesets: Mapping[int, str]
    ) -> Iterator[tuple[Frame, Sequence[str], list[float], list[int], list[int]]]:
        """Each predicate's frame and the names of its roles. Then, with padding, each role's probability of being
        unfilled, its pick, and the roles from the least sure of its pick to the surest."""
        frames = [describe_frame(document, token, roleset, lexicon) for token, roleset in rolesets.items()]
        if frames:
            local = [shift(self.number_frame(frame), -tokens.start) for frame in frames]
            shares = self.score_arguments(states, local).softmax(2)
            best, picks = shares.max(2)
            names = (role_names(roleset, lexicon) for roleset in rolesets.values())
            order = best.argsort(dim=1, stable=True)
            yield from zip(frames, names, shares[..., 0].tolist(), picks.tolist(), order.tolist())

    def _senses(
        self,
        document: Document,
        tokens: range,
        states: Tensor,
        lexicon: Lexicon,
        options: Mapping[int, list[str]],
    ) -> Iterator[tuple[int, list[float]]]:
        """Each word that has options, with its probabilities of being no predicate and of each option."""
        choices = [
            describe_choice(document, token, found, lexicon) for token, found in options.items() if found
        ]
        local = [self.number_choice(choice)._replace(token=choice.token - tokens.start) for choice in choices]
        shares = self.score_senses(states, local).softmax(1).tolist() if choices else ()
        return zip((choice.token for choice in choices), shares)


def _rolesets(
    document: Document,
    options: Mapping[int, list[str]],
    shares: Mapping[int, list[float]],
    given: Mapping[int, str | None],
) -> dict[int, str]:
    rolesets = {}
    for token in options:
        if roleset := given.get(token):
            rolesets[token] = roleset
        elif token in shares and (token in given or shares[token][0] < 0.5):
            rolesets[token] = max(zip(options[token], shares[token][1:]), key=itemgetter(1))[0]
        elif token in given:
            rolesets[token] = f"{document.parse[token].lemma.lower()}.01"
    return rolesets


def _padded(rows: Tensor, counts: list[int]) -> Tensor:
    present = torch.arange(max(counts)) < torch.tensor(counts)[:, None]
    return rows.new_zeros(*present.shape, rows.shape[1]).index_put((present,), rows)
