"""Whether a word looks like a form of a lemma, with no lexicon or lemmatiser at hand."""

import re

_IRREGULAR = {
    "be": "am is are was were 's 'm 're",
    "bring": "brought",
    "buy": "bought",
    "catch": "caught",
    "choose": "choice",
    "die": "dead death dying",
    "do": "did",
    "eat": "ate",
    "fight": "fought",
    "go": "went",
    "good": "better best well",
    "have": "has had 've 'd",
    "leave": "left",
    "lend": "lent loan loans",
    "live": "alive life",
    "make": "made",
    "obligate": "must",
    "pay": "paid",
    "possible": "can could may might",
    "recommend": "should",
    "say": "said",
    "see": "saw seen",
    "seek": "sought",
    "sell": "sale sales sold",
    "send": "sent",
    "speak": "speech",
    "stand": "stood",
    "teach": "taught",
    "think": "thought thoughts",
}
_LEMMAS = {form: lemma for lemma, forms in _IRREGULAR.items() for form in forms.split()}


def resemblance(word: str, lemma: str) -> int:
    """3 for the same word, 2 for a shared stem or a listed form, 1 for a change of vowel, else 0."""
    word, lemma = word.lower(), lemma.lower()
    if word == lemma:
        return 3
    lemma = re.split(r"[-_.]", lemma)[0]
    stem = (lemma.removesuffix("e") if len(lemma) > 2 else lemma)[:4]
    if _LEMMAS.get(word) == lemma or (len(stem) > 1 and any(p.startswith(stem) for p in word.split("-"))):
        return 2
    consonants = _consonants(lemma)[:3]
    return int(len(consonants) > 1 and _consonants(word).startswith(consonants))


def _consonants(word: str) -> str:
    return re.sub(r"(.)\1", r"\1", word[:1] + re.sub(r"[aeiouy]", "", word[1:]))
