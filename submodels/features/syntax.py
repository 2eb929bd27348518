"""The syntactic context of a predicate, which submodels read and constructions are built from."""

from ...annotate.syntax.tree import child, feature
from ...data.document import Document

CONTEXTS = ("finite", "passive", "subjectless", "non-finite", "nominal", "adjectival")


def syntactic_context(document: Document, token: int) -> tuple[str, str]:
    """One of `CONTEXTS`, and the reason. `subjectless` is an imperative or a dropped subject."""
    word = document.parse[token]
    if word.tag in ("ADJ", "ADV"):
        return "adjectival", f"the predicate is tagged {word.tag}"
    if word.tag not in ("VERB", "AUX"):
        return "nominal", f"the predicate is tagged {word.tag}"
    if feature(document, token, "Voice") == "Pass" or child(document, token, "aux:pass") is not None:
        return "passive", "the verb is in the passive voice"
    if feature(document, token, "Mood") == "Imp":
        return "subjectless", "the verb is an imperative"
    verb = word.head if word.relation in ("cop", "aux") else token
    clauses = [verb, document.parse[verb].head] if document.parse[verb].relation == "conj" else [verb]
    if any(child(document, clause, "nsubj", "csubj", "expl") is not None for clause in clauses):
        return "finite", "the verb has a subject"
    verbs = [token, *(t for t in document.children[verb] if document.parse[t].tag == "AUX")]
    if any(feature(document, t, "VerbForm") == "Fin" for t in verbs):
        return "subjectless", "the verb is finite and has no subject"
    return "non-finite", "the verb is not finite and has no subject"
