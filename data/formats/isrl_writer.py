"""Writing a corpus in O'Gorman's format. `isrl` describes the format and reads it."""

import json
import os
from collections.abc import Iterator
from pathlib import Path, PurePath
from xml.etree import ElementTree

from ..document import Document, Span
from ..errors import ArglinkError
from ..files import write_text
from .isrl import Answers


def corpus_folder(corpus: str | Path) -> Path:
    """The absolute path of a corpus that is to be written."""
    folder = Path(os.path.abspath(corpus))
    if folder.parent.parent.name != "data":
        raise ArglinkError(
            f"{corpus}: a corpus is a folder …/data/<split>/<corpus>, such as mine/data/train/notes"
        )
    return folder


def sentence_words(document: Document, sentence: int) -> list[str]:
    """A sentence's words with no space inside any, so that spaces can part them."""
    return ["_".join(document.words[token].split()) or "_" for token in document.sentences[sentence]]


def source_text(document: Document) -> str:
    """A sentence a line, with a space between tokens."""
    return "".join(" ".join(sentence_words(document, n)) + "\n" for n in range(len(document.sentences)))


def write_document(corpus: Path, name: str, document: Document, answers: Answers) -> None:
    """Add a document to a folder that `corpus_folder` gave."""
    for path, content in document_files(corpus, name, document, answers):
        write_text(corpus.parents[2] / path, content)


def document_files(
    corpus: PurePath, name: str, document: Document, answers: Answers
) -> Iterator[tuple[str, str]]:
    """The path, from `data` or `source` on, and the content of each file of a document. The labels are last."""
    stem = f"{corpus.parent.name}/{corpus.name}/{name}"
    genre = {"genre": str(document.meta["genre"])} if document.meta.get("genre") else {}
    metadata = [
        {"sentence_id": f"{name}.{number}", "sentence": str(number), "speaker": speaker or "n/a"} | genre
        for number, speaker in enumerate(document.speakers or [""] * len(document.sentences))
    ]
    yield f"source/{stem}.txt", source_text(document)
    yield f"source/{stem}.metadata.json", json.dumps(metadata)
    yield f"data/{stem}.xml", _xml(name, answers)


def _xml(name: str, answers: Answers) -> str:
    root = ElementTree.Element("ISRLSPANS", sourcefile=name)
    for role, answer in sorted(answers.items()):
        fields = {"role": f"{role.name}|{role.roleset}", "recoverable": str(answer.recoverable)}
        fields |= {"label": answer.label} if answer.label else {}
        element = ElementTree.SubElement(root, "implicit", fields | _place(role.predicate, "pred"))
        for mention in answer.mentions:
            ElementTree.SubElement(element, "candidate", _place(mention, ""))
    ElementTree.indent(root)
    return ElementTree.tostring(root, encoding="unicode") + "\n"


def _place(span: Span, prefix: str) -> dict[str, str]:
    return {
        "sentence": str(span.sentence),
        f"{prefix}start": str(span.start),
        f"{prefix}end": str(span.end - 1),
    }
