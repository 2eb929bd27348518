"""What the baselines know of English: WordNet's supersenses, and counts of explicit roles."""

import gzip
import json
import zlib
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path

from ...annotate.coreference.antecedents import PRONOUNS
from ...annotate.coreference.speakers import PERSONS
from ...data.document import Document
from ...data.errors import ArglinkError
from ...data.files import digest, read_bytes
from ...data.formats.frames import roleset_key

FILE = Path(__file__).with_name("knowledge.json.gz")
ANY = "*"
"""Stands for every roleset."""
BACK_OFF = 2
"""A role's counts are mixed with so many fillers' worth of its number's counts over every roleset."""

Counts = dict[str, dict[str, int]]


@dataclass(frozen=True)
class Knowledge:
    supersenses: dict[str, dict[str, str]]
    """For `NOUN` and `VERB`, the supersense of each lemma's first sense."""
    frequency: dict[str, int]
    """Of lemmas in lower case."""
    patterns: Counts
    """For each roleset, how often each set of roles is stated, written as `arg0 arg1`."""
    types: Counts
    """For each `roleset role`, the `supersense tag` of its fillers' heads."""
    words: Counts
    """For each `roleset role`, the words of its fillers."""
    _shares: dict[tuple[str, str], dict[str, float]] = field(default_factory=dict, repr=False, compare=False)

    def supersense(self, document: Document, token: int) -> str:
        """What WordNet does not list goes by its tag, and pronouns that may not be people by their own name."""
        word, lower = document.parse[token], document.words[token].lower()
        if word.tag == "PRON":
            pronoun = PRONOUNS.get(lower, "pronoun")
            return "noun.person" if lower in PERSONS or pronoun in ("he", "she") else pronoun
        if word.tag == "PROPN":
            listed = self.supersenses["NOUN"].get(word.lemma.lower())
            return listed if listed in ("noun.person", "noun.location", "noun.group") else word.tag
        return self.supersenses.get(word.tag, {}).get(word.lemma.lower(), word.tag)

    def pattern(self, roleset: str, stated: Collection[str] = ()) -> frozenset[str]:
        """The commonest set of roles that has all of `stated`; just those, if no such set was seen."""
        patterns = self._patterns.get(roleset_key(roleset)) or self._patterns[ANY]
        return next((roles for roles in patterns if roles.issuperset(stated)), frozenset(stated))

    def type_shares(self, roleset: str, role: str) -> Mapping[str, float]:
        """The probability among a role's fillers of each `supersense tag`, and of each supersense alone."""
        if (roleset, role) not in self._shares:
            shares = self._shares[roleset, role] = {}
            for name, share in self.smoothed(self.types, roleset, role).items():
                supersense = name.split()[0]
                shares[name], shares[supersense] = share, shares.get(supersense, 0) + share
        return self._shares[roleset, role]

    @staticmethod
    def smoothed(counts: Counts, roleset: str, role: str) -> dict[str, float]:
        own, general = (counts.get(f"{key} {role}", {}) for key in (roleset_key(roleset), ANY))
        scale = BACK_OFF / max(sum(general.values()), 1)
        mixed = {name: own.get(name, 0) + scale * general.get(name, 0) for name in general | own}
        total = sum(mixed.values())
        return {name: count / total for name, count in mixed.items()}

    @cached_property
    def _patterns(self) -> dict[str, list[frozenset[str]]]:
        return {
            roleset: [frozenset(roles.split()) for roles, _ in Counter(counts).most_common()]
            for roleset, counts in self.patterns.items()
        }


def filler_words(words: Iterable[str]) -> list[str]:
    """The words of a phrase as they are counted: in lower case, without numbers and punctuation."""
    return [word.lower() for word in words if word.isalpha()]


@cache
def shipped_knowledge() -> Knowledge:
    try:
        return Knowledge(**json.loads(gzip.decompress(read_bytes(FILE))))
    except (OSError, EOFError, zlib.error, ValueError, TypeError) as error:
        raise ArglinkError(f"{FILE} is damaged; install arglink again: {error}") from error


@cache
def knowledge_digest() -> str:
    return digest(read_bytes(FILE))
