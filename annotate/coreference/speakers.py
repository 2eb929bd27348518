"""Who speaks each word and to whom: from metadata, and from quotation marks in narrative."""

from dataclasses import dataclass
from typing import NamedTuple

from ...data.document import Document
from ..syntax.tree import base_relation, child

PERSONS = {
    **dict.fromkeys(("i", "me", "my", "mine", "myself"), "I"),
    **dict.fromkeys(("we", "us", "our", "ours", "ourselves"), "we"),
    **dict.fromkeys(
        ("you", "your", "yours", "yourself", "yourselves", "thou", "thee", "thy", "u", "ur"), "you"
    ),
}
SPEECH_VERBS = {
    "add", "admit", "agree", "announce", "answer", "argue", "ask", "assert", "begin", "call", "comment",
    "complain", "conclude", "continue", "cry", "declare", "demand", "exclaim", "explain", "gasp", "groan",
    "growl", "inquire", "insist", "interrupt", "laugh", "murmur", "mutter", "note", "observe", "plead",
    "protest", "recall", "remark", "repeat", "reply", "respond", "resume", "retort", "return", "say",
    "scream", "shout", "sigh", "state", "suggest", "tell", "think", "urge", "warn", "whisper", "write",
}  # fmt: skip
LONGEST_QUOTATION = 1500
"""In words. A mark that nothing closes must not turn the rest of a document into speech."""


class Turn(NamedTuple):
    """Speakers are numbered within the document; -1 stands for nobody known."""

    speaker: int
    addressee: int = -1
    cue: int = -1
    """The token that names a quotation's speaker, as the subject of *said*."""
    quoted: bool = False


@dataclass(frozen=True)
class Speech:
    turns: list[Turn]
    turn_of: list[int]
    """For each token, its place in `turns`."""
    named: frozenset[int]
    """Speakers known by name, who all differ."""
    facing: frozenset[tuple[int, int]]
    """Other pairs of speakers that surely differ, since one answers the other."""

    def at(self, token: int) -> Turn:
        return self.turns[self.turn_of[token]]

    def differ(self, one: int, other: int) -> bool:
        return one != other and ({one, other} <= self.named or (one, other) in self.facing)


def person(document: Document, token: int) -> str:
    """`I`, `we` or `you` for a first- or second-person pronoun, else an empty string."""
    return PERSONS.get(document.words[token].lower(), "") if document.parse[token].tag == "PRON" else ""


def find_speech(document: Document) -> Speech:
    numbers: dict[str, int] = {}
    turns: list[Turn] = []
    turn_of: list[int] = []
    for name, tokens in zip(document.speakers or [""] * len(document.sentences), document.sentences):
        speaker = numbers.setdefault(name, len(numbers))
        if not turns or turns[-1].speaker != speaker:
            turns.append(Turn(speaker, turns[-1].speaker if turns else -1))
        turn_of += [len(turns) - 1] * len(tokens)
    if len(turns) > 1:
        turns[0] = turns[0]._replace(addressee=turns[1].speaker)
    named, facing, voices = {number for name, number in numbers.items() if name}, set(), len(numbers)
    previous: tuple[Turn, range] | None = None
    for pieces, cue in _utterances(document):
        follows = (
            previous and document.sentence_of(pieces[0].start) - document.sentence_of(previous[1][-1]) <= 2
        )
        before = previous[0] if previous and follows else Turn(-1)
        answers = previous is not None and previous[1].stop == pieces[0].start
        if cue >= 0 and person(document, cue) == "I":
            speaker = turns[turn_of[cue]].speaker
        elif cue >= 0 and document.parse[cue].tag == "PROPN":
            name = document.words[
                max([cue, *(t for t in document.children[cue] if base_relation(document, t) == "flat")])
            ]
            speaker = numbers.setdefault(name, voices)
            named.add(speaker)
        elif answers and before.addressee >= 0:
            speaker = before.addressee
        else:
            speaker = voices
        voices += speaker == voices
        addressee = before.addressee if before.speaker == speaker else before.speaker
        if follows and before.addressee < 0 and before.speaker != speaker:
            turns[-1] = before._replace(addressee=speaker)
        if answers and speaker != before.speaker:
            facing |= {(speaker, before.speaker), (before.speaker, speaker)}
        turns.append(Turn(speaker, addressee, cue, quoted=True))
        for piece in pieces:
            turn_of[piece.start : piece.stop] = [len(turns) - 1] * len(piece)
        previous = turns[-1], range(pieces[0].start, max(pieces[-1].stop, _tag_end(document, cue, pieces)))
    return Speech(turns, turn_of, frozenset(named), frozenset(facing))


