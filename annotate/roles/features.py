"""What the labeller knows of a word that may be a predicate, and of the tokens that may head its arguments."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from ...data.amr.frames import frame_roles
from ...data.document import Document
from ...data.lexicon import Lexicon
from ..syntax.tree import child, feature, marker, paths

FUNCTION_WORDS = {"punct", "det", "cc", "cop", "aux", "aux:pass", "mark", "case", "fixed", "flat", "goeswith"}
PREDICATE_TAGS = {"VERB": "v", "AUX": "v", "NOUN": "n", "PROPN": "n", "ADJ": "j"}


class Choice(NamedTuple):
    """A word that may be a predicate, with the features of each sense that it could have."""

    token: int
    features: list[Any]
    senses: list[list[Any]]


class Frame(NamedTuple):
    """A predicate with the features of its roles, and of the tokens that could head an argument."""

    token: int
    roles: list[list[Any]]
    candidates: list[int]
    pairs: list[list[Any]]


def senses(document: Document, token: int, lexicon: Lexicon, seen: Mapping[str, list[str]]) -> list[str]:
    lemma = document.parse[token].lemma.lower()
    words = [*(f"{lemma}_{particle}" for particle in _particles(document, token)), lemma]
    listed = [sense for word in words for sense in lexicon.senses(word)]
    return list(
        dict.fromkeys([*(listed or lexicon.senses(document.words[token].lower())), *seen.get(lemma, ())])
    )


def _particles(document: Document, token: int) -> list[str]:
    return [
        document.words[t].lower()
        for t in document.children[token]
        if document.parse[t].relation in ("compound:prt", "advmod")
    ]


def describe_choice(document: Document, token: int, options: Sequence[str], lexicon: Lexicon) -> Choice:
    word = document.parse[token]
    lemma, kind = word.lemma.lower(), PREDICATE_TAGS.get(word.tag, "")
    below = [f"below={document.parse[t].relation},{marker(document, t)}" for t in document.children[token]]
    examples = [lexicon.rolesets.get(option, {}).get("examples", 0) for option in options]
    phrasal = {f"{lemma}_{particle}.{kind}" for particle in _particles(document, token)}
    described = []
    for option, count in zip(options, examples):
        aliases = lexicon.aliases(option)
        fit = "phrasal" if phrasal.intersection(aliases) else f"{lemma}.{kind}" in aliases
        described.append(
            [
                f"sense={option}",
                f"fit={fit},{kind}",
                f"sense number={option[-2:]}",
                f"commonest={count == max(examples)}",
                f"own name={option.rpartition('.')[0] == lemma},{kind}",
                *(f"has={role},{lexicon.slot(option, role).tag}" for role in lexicon.roles(option)),
            ]
        )
    return Choice(token, [f"word={lemma},{word.tag}", f"tag={word.tag},{word.relation}", *below], described)


def role_names(roleset: str, lexicon: Lexicon) -> Sequence[str]:
    return lexicon.roles(roleset) if lexicon.knows(roleset) else frame_roles(roleset, lexicon)


def describe_frame(document: Document, token: int, roleset: str, lexicon: Lexicon) -> Frame:
    word = document.parse[token]
    form = f"{word.tag},{feature(document, token, 'Voice')},{child(document, token, 'obj') is not None}"
    candidates, pairs = [], []
    for other, path in paths(document, token, 4).items():
        argument = document.parse[other]
        if argument.relation not in FUNCTION_WORDS and sum(step[0] != "^" for step in path) <= 2:
            route, sign = " ".join(path), marker(document, other)
            candidates.append(other)
            pairs.append(
                [
                    f"path={route}",
                    f"path,form={route},{form}",
                    f"ends={path[:1]},{path[-1:]},{len(path)}",
                    f"argument={argument.tag},{argument.relation},{other < token}",
                    f"marker={sign},{len(path) == 1}",
                    f"distance={(other - token).bit_length()},{other < token}",
                    f"pronoun={feature(document, other, 'PronType')}",
                    f"own subject={child(document, token, 'nsubj') is not None},{len(path) == 1}",
                ]
            )
    roles = [
        [*lexicon.features(roleset, name), f"number,form={name},{form}"]
        for name in role_names(roleset, lexicon)
    ]
    return Frame(token, roles, candidates, pairs)


def shift(frame: Frame, by: int) -> Frame:
    return frame._replace(token=frame.token + by, candidates=[token + by for token in frame.candidates])
