"""The features of arglink's submodels, in words.

A feature is `key=value,value`. Each key has a phrase or, after it, a second one for when the first value is missing.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping

from ...submodels.referential_status import ENCODER_VIEW
from .vocabulary import TAGS, Phrasing, morphology

Phrase = str | tuple[str, str] | Callable[[str], str]
fill = Phrasing().format


def _sentences_away(value: str) -> str:
    away = int(value)
    if not away:
        return "it is in the predicate's sentence"
    count = f"{abs(away)}{' or more' * (away in (4, -6))} sentence{'s' * (abs(away) > 1)}"
    return f"it is {count} {'before' if away < 0 else 'after'} the predicate"


def _mentioned_as(value: str) -> str:
    ways = ("by a personal pronoun", "by name", "as “it” or “they”")
    used = [way for way, found in zip(ways, value.split(",")) if found == "True"]
    return f"it is mentioned {' and '.join(used)}" if used else "it is never named, nor called by a pronoun"


def _morphology(value: str) -> str:
    tag, _, features = value.partition(",")
    return f"its head's form: {TAGS.get(tag, tag)}{morphology(features)}"


def _dependent(value: str) -> str:
    relation, _, lemma = value.partition(",")
    return fill("it has {1:word} as {0:relation}" if lemma else "it has {0:relation}", relation, lemma)


def _determiner(value: str) -> str:
    lemma = value.partition(",")[2]
    return f"the predicate comes with “{lemma}”" if lemma else "the predicate has no determiner"


SALIENCE: dict[str, Phrase] = {
    "role": "the role is {0}, {1:function}",
    "verbnet": ("VerbNet calls the role {0:name}", "VerbNet has no name for the role"),
    "predicate": "the predicate is {0:tag}, used as {1:relation}",
    "kind": "this mention is {0:kind}",
    "person,name,thing": _mentioned_as,
    "words since": ("words since its last mention: {0:scaled}", "no earlier mention"),
    "words until": ("words until its next mention: {0:scaled}", "no later mention"),
    "sentences since": ("sentences since its last mention: {0:scaled}", "no earlier mention"),
    "words since the mention before": ("words since its last mention but one: {0:scaled}", "few earlier mentions"),
    "mentions before": "earlier mentions: {0:scaled}",
    "mentions after": "later mentions: {0:scaled}",
    "its word comes": "uses of its noun nearby: {0:scaled}",
    "recent mentions": "mentions in the last 60 words: {0}",
    "last relation": ("its last mention is {0:relation}", "no earlier mention"),
    "next relation": ("its next mention is {0:relation}", "no later mention"),
    "last clause": ("its last mention is in {0:relation}", "no earlier mention in a clause"),
    "last marker": ("its last mention is marked by {0:word}", "no preposition at its last mention"),
    "route": ("path from the predicate: {0:route}", "no short syntactic path from the predicate"),
    "route ends": lambda value: (
        fill("the path has length {0}, and ends {1:route}", *value.split(","))
        if value[0] != "0" else "no short syntactic path from the predicate"
    ),
    "route shape": lambda value: (
        fill("steps in the path: {0} up, {1} down", *value.split(","))
        if value != "0,0," else "no short syntactic path from the predicate"
    ),
    "route start": ("the path starts {0:route}, and ends {1:route}", "no short syntactic path from the predicate"),
    "voice": "said by {0:the same|another} speaker, {1:inside|outside} quotes, with the predicate {2:inside|outside}",
    "phrase": "it {0:contains|does not contain} the predicate{1:, and follows a copula|}",
    "last role": ("its last role is {0}, and this is {1}", "it has filled no role before"),
    "parallel roles": "earlier roles of the same number: {0:4+}",
    "fills another role": "it fills {0:another|no other} role of this predicate",
    "participant": ("the speaker calls it {0:words}{1:, in quotation|}", "it is neither speaker nor addressee"),
    "sentences away": _sentences_away,
    "mentions in the sentence": "mentions in the predicate's sentence: {0:3+}",
    "governor's role": (
        "it is {0} of the word above the predicate, which is {1:relation}",
        "it has no role in the word above the predicate",
    ),
    "nearest role": ("its nearest role is {0}; words away: {1:halved}", "it fills no role nearby"),
    "times subject": "times it is a subject: {0:5+}",
    "first mention": "it first comes in {0:ordinal} sentence",
}  # fmt: skip
REFERENTIALITY: dict[str, Phrase] = {
    "kind": "it is {0:kind}",
    "lemma": "its head word is {0:word}",
    "morphology": _morphology,
    "relation": "it is {0:relation}",
    "governor": ("it depends on {0:word}", "it heads its sentence"),
    "marker": ("it is marked by {0:word}", "it has no preposition"),
    "length": "its length in words: {0:bits}",
    "dependent": _dependent,
}
STATUS: dict[str, Phrase] = {
    "role": "the role is {0:role}",
    "number": "the role is {0}",
    "tag": "the role is {0:function}",
    "number,tag": "the role is {0}, {1:function}",
    "verbnet": SALIENCE["verbnet"],
    "number,roles": "the role is {0}, among {1:numbers}",
    "element": "in FrameNet the role is {0:name}",
    "element name": "FrameNet calls the role {0:name}",
    "roleset": "the sense is {0}",
    "class,number": "the role is {1}, in the word class {0}",
    "class,tag": "the role is {1:function}, in the word class {0}",
    "class,role": "the role is {1:role}, in the word class {0}",
    "class,stated": "how often the role is stated, in the word class {0}",
    "corpus": ("the text is from the corpus {0}", "the text is from no known corpus"),
    "context": "the predicate is {0}",
    "context,number": "{1} of a predicate that is {0}",
    "context,tag": "the role is {1:function}, and the predicate {0}",
    "relation": "the predicate is {0:tag}, used as {1:relation}",
    "predicate": SALIENCE["predicate"],
    "form": "the predicate is {0:tag}{1:inflection}{2:inflection}",
    "determiner": _determiner,
    "dependent": "the predicate, {0:tag}, has {1:relation}",
    "mood": lambda value: (
        fill("the role is {2}, with this verb form{0:inflection}{1:inflection}", *value.split(","))
        if value[:2] != ",," else "the predicate has no mood or verb form"
    ),
    "introduced by": ("{0:word} introduces the predicate", "no word introduces the predicate"),
    "speech": "the predicate is {0:inside|outside} quotation, with {1:an|no} addressee",
    "stated": ("the clause states {0:list}, but not {1}", "the clause states no role"),
    "usual marker": "the role usually comes {0:marker}{1:, and such a phrase fills no role|}",
    "word": "the word is {0:word}, {1:tag}",
    "governor": "the predicate is {1:relation}, under {0:word}",
    "attachment": "the predicate is {0:relation} under {1:tag}{2:, which fills one of its roles|}; the role is {3}",
    "governor's subject": "the word above has {0:a|no} subject, and the predicate is {1:relation}",
    "subject": ("the subject is {0:word}", "the predicate has no subject"),
    "next word": ("the next word is {0:word}", "the predicate ends the text"),
    "last word": ("the word before is {0:word}", "the predicate starts the text"),
    "ending": "{2} of {0:tag} that ends in {1:word}",
    "sentence length": "the sentence's length in words: {0:bits}",
    "free": "{1:relation} fills no role, while {2} of a {0} predicate is open",
    "free marker": (
        "a phrase with {0:word} fills no role, and this role usually comes {1:marker}",
        "a dependent with no preposition fills no role",
    ),
}  # fmt: skip
PHRASES: dict[str, Mapping[str, Phrase]] = {
    "salience": SALIENCE,
    "referentiality": REFERENTIALITY,
    "referential_status": STATUS,
}
OFTEN = ("almost never", "rarely", "sometimes", "about as often as not", "often", "usually", "almost always")
STEPPED: dict[str, Callable[[int], str]] = {
    "stated": lambda steps: f"in PropBank the role is stated {OFTEN[steps]}",
    "definite": lambda steps: f"in FrameNet its omission is definite {OFTEN[steps]}",
    "definite with this word": lambda steps: f"with this word its omission is definite {OFTEN[steps]}",
    "omitted by construction": lambda steps: f"in FrameNet the construction omits it {OFTEN[steps]}",
    "omitted definitely": lambda steps: (
        f"definite omissions of it in FrameNet: {'64 or more' if steps == 7 else fill('{0:bits}', str(steps))}"
    ),
    "sentences": lambda steps: f"the document has over {4 * 2**steps} sentences",
    "repeats": lambda steps: f"uses of this sense in the document: over {2**steps // 2}",
}
"""Amounts that come as one feature for each step that they pass, such as `stated>0`, `stated>1` and `stated=known`."""
_STEP = re.compile(f"({'|'.join(STEPPED)})(?:(>)[0-9]+|=known)")


def in_words(submodel: str, values: Iterable[tuple[str, float]]) -> list[tuple[str, float]]:
    """Features as phrases, the largest value first. Those that say one thing are summed.

    The features of a user's submodel keep the names that it gave them.
    """
    totals: dict[str, float] = defaultdict(float)
    amounts: dict[str, list[tuple[bool, float]]] = defaultdict(list)
    for feature, value in values:
        if submodel not in PHRASES:
            totals[feature] += value
        elif step := _STEP.fullmatch(feature):
            amounts[step[1]].append((bool(step[2]), value))
        else:
            totals[_phrase(PHRASES[submodel], feature)] += value
    for name, steps in amounts.items():
        passed, parts = zip(*steps)
        totals[STEPPED[name](sum(passed))] += sum(parts)
    return sorted(totals.items(), key=lambda pair: -abs(pair[1]))


def _phrase(phrases: Mapping[str, Phrase], feature: str) -> str:
    if feature == ENCODER_VIEW:
        return "how the encoder reads the predicate in context"
    key, _, value = feature.partition("=")
    phrase = phrases.get(key)
    if phrase is None:
        return feature
    if callable(phrase):
        return phrase(value)
    present, missing = (phrase, "") if isinstance(phrase, str) else phrase
    values = value.rsplit(",", max(map(int, re.findall(r"{([0-9])", present))))
    return missing if missing and values[0] in ("", "None", "False") else fill(present, *values)
