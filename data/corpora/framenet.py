"""FrameNet: the roles that it marks as not instantiated, in full texts and in each lexical unit's exemplars."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element

from ..files import read_bytes, read_xml
from ..location import locate
from ..progress import track

FN = "{http://framenet.icsi.berkeley.edu}"
INTERPRETATIONS = ("DNI", "INI", "CNI")


class NullInstantiation(NamedTuple):
    sentence: int
    character: int
    """Where the predicate starts in its sentence."""
    unit: str
    """The lemma and its part of speech, such as `give_up.v`."""
    element: str
    """`frame.element` in lower case, as the lexicon writes it."""
    interpretation: str


class FramenetText(NamedTuple):
    id: str
    sentences: list[str]
    omissions: list[NullInstantiation]


def read_framenet(data: Path) -> Iterator[FramenetText]:
    for path in sorted((locate(data, "framenet-1.7") / "fulltext").glob("*.xml")):
        text = FramenetText(path.stem, [], [])
        for number, sentence in enumerate(read_xml(path).iter(f"{FN}sentence")):
            text.sentences.append(sentence.findtext(f"{FN}text", ""))
            for labels in sentence.iterfind(f"{FN}annotationSet[@frameName]"):
                text.omissions.extend(
                    _omissions(labels, number, labels.attrib["frameName"], labels.get("luName", ""))
                )
        yield text


def read_exemplars(data: Path) -> Iterator[FramenetText]:
    """Each exemplar that omits a role, as a text of one sentence."""
    for path in track(sorted((locate(data, "framenet-1.7-exemplars") / "lu").glob("*.xml")), "exemplars"):
        if b"itype=" in read_bytes(path):  # parsing is the cost, and half of the files have no omission
            unit = read_xml(path)
            for sentence in unit.iter(f"{FN}sentence"):
                sets = sentence.iterfind(f"{FN}annotationSet")
                found = [
                    one
                    for labels in sets
                    for one in _omissions(labels, 0, unit.attrib["frame"], unit.attrib["name"])
                ]
                if found:
                    yield FramenetText(path.stem, [sentence.findtext(f"{FN}text", "")], found)


def _omissions(labels: Element, sentence: int, frame: str, unit: str) -> Iterator[NullInstantiation]:
    for label in labels.iterfind(f"{FN}layer[@name='FE']/{FN}label[@itype]"):
        target = labels.find(f"{FN}layer[@name='Target']/{FN}label[@start]")
        if target is not None and label.attrib["itype"] in INTERPRETATIONS:
            element, start = f"{frame}.{label.get('name')}".lower(), int(target.attrib["start"])
            yield NullInstantiation(
                sentence, start, unit.lower().replace(" ", "_"), element, label.attrib["itype"]
            )
