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

from ...data.errors import ArglinkError
from ...data.progress import track
from .download import TOKENIZER, WEIGHTS, read_file
from .precision import SAMPLE, Linear, choose_precision, linear
from .spec import BASE, EncoderSpec

START, END, MASK = 0, 2, 50264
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

Memory = list[tuple[Tensor, Tensor]]
"""The keys and values of each layer."""


def plain(word: str) -> str:
    """A word with straight quotation marks, and without the Penn Treebank's escapes."""
    return ESCAPES.get(word) or word.translate(SPELLING)


class Probe(NamedTuple):
    """A few pieces, one of them the mask, that stand in for those of a pass from `first` on."""

    first: int
    ids: tuple[int, ...]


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
    return _load(device, spec, choose_precision(precision, device))


@cache
def _load(device: str, spec: EncoderSpec, precision: str) -> "Encoder":
    try:
        torch.zeros(1, device=device)
    except (RuntimeError, AssertionError, ImportError) as error:
        raise ArglinkError(f"device {device!r} is not available: {str(error).splitlines()[0]}") from error
    tokenizer = read_file(spec, TOKENIZER, Tokenizer.from_file)
    return Encoder(spec, precision, tokenizer, read_file(spec, WEIGHTS, partial(load_file, device=device)))


class Encoder:
    """Runs on its device; what it returns is on the CPU, where the small networks run."""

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

    @torch.no_grad()
    def vectors(self, words: Sequence[str]) -> Tensor:
        """A vector for each word, at half precision, from one pass over windows of the text."""
        pieces = self.pieces(words)
        vectors = torch.empty(len(words), self.spec.width, dtype=torch.float16)
        for core, context in track(list(windows(pieces, WINDOW, BEFORE, AFTER)), "reading"):
            window = pieces[context.start : context.stop]
            states, _ = self.run([START, *chain.from_iterable(window), END], max(POOLED_LAYERS))
            mixed = torch.stack([states[layer][1:-1] for layer in POOLED_LAYERS]).mean(0).cpu()
            pooled = torch.segment_reduce(mixed, "mean", lengths=torch.tensor([len(word) for word in window]))
            vectors[core.start : core.stop] = pooled[core.start - context.start :][: len(core)]
        return vectors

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
        """A plain pass: the embeddings and the output of so many layers, and their keys and values."""
        states, memory = [self._embed(torch.tensor(ids), torch.arange(len(ids)))], []
        for layer in range(self.spec.layers if layers is None else layers):
            query, key, value = self._project(states[-1], layer)
            memory.append((key, value))
            states.append(self._feed(states[-1], _attend(query, key, value), layer))
        return states, memory

    @torch.no_grad()
    def remember(self, ids: Sequence[int]) -> tuple[list[Tensor], Memory]:
        """A pass for probes to attend to. They need the last layer's keys and values, but not its output."""
        last = self.spec.layers - 1
        states, memory = self.run(ids, last)
        _, key, value = self._project(states[-1], last)
        return states, [*memory, (key, value)]

    @torch.no_grad()
    def probe(self, probes: Sequence[Probe], memory: Memory) -> Probed:
        """Run probes, each of which attends to itself and to the rest of an earlier pass."""
        ids = torch.tensor([piece for probe in probes for piece in probe.ids])
        positions = torch.tensor([first + n for first, pieces in probes for n in range(len(pieces))])
        lengths, size = torch.tensor([len(probe.ids) for probe in probes]), memory[0][0].shape[1]
        owners, firsts = (
            torch.arange(len(probes)).repeat_interleave(lengths),
            positions[lengths.cumsum(0) - lengths],
        )
        apart = (torch.arange(size) < firsts[:, None]) | (torch.arange(size) >= (firsts + lengths)[:, None])
        sees = torch.cat([apart[owners], owners[:, None] == owners], 1)
        bias, masks = (
            torch.where(sees, 0.0, -1e9).to(self.device),
            (ids == MASK).nonzero()[:, 0].to(self.device),
        )
        state, attention = self._embed(ids, positions), []
        states, scale = [state[masks]], (self.spec.width // self.spec.heads) ** -0.5
        for layer, earlier in enumerate(memory):
            query, *own = self._project(state, layer)
            keys, values = (torch.cat(pair, 1) for pair in zip(earlier, own))
            shares = torch.baddbmm(bias[masks], query[:, masks], keys.mT, alpha=scale).softmax(-1)
            attention.append(shares[..., :size])
            if layer + 1 < len(memory):
                state = self._feed(state, _attend(query, keys, values, bias), layer)
                states.append(state[masks])
            else:
                states.append(self._feed(state[masks], shares @ values, layer))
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
        pairs = [tuple(map(torch.cat, zip(*three))), *rest]
        return _Layer(*(linear(weight, bias, self.precision) for weight, bias in pairs))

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
        fed = products.narrow(functional.gelu(products.widen(state))).add_(state)
        return self._norm(fed, f"{name}.output.LayerNorm")

    def _pair(self, name: str) -> tuple[Tensor, Tensor]:
        return self._weights[f"{name}.weight"], self._weights[f"{name}.bias"]

    def _norm(self, state: Tensor, name: str) -> Tensor:
        return functional.layer_norm(state, (self.spec.width,), *self._pair(name))


def _attend(query: Tensor, key: Tensor, value: Tensor, bias: Tensor | None = None) -> Tensor:
    return functional.scaled_dot_product_attention(query[None], key[None], value[None], bias)[0]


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
