"""Deixis: is this the speaker or the addressee, and would they suit the role?"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy.special import expit

from .discourse import Discourse
from .gap import Gap
from .selectional_preference import SelectionalPreference

PRONOUNS = ("I", "we", "you")


class Deixis:
    """Selectional preference summed over an entity's first- and second-person pronouns; else 0.

    It has no weights of its own. Each pronoun counts once, and only if one of the two people who are
    talking at the gap said it. Preferences are squashed to lie between 0 and 1, so that 0 is the least.
    """

    name = "deixis"

    def __init__(self, preference: SelectionalPreference) -> None:
        self.preference = preference

    @classmethod
    def load(cls, folder: Path, name: str = "", device: str = "cpu") -> "Deixis":
        return cls(SelectionalPreference.load(folder, name, device))

    def score(self, discourse: Discourse, gaps: Sequence[Gap]) -> list[np.ndarray]:
        roles = [(gap.role.roleset, gap.role.name) for gap in gaps]
        role_vectors, word_vectors = self.preference.embed(
            roles, PRONOUNS, discourse.lexicon, discourse.encoder
        )
        scores = []
        for gap, row in zip(gaps, expit(2 * role_vectors @ word_vectors.T)):
            suits = dict(zip(PRONOUNS, row))
            pronouns = (discourse.participant(found.entity, gap) for found in gap.candidates)
            scores.append(np.array([sum(suits[pronoun] for pronoun in used) for used in pronouns], float))
        return scores
