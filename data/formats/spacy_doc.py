"""A spaCy `Doc` as a document, with the layers that it has. White space tokens are not words."""

from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import replace

from spacy.tokens import Doc, Span, Token

from ..document import BLANK, Analysis, Document, Mention
from ..errors import ArglinkError
from .conllu import head_of
from .item import make_target, with_targets
from .ud import foreign_relations, in_cycle, mark_blank_features

SPEAKERS, PREDICATES, CLUSTERS = "speakers", "arglink_predicates", "coref_clusters_"


def check_scheme(relations: Iterable[str], owner: str) -> None:
    if foreign := foreign_relations(filter(None, relations)):
        raise ArglinkError(
            f"{owner} is not in Universal Dependencies: it has the relations {', '.join(foreign[:4])}; "
            'add_pipe("arglink", config={"use_parse": False}) has arglink parse the same tokens itself'
        )


def from_doc(doc: Doc, use_parse: bool) -> Document:
    tokens = [token for token in doc if not token.is_space]
    places = [token.i for token in tokens]

    def words(span: Span) -> range:
        return range(bisect_left(places, span.start), bisect_left(places, span.end))

    offsets = tuple((token.idx, token.idx + len(token)) for token in tokens)
    speakers = [""] * len(tokens)
    for span in doc.spans.get(SPEAKERS, ()):
        speakers[words(span).start : words(span).stop] = [span.label_] * len(words(span))
    syntax = _syntax(doc, tokens, places, use_parse)
    document = Document(
        "doc",
        doc.text,
        tuple(token.text for token in tokens),
        offsets,
        speakers=tuple(speakers),
        syntax=syntax,
    )
    if doc.has_annotation("SENT_START"):
        document = document.split([found.start for found in map(words, doc.sents) if found])
    chains = [list(filter(None, map(words, doc.spans[key]))) for key in doc.spans if key.startswith(CLUSTERS)]
    entities = tuple(
        tuple(sorted(Mention(m.start, m.stop, head_of(m.start, m.stop, syntax)) for m in chain))
        for chain in filter(None, chains)
    )
    document = replace(document, entities=entities or None)
    if PREDICATES not in doc.spans:
        return document
    place = f'doc.spans["{PREDICATES}"]'
    named = (make_target(s.start_char, s.end_char, s.label_, [], place) for s in doc.spans[PREDICATES])
    return with_targets(document, named)


def _syntax(doc: Doc, tokens: list[Token], places: list[int], use_parse: bool) -> tuple[Analysis, ...]:
    if not use_parse:
        return (Analysis(BLANK, BLANK, BLANK, -1, BLANK),) * len(tokens)
    check_scheme((token.dep_ for token in tokens), "the Doc's parse")
    if len({bool(token.dep) for token in tokens}) > 1:
        raise ArglinkError('only some of the Doc is parsed; parse all of it, or set "use_parse" to False')
    if (cycle := in_cycle([-1 if token.head == token else token.head.i for token in doc])) is not None:
        raise ArglinkError(f"the Doc's heads form a cycle through token {cycle}")
    syntax = []
    for token in tokens:
        head = next((bisect_left(places, above.i) for above in token.ancestors if not above.is_space), -1)
        relation = token.dep_.lower() or BLANK
        syntax.append(Analysis(token.lemma_ or BLANK, token.pos_ or BLANK, str(token.morph), head, relation))
    return mark_blank_features(syntax)
