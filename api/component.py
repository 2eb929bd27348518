"""The spaCy component. spaCy imports this module for every pipeline, so it imports little."""

from typing import Any, NamedTuple

from spacy.language import Language
from spacy.tokens import Doc, Span

from .batch.job import Job, Settings
from .data.errors import ArglinkError
from .data.formats.item import Item
from .data.formats.spacy_doc import check_scheme, from_doc
from .data.versions import check_format

KEY, FORMAT = "arglink", 1


class SpanLink(NamedTuple):
    """A `Link` whose phrases are spans of the `Doc`. Candidates come with their probabilities."""

    predicate: Span
    roleset: str
    role: str
    role_name: str
    construction: str
    probability: float
    filler: Span | None
    reason: str | None
    candidates: list[tuple[Span, float]]


class Component:
    """Sets `doc._.arglink`, which is stored as plain data, so that the `Doc` can be serialised."""

    def __init__(self, job: Job, use_parse: bool) -> None:
        self.job, self.use_parse = job, use_parse

    def __call__(self, doc: Doc) -> Doc:
        outcome = self.job.run(Item.attempt("doc", "the Doc", lambda: from_doc(doc, self.use_parse)))
        if isinstance(outcome, ArglinkError):
            raise outcome
        doc.user_data[KEY] = {"format": FORMAT, "links": [link.to_json() for link in outcome[1]]}
        return doc


@Language.factory(
    "arglink",
    assigns=["doc._.arglink"],
    default_config={
        "model": "default", "device": "cpu", "all": False, "threshold": None, "corpus": "", "use_parse": True,
    },
)  # fmt: skip
def make_linker(
    nlp: Language,
    name: str,
    model: str,
    device: str,
    all: bool,
    threshold: float | None,
    corpus: str,
    use_parse: bool,
) -> Component:
    if nlp.lang not in ("en", "xx"):
        raise ArglinkError(f"arglink reads English, and this pipeline's language is {nlp.lang!r}")
    for other, component in nlp.pipeline if use_parse else ():
        if "token.dep" in nlp.get_pipe_meta(other).assigns:
            check_scheme(getattr(component, "labels", ()), f"the pipeline's {other}")
    return Component(Job(model, device, Settings(all, threshold, corpus)), use_parse)


def _links(doc: Doc) -> list[SpanLink] | None:
    stored = doc.user_data.get(KEY)
    if stored is None:
        return None
    check_format(stored, FORMAT, "the record of links in the Doc")

    def span(phrase: dict[str, int]) -> Any:
        return doc.char_span(phrase["start"], phrase["end"], alignment_mode="expand")

    return [
        SpanLink(
            span(row["predicate"]),
            row["roleset"],
            row["role"],
            row["role_name"],
            row["construction"],
            row["probability"],
            row["filler"] and span(row["filler"]),
            row["reason"],
            [(span(candidate), candidate["probability"]) for candidate in row["candidates"]],
        )
        for row in stored["links"]
    ]


Doc.set_extension(KEY, getter=_links, force=True)
