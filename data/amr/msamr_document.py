"""A native MS-AMR document as a `Document`, and the way back from its roles and spans to nodes."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

from ..document import Document, Entity, Mention, Predicate, Role, Span
from ..errors import ArglinkError
from ..lexicon import Lexicon
from .alignment import align, concepts_of, roleset_of
from .frames import frame_roles
from .msamr import Annotation, Node, Slot
from .release import Amr

CORPUS = "msamr"
_MODIFIERS = (":degree", ":frequency", ":manner", ":mod", ":name", ":polarity", ":quant", ":unit")


class AlignedDocument:
    """An annotation with its graphs laid on their tokens. Its `<implicitrole>`s play no part."""

    def __init__(self, annotation: Annotation, amrs: Mapping[str, Amr], lexicon: Lexicon) -> None:
        self.annotation, self._lexicon = annotation, lexicon
        self.concepts: dict[Node, str] = {}
        self.spans: dict[Node, Span] = {}
        """Of the nodes that have tokens."""
        self._arguments: dict[Node, dict[str, Node]] = defaultdict(dict)
        self._referents: set[Node] = set()
        self._sentences: list[list[Node]] = []
        for id in annotation.speakers:
            self._add(id, amrs[id])
        self._check_release()
        self._plain = Document.from_sentences(
            annotation.path.stem,
            [amrs[id].words for id in annotation.speakers],
            speakers=tuple(annotation.speakers.values()),
            corpus=CORPUS,
        )
        frames = {
            node: roleset for node, concept in self.concepts.items() if (roleset := roleset_of(concept))
        }
        self.frames = {node: roleset for node, roleset in frames.items() if node in self.spans}
        self.frames_without_tokens = len(frames) - len(self.frames)
        self.slots = self._missing_roles()
        """The slots that each role to resolve stands for: two nodes can lie on one word."""

    def document(self, *, gold_roles: bool = False, gold_chains: bool = False) -> Document:
        """The tokens, speakers and roles to resolve; if asked, also explicit roles and coreference."""
        return replace(
            self._plain,
            roles=tuple(sorted(self.slots)),
            predicates=self._predicates() if gold_roles else None,
            entities=self._entities() if gold_chains else None,
        )

    def node_at(self, span: Span, *, besides: Node) -> Node | None:
        """The topmost node whose last token is in the span."""
        nodes = (node for node in self._sentences[span.sentence] if node != besides)
        return next((node for node in nodes if span.start < self.spans[node].end <= span.end), None)

    def _add(self, id: str, amr: Amr) -> None:
        graph = amr.graph()
        if not amr.tokenised and re.search(r"~(?:[a-z]\.)?[0-9]", re.sub(r'"[^"]*"', "", amr.notation)):
            raise ArglinkError(f"{amr.place}: has alignments, but no `# ::tok` line for them to count in")
        self.concepts |= {Node(id, variable): concept for variable, concept in concepts_of(graph).items()}
        tokens = align(graph, amr.words, self._lexicon, amr.place)
        spans = {Node(id, v): Span(len(self._sentences), t.start, t.stop) for v, t in tokens.items()}
        self.spans |= spans
        self._sentences.append(list(spans))
        for source, role, target in graph.triples:
            if re.fullmatch(r":ARG[0-9]", role):
                self._arguments[Node(id, source)].setdefault(role[1:].lower(), Node(id, str(target)))
        self._referents |= {Node(id, edge.target) for edge in graph.edges() if edge.role not in _MODIFIERS}

    def _check_release(self) -> None:
        named = {node for chain in self.annotation.chains for node in chain.mentions}
        self.strays = sorted(
            node
            for node in named
            if node not in self.concepts or self.annotation.concepts[node] not in ("", self.concepts[node])
        )
        """The mentions whose variable is not in its graph, or has another concept there."""
        if 2 * len(self.strays) > len(named):
            raise ArglinkError(
                f"{self.annotation.path}: {len(self.strays)} of {len(named)} mentions are not in their graphs, "
                f"such as {self.strays[0].variable} in {self.strays[0].sentence}; the graphs are of another release"
            )

    def _missing_roles(self) -> dict[Role, list[Slot]]:
        slots = defaultdict(list)
        for node, roleset in self.frames.items():
            for name in frame_roles(roleset, self._lexicon):
                if name not in self._arguments[node]:
                    slots[Role(self.spans[node], roleset, name)].append(Slot(node, name.upper()))
        return dict(slots)

    def _mention(self, node: Node) -> Mention:
        sentence, start, end = self.spans[node]
        first = self._plain.sentences[sentence].start
        return Mention(first + start, first + end, first + end - 1)

    def _predicates(self) -> tuple[Predicate, ...]:
        predicates: dict[int, Predicate] = {}
        for node, roleset in self.frames.items():
            stated = sorted(pair for pair in self._arguments[node].items() if pair[1] in self.spans)
            arguments = tuple((name, self._mention(argument).head) for name, argument in stated)
            token = self._mention(node).head
            predicates.setdefault(token, Predicate(token, roleset, arguments))
        return tuple(sorted(predicates.values()))

    def _entities(self) -> tuple[Entity, ...]:
        """The chains, then each other referent alone. A word heads a mention of one entity only.

        A chain of one mention is passed over: it may be in the file only because it fills an implicit role.
        """
        chains = [
            [node for node in chain.mentions if node not in self.strays]
            for chain in self.annotation.chains
            if len(set(chain.mentions)) > 1
        ]
        entities: list[Entity] = []
        heads: set[int] = set()
        for nodes in (*chains, *([node] for node in self.spans if node in self._referents)):
            mentions = {m.head: m for m in (self._mention(node) for node in nodes if node in self.spans)}
            if fresh := sorted(mention for head, mention in mentions.items() if head not in heads):
                entities.append(tuple(fresh))
                heads.update(mentions)
        return tuple(sorted(entities))
