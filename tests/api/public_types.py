"""What a user's type checker sees. `make lint` gives this file to mypy; it is never run."""

from collections.abc import Sequence
from typing import assert_type

import pandas as pd

import arglink


class Nearness:
    name = "nearness"

    def score(self, discourse: arglink.Discourse, gaps: Sequence[arglink.Gap]) -> list[list[int]]:
        return [[-abs(found.mention.head - gap.token) for found in gap.candidates] for gap in gaps]


assert_type(arglink.load(), arglink.Model)
assert_type(arglink.load("recency"), arglink.Linker)
assert_type(arglink.train("corpus", submodels=[Nearness()]), arglink.Model)
assert_type(arglink.load().link("text"), list[arglink.Link])
assert_type(arglink.load().read("text"), arglink.Document)
assert_type(arglink.score_table("corpus"), pd.DataFrame)
assert_type(arglink.evaluate("gold", "predicted").f1, float)
assert_type(arglink.link_files("texts", "out").done, int)

# mypy reports each of these comments if it is not needed.
arglink.load(modle="default")  # type: ignore[call-overload]
arglink.lood()  # type: ignore[attr-defined]
