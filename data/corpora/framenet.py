"""FrameNet's full-text annotation: the roles that it marks as not instantiated."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ..files import read_xml
from .location import locate

FN = "{http://framenet.icsi.berkeley.edu}"
INTERPRETATIONS = ("DNI", "INI", "CNI")


class NullInstantiation(NamedTuple):
    sentence: int
    character: int
    """Where the predicate starts in its sentence."""
    lemma: str
    element: str
    """`frame.element` in lower case, as the lexicon writes it."""
    interpretation: str


class Text(NamedTuple):
    id: str
    sentences: list[str]
    omissions: list[NullInstantiation]


def read_framenet(data: Path) -> Iterator[Text]:
    for path in sorted((locate(data, "framenet-1.7") / "fulltext").glob("*.xml")):
        text = Text(path.stem, [], [])
        for number, sentence in enumerate(read_xml(path).iter(f"{FN}sentence")):
            text.sentences.append(sentence.findtext(f"{FN}text", ""))
            for frame in sentence.iterfind(f"{FN}annotationSet[@frameName]"):
                target = frame.find(f"{FN}layer[@name='Target']/{FN}label[@start]")
                lemma = frame.get("luName", "").rpartition(".")[0].lower().replace(" ", "_")
                for label in frame.iterfind(f"{FN}layer[@name='FE']/{FN}label[@itype]"):
                    element, kind = (
                        f"{frame.get('frameName')}.{label.get('name')}".lower(),
                        label.attrib["itype"],
                    )
                    if target is not None and kind in INTERPRETATIONS:
                        text.omissions.append(
                            NullInstantiation(number, int(target.attrib["start"]), lemma, element, kind)
                        )
        yield text
