"""Explicit semantic roles: predicates, their rolesets, and the heads of their numbered arguments."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import gelu
from torch.nn.utils.rnn import pad_sequence

from ...data.amr.frames import frame_roles
from ...data.document import Document, Predicate
from ...data.lexicon import Lexicon
from ..part import Features, Part, Projection, drop_out
from ..syntax.tree import child, feature, marker, paths

FUNCTION_WORDS = {"punct", "det", "cc", "cop", "aux", "aux:pass", "mark", "case", "fixed", "flat", "goeswith"}
PREDICATE_TAGS = {"VERB": "v", "AUX": "v", "NOUN": "n", "PROPN": "n", "ADJ": "j"}
SIZE, PAIR = 192, 128


class Choice(NamedTuple):
    """A word that may be a predicate, with the features of each sense that it could have."""

    token: int
    features: list[Any]
    senses: list[list[Any]]


class Frame(NamedTuple):
    """A predicate with the features of its roles, and of the tokens that could head an argument."""

    token: int
    roles: list[list[Any]]
    candidates: list[int]
    pairs: list[list[Any]]


class Certainty(NamedTuple):
    """The labeller's probabilities of a word being a predicate, of its sense, and of each role being unfilled."""

    predicate: float
    sense: float
    unfilled: dict[str, float]


def senses(document: Document, token: int, lexicon: Lexicon, seen: Mapping[str, list[str]]) -> list[str]:
    lemma = document.parse[token].lemma.lower()
    words = [*(f"{lemma}_{particle}" for particle in _particles(document, token)), lemma]
    listed = [sense for word in words for sense in lexicon.senses(word)]
    return list(
        dict.fromkeys([*(listed or lexicon.senses(document.words[token].lower())), *seen.get(lemma, ())])
    )


def _particles(document: Document, token: int) -> list[str]:
    return [
        document.words[t].lower()
        for t in document.children[token]
        if document.parse[t].relation in ("compound:prt", "advmod")
    ]


def describe_choice(document: Document, token: int, options: Sequence[str], lexicon: Lexicon) -> Choice:
    word = document.parse[token]
    lemma, kind = word.lemma.lower(), PREDICATE_TAGS.get(word.tag, "")
    below = [f"below={document.parse[t].relation},{marker(document, t)}" for t in document.children[token]]
    examples = [lexicon.rolesets.get(option, {}).get("examples", 0) for option in options]
    phrasal = {f"{lemma}_{particle}.{kind}" for particle in _particles(document, token)}
    described = []
    for option, count in zip(options, examples):
        aliases = lexicon.aliases(option)
        fit = "phrasal" if phrasal.intersection(aliases) else f"{lemma}.{kind}" in aliases
        described.append(
            [
                f"sense={option}",
                f"fit={fit},{kind}",
                f"sense number={option[-2:]}",
                f"commonest={count == max(examples)}",
                f"own name={option.rpartition('.')[0] == lemma},{kind}",
                *(f"has={role},{lexicon.slot(option, role).tag}" for role in lexicon.roles(option)),
            ]
        )
    return Choice(token, [f"word={lemma},{word.tag}", f"tag={word.tag},{word.relation}", *below], described)


def role_names(roleset: str, lexicon: Lexicon) -> Sequence[str]:
    return lexicon.roles(roleset) if lexicon.knows(roleset) else frame_roles(roleset, lexicon)


