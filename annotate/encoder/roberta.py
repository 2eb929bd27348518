"""The one frozen encoder, RoBERTa, run straight from its published weights.

The forward pass is written out because two uses need more than a stock model offers: annotation stops
at a middle layer, and the cloze runs short probes against the keys and values of an earlier pass.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import accumulate, chain

import torch
from huggingface_hub import hf_hub_download, try_to_load_from_cache
from safetensors import SafetensorError
from safetensors.torch import load_file
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn import functional

from ...data.errors import ArglinkError
from ...data.progress import track

NAME = "FacebookAI/roberta-base"
REVISION = "e2da8e2f811d1448a5b465c236feacd80ffbac7b"
WIDTH, HEADS, LAYERS = 768, 12, 12
START, END, MASK = 0, 2, 50264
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


def _download(file: str) -> str:
    cached = try_to_load_from_cache(NAME, file, revision=REVISION)
    if isinstance(cached, str):
        return cached
    try:
        return hf_hub_download(NAME, file, revision=REVISION)
    except Exception as error:  # the hub passes on the errors of whichever HTTP client it uses
        raise ArglinkError(
            f"could not download the encoder {NAME} ({type(error).__name__}); it is needed once (500 MB): "
            "connect to huggingface.co and run again, or set HF_HOME to a copy of a cache that holds it"
        ) from error


@cache
def load_encoder(device: str = "cpu") -> "Encoder":
    try:
        torch.zeros(1, device=device)
    except (RuntimeError, AssertionError, ImportError) as error:
        raise ArglinkError(f"device {device!r} is not available: {str(error).splitlines()[0]}") from error
    tokenizer, weights = _download("tokenizer.json"), _download("model.safetensors")
    try:
        return Encoder(Tokenizer.from_file(tokenizer), load_file(weights, device=device))
    except SafetensorError as error:
        raise ArglinkError(f"{weights} is damaged; delete it, and it is downloaded again") from error


class Encoder:
    """Runs on its device; what it returns is on the CPU, where the small networks run."""

    def __init__(self, tokenizer: Tokenizer, weights: dict[str, Tensor]) -> None:
        self._weights = {name.removeprefix("roberta."): tensor for name, tensor in weights.items()}
        self._table = self._weights["embeddings.word_embeddings.weight"]
        self.device = self._table.device

        @lru_cache(maxsize=100_000)
        def split(text: str) -> list[int]:
            return tokenizer.encode(text[:200], add_special_tokens=False).ids[:MAX_PIECES]

        tokenizer.encode_special_tokens = True  # "<mask>" in a user's text is text
        self.split = split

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
        vectors = torch.empty(len(words), WIDTH, dtype=torch.float16)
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

    @torch.no_grad()
    def run(self, ids: Sequence[int], layers: int = LAYERS) -> tuple[list[Tensor], Memory]:
        """A plain pass: the embeddings and each layer's output, and each layer's keys and values."""
        states, memory = [self._embed(torch.tensor([ids]), torch.arange(len(ids))[None])], []
        for layer in range(layers):
            query, key, value = self._project(states[-1], layer)
            memory.append((key[0], value[0]))
            attended = functional.scaled_dot_product_attention(query, key, value)
            states.append(self._feed(states[-1], attended, layer))
        return [state[0] for state in states], memory

    @torch.no_grad()
    def probe(self, ids: Tensor, positions: Tensor, sees: Tensor, memory: Memory) -> tuple[Tensor, Tensor]:
        """Run short sequences, each with one mask, that also attend to an earlier pass.

        `sees` has a row for each probe, and a column for each piece of the pass and then of the probe.
        The result is each mask's last state, and every head's attention from it to the pass.
        """
        state, masks, attention = self._embed(ids, positions), (ids == MASK).to(self.device), []
        bias = torch.where(sees, 0.0, -1e9).to(self.device)[:, None, None]
        for layer, (keys, values) in enumerate(memory):
            query, key, value = self._project(state, layer)
            scores = torch.cat([torch.einsum("bhqd,hkd->bhqk", query, keys), query @ key.transpose(2, 3)], -1)
            shares = (scores * (WIDTH // HEADS) ** -0.5 + bias).softmax(-1)
            far, near = shares.split([keys.shape[1], ids.shape[1]], -1)
            attention.append(far.transpose(1, 2)[masks])
            state = self._feed(state, torch.einsum("bhqk,hkd->bhqd", far, values) + near @ value, layer)
        return state[masks], torch.cat(attention, 1).cpu()

    def predict(self, states: Tensor) -> Tensor:
        """The masked language model's log probability of every piece, from last-layer states."""
        hidden = self._norm(functional.gelu(self._linear(states, "lm_head.dense")), "lm_head.layer_norm")
        return functional.linear(hidden, self._table, self._weights["lm_head.bias"]).log_softmax(-1).cpu()

    def _embed(self, ids: Tensor, positions: Tensor) -> Tensor:
        places = self._weights["embeddings.position_embeddings.weight"][2:]  # RoBERTa counts from 2
        state = self._table[ids.to(self.device)] + places[positions.to(self.device)]
        return self._norm(
            state + self._weights["embeddings.token_type_embeddings.weight"], "embeddings.LayerNorm"
        )

    def _project(self, state: Tensor, layer: int) -> list[Tensor]:
        names = [f"encoder.layer.{layer}.attention.self.{name}" for name in ("query", "key", "value")]
        return [self._linear(state, name).unflatten(-1, (HEADS, -1)).transpose(1, 2) for name in names]

    def _feed(self, state: Tensor, attended: Tensor, layer: int) -> Tensor:
        name = f"encoder.layer.{layer}"
        state = state + self._linear(attended.transpose(1, 2).flatten(2), f"{name}.attention.output.dense")
        state = self._norm(state, f"{name}.attention.output.LayerNorm")
        hidden = functional.gelu(self._linear(state, f"{name}.intermediate.dense"))
        return self._norm(state + self._linear(hidden, f"{name}.output.dense"), f"{name}.output.LayerNorm")

    def _linear(self, state: Tensor, name: str) -> Tensor:
        return functional.linear(state, self._weights[f"{name}.weight"], self._weights[f"{name}.bias"])

    def _norm(self, state: Tensor, name: str) -> Tensor:
        return functional.layer_norm(
            state, (WIDTH,), self._weights[f"{name}.weight"], self._weights[f"{name}.bias"]
        )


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
