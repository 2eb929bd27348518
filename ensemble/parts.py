"""A folder of pretrained parts, and the names of their contents."""

import shutil
from collections.abc import Iterable
from pathlib import Path

from ..data import lexicon
from ..data.errors import ArglinkError
from ..data.files import digest, read_bytes, replacing

SHIPPED = Path(__file__).parent / "shipped"
ANNOTATION = ("lexicon", "syntax", "roles", "coreference")
MODEL1 = ("selectional_preference", "narrative", "deixis", "referentiality", "salience", "referential_status")
SUBMODELS = (*MODEL1, "cloze")
MODELS = {"default": SUBMODELS, "model1": MODEL1}


class Parts:
    def __init__(self, folder: Path = SHIPPED / "parts") -> None:
        self.folder = folder
        self._digests: dict[str, str] = {}

    def file(self, name: str) -> Path:
        """Deixis has no weights of its own: it reads those of selectional preference."""
        if name not in (*ANNOTATION, *SUBMODELS):
            raise ArglinkError(
                f"there is no part named {name!r}; there are {', '.join(ANNOTATION + SUBMODELS)}"
            )
        stem = "selectional_preference" if name == "deixis" else name
        return self.folder / (lexicon.FILE if name == "lexicon" else f"{stem}.safetensors")

    def digest(self, *names: str) -> str:
        for name in names:
            if name not in self._digests:
                self._digests[name] = digest(read_bytes(self.file(name)))
        return digest(*(self._digests[name] for name in names))

    def copy(self, names: Iterable[str], folder: Path) -> None:
        for source in dict.fromkeys(map(self.file, names)):
            with replacing(folder / source.name) as scratch:
                shutil.copyfile(source, scratch)
