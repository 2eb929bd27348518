"""PropBank's lexicon, for work that needs no model."""

from functools import cache

from ..data.lexicon import Lexicon
from ..ensemble.parts import Parts


@cache
def shipped_lexicon() -> Lexicon:
    return Lexicon.load(Parts().folder)
