"""Which labelled document a gap is in, so that a pretrained submodel can score it without that document's labels."""

from functools import cache
from pathlib import Path

from ..data.corpora.names import WITHOUT_TEXT
from ..data.document import Document
from ..data.files import read_json
from ..data.formats.isrl import twin
from ..data.passages import UNKNOWN, recognise
from ..data.versions import check_format

FORMAT = 1
FILE = Path(__file__).with_name("semeval_marks.json")
"""The marks of each of SemEval's training documents, as `index_texts` gives them."""


def labelled_sources(document: Document) -> list[str]:
    """For each token, the name of the training document that it comes from, or an empty string."""
    if document.corpus in WITHOUT_TEXT and document.roles is not None:
        return [twin(document.id)] * len(document.words)
    names, index = _semeval()
    return [
        "" if number == UNKNOWN else names[number] for number in recognise(document.words, index).tolist()
    ]


@cache
def _semeval() -> tuple[list[str], dict[int, int]]:
    content = read_json(FILE)
    check_format(content, FORMAT, FILE)
    return list(content["marks"]), {
        mark: n for n, found in enumerate(content["marks"].values()) for mark in found
    }
