"""Which links a search is for."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

from ..data.errors import ArglinkError

if TYPE_CHECKING:
    from .links import Link

PRECISE = 0.7
"""The threshold named `precise`, at which about four links in five of `default` are right."""
Threshold = float | Literal["precise"] | None


def as_threshold(given: float | str | None) -> float | None:
    """A number, from a number, its digits, or the name of a setting."""
    if not isinstance(given, str):
        return given
    try:
        return PRECISE if given == "precise" else float(given)
    except ValueError:
        raise ArglinkError(f"the threshold is a probability or `precise`, and not {given!r:.40}") from None


@dataclass(frozen=True)
class Settings:
    """All that a result depends on, besides the document and the model. Stored keys digest its `repr`."""

    all: bool = False
    threshold: float | None = None
    corpus: str = ""
    predicates: tuple[str, ...] = ()
    roles: tuple[str, ...] = ()
    always_link: bool = False

    def __post_init__(self) -> None:
        if self.threshold is not None and not 0 <= self.threshold <= 1:
            raise ArglinkError(f"the threshold is a probability, from 0 to 1, and not {self.threshold}")
        for role in self.roles:
            if not re.fullmatch(r"arg[0-9]|(?!arg[^u])[a-z][a-z -]+", role):
                raise ArglinkError(f"the role {role!r:.40} is not like arg0, nor a name like agent")

    def keeps(self, link: "Link") -> bool:
        return (self.all or link.filler is not None) and self.selects(link.predicate.text, link)

    def selects(self, predicate: str, role: Any) -> bool:
        """Whether a role, of a link or of a table, is among those asked for."""
        words = (predicate.lower(), role.roleset, role.roleset.rpartition(".")[0])
        names = (role.role, role.role_name, role.element)
        return (not self.predicates or any(word in self.predicates for word in words)) and (
            not self.roles or any(name in self.roles for name in names)
        )


def lower_names(names: str | Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted({name.lower() for name in ([names] if isinstance(names, str) else names)}))
