"""Keeping a spreadsheet from running the text of a CSV cell as a formula."""

import re

GUARDED = re.compile(r"\s*[-=+@＝＋－＠]|[\t\r\n']")
"""How a cell starts that a spreadsheet would run. An apostrophe is guarded too, so that the guard can be undone."""


def guard(cell: object) -> object:
    """The cell, behind an apostrophe if it is text that needs one."""
    return f"'{cell}" if isinstance(cell, str) and GUARDED.match(cell) else cell


def unguard(cell: str) -> str:
    """The text that `guard` was given."""
    return cell[1:] if cell.startswith("'") and GUARDED.match(cell, 1) else cell
