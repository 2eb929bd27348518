"""Fitting a corpus's offsets on top of out-of-fold scores."""

import torch
from torch import Tensor

from ...tuned.network import FOLDS
from ...tuned.offsets import Offsets, Terms
from .committee import credit_loss

PRIOR = 0.5
"""The standard deviation of each weight."""


def fit_offsets(terms: Terms, credits: Tensor, weights: Tensor, folds: Tensor) -> Offsets:
    """Once without each fold. `weights` says how much each row counts."""
    hashes = terms.names.unique()

    def fit(rows: Tensor) -> list[float]:
        """The last parameter rescales the sum. That changes no choice, and so it is not kept."""
        own = Terms(*(array[rows] for array in terms))
        places = own.places(hashes)
        found = torch.zeros(len(hashes) + terms.values.shape[2] + 1, requires_grad=True)
        optimiser = torch.optim.LBFGS([found], max_iter=40, line_search_fn="strong_wolfe")

        def loss() -> Tensor:
            optimiser.zero_grad()
            scores = found[-1].exp() * own.total(places, found[:-1].expand(len(places), -1))
            total = credit_loss(scores.log_softmax(1), credits[rows]) @ weights[rows]
            total = total + (found**2).sum() / 2 / PRIOR**2
            total.backward()
            return total

        optimiser.step(loss)
        return [round(weight, 3) for weight in found[:-1].tolist()]

    return {"names": hashes.tolist(), "weights": [fit(folds != fold) for fold in range(FOLDS)]}
