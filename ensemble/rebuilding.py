"""Pretraining one part, and rebuilding every shipped weight."""

import logging
import random
from importlib import import_module
from pathlib import Path

import torch

from ..annotate.workbench import Workbench
from ..data.corpora.location import locate
from ..data.errors import ArglinkError
from ..data.files import data_folder
from ..data.lexicon import Lexicon
from ..data.progress import track
from .fitting import fit
from .model import Model
from .parts import ANNOTATION, MODELS, SUBMODELS, Parts
from .scorer import Scorer
from .table import with_answers
from .training import join_tables, labelled_documents

log = logging.getLogger("arglink")


def pretrain(
    name: str, out: str | Path, *, data: str | Path | None = None, seed: int = 0, device: str = "cpu"
) -> dict[str, float]:
    """Train one part into the folder `out`, which holds the parts that it builds on. Gives its held-out measures."""
    bench = Workbench(data_folder(data), Path(out), seed, device)
    Parts(bench.parts).file(name)
    if name == "deixis":
        raise ArglinkError("deixis has no weights of its own: it is derived from selectional_preference")
    if name == "lexicon":
        lexicon = Lexicon.compile(bench.data)
        lexicon.save(bench.parts)
        return {"rolesets": len(lexicon.rolesets)}
    random.seed(seed)
    torch.manual_seed(seed)
    package = "arglink.annotate.training" if name in ANNOTATION else "arglink.submodels.training"
    part = import_module(f"{package}.{name}").pretrain(bench)
    part.save(bench.parts)
    return dict(part.measures)


def training_corpora(data: Path) -> list[Path]:
    """What the shipped combiners are fitted to."""
    isrl, msamr = locate(data, "isrl") / "data", locate(data, "msamr-open") / "data"
    return [isrl / "train" / "semeval", msamr / "train" / "msamr", msamr / "validation" / "msamr"]


def rebuild(out: str | Path, *, data: str | Path | None = None, seed: int = 0, device: str = "cpu") -> None:
    """Make `out/parts`, `out/default` and `out/model1` from the corpora. Parts that are already there are kept."""
    parts, corpora = Parts(Path(out) / "parts"), training_corpora(data_folder(data))
    for name in track(ANNOTATION + SUBMODELS, "parts"):
        if not parts.file(name).exists():
            log.info("%s: %s", name, pretrain(name, parts.folder, data=data, seed=seed, device=device))
    scorer = Scorer(parts, device)
    documents = labelled_documents(corpora)
    table = join_tables(
        [with_answers(scorer.table(d, SUBMODELS, cache=True), answers) for d, answers in documents]
    )
    for name, submodels in MODELS.items():
        Model(name, fit(table, submodels), parts).write_manifest(Path(out) / name, "../parts")
