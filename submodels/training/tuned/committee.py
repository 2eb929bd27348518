"""Building a committee for some evidence, and training each member without its fold."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple, TypeVar, cast

import torch
from torch import Tensor

from ....annotate.devices import available, on_device
from ....data.errors import ArglinkError
from ....data.passages import UNKNOWN
from ....data.progress import track
from ...evidence.arrays import Lookup, Values
from ...tuned.members import Inputs, Network
from ...tuned.network import Committee, Recipe

C = TypeVar("C", bound=Committee)
SAMPLE = 8000
"""The rows that values are standardised on."""


class Rows(NamedTuple):
    """Those rows of one document's evidence that are to be learned from."""

    evidence: Values
    places: Tensor
    folds: Tensor
    targets: Mapping[str, Tensor]
    """Whatever the loss needs, with a row for each place."""

    def take(self, key: str) -> Tensor | Lookup:
        array = self.evidence[key]
        return (
            array._replace(rows=array.rows[self.places]) if isinstance(array, Lookup) else array[self.places]
        )


class Schedule(NamedTuple):
    epochs: int
    batch: int
    dropout: float
    rate: float = 4e-3
    decay: float = 0.1
    least: int = 4
    """A named feature must come in so many documents."""


Loss = Callable[[Tensor, Inputs, Mapping[str, Tensor]], Tensor]


def train_committee(
    kind: type[C],
    name: str,
    recipe: Recipe,
    documents: Sequence[Rows],
    loss: Loss,
    schedule: Schedule,
    device: str = "cpu",
) -> C:
    """A text that is too short to be recognised again is not learned from."""
    documents = [rows for rows in documents if len(rows.places) and (rows.folds != UNKNOWN).all()]
    if not documents:
        raise ArglinkError(f"{name}: the training corpora hold nothing to learn from")
    committee = _build(kind, recipe, documents, schedule.least).to(available(device))
    keys = recipe.reads
    inputs = Inputs(
        *map(torch.cat, zip(*(committee.inputs({key: rows.take(key) for key in keys}) for rows in documents)))
    )
    targets = {key: torch.cat([rows.targets[key] for rows in documents]) for key in documents[0].targets}
    folds = torch.cat([rows.folds for rows in documents])
    for fold in track(range(len(committee.members)), name):
        _fit(
            cast(Network, committee.members[fold]),
            inputs,
            targets,
            (folds != fold).nonzero()[:, 0],
            loss,
            schedule,
        )
    committee.name = name
    return committee.half().float().eval().requires_grad_(False)


def _build(kind: type[C], recipe: Recipe, documents: Sequence[Rows], least: int) -> C:
    vocabularies = [_vocabulary(documents, keys, least) for keys in (recipe.role_names, recipe.pair_names)]
    samples = {
        key: _sample(documents, key, key in recipe.pair_values)
        for key in (*recipe.role_values, *recipe.pair_values)
    }
    sizes = {key: sample.shape[1] for key, sample in samples.items()}
    committee = kind({"recipe": recipe._asdict(), "names": list(map(len, vocabularies)), "sizes": sizes})
    committee.role_vocabulary, committee.pair_vocabulary = vocabularies
    for key, sample in samples.items():
        committee.reduction(key).calibrate(sample)
    return committee


def _vocabulary(documents: Sequence[Rows], keys: Sequence[str], least: int) -> Tensor:
    seen = [rows.evidence[key][rows.places].unique() for rows in documents for key in keys]
    hashes, counts = torch.cat([torch.zeros(0, dtype=torch.int32), *seen]).unique(return_counts=True)
    return hashes[(counts >= least) & (hashes != 0)]


def _sample(documents: Sequence[Rows], key: str, of_pairs: bool) -> Tensor:
    share, drawn = SAMPLE / sum(len(rows.places) for rows in documents), []
    for rows in documents:
        places = rows.places[torch.rand(len(rows.places)) < share]
        index = (
            (places, torch.multinomial(rows.evidence["present"][places].float(), 1)[:, 0])
            if of_pairs
            else (places,)
        )
        array = rows.evidence[key]
        drawn.append((array.table[array.rows[index]] if isinstance(array, Lookup) else array[index]).float())
    return torch.cat(drawn)


@on_device
def _fit(
    member: Network,
    inputs: Inputs,
    targets: Mapping[str, Tensor],
    places: Tensor,
    loss: Loss,
    schedule: Schedule,
) -> None:
    if not len(places):
        raise ArglinkError("the training corpora need documents in two folds at least")
    steps = schedule.epochs * -(-len(places) // schedule.batch)
    optimiser = torch.optim.AdamW(
        member.parameters(), schedule.rate, (0.9, 0.99), weight_decay=schedule.decay, fused=True
    )
    rates = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / (0.05 * steps), 1 - step / steps)
    )
    member.train().dropout = schedule.dropout
    with torch.enable_grad():
        for _ in range(schedule.epochs):
            for batch in places[torch.randperm(len(places), device="cpu")].split(schedule.batch):
                taken = inputs.rows(batch)
                optimiser.zero_grad()
                loss(member(taken), taken, {key: target[batch] for key, target in targets.items()}).backward()
                optimiser.step()
                rates.step()


def credit_loss(logs: Tensor, credits: Tensor) -> Tensor:
    """For each role, the marginal loss of its right candidates. It counts as far as the best of them has credit."""
    best = credits.amax(1)
    right = logs + 2 * (credits / best[:, None].clamp(min=1e-6)).clamp(min=1e-12).log()
    return -best * right.logsumexp(1)
