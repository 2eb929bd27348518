"""Plain words for the codes in features: tags, relations, kinds of mention and binned counts."""

from collections.abc import Callable
from string import Formatter
from typing import Any

from ...data.lexicon import TAG_NAMES
from ...submodels.features.prepositions import OBJECT, SUBJECT
from ...submodels.salience import SCALE

TAGS = {
    "NOUN": "noun", "PROPN": "name", "PRON": "pronoun", "VERB": "verb", "AUX": "auxiliary", "ADJ": "adjective",
    "ADV": "adverb", "NUM": "number", "DET": "determiner", "ADP": "preposition", "INTJ": "interjection",
    "PART": "particle", "CCONJ": "conjunction", "SCONJ": "subordinator", "SYM": "symbol", "PUNCT": "punctuation mark",
    "X": "unclassified word",
}  # fmt: skip
RELATIONS = {
    "nsubj": "subject", "nsubj:pass": "passive subject", "csubj": "clausal subject", "obj": "object",
    "iobj": "indirect object", "obl": "oblique", "obl:agent": "by-phrase", "nmod": "noun's modifier",
    "nmod:poss": "possessor", "appos": "apposition", "compound": "part of a compound", "compound:prt": "particle",
    "conj": "conjunct", "cc": "conjunction", "root": "main clause", "ccomp": "complement clause",
    "xcomp": "open complement", "advcl": "adverbial clause", "acl": "clause on a noun", "acl:relcl": "relative clause",
    "parataxis": "loosely joined clause", "det": "determiner", "amod": "adjective modifier", "advmod": "adverb",
    "nummod": "numeral", "case": "preposition", "mark": "subordinator", "aux": "auxiliary", "cop": "copula",
    "aux:pass": "passive auxiliary", "expl": "dummy pronoun", "vocative": "form of address", "flat": "part of a name",
    "fixed": "part of an idiom", "punct": "punctuation mark", "discourse": "interjection", "dep": "loose dependent",
}  # fmt: skip
KINDS = {
    "name": "a name", "definite": "a definite noun phrase", "indefinite": "an indefinite noun phrase",
    "event": "a clause", "personal pronoun": "a personal pronoun", "other": "no noun or personal pronoun",
}  # fmt: skip
MORPHOLOGY = {
    "Sing": "singular", "Plur": "plural", "Ptan": "plural", "Past": "past", "Pres": "present", "Ind": "indicative",
    "Imp": "imperative", "Sub": "subjunctive", "Fin": "finite", "Inf": "infinitive", "Part": "participle",
    "Ger": "gerund", "Pass": "passive", "Nom": "nominative", "Acc": "accusative", "Gen": "possessive",
    "Masc": "masculine", "Fem": "feminine", "Neut": "neuter", "Dem": "demonstrative", "Rel": "relative",
    "Int": "interrogative", "1": "first person", "2": "second person", "3": "third person",
}  # fmt: skip


def article(noun: str) -> str:
    return f"{'an' if noun[:1] in 'aeiou' else 'a'} {noun}"


def relation(code: str) -> str:
    return RELATIONS.get(code) or RELATIONS.get(code.partition(":")[0], code)


def route(steps: str) -> str:
    """`^obj` goes up an arc, and `obj` down one."""
    moves = (
        f"up from {article(relation(step[1:]))}" if step[0] == "^" else f"down to {article(relation(step))}"
        for step in steps.split()
    )
    return ", ".join(moves)


def morphology(features: str) -> str:
    """Such as `, singular` for `Number=Sing`."""
    values = (pair.partition("=")[2] for pair in features.split("|") if pair != "PronType=Ind")
    return "".join(f", {MORPHOLOGY[value]}" for value in values if value in MORPHOLOGY)


def between(least: int, most: int | None) -> str:
    return f"{least} or more" if most is None else str(least) if least == most else f"{least}–{most}"


def scaled(*steps: int) -> str:
    """The counts that salience's scale takes to any of these steps."""
    counts = [count for count, step in enumerate(SCALE) if step in steps]
    return between(counts[0], None if SCALE[-1] in steps else counts[-1])


def role(code: str) -> str:
    """`sell.01:arg0` or `arg0`."""
    roleset, _, name = code.rpartition(":")
    return f"{name} of {roleset}" if roleset else name


CONVERTERS: dict[str, Callable[[str], str]] = {
    "word": lambda word: f"“{word}”",
    "words": lambda words: " and ".join(f"“{word}”" for word in words.split(",")),
    "marker": lambda word: f"as the {word}" if word in (SUBJECT, OBJECT) else f"after “{word}”",
    "tag": lambda tag: article(TAGS.get(tag, tag)),
    "relation": lambda code: article(relation(code)),
    "kind": lambda kind: KINDS.get(kind, f"the pronoun “{kind}”"),
    "function": lambda tag: f"{TAG_NAMES.get(tag, 'specific to its verb')} ({tag})" if tag else "untagged",
    "morphology": morphology,
    "inflection": lambda value: morphology(f"={value}"),
    "name": lambda name: name.replace("_", " ").replace(".", ": "),
    "list": lambda names: names.replace(",", ", "),
    "numbers": lambda digits: ", ".join(f"arg{digit}" for digit in digits),
    "role": role,
    "route": route,
    "scaled": lambda step: scaled(int(step)),
    "halved": lambda step: scaled(2 * int(step), 2 * int(step) + 1),
    "bits": lambda bits: between(2 ** int(bits) // 2, 2 ** int(bits) - 1),
    "ordinal": lambda number: ("the first", "the second", "the third", "a later")[int(number)],
}


class Phrasing(Formatter):
    """`{0:relation}` puts a value through a converter, `{0:yes|no}` chooses, and `{0:3+}` shows a capped count."""

    def format_field(self, value: Any, format_spec: str) -> str:
        if "|" in format_spec:
            return format_spec.split("|")[value != "True"]
        if format_spec.endswith("+"):
            return f"{value} or more" if value == format_spec[:-1] else value
        return CONVERTERS[format_spec](value) if format_spec else value
