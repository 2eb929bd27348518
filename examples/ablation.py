"""Leave each submodel out, then the construction weights: python ablation.py [CORPUS ...]"""

import sys
from pathlib import Path

import arglink

corpora = sys.argv[1:] or [Path(__file__).parent / "corpus/data/train/tales"]
with arglink.show_progress():
    table = arglink.ablate(corpora, presets=["leave-one-out", "no-construction-weights"], folds=3)

losses = table.query("measure == 'log loss'")
print(
    losses[["variant", "method", "difference", "difference_low", "difference_high", "q"]].to_string(
        index=False
    )
)
arglink.export(table, "ablation.csv")
arglink.export(arglink.plot(table), "ablation.svg")
