"""The preposition that each role has when it is said, which tells the cloze where to put its mask."""

from ..annotate.part import Part
from .discourse import Discourse
from .features.prepositions import marking
from .features.realisation import Edit, realise
from .gap import Gap


class Markings(Part):
    """It has no weights, only the table `settings["markings"]`."""

    name = "markings"

    def edits(
        self, discourse: Discourse, gap: Gap, absent: frozenset[int] = frozenset()
    ) -> tuple[Edit, Edit]:
        verbal = discourse.document.parse[gap.token].tag in ("VERB", "AUX")
        mark = marking(self.settings["markings"], gap.role.roleset, gap.role.name, verbal, discourse.lexicon)
        return realise(discourse.document, gap, mark, absent)
