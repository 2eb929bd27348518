"""QANom: sentences of Wikinews, put back together as articles."""

import csv
import io
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from ..document import Document
from ..location import locate

ESCAPES = {"``": '"', "''": '"', "-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]"}


def read_wikinews(data: Path) -> Iterator[Document]:
    """Each article, less the few sentences in which QANom found no noun to ask about."""
    articles: dict[str, dict[tuple[int, int], str]] = defaultdict(dict)
    with zipfile.ZipFile(locate(data, "qanom") / "qanom_dataset.zip") as archive:
        for split in ("train", "dev", "test"):
            for row in csv.DictReader(io.StringIO(archive.read(f"annot.{split}.csv").decode("utf-8-sig"))):
                if row["qasrl_id"].startswith("Wiki1k:wikinews:"):
                    article, paragraph, sentence = row["qasrl_id"].split(":")[2:]
                    articles[article][int(paragraph), int(sentence)] = row["sentence"]
    for article, sentences in sorted(articles.items()):
        words = [[ESCAPES.get(word, word) for word in text.split()] for _, text in sorted(sentences.items())]
        yield Document.from_sentences(f"wikinews_{article}", words)
