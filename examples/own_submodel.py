"""Your own submodel in the weights, in SHAP and in an ablation: python own_submodel.py [CORPUS ...]"""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import arglink


class Brevity:
    """Are short phrases likelier fillers than long ones?"""

    name = "brevity"

    def score(self, discourse: Any, gaps: Sequence[Any]) -> list[list[float]]:
        """A number for each candidate of each gap. `discourse.document` has the words, parse and entities."""
        return [[1 / (found.mention.end - found.mention.start) for found in gap.candidates] for gap in gaps]


corpora = sys.argv[1:] or [Path(__file__).parent / "corpus/data/train/tales"]
model = arglink.train(corpora, submodels=[Brevity()])
table = arglink.score_table(corpora, model)

weights = arglink.weights(table, resamples=20, controls=False)
print(weights.table.query("submodel == 'brevity'").to_string(index=False))

summary = arglink.explain(corpus=table, model=model).summary("corpus")
print(summary.to_string(index=False))

ablation = arglink.ablate(table, subsets=[arglink.load().combiner.submodels])
print(
    ablation[["variant", "method", "setting", "measure", "value", "difference", "p"]].to_string(index=False)
)
