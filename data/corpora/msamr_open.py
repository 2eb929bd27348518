"""msamr-open: the MS-AMR documents whose text the open UMR release holds, under O'Gorman's labels.

UMR keeps AMR's sentence ids but not the tokens that the offsets count. So each sentence is split in
several ways, and the way that puts the most predicates where the labels say is kept.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from pathlib import Path
from xml.etree.ElementTree import tostring

from ..amr.tokens import TokenOptions, tokenise
from ..document import Role
from ..errors import ArglinkError
from ..files import read_bytes, read_text, read_xml
from ..formats.frames import read_rolesets
from ..formats.isrl import ABSENT, read_roles, read_sentence_ids, source_file
from ..location import locate
from ..progress import track

NEEDS = ("isrl", "umr-english", "propbank-frames")
DOCUMENTS = (
    "msamr_dfa_011", "msamr_dfa_016", "msamr_dfa_027", "msamr_dfa_028", "msamr_dfa_031", "msamr_dfa_044",
    "msamr_dfa_046", "msamr_dfa_050", "msamr_dfa_059", "msamr_dfa_066", "msamr_dfa_068", "msamr_dfa_076",
    "msamr_dfa_077", "msamr_dfa_078", "msamr_dfa_089", "msamr_dfa_090", "msamr_dfa_095", "msamr_dfa_099",
    "msamr_dfa_129", "msamr_dfa_130", "msamr_dfa_131", "msamr_dfa_132", "msamr_dfa_136", "msamr_dfa_141",
    "msamr_dfa_142", "msamr_dfa_147", "msamr_dfb_001", "msamr_dfb_004", "msamr_dfb_016", "msamr_dfb_023",
    "msamr_dfb_038", "msamr_dfb_046", "msamr_dfb_048", "msamr_dfb_074", "msamr_dfb_076", "msamr_dfb_079",
    "msamr_dfb_080", "msamr_dfb_081", "msamr_dfb_088", "msamr_dfb_090", "msamr_dfb_095", "msamr_dfb_099",
    "msamr_dfb_109", "msamr_dfb_112", "msamr_dfb_114", "msamr_dfb_124", "msamr_wb_001", "msamr_wb_002",
    "msamr_wb_003", "msamr_wb_004", "msamr_wb_005", "msamr_wb_008", "msamr_wb_009", "msamr_wb_010",
    "msamr_wb_011",
)  # fmt: skip
"""Those of which UMR has at least 95% of the sentences."""
STEM = 3


def build(data: Path, documents: Sequence[str] = DOCUMENTS) -> Iterator[tuple[str, bytes]]:
    """The path and content of each file of the corpus, from the corpora that it `NEEDS`."""
    isrl, texts, stems = locate(data, "isrl"), _umr_sentences(data), _stems(data)
    for name in track(documents, "msamr-open"):
        labels = next(isrl.glob(f"data/*/msamr/{name}.xml"), None)
        if labels is None:
            raise ArglinkError(f"{isrl} lacks {name}.xml; mend it with `arglink data fetch isrl`")
        metadata = source_file(labels, ".metadata.json")
        sentences = [texts.get(id) for id in read_sentence_ids(metadata)]
        absent = {number for number, sentence in enumerate(sentences) if sentence is None}
        root, kept = read_xml(labels), defaultdict(list)
        for element, role in zip(list(root), read_roles(labels)):
            if any(int(part.attrib["sentence"]) in absent for part in element.iter()):
                root.remove(element)
            else:
                kept[role.predicate.sentence].append(role)
        lines = [_best_split(text or ABSENT, kept[number], stems) for number, text in enumerate(sentences)]
        stem = f"{labels.parent.parent.name}/msamr/{name}"
        yield f"data/{stem}.xml", tostring(root, "utf-8", xml_declaration=True)
        yield f"source/{stem}.txt", "\n".join(lines).encode()
        yield f"source/{stem}.metadata.json", read_bytes(metadata)


def _best_split(sentence: str, roles: list[Role], stems: Mapping[str, set[str]]) -> str:
    predicates = {(role.predicate.start, role.roleset.partition(".")[0]) for role in roles}

    def in_place(words: list[str]) -> int:
        return sum(
            word.lower()[:STEM] in {lemma[:STEM], *stems.get(lemma, ())}
            for start, lemma in predicates
            for word in words[start : start + 1]
        )

    options = [TokenOptions(*choices) for choices in product((True, False), repeat=len(TokenOptions._fields))]
    return " ".join(max((tokenise(sentence, one) for one in options), key=in_place))


def _umr_sentences(data: Path) -> dict[str, str]:
    sentences = {}
    for path in sorted((locate(data, "umr-english") / "umr_data").glob("*.umr")):
        for block in re.split(r"#{80}", read_text(path)):
            id, words = re.search(r"sent_id = (\S+)", block), re.search(r"^Words:(.*)", block, re.M)
            if id and words and (text := " ".join(words[1].split())):
                sentences[id[1]] = text
    return sentences


def _stems(data: Path) -> dict[str, set[str]]:
    """The first letters of the words that evoke each lemma's rolesets."""
    stems: dict[str, set[str]] = defaultdict(set)
    for _, _, roleset in read_rolesets(data):
        lemma = roleset.get("id", "").partition(".")[0]
        stems[lemma] |= {(alias.text or "").lower()[:STEM] for alias in roleset.iter("alias")}
    return stems
