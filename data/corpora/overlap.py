"""Keeping the benchmarks' text out of pretraining, by comparing text and not names."""

import logging
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TypeVar

from ..errors import ArglinkError
from ..files import read_text
from ..location import locate

T = TypeVar("T")
log = logging.getLogger("arglink")
RUN = 8
ENOUGH = 4


def _runs(text: str) -> set[int]:
    """Each run of eight words, ignoring case, punctuation and the way clitics are split off."""
    words = re.findall(r"[^\W_]{3,}", re.sub(r"n\s*['’]\s*t\b", " ", text.lower()))
    return {hash(tuple(words[start : start + RUN])) for start in range(len(words) - RUN + 1)}


class Benchmarks:
    """The text that pretraining must not see."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._runs = {run for text in texts for run in _runs(text)}

    @classmethod
    def read(cls, data: Path) -> "Benchmarks":
        """SemEval, all of MS-AMR that UMR holds, and any licensed text that the user has imported."""
        isrl, umr = locate(data, "isrl"), locate(data, "umr-english")
        files = [*isrl.glob("source/*/*/*.txt"), *data.glob("msamr-open/source/*/*/*.txt")]
        mapping = read_text(umr / "umr_file_name_mapping.txt")
        names = re.findall(r"^english/\S*/ldc-(?:df|wb)\S*\t\S*/(\S+)", mapping, re.M)
        if not files or not names:
            raise ArglinkError(f"{data}: isrl or umr-english lacks its text, so overlap cannot be checked")
        words = [re.findall(r"^Words:(.*)", read_text(umr / "umr_data" / name), re.M) for name in names]
        return cls([*map(read_text, files), *map(" ".join, words)])

    def overlaps(self, text: str) -> bool:
        """Whether the text shares four runs with a benchmark or, if it is short, half of its runs.

        Fewer are stock phrases. Text of under eight words, not counting those of one or two letters,
        is too short to tell.
        """
        runs = _runs(text)
        shared = len(runs & self._runs)
        return shared > 0 and (shared >= ENOUGH or 2 * shared >= len(runs))

    def exclude(self, items: Iterable[T], text: Callable[[T], str], source: str) -> Iterator[T]:
        """The items that do not overlap. Those that do are counted in one warning."""
        refused = 0
        for item in items:
            if self.overlaps(text(item)):
                refused += 1
            else:
                yield item
        if refused:
            log.warning("%s: refused %d texts that overlap a benchmark", source, refused)
