"""Your own constructions, and a contrast between two of them: python own_taxonomy.py [CORPUS ...]"""

import sys
from pathlib import Path
from typing import Any

import arglink


def taxonomy(role: Any) -> str:
    """`role` has the columns of the score table that describe a role: context, role_class, roleset, tag…"""
    return "nominal" if role.context == "nominal" else "other"


corpora = sys.argv[1:] or [Path(__file__).parent / "corpus/data/train/tales"]
weights = arglink.weights(corpora, constructions=taxonomy, resamples=20)
contrasts = weights.contrasts("nominal", "other")
print(contrasts.to_string(index=False))
print(weights.controls[["variant", "setting", "measure", "value", "difference", "p"]].to_string(index=False))

arglink.export(contrasts, "contrasts.tex")
arglink.export(arglink.plot(contrasts), "contrasts.pdf")
