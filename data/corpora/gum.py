"""GUM: syntax, speakers, and coreference with singletons."""

import re
from collections.abc import Iterator
from pathlib import Path

from ..document import Document
from ..files import read_text
from ..formats.conllu import read_conllu
from ..location import locate


def read_gum(data: Path, split: str) -> Iterator[Document]:
    """The documents of `train`, `dev` or `test`. Those from Reddit have no text, and are not in `dep`."""
    folder = locate(data, "gum")
    section = read_text(folder / "splits.md").split(f"## {split}\n")[1].split("##")[0]
    for name in re.findall(r"\* (GUM_\S+)", section):
        if "_reddit_" not in name:
            yield from read_conllu(folder / "dep" / f"{name}.conllu")
