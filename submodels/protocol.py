"""What a submodel is asked, and how it answers."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple, Protocol

from numpy.typing import ArrayLike

from ..data.document import Mention, Role

if TYPE_CHECKING:
    from .discourse import Discourse


class Candidate(NamedTuple):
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


class Submodel(Protocol):
    @property
    def name(self) -> str:
        """Its column in the score table: lower-case letters, digits and underscores."""

    def score(self, discourse: "Discourse", gaps: Sequence[Gap]) -> Sequence[ArrayLike]:
        """For each gap, a finite number for each of its candidates. Higher is better; the scale is free."""
