"""Mentions from the parse: a phrase for each nominal head, each coordination and each clause."""

from ...data.document import Document, Mention
from ..syntax.tree import base_relation, child, feature, subtree

NOMINAL_TAGS = {"NOUN", "PROPN", "PRON"}
ARGUMENT_RELATIONS = {"nsubj", "obj", "iobj", "obl", "nmod", "appos"}
INSIDE_A_WORD = {"flat", "fixed", "goeswith", "reparandum", "nmod:desc"}
OUTSIDE = {
    "case", "cc", "mark", "punct", "conj", "appos", "parataxis", "discourse", "vocative", "list",
    "reparandum", "orphan", "dislocated", "dep",
}  # fmt: skip
OF_THE_CLAUSE = {"cop", "nsubj", "csubj", "aux", "advcl", "obl", "expl", "ccomp", "xcomp"}
PLACES = {"here", "there"}
PAIRS = {"(": ")", "[": "]", "“": "”", '"': '"'}


def is_nominal(document: Document, token: int) -> bool:
    word = document.parse[token]
    if word.relation in INSIDE_A_WORD or feature(document, token, "PronType") in ("Rel", "Int"):
        return False
    if not any(map(str.isalnum, document.words[token])) and word.tag != "SYM":
        return False
    if word.tag in NOMINAL_TAGS:
        return word.relation != "expl" or word.lemma == "it"
    if word.tag == "ADV":
        return word.lemma in PLACES
    return (
        word.tag in ("NUM", "DET", "ADJ", "SYM", "X") and base_relation(document, token) in ARGUMENT_RELATIONS
    )


def noun_phrases(document: Document) -> list[Mention]:
    """In order of their heads. A coordination shares its first member's head, and comes after it."""
    mentions = []
    for head in range(len(document.words)):
        if is_nominal(document, head):
            mentions.append(_noun_phrase(document, head, ()))
            members = tuple(
                token
                for token in document.children[head]
                if document.parse[token].relation == "conj"
                and is_nominal(document, token)
                and child(document, token, "cop", "nsubj") is None
            )
            if members:
                mentions.append(_noun_phrase(document, head, members))
    return list(dict.fromkeys(mentions))


def clause(document: Document, head: int) -> Mention:
    """The mention of an event: its verb with what depends on it, less the clauses that stand beside it."""
    beside = {"cc", "mark", "punct", "conj", "parataxis", "discourse", "vocative"}
    return _cover(
        document, head, [t for t in document.children[head] if base_relation(document, t) not in beside]
    )


def _noun_phrase(document: Document, head: int, members: tuple[int, ...]) -> Mention:
    copula = child(document, head, "cop")
    preposition = child(document, head, "case")
    kept = list(members)
    for token in document.children[head]:
        relation, word = base_relation(document, token), document.parse[token]
        if relation == "case" and token > head and word.tag == "PART":
            kept.append(token)
        elif relation in OUTSIDE or (preposition is not None and token < preposition < head):
            continue
        elif copula is None or not (
            relation in OF_THE_CLAUSE or token < copula < head or relation == "advmod"
        ):
            kept.append(token)
    return _cover(document, head, kept)


def _cover(document: Document, head: int, dependents: list[int]) -> Mention:
    tokens = [head, *(token for dependent in dependents for token in subtree(document, dependent))]
    content = [token for token in tokens if token == head or document.parse[token].tag != "PUNCT"]
    start, end = min(content), max(content) + 1
    inside, sentence = document.words[start:end], document.sentences[document.sentence_of(head)]
    for opener, closer in PAIRS.items():
        unclosed = (
            inside.count(opener) % 2 if opener == closer else inside.count(opener) > inside.count(closer)
        )
        if unclosed and end < sentence.stop and document.words[end] == closer:
            end += 1
    return Mention(start, end, head)
