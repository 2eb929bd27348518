"""What every pretraining command shares: corpora cleared of benchmark text, and cached encoder output."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from safetensors.torch import load_file, save_file
from torch import Tensor

from ..data.corpora.ewt import read_ewt
from ..data.corpora.gum import read_gum
from ..data.corpora.litbank import read_litbank
from ..data.document import Document
from ..data.files import cache_folder, digest, replacing
from ..data.overlap import Benchmarks
from . import encoder

READERS = {"ewt": read_ewt, "gum": read_gum, "litbank": read_litbank}


@dataclass(frozen=True)
class Workbench:
    data: Path
    parts: Path
    """The folder that trained parts are written to, and that later parts read earlier ones from."""
    seed: int = 0
    device: str = "cpu"

    @cached_property
    def benchmarks(self) -> Benchmarks:
        return Benchmarks.read(self.data)

    @property
    def encoder(self) -> encoder.Encoder:
        return encoder.load_encoder(self.device)

    def documents(self, corpus: str, split: str) -> list[Document]:
        """A split of `ewt`, `gum` or `litbank`. Test splits only measure, so they stay whole."""
        documents = READERS[corpus](self.data, split)
        if split == "test":
            return list(documents)
        return list(self.benchmarks.exclude(documents, lambda document: document.text, f"{corpus} {split}"))

    def vectors(self, document: Document) -> Tensor:
        settings = encoder.REVISION, encoder.POOLED_LAYERS, encoder.WINDOW, encoder.BEFORE, encoder.AFTER
        path = cache_folder() / "vectors" / f"{digest(settings, document.words)}.safetensors"
        if not path.exists():
            with replacing(path) as scratch:
                save_file({"vectors": self.encoder.vectors(document.words)}, scratch)
        return load_file(path)["vectors"]
