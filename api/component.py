"""The spaCy component. spaCy imports this module for every pipeline, so it imports little."""

import logging

from spacy.language import Language
from spacy.tokens import Doc

from .batch.job import Job
from .data.errors import ArglinkError
from .data.formats.item import Item
from .data.formats.spacy_doc import check_scheme, from_doc
from .data.inputs.language import NOT_ENGLISH, looks_english
from .data.inputs.normalising import normalise_words
from .doc_links import KEY, get_links, set_links, store_links
from .ensemble.settings import Settings, as_threshold

log = logging.getLogger("arglink")


class Component:
    """Sets `doc._.arglink`, which is stored as plain data, so that the `Doc` can be serialised."""

    def __init__(self, job: Job, use_parse: bool) -> None:
        self.job, self.use_parse = job, use_parse

    def __call__(self, doc: Doc) -> Doc:
        item = Item.attempt("doc", "the Doc", lambda: normalise_words(from_doc(doc, self.use_parse)))
        (outcome,) = self.job.run([item])
        if isinstance(outcome, ArglinkError):
            raise outcome
        if not looks_english(doc.text):
            log.warning("the Doc that starts %.40r %s", doc.text, NOT_ENGLISH)
        store_links(doc, [link.to_json() for link in outcome[1]])
        return doc


@Language.factory(
    "arglink",
    assigns=["doc._.arglink"],
    default_config={
        "model": "default", "device": "cpu", "all": False, "threshold": None, "corpus": "", "use_parse": True,
        "precision": "auto",
    },
)  # fmt: skip
def make_linker(
    nlp: Language,
    name: str,
    model: str,
    device: str,
    all: bool,
    threshold: float | str | None,
    corpus: str,
    use_parse: bool,
    precision: str,
) -> Component:
    if nlp.lang not in ("en", "xx"):
        raise ArglinkError(f"arglink reads English, and this pipeline's language is {nlp.lang!r}")
    for other, component in nlp.pipeline if use_parse else ():
        if "token.dep" in nlp.get_pipe_meta(other).assigns:
            check_scheme(getattr(component, "labels", ()), f"the pipeline's {other}")
    return Component(
        Job(model, device, Settings(all, as_threshold(threshold), corpus), precision=precision), use_parse
    )


Doc.set_extension(KEY, getter=get_links, setter=set_links, force=True)
