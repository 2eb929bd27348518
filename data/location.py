"""Finding a corpus in the data folder."""

from pathlib import Path

from .errors import ArglinkError


def locate(data: Path, name: str) -> Path:
    folder = data / name
    if not folder.is_dir():
        raise ArglinkError(f"{folder} does not exist; get it with `arglink data fetch {name}`")
    return folder
