"""Mentions in CoNLL-U's `Entity=` brackets, as CorefUD and GUM write them."""

import re
from collections import defaultdict

BRACKET = re.compile(r"\(([^()]+)(\))?|(?<![^()])([^()]+)\)")
PART = re.compile(r"\[\d+/\d+\]")
"""What marks the parts of a discontinuous mention. Each part becomes a mention."""
TYPE_FIRST = re.compile(r"[A-Za-z]+-([0-9]+)(?:-|$)")
"""GUM's older order, as in `(person-1)`."""


class Brackets:
    """The mentions of one document, gathered a row at a time."""

    def __init__(self, declared: str = "") -> None:
        self.declared = declared
        """The file's `# global.Entity`, which names the fields of a bracket."""
        self.spans: defaultdict[str, list[tuple[int, int]]] = defaultdict(list)
        self._opened: defaultdict[str, list[int]] = defaultdict(list)

    def add(self, value: str, start: int, end: int) -> None:
        """The brackets on the words from `start` to `end`: one word, or none for an empty node."""
        for opening, closed, closing in BRACKET.findall(PART.sub("", value)):
            entity = self._entity(opening or closing)
            if opening:
                self._opened[entity].append(start)
            if closed or closing:
                if not self._opened[entity]:
                    raise ValueError(f"entity {entity:.40} closes, but is not open")
                self.spans[entity].append((self._opened[entity].pop(), end))

    def end_sentence(self) -> None:
        for entity, starts in self._opened.items():
            if starts:
                raise ValueError(f"a mention of entity {entity:.40} opens, and does not close")
        self._opened.clear()

    def _entity(self, label: str) -> str:
        id_first = self.declared.split("-")[0] in ("eid", "GRP")
        older = None if id_first else TYPE_FIRST.match(label)
        return older[1] if older else label.split("-")[0]
