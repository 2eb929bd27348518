"""The labelled corpora that the shipped models learn from."""

from pathlib import Path

from ..location import locate
from .names import OPEN


def people_corpora(data: Path) -> list[Path]:
    """The training splits that have both text and people's labels."""
    isrl, msamr = locate(data, "isrl") / "data", locate(data, "msamr-open") / "data"
    return [isrl / "train" / "semeval", msamr / "train" / "msamr", msamr / "validation" / "msamr"]


def open_corpus(data: Path, split: str, name: str = OPEN) -> Path:
    """A split of the model-labelled corpus, or of its stand-in for Beyond NomBank."""
    return locate(data, OPEN) / "data" / split / name