def describe_frame(document: Document, token: int, roleset: str, lexicon: Lexicon) -> Frame:
    word = document.parse[token]
    form = f"{word.tag},{feature(document, token, 'Voice')},{child(document, token, 'obj') is not None}"
    candidates, pairs = [], []
    for other, path in paths(document, token, 4).items():
        argument = document.parse[other]
        if argument.relation not in FUNCTION_WORDS and sum(step[0] != "^" for step in path) <= 2:
            route, sign = " ".join(path), marker(document, other)
            candidates.append(other)
            pairs.append(
                [
                    f"path={route}",
                    f"path,form={route},{form}",
                    f"ends={path[:1]},{path[-1:]},{len(path)}",
                    f"argument={argument.tag},{argument.relation},{other < token}",
                    f"marker={sign},{len(path) == 1}",
                    f"distance={(other - token).bit_length()},{other < token}",
                    f"pronoun={feature(document, other, 'PronType')}",
                    f"own subject={child(document, token, 'nsubj') is not None},{len(path) == 1}",
                ]
            )
    roles = [
        [*lexicon.features(roleset, name), f"number,form={name},{form}"]
        for name in role_names(roleset, lexicon)
    ]
    return Frame(token, roles, candidates, pairs)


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

    def number_choice(self, choice: Choice) -> Choice:
        options = [self.sense_features.numbers(sense) for sense in choice.senses]
        return Choice(choice.token, self.word_features.numbers(choice.features), options)

    def number_frame(self, frame: Frame) -> Frame:
        roles = [self.role_features.numbers(role) for role in frame.roles]
        return frame._replace(roles=roles, pairs=[self.pair_features.numbers(pair) for pair in frame.pairs])

    def read(self, vectors: Tensor) -> Tensor:
        return drop_out(gelu(self.reading(vectors)), 0.1 * self.training)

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
        predicates: list[Predicate] = []
        for tokens, states in self._stretches(document, vectors):
            rolesets = self._rolesets(document, tokens, states, lexicon, given)
            for frame, names, scores in self._frames(document, tokens, states, lexicon, rolesets):
                shares, picks = scores.softmax(1).max(1)
                heads = {int(picks[role]): names[role] for role in shares.argsort().tolist()}
                arguments = sorted((name, frame.candidates[pick - 1]) for pick, name in heads.items() if pick)
                predicates.append(Predicate(frame.token, rolesets[frame.token], tuple(arguments)))
        return tuple(predicates)

    def certainty(self, document: Document, vectors: Tensor, lexicon: Lexicon) -> dict[int, Certainty]:
        """For each of the predicates that a document has, by its token."""
        known, found = {predicate.token: predicate.roleset for predicate in document.predicates or ()}, {}
        for tokens, states in self._stretches(document, vectors):
            rolesets = {token: known[token] for token in tokens if token in known}
            options = {token: senses(document, token, lexicon, self.settings["seen"]) for token in rolesets}
            words = {}
            for token, shares in self._senses(document, tokens, states, lexicon, options):
                sense = dict(zip(options[token], shares[1:].tolist())).get(rolesets[token], 0.0)
                words[token] = 1 - float(shares[0]), min(sense / max(1 - float(shares[0]), 1e-6), 1.0)
            for frame, names, scores in self._frames(document, tokens, states, lexicon, rolesets):
                unfilled = dict(zip(names, scores.softmax(1)[:, 0].tolist()))
                found[frame.token] = Certainty(*words.get(frame.token, (0.5, 0.5)), unfilled)
        return found

    def _stretches(self, document: Document, vectors: Tensor) -> Iterator[tuple[range, Tensor]]:
        for first in range(0, len(document.sentences), 32):
            group = document.sentences[first : first + 32]
            yield range(group[0].start, group[-1].stop), self.read(vectors[group[0].start : group[-1].stop])

    def _frames(
        self, document: Document, tokens: range, states: Tensor, lexicon: Lexicon, rolesets: Mapping[int, str]
    ) -> Iterator[tuple[Frame, Sequence[str], Tensor]]:
        """Each predicate's frame, the names of its roles, and their scores."""
        frames = [describe_frame(document, token, roleset, lexicon) for token, roleset in rolesets.items()]
        local = [shift(self.number_frame(frame), -tokens.start) for frame in frames]
        for frame, scores in zip(frames, self.score_arguments(states, local) if frames else ()):
            names = role_names(rolesets[frame.token], lexicon)
            yield frame, names, scores[: len(names)]

    def _senses(
        self,
        document: Document,
        tokens: range,
        states: Tensor,
        lexicon: Lexicon,
        options: Mapping[int, list[str]],
    ) -> Iterator[tuple[int, Tensor]]:
        """Each word that has options, with its probabilities of being no predicate and of each option."""
        choices = [
            describe_choice(document, token, found, lexicon) for token, found in options.items() if found
        ]
        local = [self.number_choice(choice)._replace(token=choice.token - tokens.start) for choice in choices]
        shares = self.score_senses(states, local).softmax(1) if choices else ()
        return zip((choice.token for choice in choices), shares)

    def _rolesets(
        self,
        document: Document,
        tokens: range,
        states: Tensor,
        lexicon: Lexicon,
        given: Mapping[int, str | None],
    ) -> dict[int, str]:
        rolesets, options = {}, {}
        for token in tokens:
            if token in given:
                rolesets[token] = given[token] or f"{document.parse[token].lemma.lower()}.01"
            if not given.get(token) and (token in given or document.parse[token].tag in PREDICATE_TAGS):
                options[token] = senses(document, token, lexicon, self.settings["seen"])
        for token, shares in self._senses(document, tokens, states, lexicon, options):
            if token in given or shares[0] < 0.5:
                rolesets[token] = options[token][int(shares[1:].argmax())]
        return dict(sorted(rolesets.items()))


def shift(frame: Frame, by: int) -> Frame:
    return frame._replace(token=frame.token + by, candidates=[token + by for token in frame.candidates])


def _padded(rows: Tensor, counts: list[int]) -> Tensor:
    present = torch.arange(max(counts)) < torch.tensor(counts)[:, None]
    return rows.new_zeros(*present.shape, rows.shape[1]).index_put((present,), rows)
