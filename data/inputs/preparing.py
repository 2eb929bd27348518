"""What is done to each item that has been read, and the warnings of a run."""

import logging
from collections import Counter

from ..document import Document
from ..errors import ArglinkError
from ..formats.item import Item
from .edits import Edited
from .language import NOT_ENGLISH, looks_english
from .markdown import markdown_edits
from .normalising import normalise_words
from .options import InputOptions
from .transcript import with_turns

log = logging.getLogger("arglink")


class Preparer:
    """Marks what is not prose, normalises given tokens, and counts doubts so that each is told once."""

    def __init__(self, options: InputOptions) -> None:
        self.options = options
        self._counts: Counter[str] = Counter()
        self._firsts: dict[str, str] = {}

    def prepare(self, item: Item, *, markdown: bool) -> Item:
        content = item.content
        if isinstance(content, ArglinkError):
            return item
        if isinstance(content, Document):
            content = normalise_words(content)
            prose = " ".join(content.words)
        else:
            if markdown:
                markup, others = markdown_edits(content.text)
                content = content._replace(markup=markup)
                self._note(item, others > 0, "has code blocks or tables, which are not read")
            if self.options.transcript:
                content = with_turns(content)
                self._note(item, len(content.turns) < 2, "has no line that starts with NAME:")
            prose = Edited.of(content.text).apply(content.markup).text
        self._note(item, not looks_english(prose), NOT_ENGLISH)
        return item._replace(content=content)

    def warn(self) -> None:
        for doubt, count in self._counts.items():
            others = f" (and so for {count - 1} more documents)" if count > 1 else ""
            log.warning("%s: %s%s", self._firsts[doubt], doubt, others)

    def _note(self, item: Item, holds: bool, doubt: str) -> None:
        if holds:
            self._counts[doubt] += 1
            self._firsts.setdefault(doubt, item.place)
