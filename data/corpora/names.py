"""The labelled corpora that arglink knows by name, and what is special about each."""

OPEN = "openroles"
"""arglink's own corpus. A combiner that was fitted to it gives its terms and threshold to new text."""
STAND_IN = "nombank-open"
"""The part of openroles that has Beyond NomBank's ten nouns."""
MODEL_LABELLED = (OPEN, STAND_IN)
"""Every other corpus is taken to be labelled by people."""
PEOPLES = ("semeval", "msamr", "nombank")
"""The published corpora, which people labelled."""
STAND_INS = {"nombank": STAND_IN}
"""A corpus whose text needs a licence has the terms and threshold of its stand-in, unless it was trained on."""
OWN_HABITS = {name: name for name in PEOPLES} | {stand_in: name for name, stand_in in STAND_INS.items()}
"""Corpora that label by rules of their own, with the name that pretrained referential status knows each by."""
NAMELESS = {"msamr"}
"""Corpora whose gold chains leave out names. There an entity answers by its name only if it has no other mention."""
WITHOUT_TEXT = {"msamr", "nombank"}
"""Corpora whose labels were learned without their text. Only a name can tell their documents."""
