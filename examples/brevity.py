"""A plug-in: arglink train CORPUS --plugin brevity.py --warm-start --out my-model"""

from collections.abc import Sequence
from typing import Any

import arglink


class Brevity:
    """Are short phrases likelier fillers than long ones?"""

    name = "brevity"

    def score(self, discourse: arglink.Discourse, gaps: Sequence[arglink.Gap]) -> list[list[float]]:
        return [[1 / (found.mention.end - found.mention.start) for found in gap.candidates] for gap in gaps]


def by_mood(role: Any) -> str:
    return f"imperative {role.role_class}" if role.mood == "Imp" else role.construction


SUBMODELS = [Brevity()]
TAXONOMY = by_mood
