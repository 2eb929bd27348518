"""A role to resolve, and the candidates for it."""

from typing import NamedTuple

from ..data.document import Mention, Role


class Candidate(NamedTuple):
    """An entity or event that could fill a role."""

    entity: int
    """Its place in `Discourse.entities`."""
    mention: Mention
    """The entity's best mention for this predicate: the answer, if the entity is chosen."""


class Gap(NamedTuple):
    """A role to resolve, with the entities that could fill it."""

    role: Role
    token: int
    """The predicate."""
    candidates: tuple[Candidate, ...]
    hidden: Mention | None = None
    """In pretraining, the real argument that was taken out to make the gap. Submodels look past it."""
