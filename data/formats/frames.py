"""PropBank's frame files: rolesets, and the annotated examples that come with them."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element

from ..files import read_xml
from ..location import locate


class Example(NamedTuple):
    roleset: str
    words: tuple[str, ...]
    predicate: int
    arguments: tuple[tuple[str, range], ...]


def roleset_key(roleset: str) -> str:
    """A roleset's name in one spelling: PropBank has `have-org-role.91` for the corpora's `have_org_role.91`."""
    return roleset.replace("-", "_")


def read_rolesets(data: Path) -> Iterator[tuple[str, str, Element]]:
    """The file's stem, the key and the element of each roleset."""
    for path in sorted((locate(data, "propbank-frames") / "frames").glob("*.xml")):
        for roleset in read_xml(path).iter("roleset"):
            yield path.stem, roleset_key(roleset.get("id", "")), roleset


def read_examples(data: Path) -> Iterator[Example]:
    """The examples, with those numbered arguments whose offsets agree with their text."""
    for _, key, roleset in read_rolesets(data):
        for example in roleset.iter("example"):
            words, relation = tuple(example.findtext("text", "").split()), example.find("propbank/rel")
            places = relation.get("relloc", "").split() if relation is not None else []
            if not places or not places[0].isdigit() or int(places[0]) >= len(words):
                continue
            arguments = []
            for argument in example.iterfind("propbank/arg"):
                name, start, end = (argument.get(field, "") for field in ("type", "start", "end"))
                if name[3:].isdigit() and start.isdigit() and end.isdigit():
                    text = tuple((argument.text or "").split())
                    if text and words[int(start) : int(end) + 1] == text:
                        arguments.append((name.lower(), range(int(start), int(end) + 1)))
            yield Example(key, words, int(places[0]), tuple(arguments))
