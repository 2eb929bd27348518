"""A folder of trained parts, and the names of their contents."""

import shutil
from collections.abc import Iterable
from pathlib import Path

from ..data import lexicon
from ..data.errors import ArglinkError
from ..data.files import digest, read_bytes, replacing
from ..submodels.catalogue import MODEL1, SELECTION, TUNED, TUNED_LARGE, Design

SHIPPED = Path(__file__).parent / "shipped"
ANNOTATION = ("lexicon", "syntax", "roles", "coreference")
MODELS = {
    "default": (TUNED, tuple(TUNED.submodels)),
    "large": (TUNED_LARGE, tuple(TUNED_LARGE.submodels)),
    "model1": (TUNED, MODEL1),
}
"""The shipped models, each with its design and its submodels."""


def part_file(folder: Path, part: str) -> Path:
    return folder / (lexicon.FILE if part == "lexicon" else f"{part}.safetensors")


class Parts:
    """The parts that a model of one design reads. Each layer of annotation and each submodel has one or more files."""

    def __init__(self, folder: Path = SHIPPED / "parts", design: Design | None = None) -> None:
        self.folder, self.design = folder, design or Design()
        self._stems: dict[str, tuple[str, ...]] = {name: (name,) for name in ANNOTATION} | (
            {"candidates": SELECTION} if self.design.tuned else {}
        )
        self.annotation = tuple(self._stems)
        """The names of all that comes before the submodels."""
        self._stems |= {name: entry.parts for name, entry in self.design.submodels.items()}
        self._digests: dict[Path, str] = {}

    def files(self, *names: str) -> list[Path]:
        for name in set(names) - set(self._stems):
            raise ArglinkError(f"there is no part named {name!r}; there are {', '.join(self._stems)}")
        return [part_file(self.folder, stem) for name in names for stem in self._stems[name]]

    def file(self, name: str) -> Path:
        return self.files(name)[0]

    def digest(self, *names: str) -> str:
        for file in set(self.files(*names)) - set(self._digests):
            self._digests[file] = digest(read_bytes(file))
        return digest(*(self._digests[file] for file in self.files(*names)))

    def copy(self, names: Iterable[str], folder: Path) -> None:
        for source in dict.fromkeys(self.files(*names)):
            with replacing(folder / source.name) as scratch:
                shutil.copyfile(source, scratch)
