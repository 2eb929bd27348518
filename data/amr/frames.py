"""The roles of AMR's own frames, numbered from 91, which PropBank's release does not have."""

from ..lexicon import Lexicon

NUMBERS = {
    "have_degree": "123456", "have_quant": "123456", "have_org_role": "0123", "have_rel_role": "01234",
    "have_ord": "123", "include": "123", "rate_entity": "1234", "request_confirmation": "012",
    "request_response": "012", "hyperlink": "123", "street_address": "123456",
}  # fmt: skip
REIFIED = "12"
"""Most of the others stand for a relation, as `have-purpose-91` does for `:purpose`, and have just its two ends."""
GUESSED = "012"
"""For an ordinary frame that PropBank lacks."""


def frame_roles(roleset: str, lexicon: Lexicon) -> list[str]:
    name, _, sense = roleset.rpartition(".")
    numbers = NUMBERS.get(name, REIFIED) if sense == "91" else GUESSED
    return lexicon.roles(roleset) or [f"arg{number}" for number in numbers]
