"""The one exception that arglink raises for a cause that the user can mend."""


class ArglinkError(Exception):
    """Bad input, missing data or a damaged model. The message is one line that names the cause."""
