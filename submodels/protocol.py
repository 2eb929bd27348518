"""What a submodel is asked, and how it answers."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Protocol

from numpy.typing import ArrayLike

from .gap import Gap

if TYPE_CHECKING:  # it needs torch, and reading a model's weights does not
    from .discourse import Discourse


class Submodel(Protocol):
    """One source of evidence about fillers. Any object with these two members will do."""

    @property
    def name(self) -> str:
        """Its column in the score table: lower-case letters, digits and underscores."""

    def score(self, discourse: "Discourse", gaps: Sequence[Gap]) -> Sequence[ArrayLike]:
        """For each gap, a finite number for each of its candidates. Higher is better; the scale is free."""
