"""Users' inputs as documents in tokens, ready for a model."""

import logging
from collections.abc import Callable, Iterator
from dataclasses import replace

from ..document import Document
from ..errors import ArglinkError
from ..formats.item import Item, Text
from .edits import Edited
from .finding import USUAL, Inputs, read_inputs
from .options import InputOptions
from .seen import distinct

log = logging.getLogger("arglink")
Tokeniser = Callable[[str], Document]


def to_document(item: Item, read: Tokeniser) -> Document:
    """The item in tokens, with its id and metadata. `read` is a model's."""
    content = item.content
    if isinstance(content, ArglinkError):
        raise content
    if isinstance(content, Text):
        prose = Edited.of(content.text).apply(content.markup)
        document = content.onto(prose.restore(read(prose.text)))
    else:
        document = content
    return replace(document, id=item.id, meta={**document.meta, **item.meta})


def read_documents(
    inputs: Inputs, read: Tokeniser, options: InputOptions = USUAL, *, failures: list[str] | None = None
) -> Iterator[Document]:
    """The documents of some files or folders, one at a time.

    Args:
        inputs: Files, folders, or `-` for standard input.
        read: Splits raw text into tokens: a model's `read`.
        options: How to read the files.
        failures: If given, each document that cannot be read is logged and noted here, and the others go
            on. By default the first one raises `ArglinkError`.
    """
    for item in distinct(read_inputs(inputs, options)):
        try:
            document = to_document(item, read)
        except ArglinkError as error:
            cause = str(error) if error is item.content else f"{item.place}: {error}"
            if failures is None:
                raise ArglinkError(cause) from error
            log.error("%s", cause)
            failures.append(cause)
        else:
            yield document
