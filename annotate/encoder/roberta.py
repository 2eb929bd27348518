"""The frozen encoder, RoBERTa, run straight from its published weights.

The forward pass is written out because two uses need more than a stock model offers: annotation stops
at a middle layer, and the cloze runs short probes against the keys and values of an earlier pass.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache, partial
from itertools import accumulate, chain
from typing import NamedTuple

import torch
from safetensors.torch import load_file
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn import functional

from ...data.groups import in_groups
from ...data.progress import track
from ..devices import available
from .attention import END, START, Memory, Probe, attend_within, joined, sights, texts_in
from .attention import MASK as MASK
from .download import TOKENIZER, WEIGHTS, read_file
from .precision import SAMPLE, Linear, choose_precision, linear
from .spec import BASE, EncoderSpec

EVERY_PIECE = slice(None)
POOLED_LAYERS = (6, 7, 8)
"""Word vectors are the mean of these layers: the middle ones hold most syntax, and stopping saves a third."""
WINDOW, BEFORE, AFTER = 320, 32, 16
MAX_PIECES = 12
"""Of one word: the tail of a long URL says nothing, and would crowd out its context."""

ATTACHED = re.compile(r"[.,;:!?)\]}%”]+|n't|'(s|m|d|ll|re|ve|t)|-", re.I)
OPENING = {"(", "[", "{", "$", "“", "-"}
SPELLING = str.maketrans({"’": "'", "‘": "'", "“": '"', "”": '"'})
ESCAPES = {"``": '"', "''": '"', "-LRB-": "(", "-RRB-": ")", "-LCB-": "{", "-RCB-": "}"}


def plain(word: str) -> str:
    """A word with straight quotation marks, and without the Penn Treebank's escapes."""
    return ESCAPES.get(word) or word.translate(SPELLING)


class Probed(NamedTuple):
    """A row for each probe's mask."""

    states: list[Tensor]
    """After the embeddings and each layer."""
    attention: Tensor
    """Every head's share for each piece of the pass."""


class _Layer(NamedTuple):
    project: Linear
    merge: Linear
    widen: Linear
    narrow: Linear


def load_encoder(device: str = "cpu", spec: EncoderSpec = BASE, precision: str = "float32") -> "Encoder":
    """An encoder, which is loaded once in a process."""
    return _load(available(device), spec, choose_precision(precision, device))


@cache
def _load(device: str, spec: EncoderSpec, precision: str) -> "Encoder":
    return Encoder(spec, precision, *_files(device, spec))


@cache
def _files(device: str, spec: EncoderSpec) -> tuple[Tokenizer, dict[str, Tensor]]:
    """Annotation and scoring run at two precisions, on one copy of these."""
    tokenizer = read_file(spec, TOKENIZER, Tokenizer.from_file)
    return tokenizer, read_file(spec, WEIGHTS, partial(load_file, device=device))