def quotations(document: Document) -> list[range]:
    """Stretches between quotation marks, marks included. A mark that opens again continues the stretch."""
    found: list[range] = []
    start, curly = None, any(word in ("“", "``") for word in document.words)
    single = not curly and document.words.count("‘") > document.words.count('"')
    openers, closers = (("‘",), ("’",)) if single else (("“", "``"), ("”", "''"))
    for token, word in enumerate(document.words):
        if start is not None and token - start > LONGEST_QUOTATION:
            start = None
        if word in openers or (word == '"' and _opens(document, token, start is not None)):
            start = token if start is None else start
        elif word in (*closers, '"') and document.parse[token].tag == "PUNCT":
            if (
                start is None
                and not found
                and token < LONGEST_QUOTATION
                and document.words[token - 1] in ".!?"
            ):
                start = 0  # the document begins inside a quotation
            if start is not None:
                found.append(range(start, token + 1))
            start = None
    if start is not None:
        found.append(range(start, len(document.words)))
    return found


def _opens(document: Document, token: int, inside: bool) -> bool:
    start, end = document.offsets[token]
    spaced_before, spaced_after = (
        not document.text[start - 1 : start].strip(),
        not document.text[end : end + 1].strip(),
    )
    if spaced_before != spaced_after:
        return spaced_before
    sentence = document.sentences[document.sentence_of(token)]
    return token == sentence[0] if token in (sentence[0], sentence[-1]) and len(sentence) > 1 else not inside


def _utterances(document: Document) -> list[tuple[list[range], int]]:
    """Spoken quotations, joined where *said X* interrupts one, each with the token that names its speaker."""
    spans = quotations(document)
    inside = {token for span in spans for token in span}
    paragraphs = set(document.paragraph_starts)
    utterances: list[tuple[list[range], int]] = []
    for span in spans:
        if len(span) < 8 and document.words[span[-1] - 1][-1:].isalnum():
            continue  # a title or a word in scare quotes
        cue = _cue(document, span, inside)
        if utterances:
            pieces, earlier = utterances[-1]
            interrupted = pieces[-1].stop <= earlier < span.start and cue in (earlier, -1)
            gap = range(pieces[-1].stop, span.start + 1)
            if (
                interrupted
                and _tag_end(document, earlier, pieces) >= span.start
                and paragraphs.isdisjoint(gap)
            ):
                asked = document.words[pieces[-1].stop - 2] == "?" and cue < 0 and len(paragraphs) == 1
                if not asked:
                    pieces.append(span)
                    continue
        utterances.append(([span], cue))
    return utterances


def _tag_end(document: Document, cue: int, pieces: list[range]) -> int:
    return document.sentences[document.sentence_of(cue)].stop if cue >= pieces[0].stop else 0


def _cue(document: Document, span: range, inside: set[int]) -> int:
    """The subject of a verb of speech just after the quotation, or else just before it."""
    after = range(span.stop, document.sentences[document.sentence_of(span.stop)].stop)[:8]
    opening = document.sentences[document.sentence_of(max(span.start - 1, 0))]
    introduced = span.start in opening or document.words[span.start - 1] in (":", ",")
    before = range(opening.start, span.start)[::-1][:15] if introduced else range(0)
    for side in (after if document.words[span[-1] - 1] != "." else range(0), before):
        for token in side:
            if token in inside:
                break
            if document.parse[token].tag == "VERB" and document.parse[token].lemma in SPEECH_VERBS:
                subject = child(document, token, "nsubj")
                if subject is None and document.parse[token].relation in ("conj", "advcl"):
                    subject = child(document, document.parse[token].head, "nsubj")
                if subject is None or subject in inside:
                    subject = child(document, token, "obj") if token == span.stop else None
                if subject is not None and subject not in inside:
                    return subject
    return -1
