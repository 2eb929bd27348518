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
    "ablate": "analysis.experiments.ablation",
    "agree": "labelling",
    "benchmark": "analysis.experiments.benchmark",
    "check_answers": "labelling",
    "combine_corpora": "experiments",
    "compare_systems": "experiments",
    "constructions": "analysis.weights.constructions",
    "crossval": "experiments",
    "diagnose": "analysis.experiments.diagnosis",
    "evaluate": "analysis.evaluation.scoring",
    "evaluate_msamr": "analysis.evaluation.chains",
    "explain": "analysis.explain.explaining",
    "export": "analysis.output.export",
    "fetch": "data.corpora.fetch",
    "fit": "ensemble.combiner.fitting",
    "import_bnb": "data.corpora.licensed",
    "import_brat": "labelling",
    "import_msamr": "data.corpora.licensed",
    "link_each": "linking",
    "link_files": "linking",
    "load": "models",
    "plot": "analysis.output.figures",
    "predict": "prediction",
    "predict_msamr": "msamr",
    "pretrain": "ensemble.training.pretraining",
    "read_corpus": "data.formats.isrl",
    "read_table": "ensemble.table",
    "rebuild": "analysis.experiments.rebuilding",
    "score_table": "models",
    "show_progress": "data.progress",
    "train": "models",
    "weights": "analysis.weights.tables",
    "with_constructions": "ensemble.table",
    "write_sheets": "labelling",
    "write_table": "ensemble.table",
}
__all__ = sorted(_EXPORTS)


def __getattr__(name: str) -> Any:
    if name not in _EXPORTS:
        raise AttributeError(f"module 'arglink' has no attribute {name!r}")
    return getattr(import_module(f".{_EXPORTS[name]}", __name__), name)


def __dir__() -> list[str]:
    return __all__
