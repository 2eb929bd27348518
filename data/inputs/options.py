"""How to read users' files. Every command that takes documents has these options."""

from dataclasses import dataclass

from ..errors import ArglinkError

SUFFIXES = {
    ".txt": "text", ".md": "markdown", ".markdown": "markdown", ".jsonl": "jsonl", ".ndjson": "jsonl",
    ".conllu": "conllu", ".csv": "csv", ".tsv": "tsv",
}  # fmt: skip
INPUT_FORMATS = tuple(dict.fromkeys(SUFFIXES.values()))


@dataclass(frozen=True)
class InputOptions:
    input_format: str | None = None
    """Overrules the files' suffixes."""
    text_column: str = ""
    """The column, or the field of JSON Lines, that holds the text, if it is not `text`."""
    id_column: str = ""
    """The one that holds the id, if it is not `id`."""
    transcript: bool = False
    """`NAME:` at the start of a line names the speaker of what follows."""

    def __post_init__(self) -> None:
        if self.input_format not in (None, *INPUT_FORMATS):
            raise ArglinkError(
                f"the input format is one of {', '.join(INPUT_FORMATS)}, and not {self.input_format!r}"
            )
