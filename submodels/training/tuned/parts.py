"""Training a tuned part by its name."""

import torch

from ....annotate.part import Part
from . import deciding, pruning, selection
from .lessons import Course


@torch.no_grad()
def train_part(course: Course, name: str) -> Part:
    """The parts before it in `tuned_parts` must be in the course's folder."""
    first = {
        "folds": selection.train_folds,
        "tuned_status": selection.train_status,
        "pruner": pruning.train_pruner,
    }
    if name in first:
        return first[name](course)
    if name.startswith("recoverability"):
        return deciding.train_recoverability(course, name)
    if name.startswith("exclusion"):
        return deciding.train_exclusion(course, name)
    return deciding.train_ranker(course, name)
