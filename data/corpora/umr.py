"""UMR's English graphs, for the concepts that fill each role."""

import logging
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import penman

from ..files import read_text
from ..formats.frames import roleset_key
from ..location import locate

log = logging.getLogger("arglink")


class Graphs(NamedTuple):
    id: str
    text: str
    fillers: list[tuple[str, str, str]]
    """Roleset, role and the concept that fills it."""


def read_umr(data: Path) -> Iterator[Graphs]:
    """Each document that has text. Graphs that are not well formed are counted in one warning."""
    broken = 0
    for path in sorted((locate(data, "umr-english") / "umr_data").glob("*.umr")):
        content = read_text(path)
        fillers: list[tuple[str, str, str]] = []
        for words, graph in re.findall(
            r"^Words:(.*)\n(?:.*\n)*?# sentence level graph:\s*([^#]*)", content, re.M
        ):
            try:
                fillers += _fillers(penman.parse(graph)) if words.strip() else []
            except penman.DecodeError:
                broken += 1
        if fillers:
            yield Graphs(path.stem, " ".join(re.findall(r"^Words:(.*)", content, re.M)), fillers)
    if broken:
        log.warning("umr-english: left out %d graphs that are not well formed", broken)


def _fillers(tree: penman.Tree) -> Iterator[tuple[str, str, str]]:
    concepts = {variable: str(dict(branches).get("/", "")) for variable, branches in tree.nodes()}
    for variable, branches in tree.nodes():
        for edge, target in branches:
            match = re.fullmatch(r":(ARG\d)(-of)?", edge)
            ends = [concepts[variable], concepts.get(target[0] if isinstance(target, tuple) else target, "")]
            predicate, filler = reversed(ends) if match and match[2] else ends
            if match and filler and re.search(r"-[0-8]\d$", predicate):
                yield roleset_key(f"{predicate[:-3]}.{predicate[-2:]}"), match[1].lower(), filler
