"""How each role is marked when it is said: by which preposition, or by none."""

from ...data.lexicon import Lexicon

PREPOSITIONS = {
    "about", "across", "after", "against", "along", "among", "around", "as", "at", "between", "by", "for",
    "from", "in", "into", "of", "off", "on", "onto", "over", "through", "to", "toward", "towards", "under",
    "upon", "with",
}  # fmt: skip
SUBJECT, OBJECT = "subject", "object"


def marking_keys(roleset: str, role: str, verbal: bool, lexicon: Lexicon) -> list[str]:
    """From the general to the specific."""
    slot = lexicon.slot(roleset, role)
    return [
        f"{verbal:d} {key}"
        for key in (
            role,
            f"{role} {slot.tag}",
            f"{role} {slot.tag} {slot.verbnet}",
            f"{role} {lexicon.key(roleset)}",
        )
    ]


def marking(table: dict[str, str], roleset: str, role: str, verbal: bool, lexicon: Lexicon) -> str:
    """A preposition or, for a verb, `SUBJECT` or `OBJECT`."""
    return next(
        (table[key] for key in reversed(marking_keys(roleset, role, verbal, lexicon)) if key in table), "of"
    )
