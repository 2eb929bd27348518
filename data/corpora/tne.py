"""TNE: the openings of Wikinews articles, with coreference between base noun phrases."""

import gzip
import json
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path
from typing import Any

from ..document import Document, Mention
from ..files import read_bytes
from ..formats.item import align
from ..location import locate

NEWS = ("dev-v1.1.jsonl.gz", "test.jsonl.gz")


def read_tne(data: Path) -> Iterator[Document]:
    """The news texts. They have tokens but no sentences, and a mention's head is taken to be its last token."""
    for name in NEWS:
        for line in gzip.decompress(read_bytes(locate(data, "tne") / "data" / name)).splitlines():
            yield _document(json.loads(line))


def _document(record: dict[str, Any]) -> Document:
    words = tuple(token for token in record["tokens"] if token.strip())
    before = list(accumulate((bool(token.strip()) for token in record["tokens"]), initial=0))
    phrases = (
        record["nps"].values() if isinstance(record["nps"], dict) else record["nps"]
    )  # it varies by file
    spans = {np["id"]: (before[np["first_token"]], before[np["last_token"] + 1]) for np in phrases}
    chains = [sorted(spans[member] for member in chain["members"]) for chain in record["coref"]]
    entities = sorted(tuple(Mention(start, end, end - 1) for start, end in chain) for chain in chains)
    name = f"tne_{record['id']}"
    offsets = tuple(align(words, record["text"], name))
    return Document(name, record["text"], words, offsets, entities=tuple(entities))
