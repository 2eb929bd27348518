"""Native MS-AMR: an XML file that names a document's AMR graphs and joins their nodes into chains."""

import re
from collections.abc import Mapping
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

from defusedxml import minidom

from ..errors import ArglinkError
from ..files import read_bytes, read_xml, replacing
from ..formats.isrl import speaker_name


class Node(NamedTuple):
    """A node of a graph: the id of its sentence, and its variable."""

    sentence: str
    variable: str


class Slot(NamedTuple):
    """A role of a node, such as `ARG1`."""

    parent: Node
    argument: str


class Chain(NamedTuple):
    mentions: tuple[Node, ...]
    implicit: tuple[Slot, ...]


class Annotation(NamedTuple):
    path: Path
    speakers: dict[str, str]
    """By sentence id, in the order of the document; empty where unknown."""
    chains: tuple[Chain, ...]
    concepts: dict[Node, str]
    """Of the nodes that the chains name."""


def read_annotation(path: Path) -> Annotation:
    root = read_xml(path)
    if root.tag != "document":
        raise ArglinkError(f"{path}: the root element is <{root.tag}>, not MS-AMR's <document>")
    speakers = _speakers(root, path)
    chains, concepts = [], {}
    for number, chain in enumerate(root.iter("identchain"), 1):
        place = f"{path}: chain {chain.get('relationid') or number}"
        mentions, implicit = [], []
        for member in chain:
            if member.tag not in ("mention", "implicitrole"):
                raise ArglinkError(f"{place}: holds <{member.tag}>, not <mention> or <implicitrole>")
            prefix = "" if member.tag == "mention" else "parent"
            node = Node(_attribute(member, "id", place), _attribute(member, f"{prefix}variable", place))
            if node.sentence not in speakers:
                raise ArglinkError(f"{place}: names the sentence {node.sentence}, which <sentences> lacks")
            concepts[node] = member.get(f"{prefix}concept", "").strip()
            if member.tag == "mention":
                mentions.append(node)
            else:
                implicit.append(Slot(node, _attribute(member, "argument", place).upper()))
        chains.append(Chain(tuple(mentions), tuple(implicit)))
    return Annotation(path, speakers, tuple(chains), concepts)


def write_implicit_roles(
    source: Path, path: Path, links: Mapping[Slot, Node], concepts: Mapping[Node, str]
) -> None:
    """Copy `source`, with these links in place of its `<implicitrole>`s. `concepts` covers their nodes.

    A link joins its filler's chain. A filler that is in none starts one, and a singleton that gains a
    member moves to `<identity>`. A chain of implicit roles alone goes. The rest stays,
    comments and the doctype too, hence a DOM.
    """
    annotation = read_annotation(source)
    dom = minidom.parseString(read_bytes(source))
    for old in dom.getElementsByTagName("implicitrole"):
        _remove(old)
    elements = dom.getElementsByTagName("identchain")
    chain_of: dict[Node, Any] = {}
    for chain, element in zip(annotation.chains, elements):
        chain_of |= {node: element for node in chain.mentions if node not in chain_of}
    taken = {element.getAttribute("relationid") for element in dom.getElementsByTagName("*")}
    names = (name for number in count() if (name := f"rel-{number}") not in taken)
    for (parent, argument), filler in links.items():
        identity = _child(_child(dom.documentElement, "relations"), "identity")
        if filler not in chain_of:
            chain_of[filler] = new = _add(identity, "identchain", relationid=next(names))
            _add(new, "mention", concept=concepts[filler], id=filler.sentence, variable=filler.variable)
        elif chain_of[filler].parentNode.tagName == "singletons":
            _append(identity, _remove(chain_of[filler]))
        _add(
            chain_of[filler],
            "implicitrole",
            argument=argument,
            id=parent.sentence,
            parentconcept=concepts[parent],
            parentvariable=parent.variable,
        )
    for chain, element in zip(annotation.chains, elements):
        if not chain.mentions:
            _remove_chain(dom, element)
    with replacing(path) as scratch:
        scratch.write_bytes(dom.toxml("UTF-8") + b"\n")


def _remove_chain(dom: Any, chain: Any) -> None:
    """With its places in bridging relations, and a relation that this leaves with one side only."""
    name = _remove(chain).getAttribute("relationid")
    for bridging in dom.getElementsByTagName("bridging"):
        for member in bridging.getElementsByTagName("*"):
            if name and member.getAttribute("id") == name:
                relation = member.parentNode
                _remove(member)
                sides = {side.tagName for side in relation.getElementsByTagName("*")}
                if len(sides) < 2 and relation.parentNode is bridging:
                    _remove(relation)


def _speakers(root: Element, path: Path) -> dict[str, str]:
    rows = {}
    for number, amr in enumerate(root.iterfind("sentences/amr"), 1):
        place = f"{path}: sentence {number}"
        id, order = _attribute(amr, "id", place), _attribute(amr, "order", place)
        if not re.fullmatch(r"[0-9]{1,9}", order):
            raise ArglinkError(f"{place}: needs a whole number, not order={order!r:.60}")
        if id in rows:
            raise ArglinkError(f"{place}: {id} is listed twice")
        rows[id] = int(order), speaker_name(amr.get("speaker"))
    if not rows:
        raise ArglinkError(f"{path}: has no <amr> elements in <sentences>")
    return {id: rows[id][1] for id in sorted(rows, key=lambda id: rows[id][0])}


def _attribute(element: Element, name: str, place: str) -> str:
    if value := element.get(name, "").strip():
        return value
    raise ArglinkError(f"{place}: <{element.tag}> needs the attribute {name}")


def _child(parent: Any, tag: str) -> Any:
    return next((child for child in parent.childNodes if child.nodeName == tag), None) or _add(parent, tag)


def _add(parent: Any, tag: str, **attributes: str) -> Any:
    element = parent.ownerDocument.createElement(tag)
    for name, value in attributes.items():
        element.setAttribute(name, value)
    _append(parent, element)
    return element


def _append(parent: Any, element: Any) -> None:
    """Make an element the last child, on a line of its own."""
    margin = parent.previousSibling.data if _is_space(parent.previousSibling) else "\n"
    if not _is_space(parent.lastChild):
        parent.appendChild(parent.ownerDocument.createTextNode(margin))
    parent.insertBefore(parent.ownerDocument.createTextNode(margin + "  "), parent.lastChild)
    parent.insertBefore(element, parent.lastChild)


def _remove(element: Any) -> Any:
    if _is_space(element.previousSibling):
        element.parentNode.removeChild(element.previousSibling)
    return element.parentNode.removeChild(element)


def _is_space(node: Any) -> bool:
    return node is not None and node.nodeType == node.TEXT_NODE and node.data.isspace()
