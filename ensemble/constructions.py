"""Constructions: a predicate's syntactic context crossed with the class of the role."""

from collections.abc import Callable
from typing import Any

from ..data.lexicon import Lexicon
from ..submodels.features.syntax import CONTEXTS

ROLE_CLASSES = ("agent", "patient", "oblique")
"""`patient` takes in experiencers."""
CONSTRUCTIONS = tuple(f"{context} {kind}" for context in CONTEXTS for kind in ROLE_CLASSES)

Taxonomy = Callable[[Any], str]
"""Names a construction, given a role's row of the score table as a named tuple."""


def role_class(roleset: str, role: str, lexicon: Lexicon) -> tuple[str, str]:
    """One of `ROLE_CLASSES`, and the reason."""
    slot = lexicon.slot(roleset, role)
    if slot.verbnet == "experiencer":
        return "patient", "VerbNet calls the role an experiencer"
    if slot.tag:
        kind = {"PAG": "agent", "PPT": "patient"}.get(slot.tag, "agent" if role == "arg0" else "oblique")
        return kind, f"the role is {role} with the function tag {slot.tag}"
    return {"arg0": "agent", "arg1": "patient"}.get(
        role, "oblique"
    ), f"the role is {role} with no function tag"
