"""A labeller's answers to one sheet, checked line by line. docs/labelling-guide.md has the notation."""

import re
from pathlib import Path

from ..document import Document, Role, Span
from ..files import read_lines
from ..formats.isrl_writer import sentence_words
from ..lexicon import Lexicon
from .chains import Chains
from .labels import CODES, LINKED, Label, Labels
from .sheet import entries, occurrences

DONE = "done"
"""The last line of a sheet that has no role, to say that it was read."""
NUMBER = "([0-9]{1,9})"
ONE_ROLE = re.compile(rf"{NUMBER}\.([0-9]) ([A-Za-z])(?: {NUMBER} (.+))?")
SEVERAL = re.compile(rf"{NUMBER}((?: [0-9][A-Za-z])+)")
NO_PREDICATE = re.compile(rf"{NUMBER} [Xx]")
ADDED = re.compile(rf"\+ ?{NUMBER} (.+?) ([\w'-]+\.\w+) ([0-9]) ([A-Za-z])(?: {NUMBER} (.+))?")
POINTED = re.compile(rf"(.+?) ?#{NUMBER}")


class _BadLine(Exception):
    pass


def read_answers(path: Path, document: Document, lexicon: Lexicon) -> tuple[Labels, list[str]]:
    """The labels, and a message for each bad line and each role that has no answer."""
    reader, faults = _Reader(document, lexicon), []
    lines = [" ".join(line.split()) for line in read_lines(path)]
    for number, line in enumerate(lines, 1):
        if line and not line.startswith("#") and line != DONE:
            try:
                reader.read(line)
            except _BadLine as fault:
                faults.append(f"{path}: line {number}: {line!r:.70}: {fault}")
    for number, (predicate, roleset, names) in enumerate(reader.entries, 1):
        if missing := [name for name in names if Role(predicate, roleset, name) not in reader.tried]:
            roles = ", ".join(f"{number}.{name.removeprefix('arg')}" for name in missing)
            faults.append(f"{path}: no answer for {roles} ({roleset} in sentence {predicate.sentence})")
    if not reader.entries and not reader.tried and DONE not in lines:
        faults.append(f"{path}: the sheet lists no role; write `{DONE}` to say that you read it")
    return reader.labels, faults


class _Reader:
    def __init__(self, document: Document, lexicon: Lexicon) -> None:
        self.document, self.lexicon = document, lexicon
        self.entries, self.chains, self.listed = (
            entries(document),
            Chains(document),
            set(document.roles or ()),
        )
        self.labels: Labels = {}
        self.tried: set[Role] = set()

    def read(self, line: str) -> None:
        if found := ONE_ROLE.fullmatch(line):
            self._label(self._role(found[1], found[2]), *found.groups()[2:])
        elif found := SEVERAL.fullmatch(line):
            pairs = [(self._role(found[1], pair[0]), pair[1]) for pair in found[2].split()]
            self.tried.update(role for role, _ in pairs)
            for role, code in pairs:
                self._label(role, code)
        elif found := NO_PREDICATE.fullmatch(line):
            predicate, roleset, names = self._entry(found[1])
            for name in names:
                self._label(Role(predicate, roleset, name), "X")
        elif found := ADDED.fullmatch(line):
            places = self._places(found[1], found[2])
            if len(places) > 1:
                raise _BadLine(_repeated(found[2], found[1], len(places)))
            self._label(self._known(Role(places[0], found[3], f"arg{found[4]}")), *found.groups()[4:])
        else:
            raise _BadLine(
                "is not like `12.1 L 7 the library`, `12 0G 2N`, `12 X` or `+ 7 sale sell.01 0 L 3 Ann`"
            )

    def _entry(self, number: str) -> tuple[Span, str, list[str]]:
        if not 1 <= int(number) <= len(self.entries):
            raise _BadLine(f"the sheet has no predicate {number}")
        return self.entries[int(number) - 1]

    def _role(self, number: str, digit: str) -> Role:
        predicate, roleset, _ = self._entry(number)
        return self._known(Role(predicate, roleset, f"arg{digit}"))

    def _known(self, role: Role) -> Role:
        names = self.lexicon.roles(role.roleset)
        if role not in self.listed and role.name not in names:
            raise _BadLine(
                f"{role.roleset} has {', '.join(names)}, and no {role.name}"
                if names
                else f"PropBank has no roleset {role.roleset}"
            )
        return role

    def _label(self, role: Role, code: str, sentence: str | None = None, words: str = "") -> None:
        self.tried.add(role)
        code = code.upper()
        if code not in CODES:
            raise _BadLine(f"{code} is none of the labels {' '.join(CODES)}")
        if (code in LINKED) != (sentence is not None):
            raise _BadLine(
                "L and M need a line of their own with a sentence and words; no other label takes those"
            )
        label = Label(code, () if sentence is None else (self._filler(sentence, words),))
        if self.labels.setdefault(role, label) != label:
            raise _BadLine(f"an earlier line gives {role.name} of this predicate another answer")

    def _filler(self, sentence: str, words: str) -> Span:
        first, *others = self._places(sentence, words)
        if not set(others) <= set(self.chains.of(first)):
            raise _BadLine(_repeated(words, sentence, 1 + len(others)))
        return first

    def _places(self, number: str, text: str) -> list[Span]:
        """Where the words stand in a sentence: everywhere, or at the one place that `#2` points to."""
        sentence = int(number)
        if sentence >= len(self.document.sentences):
            raise _BadLine(f"the sheet has no sentence {sentence}")
        words, phrase = sentence_words(self.document, sentence), text.split()
        starts = occurrences(phrase, words)
        if not starts and (pointed := POINTED.fullmatch(text)):
            phrase, rank = pointed[1].split(), int(pointed[2])
            starts = occurrences(phrase, words)
            if starts and not 1 <= rank <= len(starts):
                raise _BadLine(
                    f"sentence {sentence} has these words {len(starts)} times, so there is no #{rank}"
                )
            starts = starts[rank - 1 : rank]
        if not starts:
            raise _BadLine(f"sentence {sentence} does not have these words, spaced and spelled so")
        return [Span(sentence, start, start + len(phrase)) for start in starts]


def _repeated(words: str, sentence: str, count: int) -> str:
    return f"sentence {sentence} has {words!r:.40} {count} times; end the words with #1, #2… to say which"
