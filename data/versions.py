"""The check that every reader of a stored format makes."""

from pathlib import Path

from .errors import ArglinkError


def check_format(header: object, newest: int, place: str | Path, *, remedy: str = "") -> int:
    """Refuse stored content that this version of arglink cannot read.

    Args:
        header: Parsed JSON, which must be an object with a whole number under "format".
        newest: The highest version that the reader knows.
        place: The file or record, for the message.
        remedy: What the user can do about damage.

    Returns:
        The version that the content has.
    """
    found = header.get("format") if isinstance(header, dict) else None
    if type(found) is not int or found < 0:
        advice = f"; {remedy}" if remedy else ""
        raise ArglinkError(f'{place} is damaged: it has no version number under "format"{advice}')
    if found > newest:
        raise ArglinkError(f"{place} has format {found}, which needs a newer arglink")
    return found
