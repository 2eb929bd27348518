"""Recognising known texts by their words, whatever a file is called and however it is cut or spaced."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from hashlib import blake2b

import numpy as np

RUN, SAMPLE = 8, 8
"""A mark is the hash of a run of so many words, and one in so many is kept."""
ENOUGH = 3
"""Fewer marks in common are stock phrases, unless they are half of a short text's."""
UNKNOWN = -1


def marks(words: Sequence[str]) -> list[tuple[int, int]]:
    """Each mark of a text, after the token that it starts at. Case, punctuation and short words do not count."""
    found = [
        (token, part) for token, word in enumerate(words) for part in re.findall(r"[a-z]{3,}", word.lower())
    ]
    parts = [part for _, part in found]
    runs = (" ".join(parts[start : start + RUN]).encode() for start in range(len(parts) - RUN + 1))
    hashes = (int.from_bytes(blake2b(run, digest_size=6).digest()) for run in runs)
    return [(token, mark) for (token, _), mark in zip(found, hashes) if mark % SAMPLE == 0]


def index_texts(texts: Iterable[tuple[Sequence[str], int]]) -> dict[int, int]:
    """From the words of texts, each with a number, to that number for each mark."""
    return {mark: number for words, number in texts for _, mark in marks(words)}


def recognise(words: Sequence[str], index: Mapping[int, int]) -> np.ndarray:
    """For each token, the number of the nearest known text, or `UNKNOWN` throughout if none is in the document."""
    own = marks(words)
    counts = Counter(index[mark] for _, mark in own if mark in index)
    present = {number for number, count in counts.items() if count >= ENOUGH or 2 * count >= len(own)}
    shared = [(token, index[mark]) for token, mark in own if index.get(mark) in present]
    if not shared:
        return np.full(len(words), UNKNOWN)
    tokens, numbers = np.array(shared).T
    return numbers[np.searchsorted((tokens[1:] + tokens[:-1]) / 2, np.arange(len(words)))]
