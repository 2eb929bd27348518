"""Labelling implicit roles: sheets, answers, stand-off labels, and the corpora made from them."""
