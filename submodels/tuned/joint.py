"""The two columns that follow the cloze: whether to link at all, and deciding a predicate's roles together."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ..discourse import Discourse
from ..evidence.arrays import Lookup, Values
from ..gap import Gap
from .gathering import Evidence, evidence_for
from .network import Committee, Recipe
from .rankers import MaskRanker, evidence_with
from .status import link_odds

BEST_NAMES = ("place", "form", "kind", "person", "echo", "stated")
EXCLUSION = Recipe(["context", "general"], {}, ["stated", "rival"], {"claims": 0}, 16)
GENERAL = slice(1, 5)
"""Of a role's lexical features, its number, its function tag, both, and its VerbNet role."""


RECOVERABILITY = Recipe(
    ["general", "context"],
    {"outcomes": 0, "predicate": 48, "mask0": 96, "pronouns0": 0},
    [f"best_{key}" for key in BEST_NAMES],
    {
        "best_shares": 0,
        "best_likeness": 0,
        "best_head_vector": 32,
        "best_pretrained_selectional_preference": 0,
    }
    | {"best_words0": 0, "best_attention0": 32},
    40,
)
LARGE_RECOVERABILITY = Recipe(
    ["context"],
    {"mask1": 64, "pronouns1": 0},
    [],
    {"best_shares": 0, "best_words1": 0, "best_attention1": 32},
    24,
)


def cloze_shares(evidence: Evidence, size: str) -> Tensor:
    return evidence.discourse.toolkit.part(MaskRanker, f"tuned_cloze{size}").shares(evidence)


def starting_odds(evidence: Evidence, size: str) -> Tensor:
    """What recoverability corrects: referential status or, for the large one, the base recoverability."""
    if size:
        return evidence.discourse.toolkit.part(Recoverability, "recoverability").odds(evidence)
    return link_odds(evidence["outcomes"])


def best_candidate(evidence: Evidence, recipe: Recipe, size: str) -> Values:
    """Each role with only the candidate that the cloze ranks first, and with how far ahead that is."""
    logs = cloze_shares(evidence, size)
    top, places = logs.exp().topk(3)
    best = torch.arange(len(logs))[:, None], places[:, :1]
    entropy = -(logs.exp() * logs).sum(1, keepdim=True)
    arrays: dict[str, Any] = {key: evidence[key] for key in ("context", *recipe.role_values)}
    arrays["general"], arrays["present"] = evidence["lexical"][:, GENERAL], evidence["present"][best]
    arrays["best_shares"] = torch.cat([top, top[:, :1].log(), entropy], 1)[:, None]
    for key in {*recipe.pair_names, *recipe.pair_values} - {"best_shares"}:
        whole = evidence[key.removeprefix("best_")]
        arrays[key] = whole._replace(rows=whole.rows[best]) if isinstance(whole, Lookup) else whole[best]
    return arrays


class Recoverability(Committee):
    """The log odds that a role has a filler, now that its masks and its best candidate are known.

    It corrects referential status, which sees neither. It is the same for all of a role's candidates.
    """

    def odds(self, evidence: Evidence) -> Tensor:
        if self.name not in evidence.scores:
            size = self.name.removeprefix("recoverability")
            correction = self(self.inputs(best_candidate(evidence, self.recipe, size)), evidence["fold"])
            evidence.scores[self.name] = starting_odds(evidence, size) + correction[:, 0, 0]
        return evidence.scores[self.name]

    def score(self, discourse: Discourse, gaps: Sequence[Gap]) -> list[np.ndarray]:
        evidence = evidence_for(discourse, gaps)
        return evidence.split(self.odds(evidence)[:, None].expand_as(evidence["present"]))


def rivalry(evidence: Evidence) -> Values:
    """For each role and candidate, its own claim on the entity and the strongest by another role of the predicate.

    `contested` is 1 if the entity is a stated argument, and else that strongest claim.
    """
    discourse = evidence.discourse
    logs = cloze_shares(evidence, discourse.toolkit.design.size)
    odds = discourse.toolkit.part(Recoverability, f"recoverability{discourse.toolkit.design.size}").odds(
        evidence
    )
    claims = odds.sigmoid()[:, None] * logs.exp()
    claimants = defaultdict(list)
    for row, gap in enumerate(evidence.gaps):
        if gap.role[1:] in [role[1:] for role in discourse.claimants[gap.token]]:
            claimants[gap.token].append(row)
    others = [
        [row for row in claimants[gap.token] if evidence.gaps[row].role.name != gap.role.name]
        for gap in evidence.gaps
    ]
    most = max(1, *map(len, others))
    rows = torch.tensor([[*found, *[-1] * most][:most] for found in others])
    strongest, places = (claims[rows] * (rows >= 0)[..., None]).max(1)
    rival, general = rows.gather(1, places), evidence["lexical"][:, GENERAL]
    ratio = ((claims + 0.01) / (strongest + 0.01)).log()
    shares = logs.exp(), logs.exp().gather(0, rival.clamp(min=0)) * (rival >= 0)
    return {
        **{key: evidence[key] for key in ("present", "context", "stated")},
        "general": general,
        "rival": general[rival] * (rival >= 0)[..., None],
        "rival_row": rival,
        "claims": torch.stack([claims, strongest, *shares, ratio, (4 * ratio).tanh()], -1),
        "contested": torch.maximum(strongest, (evidence["stated"][..., 0] != 0).float()),
        "before": odds[:, None] + logs,
    }


def penalties(outputs: Tensor, contested: Tensor) -> Tensor:
    return 4 * outputs[..., 0] * contested


class Exclusion(Committee):
    """What a candidate loses by filling another role of the predicate, stated or linked. For the rest it is 0.

    How much is learned, and so are the exceptions, such as one who both learns and teaches.
    """

    def score(self, discourse: Discourse, gaps: Sequence[Gap]) -> list[np.ndarray]:
        evidence = evidence_for(discourse, gaps)
        arrays = rivalry(evidence)
        return evidence.split(penalties(self(self.inputs(arrays), evidence["fold"]), arrays["contested"]))

    def rival(self, discourse: Any, gap: Gap, place: int) -> tuple[str, float | None] | None:
        """The other role that contests a candidate, with its claim from 0 to 1, or with None if it is stated."""
        evidence, row = evidence_with(discourse, gap)
        if stated := discourse.pair_describer.names(gap, "stated")[place]:
            return stated[-1].partition("=")[2].partition(",")[0], None
        if "rival_row" not in evidence.scores:
            arrays = rivalry(evidence)
            evidence.scores |= {key: arrays[key] for key in ("rival_row", "contested")}
        other, claim = (evidence.scores[key][row, place].item() for key in ("rival_row", "contested"))
        return (evidence.gaps[int(other)].role.name, claim) if claim else None
