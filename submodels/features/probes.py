"""Putting a mask where a role would be said, and keeping what the encoder makes of it.

A pass of the encoder for every role would cost some thirty passes over the text. Instead each window of text
is read once, and each role adds probes of a few pieces that attend to that reading.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import accumulate, chain
from typing import NamedTuple

import torch
from torch import Tensor

from ...annotate.cache import cached_tensors
from ...annotate.encoder.roberta import END, MASK, START, Encoder, Probe, windows
from ...data.files import digest
from ...data.progress import track
from .realisation import BLANK, Edit

WINDOW, BEFORE, AFTER = 316, 136, 36
LEAD, TAIL = 1, 2
"""The pieces on each side of an edit that a probe reads again."""
PROBES = 40
"""At a time. They see none of each other, but the cost of hiding them grows with their square."""
FLOOR, STEPS = 1e-3, 36
"""Attention is kept in a byte, as so many steps for each unit of log(1 + share / FLOOR)."""


class Window:
    """A stretch of words, in the encoder's pieces."""

    def __init__(self, encoder: Encoder, pieces: list[list[int]], tokens: range) -> None:
        self.encoder, self.tokens = encoder, tokens
        self.ids = [START, *chain.from_iterable(pieces[tokens.start : tokens.stop]), END]
        self.starts = list(accumulate((len(pieces[token]) for token in tokens), initial=1))

    def position(self, token: int) -> int:
        return self.starts[min(max(token - self.tokens.start, 0), len(self.tokens))]

    def probe(self, edit: Edit, lead: int, tail: int) -> Probe:
        start, end = self.position(edit.start), self.position(edit.end)
        inserted = [MASK if word == BLANK else self.encoder.split(f" {word}")[0] for word in edit.words]
        first = max(start - lead, 1)
        return Probe(first, (*self.ids[first:start], *inserted, *self.ids[end : end + tail]))


class Question(NamedTuple):
    token: int
    """The predicate."""
    edits: tuple[Edit, ...]


class Reply(NamedTuple):
    """What the encoder made of the questions that fall in one window."""

    places: list[int]
    """Of those questions, among all that were asked."""
    heads: list[int]
    """The window's tokens that head a mention."""
    vectors: Tensor
    """For each head, its state in a late layer."""
    states: Tensor
    """For each question and edit, the mask's state in that layer and in the last."""
    attention: Tensor
    """For each question and head, every attention head's share for it, in bytes."""


def ask(
    encoder: Encoder,
    words: Sequence[str],
    heads: Sequence[int],
    questions: Sequence[Question],
    *,
    cache: bool,
) -> Iterator[Reply]:
    """`heads` are in order. A window in which nothing is asked is not read."""
    pieces = encoder.pieces(words)
    stretches = list(windows(pieces, WINDOW, BEFORE, AFTER))
    firsts, within = [core.start for core, _ in stretches], defaultdict(list)
    for place, question in enumerate(questions):
        within[bisect_right(firsts, question.token) - 1].append(place)
    for number, places in track(within.items(), "cloze"):
        window = Window(encoder, pieces, stretches[number][1])
        inside = heads[
            bisect_right(heads, window.tokens.start - 1) : bisect_right(heads, window.tokens.stop - 1)
        ]
        asked = [tuple(window.probe(edit, LEAD, TAIL) for edit in questions[place].edits) for place in places]
        spans = [(window.position(head), window.position(head + 1)) for head in inside]
        yield Reply(places, list(inside), *_replies(window, spans, asked, cache))


def _replies(
    window: Window, spans: list[tuple[int, int]], asked: list[tuple[Probe, ...]], cache: bool
) -> list[Tensor]:
    """The cache keeps a window with the probes that were first asked of it. Those that it lacks are kept apart."""
    key = (
        window.encoder.spec.revision,
        window.encoder.precision,
        FLOOR,
        STEPS,
        window.ids,
        spans,
        len(asked[0]),
    )
    reads = [
        cached_tensors("probes", key if cache else None, partial(_read, window, spans, sorted(set(asked))))
    ]
    known = set(reads[0]["names"].tolist())
    if others := sorted({probes for probes in asked if _name(probes) not in known}):
        reads.append(cached_tensors("probes", (key, others), partial(_read, window, spans, others)))
    names, states, attention = (
        torch.cat([read[part] for read in reads]) for part in ("names", "states", "attention")
    )
    row_of = {name: row for row, name in enumerate(names.tolist())}
    rows = [row_of[_name(probes)] for probes in asked]
    return [reads[0]["vectors"], states[rows], attention[rows]]


def _name(probes: tuple[Probe, ...]) -> int:
    return int(digest(probes)[:15], 16)


def _read(window: Window, spans: list[tuple[int, int]], asked: list[tuple[Probe, ...]]) -> dict[str, Tensor]:
    encoder, edits = window.encoder, len(asked[0])
    late = encoder.spec.layers * 5 // 6
    covered = torch.zeros(len(spans), len(window.ids))
    for row, (start, end) in zip(covered, spans):
        row[start:end] = 1
    text, memory = encoder.remember(window.ids)
    states, attention = [], []
    for first in range(0, len(asked), PROBES // edits):
        probed = encoder.probe(list(chain.from_iterable(asked[first : first + PROBES // edits])), memory)
        states.append(
            torch.stack([probed.states[late], probed.states[-1]], 1).unflatten(0, (-1, edits)).half()
        )
        shares = covered @ probed.attention.unflatten(0, (-1, edits)).mean(1).mT
        attention.append(shares.div_(FLOOR).log1p_().mul_(STEPS).round_().to(torch.uint8).contiguous())
    vectors = covered @ text[late].cpu() / covered.sum(1, keepdim=True)
    names = torch.tensor([_name(probes) for probes in asked])
    return {
        "names": names,
        "vectors": vectors.half(),
        "states": torch.cat(states),
        "attention": torch.cat(attention),
    }
