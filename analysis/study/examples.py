"""A concordance: each omission in its sentence, with the sentence of its filler."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from ...ensemble.findings import Findings
from ...ensemble.links import Link, Phrase
from ..output.export import EXAMPLE_COLUMNS, marked, one_line
from .fields import Where, chosen, table_of

SHOWN = ("document", "roleset", "role", "label", "construction")
OF_LINK = ("interpretation", "filler", "probability", "example", *EXAMPLE_COLUMNS)
ELLIPSIS = " … "


def find_examples(
    documents: Iterable[Findings], where: Where, show: Sequence[str], context: int
) -> pd.DataFrame:
    """A row for each omission that meets the conditions, in the order of the text."""
    fields = [field for field in dict.fromkeys((*SHOWN, *show)) if field not in OF_LINK]
    rows = []
    for found in documents:
        gaps = found.roles["gap"].to_numpy()
        keep = np.flatnonzero(chosen(found, where, list(where)) & (gaps >= 0))
        values = table_of(found, fields).to_numpy()[keep].tolist() if len(keep) else []
        rows += [(*own, *_example(found, found.links[gap], context)) for own, gap in zip(values, gaps[keep])]
    places = dict.fromkeys(EXAMPLE_COLUMNS[1:], "Int64")
    return pd.DataFrame(rows, columns=[*fields, *OF_LINK]).astype({"probability": float, **places})


def _example(found: Findings, link: Link, context: int) -> tuple[object, ...]:
    """The values of `OF_LINK`. Sentences that are not next to each other have an ellipsis between them."""
    own = link.predicate.tokens.sentence
    numbers = {
        *range(max(own - context, 0), own + 1),
        *([link.filler.tokens.sentence] if link.filler else []),
    }
    excerpt, shifts = "", dict[int, int]()
    for number in sorted(numbers):
        start, end = found.sentences[number]
        excerpt += "" if not shifts else " " if number - 1 in shifts else ELLIPSIS
        shifts[number] = len(excerpt) - start
        excerpt += found.document.text[start:end]

    def place(phrase: Phrase) -> tuple[int, int]:
        return phrase.start + shifts[phrase.tokens.sentence], phrase.end + shifts[phrase.tokens.sentence]

    predicate, filler = place(link.predicate), place(link.filler) if link.filler else None
    example = marked(excerpt, {("[", "]"): filler, ("*", "*"): predicate}, one_line)
    words = link.filler.text if link.filler else None
    return (
        link.interpretation,
        words,
        link.probability,
        example,
        excerpt,
        *predicate,
        *(filler or (None, None)),
    )
