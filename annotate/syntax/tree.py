"""Questions about a dependency tree."""

from ...data.document import Document


def base_relation(document: Document, token: int) -> str:
    return document.parse[token].relation.partition(":")[0]


def child(document: Document, token: int, *relations: str) -> int | None:
    """The first dependent with one of the relations. `nsubj` covers `nsubj:pass` too."""
    for dependent in document.children[token]:
        if document.parse[dependent].relation in relations or base_relation(document, dependent) in relations:
            return dependent
    return None


def marker(document: Document, token: int) -> str:
    """The preposition, possessive ending or subordinator that introduces a phrase, if any."""
    found = child(document, token, "case", "mark")
    return "" if found is None else document.parse[found].lemma.lower()


def feature(document: Document, token: int, name: str) -> str:
    """The value of a morphological feature, or an empty string."""
    return f"|{document.parse[token].features}".partition(f"|{name}=")[2].partition("|")[0]


def subtree(document: Document, token: int) -> list[int]:
    tokens = [token]
    for member in tokens:
        tokens += document.children[member]
    return tokens


def paths(document: Document, token: int, longest: int) -> dict[int, tuple[str, ...]]:
    """The route from a token to each one within reach: `^obj` goes up an arc, and `obj` down one."""
    found: dict[int, tuple[str, ...]] = {token: ()}
    queue = [token]
    for current in queue:
        if len(found[current]) < longest:
            steps = [(below, document.parse[below].relation) for below in document.children[current]]
            steps.append((document.parse[current].head, f"^{document.parse[current].relation}"))
            for reached, step in steps:
                if reached >= 0 and reached not in found:
                    found[reached] = (*found[current], step)
                    queue.append(reached)
    return found
