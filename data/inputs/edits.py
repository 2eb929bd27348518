"""A changed copy of a text, which knows where each of its characters came from."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from ..document import Document
from ..formats.item import Edit


@dataclass(frozen=True)
class Edited:
    original: str
    text: str
    sources: np.ndarray | None = None
    """For each character of `text`, its start and end in `original`. None while they are the same."""

    @classmethod
    def of(cls, text: str) -> "Edited":
        return cls(text, text)

    def apply(self, edits: Iterable[Edit]) -> "Edited":
        """With these changes to `text`. Where two overlap, the later one begins where the earlier ends."""
        if not (edits := sorted(edits)):
            return self
        before = np.arange(len(self.text))[:, None] + (0, 1) if self.sources is None else self.sources
        pieces, firsts, lasts, done = [], [], [], 0
        for start, end, new in (*edits, (len(self.text), len(self.text), "")):
            start, end = max(start, done), max(end, done)
            pieces += [self.text[done:start], new]
            firsts += [np.arange(done, start), np.full(len(new), min(start, len(self.text) - 1))]
            lasts += [firsts[-2], np.full(len(new), end - 1)]
            done = end
        sources = np.column_stack([before[np.concatenate(firsts), 0], before[np.concatenate(lasts), 1]])
        return Edited(self.original, "".join(pieces), sources)

    def source(self, start: int, end: int) -> tuple[int, int]:
        """Where some characters of `text` lie in `original`."""
        if self.sources is None:
            return start, end
        return int(self.sources[start, 0]), int(self.sources[end - 1, 1])

    def restore(self, document: Document) -> Document:
        """A document of `text` as one of `original`, with the same words and paragraphs."""
        if self.sources is None:
            return replace(document, text=self.original)
        return replace(
            document,
            text=self.original,
            offsets=tuple(self.source(*offsets) for offsets in document.offsets),
            paragraphs=tuple(document.paragraph_starts),
        )
