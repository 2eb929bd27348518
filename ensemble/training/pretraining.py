"""Pretraining one part."""

import random
from importlib import import_module
from pathlib import Path

import torch

from ...annotate.training.context import TrainingContext
from ...data.errors import ArglinkError
from ...data.files import data_folder
from ...data.lexicon import Lexicon
from ..parts import ANNOTATION, Parts


def pretrain(
    name: str, out: str | Path, *, data: str | Path | None = None, seed: int = 0, device: str = "cpu"
) -> dict[str, float]:
    """Train one part of a model from the corpora.

    Args:
        name: "lexicon", "syntax", "roles", "coreference", or a submodel.
        out: The folder of parts to write to. It must hold those that this one builds on.
        data: The folder of corpora. By default `ARGLINK_DATA`, or else `data` in the cache.
        seed: Decides the initial weights and the order of the examples.
        device: Where the networks run, such as "cuda".

    Returns:
        The part's held-out measures, by name.

    Example:
        print(arglink.pretrain("lexicon", "parts"))
    """
    training = TrainingContext(data_folder(data), Path(out), seed, device)
    Parts(training.parts).file(name)
    if name == "deixis":
        raise ArglinkError("deixis has no weights of its own: it is derived from selectional_preference")
    if name == "lexicon":
        lexicon = Lexicon.compile(training.data)
        lexicon.save(training.parts)
        return {"rolesets": len(lexicon.rolesets)}
    random.seed(seed)
    torch.manual_seed(seed)
    package = "arglink.annotate.training" if name in ANNOTATION else "arglink.submodels.training"
    part = import_module(f"{package}.{name}").pretrain(training)
    part.save(training.parts)
    return dict(part.measures)
