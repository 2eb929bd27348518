"""Cui and Hershcovich's refinement of UCCA's implicit participants into six types."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element

from ..files import read_json, read_xml
from ..location import locate

TYPES = ("Deictic", "Generic", "Genre-based", "Type-identifiable", "Arbitrary", "Iterated")
"""The corpus writes the last two as `Arbitrary/Nonspecific` and `Iterated/repeated/set`."""
SPLIT = Path(__file__).with_name("ucca_split.json")
"""The reviews of train, dev and test. The makers' repository has no such lists."""


class Passage(NamedTuple):
    id: str
    words: list[str]
    participants: list[tuple[int, str]]
    """For each implicit participant, the token of its scene's predicate and its type."""


def read_ucca(data: Path, split: str) -> Iterator[Passage]:
    folder = locate(data, "ucca-refined-implicit-ewt")
    for review in read_json(SPLIT)[split]:
        for path in sorted((folder / "xml").glob(f"{review}-*.xml")):
            nodes = {node.attrib["ID"]: node for node in read_xml(path).iter("node")}
            words = [
                item.attrib["text"] for node in nodes.values() for item in node.iterfind("attributes[@text]")
            ]
            participants = []
            for scene in nodes.values():
                token = _main_token(scene, nodes)
                for category in scene.iterfind("edge/category[@layer_name='Implicit refinement']"):
                    if token is not None:
                        participants.append((token, category.attrib["tag"].split("/")[0]))
            yield Passage(path.stem, words, participants)


def _main_token(node: Element, nodes: dict[str, Element]) -> int | None:
    """The word reached by following process, state and centre edges down. An implicit predicate has none."""
    if node.attrib["ID"].startswith("0."):
        return int(node.attrib["ID"][2:]) - 1
    for kind in ("P", "S", "C", "Terminal"):
        edge = node.find(f"edge[@type='{kind}']")
        if edge is not None:
            return _main_token(nodes[edge.attrib["toID"]], nodes)
    return None
