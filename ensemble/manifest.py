"""Reading the manifest of a model folder."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ..data.errors import ArglinkError
from ..data.files import read_json
from ..data.versions import check_format
from ..submodels.catalogue import Design
from .parts import Parts

FORMAT = 2
FILE = "model.json"


@contextmanager
def manifest(folder: Path) -> Iterator[tuple[dict[str, Any], Parts]]:
    """A model folder's manifest, and its parts, checked. A fault in reading the content is reported as damage."""
    path = folder / FILE
    content = read_json(path)
    try:
        check_format(content, FORMAT, path)
        design = Design.from_json(content["design"]) if content["format"] > 1 else Design()
        parts = Parts(folder / content["parts_folder"], design)
        for name, expected in content["parts"].items():
            if parts.digest(name) != expected:
                files = " or ".join(map(str, parts.files(name)))
                raise ArglinkError(f"{files} is damaged or replaced: the model was trained with another")
        yield content, parts
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise ArglinkError(f"{path} is damaged: {type(error).__name__}: {error}") from error


def holds_baseline(folder: Path) -> bool:
    content = read_json(folder / FILE)
    return isinstance(content, dict) and "baseline" in content
