"""For coreference: which earlier mentions each mention is compared with, and the features of each pair."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from ...data.document import Document, Mention
from ..syntax.tree import base_relation, child, feature
from .speakers import Speech, person

NEAR, FAR, EACH_KEY = 36, 20, 4
"""The last `NEAR` mentions, and up to `FAR` before them that share a word or a voice: a linear cost."""
PRONOUNS = {
    **dict.fromkeys(("he", "him", "his", "himself"), "he"),
    **dict.fromkeys(("she", "her", "hers", "herself"), "she"),
    **dict.fromkeys(("it", "its", "itself"), "it"),
    **dict.fromkeys(("they", "them", "their", "theirs", "themselves"), "they"),
    **dict.fromkeys(("this", "that", "these", "those"), "this"),
}
KINDS = ("I", "we", "you", "he", "she", "it", "they", "this", "name", "definite", "indefinite", "other")
PAIR_FEATURES = (12, 8, 144, 48, 48, 36, 8, 36, 8, 16)
"""The number of values of each feature of a pair."""


class Pairs(NamedTuple):
    antecedents: np.ndarray
    """For each mention, the places of those it is compared with, padded with -1."""
    features: np.ndarray
    """For each of those pairs, a number for each feature, below `sum(PAIR_FEATURES)`."""


def kind(document: Document, mention: Mention) -> str:
    """One of `KINDS`."""
    head, word = mention.head, document.parse[mention.head]
    if word.tag == "PRON" and mention.end - mention.start == 1:
        return person(document, head) or PRONOUNS.get(document.words[head].lower(), "other")
    if word.tag == "PROPN":
        return "name"
    if word.tag != "NOUN":
        return "other"
    determiner = child(document, head, "det", "nmod:poss")
    if determiner is None:
        return "indefinite"
    definite = (
        document.parse[determiner].lemma in ("the", "this", "that") or document.parse[determiner].tag != "DET"
    )
    return "definite" if definite else "indefinite"


def is_coordination(document: Document, mention: Mention) -> bool:
    member = child(document, mention.head, "conj")
    return member is not None and member < mention.end


def mention_features(document: Document, mention: Mention, speech: Speech) -> list[str]:
    word, sort = document.parse[mention.head], kind(document, mention)
    return [
        f"kind={sort}",
        f"kind,relation={sort},{word.relation}",
        f"kind,quoted={sort},{speech.at(mention.head).quoted}",
        f"morphology={word.tag},{word.features}",
        f"length={(mention.end - mention.start).bit_length()}",
        f"coordination={is_coordination(document, mention)},{child(document, mention.head, 'conj') is not None}",
        f"predicative={child(document, mention.head, 'cop') is not None}",
    ]


def _name_words(document: Document, mention: Mention) -> frozenset[str]:
    parts = [t for t in document.children[mention.head] if base_relation(document, t) in ("flat", "compound")]
    names = [t for t in parts if document.parse[t].tag == "PROPN" == document.parse[mention.head].tag]
    return frozenset(document.parse[token].lemma.lower() for token in (mention.head, *names))


def _antecedents(keys: list[list[object]]) -> np.ndarray:
    table = np.full((len(keys), NEAR + FAR), -1, np.int32)
    earlier: defaultdict[object, list[int]] = defaultdict(list)
    for place, own in enumerate(keys):
        if place > NEAR:
            for key in keys[place - NEAR - 1]:
                earlier[key].append(place - NEAR - 1)
        far = list(dict.fromkeys(other for key in own for other in earlier[key][: -EACH_KEY - 1 : -1]))[:FAR]
        row = [*range(place - 1, max(place - NEAR, 0) - 1, -1), *far]
        table[place, : len(row)] = row
    return table


def pair_up(document: Document, mentions: list[Mention], speech: Speech) -> Pairs:
    heads = np.array([mention.head for mention in mentions])
    kinds = [kind(document, mention) for mention in mentions]
    turns = [speech.at(mention.head) for mention in mentions]
    names = [_name_words(document, mention) for mention in mentions]
    content = [
        frozenset(
            w.lemma.lower()
            for w in document.parse[m.start : m.end]
            if w.tag in ("NOUN", "PROPN", "ADJ", "NUM")
        )
        for m in mentions
    ]
    keys: list[list[object]] = []
    for sort, turn, name, words in zip(kinds, turns, names, content):
        voice = [turn.speaker] if sort == "I" else [turn.addressee] if sort == "you" else []
        people = ["people"] if sort in ("name", "he", "she", "you") else []
        keys.append([*voice, *sorted(name), *people, *sorted(words - name)[:3]])
    table = _antecedents(keys)

    def both(values: object) -> tuple[np.ndarray, np.ndarray]:
        array = np.asarray(values)
        return array[:, None], array[table]

    def same(values: list) -> np.ndarray:
        numbers: dict[object, int] = {}
        return np.equal(*both([numbers.setdefault(value, len(numbers)) for value in values]))

    def scale(distance: np.ndarray, top: int) -> np.ndarray:
        return np.minimum(np.log2(np.abs(distance) + 1).astype(int), top)

    def agreement(sets: list[frozenset[str]]) -> np.ndarray:
        """0 if two sets share nothing, 1 if something, 2 if one is inside the other, 3 if they are equal."""
        rows = [
            [0 if own.isdisjoint(sets[o]) else 1 + (own <= sets[o]) + (own >= sets[o]) for o in row]
            for own, row in zip(sets, table.tolist())
        ]
        return np.array(rows)

    own_kind, other_kind = both([KINDS.index(sort) for sort in kinds])
    own_head, other_head = both(heads)
    own_start, other_start = both([mention.start for mention in mentions])
    own_end, other_end = both([mention.end for mention in mentions])
    own_speaker, other_speaker = both([turn.speaker for turn in turns])
    own_addressee, other_addressee = both([turn.addressee for turn in turns])
    own_cue, other_cue = both([turn.cue for turn in turns])
    own_parent, other_parent = both([document.parse[head].head for head in heads])
    own_grandparent, _ = both([document.parse[document.parse[head].head].head for head in heads])
    own_plural, other_plural = both(
        [feature(document, m.head, "Number") == "Plur" or is_coordination(document, m) for m in mentions]
    )
    apposed, _ = both([document.parse[head].relation == "appos" for head in heads])
    _, subject = both([base_relation(document, head) == "nsubj" for head in heads])
    sentences = np.subtract(*both([document.sentence_of(head) for head in heads]))
    same_text = same([" ".join(document.words[m.start : m.end]).lower() for m in mentions])
    same_head = same([document.parse[head].lemma.lower() for head in heads])
    nested = (own_start < other_end) & (other_start < own_end)
    tie = np.select(
        [
            own_head == other_head,
            apposed & (own_parent == other_head),
            subject & (other_parent == own_head),
            nested,
            own_parent == other_parent,
            subject & (own_grandparent == other_parent),
            own_parent == other_head,
        ],
        range(1, 8),
    )
    voices = np.select(
        [
            own_cue == other_head,
            other_cue == own_head,
            same([speech.turn_of[head] for head in heads]),
            own_speaker == other_speaker,
            (own_addressee == other_speaker) | (own_speaker == other_addressee),
        ],
        range(1, 6),
    )
    own_person, other_person = (np.select([sort == 0, sort == 2], [1, 2]) for sort in (own_kind, other_kind))
    columns = [
        np.minimum((2 * np.log2(np.maximum(np.arange(len(table))[:, None] - table, 1))).astype(int), 11),
        scale(sentences, 7),
        own_kind * 12 + other_kind,
        own_kind * 4 + np.select([same_text, same_head, agreement(names) > 0], [3, 2, 1]),
        own_kind * 4 + agreement(content),
        own_kind * 3 + scale(sentences, 2),
        tie,
        np.array([0, 1, 2, 3, 4, 0, 4, 0, 5])[own_person * 3 + other_person] * 6 + voices,
        own_plural * 4 + other_plural * 2 + (own_kind < 8),
        scale(own_head - other_head, 7) * 2 + subject,
    ]
    features = np.stack(columns, -1).astype(np.int16) + np.cumsum([0, *PAIR_FEATURES[:-1]]).astype(np.int16)
    return Pairs(table, features)
