"""Finding the tokens of a graph's nodes: by its `~e.3` alignments where it has them, else by spelling."""

import re
from collections.abc import Sequence

from penman import Graph
from penman.layout import appears_inverted
from penman.surface import alignments

from ..errors import ArglinkError
from ..lexicon import Lexicon
from ..resemblance import resemblance

_PRONOUNS = {
    "i": "i me my mine myself",
    "you": "you your yours yourself yourselves",
    "he": "he him his himself",
    "she": "she her hers herself",
    "it": "it its itself",
    "we": "we us our ours ourselves",
    "they": "they them their theirs themselves",
}
_OFFICES = ("have-org-role-91", "have-rel-role-91")


def roleset_of(concept: str) -> str | None:
    """`give_up.07` for `give-up-07`; None for a concept that is not a frame."""
    found = re.fullmatch(r"(.+)-([0-9]{2,3})", concept)
    return f"{found[1].replace('-', '_')}.{found[2]}" if found else None


def concepts_of(graph: Graph) -> dict[str, str]:
    """By variable, in the order written: a node comes before those below it."""
    return {variable: str(concept or "") for variable, _, concept in graph.instances()}


def align(graph: Graph, words: Sequence[str], lexicon: Lexicon, place: str) -> dict[str, range]:
    """The tokens of each node that has any, in the order written.

    A named thing lies on its name. A node that no word spells, such as the `person` who teaches in
    *teacher*, lies on the word that implies it.
    """
    concepts = concepts_of(graph)
    marked = {triple: min(marker.indices) for triple, marker in alignments(graph).items()}
    if max(marked.values(), default=0) >= len(words):
        raise ArglinkError(
            f"{place}: is aligned to token {max(marked.values())} of a sentence of {len(words)}"
        )
    own = {triple[0]: range(token, token + 1) for triple, token in marked.items() if triple[1] == ":instance"}
    taken = set(marked.values())
    for _, _, name in graph.edges(role=":name"):
        own.pop(name, None)
    for owner, _, name in graph.edges(role=":name"):
        parts = [part for part in graph.attributes(source=name) if part.role.startswith(":op")]
        spelt = _find([str(part.target).strip('"') for part in parts], words, taken)
        if tokens := sorted(marked[part] for part in parts if part in marked) or spelt:
            near = [token for token in tokens if token - tokens[0] < 2 * len(parts)]  # aligners stray
            own[owner] = range(near[0], near[-1] + 1)
            taken.update(tokens)
    unplaced = [
        variable for variable, concept in concepts.items() if variable not in own and concept != "name"
    ]
    matches = [
        (-fit, order, token, variable)
        for order, variable in enumerate(unplaced)
        for token, fit in enumerate(_fits(concepts[variable], words, lexicon))
        if fit
    ]
    for _, _, token, variable in sorted(matches):
        if variable not in own and token not in taken:
            own[variable] = range(token, token + 1)
            taken.add(token)
    found = {variable: own.get(variable) or _implied(graph, variable, concepts, own) for variable in concepts}
    return {variable: tokens for variable, tokens in found.items() if tokens}


def _find(name: list[str], words: Sequence[str], taken: set[int]) -> list[int]:
    for start in range(len(words)):
        tokens = list(range(start, min(start + len(name), len(words))))
        if [words[t].lower() for t in tokens] == [part.lower() for part in name] and taken.isdisjoint(tokens):
            return tokens
    return []


def _fits(concept: str, words: Sequence[str], lexicon: Lexicon) -> list[int]:
    if concept in _PRONOUNS:
        return [3 * (word.lower() in _PRONOUNS[concept].split()) for word in words]
    roleset = roleset_of(concept)
    if (roleset and roleset[-2] == "9") or concept.endswith(("-entity", "-quantity")):
        return []  # AMR's own relations and types are not words
    lemma = roleset.rpartition(".")[0] if roleset else concept
    aliases = {alias.rpartition(".")[0] for alias in lexicon.aliases(roleset)} if roleset else set()
    return [
        max(resemblance(word, lemma), 2 * bool({word.lower(), word.lower()[:-1]} & aliases)) for word in words
    ]


def _implied(graph: Graph, variable: str, concepts: dict[str, str], own: dict[str, range]) -> range | None:
    if roleset_of(concepts[variable]):
        return None
    lenders = [edge.target for edge in graph.edges(source=variable) if edge.role in (":unit", ":weekday")]
    for edge in graph.edges(target=variable):
        if edge.role.startswith(":ARG") and appears_inverted(graph, edge):
            titles = graph.edges(edge.source, ":ARG2") if concepts.get(edge.source) in _OFFICES else []
            lenders += [*(title.target for title in titles), edge.source]
    return next((own[lender] for lender in lenders if lender in own), None)
