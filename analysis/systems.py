"""Combiner models and baselines behind one set of calls. A baseline's code is imported only when it is used."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, cast

import pandas as pd

from ..data.errors import ArglinkError
from ..data.files import read_json
from ..ensemble.combiner.combiner import Decider
from ..ensemble.combiner.fitting import fit
from ..ensemble.constructions import Taxonomy
from ..ensemble.model import FILE, Linker, Model, load_model
from ..ensemble.parts import MODELS
from ..ensemble.training import corpora as training
from ..ensemble.training.corpora import Corpora, score_table
from ..ensemble.training.folds import Learner
from ..submodels.protocol import Submodel
from .baselines import NAMES

if TYPE_CHECKING:
    from .baselines.model import BaselineModel

System = str | Path | Linker
SYSTEMS = (*MODELS, *NAMES)


def load(
    model: System = "default",
    *,
    device: str = "cpu",
    submodels: Sequence[Submodel] = (),
    taxonomy: Taxonomy | None = None,
) -> Linker:
    """`default`, `model1`, a baseline's name, or a model folder. A model that is already loaded is given back."""
    if isinstance(model, Linker):
        return model
    named = isinstance(model, str) and model in SYSTEMS
    if not named and not Path(model).is_dir():
        raise ArglinkError(f"{model}: is neither a model folder nor one of {', '.join(SYSTEMS)}")
    if not (model in NAMES if named else _holds_baseline(Path(model))):
        return load_model(model, device=device, submodels=submodels, taxonomy=taxonomy)
    from .baselines.model import load_baseline, named_baseline

    _refuse_additions(str(model), submodels, taxonomy)
    return named_baseline(str(model), device) if named else load_baseline(Path(model), device)


def train(
    corpora: Corpora,
    model: System = "default",
    *,
    name: str = "custom",
    submodels: Sequence[Submodel] = (),
    taxonomy: Taxonomy | None = None,
) -> Linker:
    """A new combiner over the parts and submodels of `model` and your own `submodels`, or a baseline's weights."""
    base = load(model)
    if isinstance(base, Model):
        return training.train(corpora, base, name=name, submodels=submodels, taxonomy=taxonomy)
    _refuse_additions(base.name, submodels, taxonomy)
    if _baseline(base).baseline.learn is None:
        raise ArglinkError(f"{base.name} is a rule, with nothing to learn: use it as it is")
    return refitted(base, learner(base)(labelled_tables(corpora, [base])[0]), name)


def labelled_tables(
    corpora: Corpora, models: Sequence[Linker], submodels: Sequence[Submodel] = ()
) -> list[pd.DataFrame]:
    """What each model decides from, with gold labels. Baselines on the same parts share one reading."""
    found: dict[Linker, pd.DataFrame] = {}
    groups: dict[Path, list[BaselineModel]] = {}
    for model in models:
        if isinstance(model, Model):
            found[model] = score_table(corpora, model, submodels=submodels)
        else:
            _refuse_additions(model.name, submodels)
            groups.setdefault(model.parts.folder.resolve(), []).append(_baseline(model))
    for group in groups.values():
        from .baselines.tables import corpus_tables

        found.update(zip(group, corpus_tables(corpora, group[0].scorer, [model.baseline for model in group])))
    return [found[model] for model in models]


def learner(model: Linker, submodels: Sequence[Submodel] = ()) -> Learner:
    """Fits a system like `model` to one of its tables."""
    if isinstance(model, Model):
        return partial(fit, submodels=[*model.combiner.submodels, *(submodel.name for submodel in submodels)])
    from .baselines.fitted import fit_baseline

    return partial(fit_baseline, _baseline(model).baseline)


def decider(model: Linker) -> Decider | None:
    """What makes the model's decisions; None for a baseline that is yet to be trained."""
    if isinstance(model, Model):
        return model.combiner
    return None if _baseline(model).untrained else _baseline(model).fitted


def refitted(model: Linker, fitted: Decider, name: str) -> Linker:
    """A baseline with what its `learner` gave."""
    from .baselines.fitted import Fitted
    from .baselines.model import BaselineModel

    result = BaselineModel(name, cast(Fitted, fitted), model.parts, device=model.device)
    result.scorer = model.scorer
    return result


def _baseline(model: Linker) -> "BaselineModel":
    return cast("BaselineModel", model)


def _holds_baseline(folder: Path) -> bool:
    content = read_json(folder / FILE)
    return isinstance(content, dict) and "baseline" in content


def _refuse_additions(name: str, submodels: Sequence[Submodel], taxonomy: Taxonomy | None = None) -> None:
    if submodels or taxonomy:
        raise ArglinkError(f"{name} is a baseline: it has no combiner to take your submodels or taxonomy")