class Encoder:
    """Runs on its device; what it returns is on the CPU, where features are made."""

    def __init__(
        self, spec: EncoderSpec, precision: str, tokenizer: Tokenizer, weights: dict[str, Tensor]
    ) -> None:
        self.spec, self.precision = spec, precision
        self._weights = {name.removeprefix("roberta."): tensor for name, tensor in weights.items()}
        self._table = self._weights["embeddings.word_embeddings.weight"]
        self._layer = cache(self._make_layer)
        self.device = self._table.device

        @lru_cache(maxsize=100_000)
        def split(text: str) -> list[int]:
            return tokenizer.encode(text[:200], add_special_tokens=False).ids[:MAX_PIECES]

        tokenizer.encode_special_tokens = True  # "<mask>" in a user's text is text
        self.split = split
        if precision == "int8":
            self.run(tokenizer.encode(SAMPLE).ids)

    def pieces(self, words: Sequence[str]) -> list[list[int]]:
        """Each word's pieces, spaced as in running text, however the input was spaced."""
        pieces, glued, quoted = [], False, False
        for word in map(plain, words):
            closing = word == '"' and quoted
            quoted ^= word == '"'
            attached = glued or closing or ATTACHED.fullmatch(word)
            pieces.append(self.split(word if attached and word else f" {word}"))
            glued = word in OPENING or (word == '"' and quoted)
        return pieces

    def vectors(self, words: Sequence[str]) -> Tensor:
        """A vector for each word, at half precision, from one pass over windows of the text."""
        return self.vectors_of([words])[0]

    @torch.no_grad()
    def vectors_of(self, texts: Sequence[Sequence[str]]) -> list[Tensor]:
        """`vectors` for each text. Short ones share a pass, whose time would else go to fetching the weights."""
        found = [torch.empty(len(words), self.spec.width, dtype=torch.float16) for words in texts]
        stretches = [
            (
                vectors[core.start : core.stop],
                core.start - context.start,
                pieces[context.start : context.stop],
            )
            for vectors, pieces in zip(found, map(self.pieces, texts))
            for core, context in windows(pieces, WINDOW, BEFORE, AFTER)
        ]
        for group in track(list(in_groups(stretches, lambda one: sum(map(len, one[2])), WINDOW)), "reading"):
            ids = [piece for *_, window in group for piece in (START, *chain.from_iterable(window), END)]
            states, memory = self.run(ids, max(POOLED_LAYERS))
            mixed = torch.stack([states[layer] for layer in POOLED_LAYERS]).mean(0).cpu()
            for (core, first, window), text in zip(group, memory.texts):
                lengths = torch.tensor([len(word) for word in window])
                core[:] = torch.segment_reduce(mixed[text][1:-1], "mean", lengths=lengths)[first:][
                    : len(core)
                ]
        return found

    def embeddings(self, words: Sequence[str]) -> Tensor:
        """A vector for each word out of context: the mean of its pieces' input embeddings."""
        pieces = [self.split(f" {plain(word)}") for word in words]
        flat = torch.tensor(list(chain.from_iterable(pieces)), dtype=torch.long, device=self.device)
        starts = torch.tensor(list(accumulate(map(len, pieces), initial=0))[:-1], dtype=torch.long)
        return functional.embedding_bag(flat, self._table, starts.to(self.device)).cpu()

    def piece_embeddings(self, pieces: Tensor) -> Tensor:
        return self._table[pieces].cpu()

    @torch.no_grad()
    def run(self, ids: Sequence[int], layers: int | None = None) -> tuple[list[Tensor], Memory]:
        """A plain pass: the embeddings and the output of so many layers, and their keys and values.

        Several texts may follow each other, each from its own `START`.
        """
        memory = Memory(texts_in(ids), [])
        positions = torch.cat([torch.arange(text.stop - text.start) for text in memory.texts])
        states = [self._embed(torch.tensor(ids), positions)]
        for layer in range(self.spec.layers if layers is None else layers):
            query, key, value = self._project(states[-1], layer)
            memory.layers.append((key, value))
            states.append(self._feed(states[-1], attend_within(memory.texts, query, key, value), layer))
        return states, memory

    @torch.no_grad()
    def remember(self, ids: Sequence[int]) -> tuple[list[Tensor], Memory]:
        """A pass for probes to attend to. They need the last layer's keys and values, but not its output."""
        last = self.spec.layers - 1
        states, memory = self.run(ids, last)
        _, key, value = self._project(states[-1], last)
        memory.layers.append((key, value))
        return states, memory

    @torch.no_grad()
    def probe(self, probes: Sequence[Probe], memory: Memory) -> Probed:
        """Run probes, each of which attends to itself and to the rest of its text in an earlier pass."""
        seen = sights(probes, memory.texts, self.device)
        masks = torch.cat([sight.masks + sight.rows.start for sight in seen])
        state = self._embed(*map(torch.cat, zip(*((sight.ids, sight.positions) for sight in seen))))
        states, attention = [state[masks]], []
        for layer, earlier in enumerate(memory.layers):
            projected, last = self._project(state, layer), layer + 1 == len(memory.layers)
            outputs, shares = zip(*(sight.attend(projected, earlier, masks_only=last) for sight in seen))
            state = self._feed(state[masks] if last else state, joined(outputs), layer)
            states.append(state if last else state[masks])
            attention.append(joined(shares))
        return Probed([state.cpu() for state in states], torch.cat(attention).transpose(0, 1).cpu())

    def predict(self, states: Tensor, pieces: Tensor | slice = EVERY_PIECE) -> Tensor:
        """The masked language model's score for pieces, from last-layer states. A softmax makes them probabilities."""
        dense = functional.linear(states.to(self.device), *self._pair("lm_head.dense"))
        hidden = self._norm(functional.gelu(dense), "lm_head.layer_norm")
        return functional.linear(hidden, self._table[pieces], self._weights["lm_head.bias"][pieces]).cpu()

    def _embed(self, ids: Tensor, positions: Tensor) -> Tensor:
        places = self._weights["embeddings.position_embeddings.weight"][2:]  # RoBERTa counts from 2
        state = self._table[ids.to(self.device)] + places[positions.to(self.device)]
        return self._norm(
            state + self._weights["embeddings.token_type_embeddings.weight"], "embeddings.LayerNorm"
        )

    def _make_layer(self, layer: int) -> _Layer:
        name = f"encoder.layer.{layer}"
        three = [self._pair(f"{name}.attention.self.{part}") for part in ("query", "key", "value")]
        rest = [self._pair(f"{name}.{part}.dense") for part in ("attention.output", "intermediate", "output")]
        pairs = zip([tuple(map(torch.cat, zip(*three))), *rest], (False, True, False, True))
        return _Layer(*(linear(w, b, self.precision, overwrite=last_use) for (w, b), last_use in pairs))

    def _project(self, state: Tensor, layer: int) -> tuple[Tensor, ...]:
        """Queries, keys and values, each by head and then by piece."""
        return (
            self._layer(layer)
            .project(state)
            .unflatten(1, (3, self.spec.heads, -1))
            .permute(1, 2, 0, 3)
            .unbind()
        )

    def _feed(self, state: Tensor, attended: Tensor, layer: int) -> Tensor:
        name, products = f"encoder.layer.{layer}", self._layer(layer)
        merged = products.merge(attended.transpose(0, 1).flatten(1)).add_(state)
        state = self._norm(merged, f"{name}.attention.output.LayerNorm")
        fed = products.narrow(torch.ops.aten.gelu_(products.widen(state))).add_(state)
        return self._norm(fed, f"{name}.output.LayerNorm")

    def _pair(self, name: str) -> tuple[Tensor, Tensor]:
        return self._weights[f"{name}.weight"], self._weights[f"{name}.bias"]

    def _norm(self, state: Tensor, name: str) -> Tensor:
        return functional.layer_norm(state, (self.spec.width,), *self._pair(name))


def windows(
    pieces: Sequence[Sequence[int]], size: int, before: int, after: int
) -> Iterator[tuple[range, range]]:
    """Stretches of words of about equal length, each with the wider stretch that is its context.

    Sizes count pieces. A stretch may run over `size` by one word.
    """
    starts = list(accumulate(map(len, pieces), initial=0))
    count = -(-starts[-1] // size)
    cuts = [bisect_left(starts, starts[-1] * part / count) for part in range(count + 1)] if count else []
    for first, last in zip(cuts, cuts[1:]):
        context = range(
            bisect_left(starts, starts[first] - before), bisect_right(starts, starts[last] + after) - 1
        )
        yield range(first, last), context
