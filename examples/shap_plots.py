"""shap's own plots, a contrast and the evidence behind one decision: python shap_plots.py [TEXT_FILE]"""

import sys
from pathlib import Path

import shap
from matplotlib import pyplot

import arglink

file = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parent / "story.txt"
found = arglink.explain(file.read_text(encoding="utf-8"))
surest = int(found.decisions["probability"].argmax())
print(found.candidates(surest)[["predicate", "role_name", "filler", "probability"]].head())
print(found.evidence(surest))

shap.plots.beeswarm(found.shap("score"), show=False)
arglink.export(pyplot.gcf(), "beeswarm.png")
pyplot.close()

shap.plots.waterfall(found.contrast(surest, 1, 2), show=False)  # why the first candidate, and not the second?
arglink.export(pyplot.gcf(), "waterfall.png")
pyplot.close()
