"""What referential status knows of a role.

It never looks at which other roles of the predicate are listed. In O'Gorman's MS-AMR files, a predicate
with a recoverable role has its unrecoverable ones left out, so that list would give the answer away.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from ...annotate.syntax.tree import base_relation, child, feature
from ...data.corpora.framenet import NullInstantiation
from ...data.document import Document
from ...data.formats.frames import roleset_key
from ...data.lexicon import Lexicon
from .syntax import syntactic_context

CLASSES = {"VERB": "verb", "AUX": "verb", "NOUN": "noun", "PROPN": "noun", "ADJ": "adjective"}
RATES = ("stated", "definite", "omitted definitely", "definite with this word", "omitted by construction")
RoleRates = Mapping[str, str]
"""For `roleset:role`, one digit for each of `RATES`; `-` where nothing is known."""


class Occurrence(NamedTuple):
    """What labels without text also tell of a role."""

    roleset: str
    role: str
    tag: str
    corpus: str = ""
    sentences: int = 0
    """In the document; 0 if that is not known."""
    repeats: int = 0
    """The document's predicates that have this roleset and leave some role unsaid."""


def role_features(found: Occurrence, lexicon: Lexicon, rates: RoleRates) -> list[str]:
    key, kind = f"{lexicon.key(found.roleset)}:{found.role}", CLASSES.get(found.tag, "other")
    digits = rates.get(key, "-" * len(RATES))
    features = [
        *lexicon.features(found.roleset, found.role),
        f"roleset={lexicon.key(found.roleset)}",
        f"class,number={kind},{found.role}",
        f"class,tag={kind},{lexicon.slot(found.roleset, found.role).tag}",
        f"class,role={kind},{key}",
        f"class,stated={kind},{digits[0]}",
        *(
            f"{name}>{step}"
            for name, digit in zip(RATES, digits)
            if digit != "-"
            for step in range(int(digit))
        ),
        *(f"{name}=known" for name, digit in zip(RATES, digits) if digit != "-"),
    ]
    if found.sentences:
        features += [f"sentences>{least}" for least in (8, 16, 32, 64) if found.sentences > least]
        features += [f"repeats>{least}" for least in (1, 2, 4, 8) if found.repeats > least]
    return [*features, f"corpus={found.corpus}"]


def context_features(document: Document, token: int, role: str) -> list[str]:
    word, context = document.parse[token], syntactic_context(document, token)[0]
    determiner = child(document, token, "det", "nmod:poss")
    article = "" if determiner is None else document.parse[determiner].lemma.lower()
    below = sorted({base_relation(document, other) for other in document.children[token]})
    return [
        f"context={context}",
        f"context,number={context},{role}",
        f"relation={word.tag},{base_relation(document, token)}",
        f"form={word.tag},{feature(document, token, 'Number')},{feature(document, token, 'Tense')}",
        f"determiner={word.tag},{article}",
        *(f"dependent={word.tag},{relation}" for relation in below),
    ]


def roles_of(omission: NullInstantiation, lexicon: Lexicon) -> list[tuple[str, str]]:
    """The roles that PropBank links to the frame element, among those that the word can have."""
    rolesets = lexicon.senses(omission.unit.rpartition(".")[0])
    return [
        (r, role)
        for r in rolesets
        for role in lexicon.roles(r)
        if omission.element in lexicon.slot(r, role).framenet
    ]


def learn_rates(
    lexicon: Lexicon, predicates: Iterable[tuple[str, Iterable[str]]], omissions: Iterable[NullInstantiation]
) -> dict[str, str]:
    """From rolesets with the roles that they state, and from FrameNet's omissions."""
    stated: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for roleset, roles in predicates:
        stated[roleset_key(roleset)].update({"", *roles})
    omitted: defaultdict[object, Counter[str]] = defaultdict(Counter)
    for omission in omissions:
        for place in (omission.element, *roles_of(omission, lexicon)):
            omitted[place][omission.interpretation] += 1
    rates = {}
    for roleset in lexicon.rolesets:
        for role in lexicon.roles(roleset):
            general = sum(
                (omitted[element] for element in lexicon.slot(roleset, role).framenet), Counter[str]()
            )
            own, uses = omitted[roleset, role], stated[roleset]
            rates[f"{roleset}:{role}"] = "".join(
                [
                    _odds(uses[role], uses[""] - uses[role]),
                    _odds(general["DNI"], general["INI"]),
                    str(min(general["DNI"].bit_length(), 7)) if general else "-",
                    _odds(own["DNI"], own["INI"]),
                    _odds(general["CNI"], general["DNI"] + general["INI"]),
                ]
            )
    return {key: digits for key, digits in rates.items() if digits.strip("-")}


def _odds(yes: int, no: int) -> str:
    return str(min(max(round(math.log((yes + 1) / (no + 1))) + 3, 0), 6)) if yes + no else "-"
