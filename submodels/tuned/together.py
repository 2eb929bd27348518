"""Scoring several short documents in one call of each network. Each keeps the scores that it would get alone."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate
from typing import Any, NamedTuple

import torch
from torch import Tensor

from ...annotate.encoder.roberta import Encoder, Probe
from ...data.groups import in_groups
from ..evidence.arrays import Lookup, Values
from ..evidence.masks import mask_arrays
from ..features.probes import LEAD, PROBES, TAIL, WINDOW, Reply, Window, _replies
from ..gap import Gap
from ..markings import Markings
from .discourse import TunedDiscourse
from .gathering import EDITS, Evidence, evidence_for
from .joint import Recoverability
from .rankers import Ranker
from .status import Status


def judge_together(discourses: Sequence[TunedDiscourse]) -> None:
    """Give each discourse its `outcomes`."""
    discourses = [discourse for discourse in discourses if discourse.known]
    if len(discourses) > 1:
        roles = _joined([discourse.role_arrays for discourse in discourses])
        outcomes = discourses[0].toolkit.part(Status).outcomes(roles, roles["fold"])
        for discourse, own in zip(discourses, outcomes.split([len(one.known) for one in discourses])):
            discourse.outcomes = own


def score_together(
    asked: Iterable[tuple[TunedDiscourse, Sequence[Gap]]], submodels: Iterable[object]
) -> None:
    """Leave the scores of these gaps in each discourse's evidence, where the submodels will find them."""
    members = [
        evidence_for(discourse, gaps)
        for discourse, gaps in asked
        if gaps and sum(map(len, discourse.encoder.pieces(discourse.document.words))) <= WINDOW
    ]
    if len(members) < 2:
        return
    together = _Together(members)
    for submodel in submodels:
        if isinstance(submodel, Ranker):
            submodel.shares(together)
        elif isinstance(submodel, Recoverability):
            submodel.odds(together)
    for name, scores in together.scores.items():
        for member, own in zip(members, scores.split([len(member.gaps) for member in members])):
            member.scores[name] = own


class _Text(NamedTuple):
    """One document, which is one window. `heads` count tokens through all the documents."""

    window: Window
    heads: list[int]
    spans: list[tuple[int, int]]
    asked: list[tuple[Probe, ...]]


class _Together(Evidence):
    """The rows of several documents' evidence, one after another."""

    def __init__(self, members: Sequence[Evidence]) -> None:
        super().__init__(members[0].discourse, ())
        self.members, self.gaps = members, [gap for member in members for gap in member.gaps]
        self.offsets = list(accumulate((len(one.discourse.document.words) for one in members), initial=0))

    @cached_property
    def _text(self) -> Values:
        texts = [member._text for member in self.members]
        heads = (text["heads"] + offset * (text["heads"] >= 0) for text, offset in zip(texts, self.offsets))
        return _joined(texts) | {"heads": torch.cat(list(heads))}

    def _probe(self, number: int) -> dict[str, Tensor]:
        encoder = self.discourse.toolkit.encoder(number)
        return mask_arrays(encoder, self._ask(encoder, EDITS[number]), self._text)

    def _ask(self, encoder: Encoder, edits: int) -> Iterator[Reply]:
        """A document's probes are run in the same sets as if it were alone, so that they are rounded alike."""
        texts = (_text(encoder, member, offset, edits) for member, offset in zip(self.members, self.offsets))
        done = 0
        for group in in_groups(texts, lambda text: len(text.asked), PROBES // edits):
            window, spans, asked = Window(encoder, [], range(0)), [], []
            window.ids = []
            for text in group:
                shift = len(window.ids)
                spans += [(start + shift, end + shift) for start, end in text.spans]
                asked += [tuple(Probe(first + shift, ids) for first, ids in probes) for probes in text.asked]
                window.ids += text.window.ids
            heads = [head for text in group for head in text.heads]
            yield Reply(list(range(done, done + len(asked))), heads, *_replies(window, spans, asked, False))
            done += len(asked)


def _text(encoder: Encoder, evidence: Evidence, offset: int, edits: int) -> _Text:
    discourse = evidence.discourse
    words, heads, markings = (
        discourse.document.words,
        sorted(discourse.entity_at),
        discourse.toolkit.part(Markings),
    )
    window = Window(encoder, encoder.pieces(words), range(len(words)))
    return _Text(
        window,
        [head + offset for head in heads],
        [(window.position(head), window.position(head + 1)) for head in heads],
        [
            tuple(window.probe(edit, LEAD, TAIL) for edit in markings.edits(discourse, gap)[:edits])
            for gap in evidence.gaps
        ],
    )


def _joined(parts: Sequence[Values]) -> dict[str, Any]:
    def join(arrays: list[Any]) -> Tensor | Lookup:
        if not isinstance(arrays[0], Lookup):
            return torch.cat(arrays)
        starts = accumulate((len(lookup.table) for lookup in arrays), initial=0)
        rows = [lookup.rows + start for lookup, start in zip(arrays, starts)]
        return Lookup(torch.cat([lookup.table for lookup in arrays]), torch.cat(rows))

    return {key: join([part[key] for part in parts]) for key in parts[0]}
