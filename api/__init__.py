"""Implicit semantic role labeling: `arglink.load().link(text)`.

The names in `__all__` are the public surface. Each is imported on first use, so that `import arglink` is quick.
"""

from importlib import import_module
from typing import Any

_EXPORTS = {
    "ArglinkError": "data.errors",
    "Document": "data.document",
    "Link": "ensemble.links",
    "Model": "ensemble.model",
    "Submodel": "submodels.protocol",
    "ablate": "analysis.ablation",
    "benchmark": "analysis.benchmark",
    "combine_corpora": "analysis.combination",
    "compare_systems": "analysis.comparison",
    "constructions": "analysis.constructions",
    "crossval": "analysis.validation",
    "diagnose": "analysis.diagnosis",
    "evaluate": "analysis.scoring",
    "evaluate_msamr": "analysis.chains",
    "explain": "analysis.explaining",
    "export": "analysis.export",
    "fetch": "data.fetch",
    "fit": "ensemble.fitting",
    "import_bnb": "data.licensed",
    "import_brat": "data.brat_corpus",
    "import_msamr": "data.licensed",
    "link_each": "linking",
    "link_files": "linking",
    "load": "models",
    "plot": "analysis.figures",
    "predict": "prediction",
    "predict_msamr": "msamr",
    "pretrain": "ensemble.pretraining",
    "read_corpus": "data.isrl",
    "read_table": "ensemble.table",
    "rebuild": "analysis.rebuilding",
    "score_table": "ensemble.training",
    "show_progress": "data.progress",
    "train": "models",
    "weights": "analysis.weights",
    "with_constructions": "ensemble.table",
    "write_table": "ensemble.table",
}
__all__ = sorted(_EXPORTS)


def __getattr__(name: str) -> Any:
    if name not in _EXPORTS:
        raise AttributeError(f"module 'arglink' has no attribute {name!r}")
    return getattr(import_module(f".{_EXPORTS[name]}", __name__), name)


def __dir__() -> list[str]:
    return __all__
