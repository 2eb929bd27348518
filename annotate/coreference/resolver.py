"""Coreference by mention ranking, for documents of any length."""

from collections import defaultdict
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding, gelu

from ...data.document import Document, Entity, Mention
from ..devices import on_device
from ..part import Features, Part, Projection, drop_out
from .antecedents import PAIR_FEATURES, Pairs, kind, mention_features, pair_up
from .mentions import noun_phrases
from .speakers import Speech

SIZE, PAIR, BLOCK = 256, 96, 1024


def summarise(vectors: Tensor, mentions: list[Mention]) -> Tensor:
    """For each mention, the vector of its head and the mean of its words'."""
    rows = [torch.stack([vectors[m.head], vectors[m.start : m.end].float().mean(0).half()]) for m in mentions]
    return torch.stack(rows)


class Resolver(Part):
    name = "coreference"

    def __init__(self, settings: dict[str, Any]) -> None:
        super().__init__(settings)
        self.head, self.span = Projection(SIZE, 0.2), Projection(SIZE, 0.2)
        self.features = Features(settings["features"], SIZE)
        self.anaphor, self.antecedent = nn.Linear(SIZE, 2 * PAIR + 1), nn.Linear(SIZE, 2 * PAIR)
        self.similar = nn.Linear(2 * 8, PAIR)
        self.pair_features = nn.EmbeddingBag(sum(PAIR_FEATURES), PAIR, mode="sum")
        self.score = nn.Sequential(nn.ReLU(), nn.Linear(PAIR, 48), nn.ReLU(), nn.Linear(48, 1))
        nn.init.normal_(self.pair_features.weight, std=0.1)

    @on_device
    def represent(self, summaries: Tensor, features: list[list[int]]) -> Tensor:
        states = self.head(summaries[:, 0]) + self.span(summaries[:, 1]) + self.features(features)
        return drop_out(gelu(states), 0.2 * self.training)

    @on_device
    def as_antecedents(self, states: Tensor) -> Tensor:
        return self.antecedent(states)

    @on_device
    def likeness(self, summaries: Tensor, pairs: Pairs) -> Tensor:
        """How alike each pair's heads and spans are to the encoder, in eight bands each."""
        standard = nn.functional.normalize(self.head.standardise(summaries), dim=-1)
        blocks = []
        for first in range(0, len(standard), 128):
            others, places = (
                torch.as_tensor(pairs.antecedents[first : first + 128]).clamp(0).unique(return_inverse=True)
            )
            cosines = torch.einsum("avd,bvd->abv", standard[first : first + 128], standard[others])
            blocks.append(cosines.gather(1, places[..., None].expand(-1, -1, 2)))
        return torch.cat(blocks)

    def forward(
        self, anaphors: Tensor, antecedents: Tensor, places: Tensor, features: Tensor, likeness: Tensor
    ) -> Tensor:
        """A row for each anaphor: the score of having no antecedent, then of each one in `places`."""
        own, other = self.anaphor(anaphors)[:, None], embedding(places.clamp(0), antecedents)
        (own_sum, own_product, new), (other_sum, other_product) = own.split(PAIR, -1), other.split(PAIR, -1)
        bands = (likeness[..., None] * 8 - torch.arange(8)).clamp(0, 1).flatten(2)
        hidden = self.pair_features(features.flatten(0, 1).int()).view(*places.shape, PAIR) + self.similar(
            bands
        )
        scores = self.score(hidden + own_sum + other_sum + own_product * other_product)[..., 0]
        return torch.cat([new[:, 0], scores.masked_fill(places < 0, -1e4)], 1)

    def resolve(self, document: Document, vectors: Tensor, speech: Speech) -> tuple[Entity, ...]:
        """Every noun phrase, in its entity. Entities with one mention are kept."""
        mentions = noun_phrases(document)
        if not mentions:
            return ()
        pairs, summaries = pair_up(document, mentions, speech), summarise(vectors, mentions)
        features = [self.features.numbers(mention_features(document, m, speech)) for m in mentions]
        states, likeness = self.represent(summaries, features), self.likeness(summaries, pairs)
        antecedents = self.as_antecedents(states)
        chains = _Chains(document, mentions, speech)
        for first in range(0, len(mentions), BLOCK):
            block = slice(first, first + BLOCK)
            places, described = (torch.from_numpy(array[block]) for array in pairs)
            shares = self(states[block], antecedents, places, described, likeness[block]).softmax(1)
            for mention, (others, row) in enumerate(zip(places.tolist(), shares.tolist()), first):
                chains.add(mention, dict(zip(others, row[1:])), row[0] * self.settings["reluctance"])
        return chains.entities()


class _Chains:
    """Chains built from left to right, in which one speaker's "I" stays together and two speakers' stay apart."""

    def __init__(self, document: Document, mentions: list[Mention], speech: Speech) -> None:
        self.mentions, self.speech = mentions, speech
        self.kinds = [kind(document, mention) for mention in mentions]
        self.names = {
            t.cue: t.speaker for t in speech.turns if t.cue >= 0 and document.parse[t.cue].tag == "PROPN"
        }
        self.chain_of: list[int] = []
        self.voices: defaultdict[int, set[int]] = defaultdict(set)
        self.chain_of_voice: dict[int, int] = {}
        self.others = [
            sort in ("you", "he", "she") or _names_another(document, m)
            for sort, m in zip(self.kinds, mentions)
        ]
        """For each mention, whether it is surely not of its own speaker."""
        self.spoken_of: defaultdict[int, set[int]] = defaultdict(set)

    def add(self, place: int, shares: dict[int, float], share_of_none: float) -> None:
        """Join the chain whose mentions have most probability together, if that beats staying alone."""
        head = self.mentions[place].head
        turn = self.speech.at(head)
        speaker = turn.speaker if self.kinds[place] == "I" else self.names.pop(head, -1)
        speaks = speaker >= 0
        totals: defaultdict[int, float] = defaultdict(float)
        for other, share in shares.items():
            if other >= 0 and share > 1e-3:
                totals[self.chain_of[other]] += share
        for chain in list(totals):
            clash = speaks and any(self.speech.differ(speaker, voice) for voice in self.voices[chain])
            clash = clash or speaker in self.spoken_of[chain]
            if clash or (self.others[place] and turn.speaker in self.voices[chain]):
                del totals[chain]
        best = max(totals, key=totals.__getitem__, default=place)
        chain = best if totals[best] > share_of_none else place
        if speaks:
            chain = self.chain_of_voice.setdefault(speaker, chain)
            self.voices[chain].add(speaker)
        if self.others[place]:
            self.spoken_of[chain].add(turn.speaker)
        self.chain_of.append(chain)

    def entities(self) -> tuple[Entity, ...]:
        chains = defaultdict(list)
        for mention, chain in zip(self.mentions, self.chain_of):
            chains[chain].append(mention)
        return tuple(map(tuple, chains.values()))


def _names_another(document: Document, mention: Mention) -> bool:
    """People call others, and tell what they do, by name. Their own name comes as in "I am Marta"."""
    word = document.parse[mention.head]
    return word.relation == "vocative" or (
        word.tag == "PROPN" and word.relation in ("nsubj", "obj", "nmod:poss")
    )
