"""One warning for the rolesets, or the roles, that an input or option names and PropBank lacks."""

import difflib
import logging
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache

from ..data.document import Document
from ..data.formats.item import Item, Text
from ..data.lexicon import Lexicon
from .parts import Parts

log = logging.getLogger("arglink")
SHOWN = 3


@cache
def shipped_lexicon() -> Lexicon:
    """PropBank's lexicon, for work that needs no model."""
    return Lexicon.load(Parts().folder)


def noting_rolesets(items: Iterable[Item], named: Iterable[str] = ()) -> Iterator[Item]:
    """The items, and after the last the warning. `named` are further rolesets, such as those of an option."""
    counts = Counter(named)
    for item in items:
        if isinstance(item.content, Document):
            counts.update(role.roleset for role in item.content.roles or () if role.name)
        elif isinstance(item.content, Text):
            counts.update(target.roleset for target in item.content.targets or () for _ in target.roles)
        yield item
    warn_of_rolesets(counts)


def warn_of_rolesets(counts: Counter[str]) -> None:
    """A role of such a roleset is resolved by its number alone."""
    if not any(counts):
        return
    lexicon = shipped_lexicon()
    if unknown := [name for name, _ in counts.most_common() if name and not lexicon.knows(name)]:
        log.warning(
            "PropBank lacks %d of the rolesets named, in %d places, so their roles go by number alone: %s",
            len(unknown), sum(counts[name] for name in unknown),
            ", ".join(map(lexicon.with_nearest, unknown[:SHOWN])) + ", …" * (len(unknown) > SHOWN),
        )  # fmt: skip


def warn_of_roles(names: Iterable[str]) -> None:
    """Of the names given to `--role`, those that can match nothing."""
    if not (worded := [name for name in names if not re.fullmatch("arg[0-9]", name)]):
        return
    lexicon = shipped_lexicon()
    roles = [(roleset, role) for roleset in lexicon.rolesets for role in lexicon.roles(roleset)]
    known = {lexicon.name(*role) for role in roles} | {
        element.rpartition(".")[2].replace("_", " ")
        for role in roles
        for element in lexicon.slot(*role).framenet[:1]
    }
    for name in worded:
        if name not in known:
            near = difflib.get_close_matches(name, sorted(known), 1)
            log.warning("no role is named %r%s", name, f"; the nearest is {near[0]!r}" if near else "")
