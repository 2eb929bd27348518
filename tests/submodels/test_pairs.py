"""The features of candidates, which are made for many at once."""

from dataclasses import replace
from types import SimpleNamespace

import pytest
import torch
from handmade import parsed

from arglink.data.document import Predicate, Role
from arglink.ensemble.rolesets import shipped_lexicon
from arglink.submodels import salience
from arglink.submodels.discourse import NEARBY, Discourse
from arglink.submodels.evidence.arrays import hashed
from arglink.submodels.evidence.pairs import PairDescriber
from arglink.submodels.gap import Gap
from arglink.submodels.nearby import Pairs

SALES = 2 * NEARBY + 4
"""So many that not all of Marta's mentions are near any one."""


@pytest.fixture(scope="module")
def discourse():
    """*Marta sold boats. She sold boats. …*, where each sentence has boats of its own."""
    sentences = [
        f"{'She/PRON' if number else 'Marta/PROPN'}/2/nsubj sold/VERB/0/root/sell boats/NOUN/2/obj/boat"
        for number in range(SALES)
    ]
    starts = range(0, 3 * SALES, 3)
    predicates = tuple(Predicate(at + 1, "sell.01", (("arg0", at), ("arg1", at + 2))) for at in starts)
    document = replace(parsed(*sentences, chains=[starts]), predicates=predicates)
    encoder = SimpleNamespace(split=lambda text: [len(text)])
    return Discourse(document, torch.ones(3 * SALES, 1), shipped_lexicon(), encoder)


def gap_at(discourse, token, hidden=None):
    role = Role(discourse.document.span(token, token + 1), "sell.01", "arg2")
    return Gap(role, token, discourse.candidates(token), hidden)


def test_the_arrays_hold_the_mentions_and_events_that_the_discourse_gives_one_by_one(discourse):
    gaps = [gap_at(discourse, token) for token in (1, 40, 3 * SALES - 2)]
    gaps.append(gap_at(discourse, 4, discourse.entities[0][1]))
    pairs = Pairs(discourse, gaps)
    asked = [(gap, found.entity) for gap in gaps for found in gap.candidates]
    for pair, (gap, entity) in enumerate(asked):
        for near, chains, expected in (
            (pairs.mentions, discourse.mention_chains, discourse.mentions(entity, gap.token, gap.hidden)),
            (pairs.events, discourse.event_chains, discourse.events(entity, gap)),
        ):
            assert chains.head[near.row[near.pair == pair]].tolist() == [one.head for one in expected]


def test_the_hashes_are_those_of_the_names_whatever_else_is_asked(discourse):
    describer, gaps = PairDescriber(discourse, lambda v: v), [gap_at(discourse, t) for t in (1, 4, 4, 40)]
    arrays = describer.arrays(gaps)
    for group, (_, width) in (describer.of_predicate | describer.of_role).items():
        for gap, found in zip(gaps, arrays[group]):
            assert torch.equal(found[: len(gap.candidates)], hashed(describer.names(gap, group), width))
    assert salience.describe_each(discourse, gaps) == [salience.describe(discourse, gap) for gap in gaps]


def test_the_names_say_where_the_seller_stands(discourse):
    describer, gap = PairDescriber(discourse, lambda v: v), gap_at(discourse, 4)
    place = [found.entity for found in gap.candidates].index(0)
    names = {name for group in ("place", "history", "stated") for name in describer.names(gap, group)[place]}
    assert names >= {
        "words since=1", "words since the mention before=3", "last relation=nsubj", "last clause=root",
        "route=nsubj", "recent mentions=2", "nearest role=arg0,0", "governor's role=None,root",
        "last event=sell.01:arg0", "already fills=itself,False", "already fills=arg0,arg2",
    }  # fmt: skip
    arrays = describer.arrays([gap])
    assert arrays["heads"][0, place, :3].tolist() == [3, 6, 0]
    assert arrays["pieces"][0, place].tolist() == [len(" Marta"), -1, -1, -1]
    assert arrays["likeness"][0, place].tolist() == [0, 1]
