"""Pretraining one part."""

import random
from importlib import import_module
from pathlib import Path

import torch

from ...annotate.training.context import TrainingContext
from ...data.errors import ArglinkError
from ...data.files import data_folder
from ...data.lexicon import Lexicon
from ...submodels.catalogue import PRETRAINED, PRIORS, TUNED, TUNED_LARGE, Design, tuned_parts
from ...submodels.training.tuned.lessons import Course
from ...submodels.training.tuned.parts import train_part
from ..parts import ANNOTATION


def pretrain(
    name: str, out: str | Path, *, data: str | Path | None = None, seed: int = 0, device: str = "cpu"
) -> dict[str, float]:
    """Train one part of a model from the corpora.

    Args:
        name: "lexicon", "syntax", "roles", "coreference", a submodel, or a tuned part such as "pruner".
        out: The folder of parts to write to. It must hold those that this one builds on.
        data: The folder of corpora. By default `ARGLINK_DATA`, or else `data` in the cache.
        seed: Decides the initial weights and the order of the examples.
        device: Where the networks run, such as "cuda".

    Returns:
        The part's held-out measures, by name.

    Example:
        print(arglink.pretrain("lexicon", "parts"))
    """
    return Trainer(data_folder(data), Path(out), seed, device).train(name)


class Trainer:
    """Trains parts into one folder. The tuned ones share their annotated documents."""

    def __init__(
        self, data: Path, folder: Path, seed: int = 0, device: str = "cpu", precision: str = "auto"
    ) -> None:
        self.context, self.precision = TrainingContext(data, folder, seed, device), precision
        self._courses: dict[Design, Course] = {}

    def forget(self) -> None:
        """Free the memory of the annotated documents."""
        self._courses = {}

    def train(self, name: str) -> dict[str, float]:
        """Train a part and store it. The result is its held-out measures."""
        context, design = self.context, TUNED_LARGE if name.endswith(TUNED_LARGE.size) else TUNED
        names = dict.fromkeys([*ANNOTATION, *PRETRAINED, *PRIORS, *tuned_parts(TUNED_LARGE.size)])
        if name not in names:
            raise ArglinkError(f"there is no part named {name!r}; there are {', '.join(names)}")
        if name == "deixis":
            raise ArglinkError("deixis has no weights of its own: it is derived from selectional_preference")
        if name == "lexicon":
            lexicon = Lexicon.compile(context.data)
            lexicon.save(context.parts)
            return {"rolesets": len(lexicon.rolesets)}
        random.seed(context.seed)
        torch.manual_seed(context.seed)
        if name in tuned_parts(TUNED_LARGE.size):
            if design not in self._courses:
                course = Course(context.data, context.parts, design, context.device, self.precision)
                self._courses = {design: course}
            part = train_part(self._courses[design], name)
        else:
            package = "arglink.annotate.training" if name in ANNOTATION else "arglink.submodels.training"
            part = import_module(f"{package}.{name}").pretrain(context)
        part.save(context.parts)
        return dict(part.measures)
