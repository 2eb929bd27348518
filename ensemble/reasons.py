"""Why a role is left unlinked, in words."""

UNLIKELY = 0.85
"""A role that is this likely to have no link is unlikely to be recoverable."""
BY_LABEL = {
    "L": "such a role often has a filler, but no candidate fits",
    "S": "the clause probably states it after all",
    "X": "the word is probably no predicate here, or has another sense",
    "G": "probably generic, meaning anyone or anything",
    "E": "probably existential, so the reader need not know what fills it",
    "U": "probably one particular thing that the text never mentions",
    "N": "this use probably has no such participant",
}
"""By the likeliest label of docs/labelling-guide.md, which a tuned model has."""
BY_INTERPRETATION = {
    "DNI": "probably one particular thing (DNI), but no candidate fits",
    "INI": "probably indefinite (INI), so the reader need not know what fills it",
    "CNI": "probably left out by the construction (CNI), and no candidate fits",
}
TAKEN = "the best one fills another role of this predicate"


def why_unlinked(candidates: int, no_link: float, label: str | None, interpretation: str | None) -> str:
    """The verdict and, after a colon, its likeliest cause if the model knows one."""
    if not candidates:
        return "the text has no candidate"
    if no_link <= UNLIKELY:
        return "no candidate is likely enough"
    cause = BY_LABEL.get(label or "") or BY_INTERPRETATION.get(interpretation or "")
    return "unlikely to be recoverable" + (f": {cause}" if cause else "")
