"""Every use of a predicate in a document, with the roles that it states as well as those that it leaves unsaid."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ..data.document import Document, Role
from ..submodels.discourse import Discourse
from .constructions import Taxonomy
from .description import describe_roles
from .findings import Findings
from .links import Link
from .settings import Settings
from .table import with_constructions


def findings_of(
    given: Document, discourse: Discourse, links: Sequence[Link], taxonomy: Taxonomy | None
) -> Findings:
    """`given` is the document before it was annotated, and `links` has a decision on each of its unsaid roles."""
    document = discourse.document
    roles = [(link.key, discourse.token_of(link.key)) for link in links]
    unsaid = {(token, role.name) for role, token in roles}
    roles += [
        (Role(document.span(token, token + 1), roleset, name), token)
        for token, roleset in _uses(given, discourse)
        for name in discourse.lexicon.roles(roleset)
        if (token, name) not in unsaid
    ]
    table = describe_roles(discourse, roles)
    table = with_constructions(table, taxonomy) if taxonomy else table
    table["gap"] = table["gap"].where(table["gap"] < len(links), -1)
    offsets = document.offsets
    sentences = tuple((offsets[s[0]][0], offsets[s[-1]][1]) if s else (0, 0) for s in document.sentences)
    return Findings(given, sentences, list(links), table)


def selected(found: Findings, settings: Settings) -> Findings:
    """Only the roles that the settings ask for, and their links."""
    if not (only := (*settings.predicates, *settings.roles)):
        return found
    rows: list[Any] = list(found.roles.itertuples())
    kept = np.array([settings.selects(row.predicate, row) for row in rows], bool)
    roles = found.roles[kept].reset_index(drop=True)
    gaps = sorted({gap for gap in roles["gap"].tolist() if gap >= 0})
    numbers = {-1: -1} | {gap: number for number, gap in enumerate(gaps)}
    roles["gap"] = np.array([numbers[gap] for gap in roles["gap"].tolist()], roles["gap"].to_numpy().dtype)
    return replace(found, links=[found.links[gap] for gap in gaps], roles=roles, only=only)


def _uses(given: Document, discourse: Discourse) -> list[tuple[int, str]]:
    """Where a document names predicates, only those. One that names its roles too has no others."""
    document = discourse.document
    found = [(token, roleset) for token, roleset, _ in document.predicates or ()]
    if given.roles is None:
        return [(token, roleset) for token, roleset in found if document.parse[token].tag != "AUX"]
    split = given if given.sentence_starts is not None else given.split(document.sentence_starts or ())
    named = {discourse.token_of(role) for role in split.roles or () if not role.name}
    return [(token, roleset) for token, roleset in found if token in named]
