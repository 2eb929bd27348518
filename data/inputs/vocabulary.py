"""Common English words, each in its commonest spelling: `boat`, `Lisbon`, `NASA`.

The list has the whole words of RoBERTa's vocabulary, which is in order of frequency, and PropBank's predicates.
To make it again: `python -m arglink.data.inputs.vocabulary TOKENIZER.json PARTS_FOLDER`.
"""

import gzip
import sys
from functools import cache
from pathlib import Path

from ..files import read_bytes, read_json
from ..lexicon import Lexicon

FILE = Path(__file__).with_name("words.txt.gz")
CAPITAL_HANDICAP = 2
"""Names, titles and first words make `Coast` commoner than `coast`, so a capital must win by this much in rank."""
ENDINGS = (
    ("s", ""), ("es", ""), ("ies", "y"), ("ed", ""), ("ed", "e"), ("ied", "y"), ("ing", ""), ("ing", "e"),
    ("ly", ""), ("ily", "y"), ("ness", ""), ("est", ""), ("less", ""), ("ful", ""),
)  # fmt: skip


@cache
def _words() -> dict[str, str]:
    return {word.lower(): word for word in gzip.decompress(read_bytes(FILE)).decode().split()}


def spelling(word: str) -> str | None:
    """How a word is usually written, if it is listed or is a regular form of a listed one."""
    words, lower = _words(), word.lower()
    if lower in words:
        return words[lower]
    for ending, restored in ENDINGS:
        if lower.endswith(ending) and len(stem := lower.removesuffix(ending)) > 2:
            undoubled = stem[:-1] if stem[-1] == stem[-2] else stem
            if any(words.get(one) == one for one in (stem + restored, undoubled + restored)):
                return lower
    return None


def compile_words(tokenizer: Path, parts: Path) -> list[str]:
    pieces = read_json(tokenizer)["model"]["vocab"]
    ranks = {piece[1:]: rank for piece, rank in pieces.items() if piece.startswith("Ġ")}
    words = sorted(ranks, key=lambda word: ranks[word] * (1 if word.islower() else CAPITAL_HANDICAP))
    aliases = {alias for entry in Lexicon.load(parts).rolesets.values() for alias in entry["aliases"]}
    words += [alias.rpartition(".")[0] for alias in aliases]
    return sorted(
        {word.lower(): word for word in reversed(words) if word.isascii() and word.isalpha()}.values()
    )


if __name__ == "__main__":
    FILE.write_bytes(gzip.compress("\n".join(compile_words(*map(Path, sys.argv[1:]))).encode(), mtime=0))
