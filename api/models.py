"""Getting a model, by name, from a folder or by training, and scoring corpora with it."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple, overload

import pandas as pd

from .analysis.baselines import NAMES
from .analysis.sources import as_model
from .data.errors import ArglinkError
from .ensemble.constructions import Taxonomy
from .ensemble.linker import Linker
from .ensemble.loading import load_model
from .ensemble.manifest import holds_baseline, manifest
from .ensemble.model import Model, has_combiner
from .ensemble.parts import MODELS
from .ensemble.plugins import Plugin, PluginNames, digests_of, load_plugins, merged
from .ensemble.training.corpora import Corpora
from .submodels.protocol import Submodel

if TYPE_CHECKING:
    from .analysis.evaluation.raw_text import RawScore

log = logging.getLogger("arglink")
System = str | Path | Linker
"""A model or a baseline: its name, its folder, or itself."""
SYSTEMS = (*MODELS, *NAMES)
Shipped = Literal["default", "large", "model1"]


@overload
def load(
    model: Shipped = ...,
    *,
    device: str = ...,
    precision: str = ...,
    submodels: Sequence[Submodel] = ...,
    taxonomy: Taxonomy | None = ...,
    plugins: PluginNames = ...,
) -> Model: ...
@overload
def load(
    model: System,
    *,
    device: str = ...,
    precision: str = ...,
    submodels: Sequence[Submodel] = ...,
    taxonomy: Taxonomy | None = ...,
    plugins: PluginNames = ...,
) -> Linker: ...
def load(
    model: System = "default",
    *,
    device: str = "cpu",
    precision: str = "auto",
    submodels: Sequence[Submodel] = (),
    taxonomy: Taxonomy | None = None,
    plugins: PluginNames = (),
) -> Linker:
    """Open a model or a baseline. The encoder is loaded when a text first needs it.

    Args:
        model: The name of a shipped model or a baseline, or a model folder. A loaded model is given back.
        device: Where the networks run, such as "cuda".
        precision: That of the encoder's products: "float32", "bfloat16" or "int8". "auto" chooses by the processor.
        submodels: Your own submodels that the model was trained with. Any other gets a warning.
        taxonomy: Your own function from a role to the name of its construction.
        plugins: Files or entry points with your submodels or taxonomy. Only those named here are run.

    Returns:
        A `Model`, or a baseline. Both are a `Linker`.

    Example:
        links = arglink.load("model1").link("Bill left for Paris. He arrived at noon.")
    """
    return _with_precision(_load(model, device, submodels, taxonomy, load_plugins(plugins)), model, precision)


def _with_precision(model: Linker, given: System, precision: str) -> Linker:
    if precision == "auto":
        return model
    if model is not given:
        model.asked_precision = precision
    if model.precision != precision:
        raise ArglinkError(
            f"{model.name} is already loaded, at {model.precision}; load it again for {precision}"
        )
    return model


def _load(
    model: System,
    device: str,
    submodels: Sequence[Submodel],
    taxonomy: Taxonomy | None,
    plugins: Sequence[Plugin],
) -> Linker:
    if not isinstance(model, str | Path):
        if submodels or taxonomy or plugins:
            log.warning("%s is already loaded, so the submodels and taxonomy given are not used", model.name)
        return model
    named = isinstance(model, str) and model in SYSTEMS
    if not named and not Path(model).is_dir():
        raise ArglinkError(f"{model}: is neither a model folder nor one of {', '.join(SYSTEMS)}")
    if not (model in NAMES if named else holds_baseline(Path(model))):
        return load_model(model, device=device, submodels=submodels, taxonomy=taxonomy, plugins=plugins)
    from .analysis.baselines.model import load_baseline, named_baseline, refuse_additions  # it imports torch

    refuse_additions(str(model), *merged(plugins, submodels, taxonomy))
    return named_baseline(str(model), device) if named else load_baseline(Path(model), device)


class Extended(NamedTuple):
    """A model with what it needs of some plug-ins, and the rest of them, which a new fit is to add."""

    model: Linker
    submodels: list[Submodel]
    taxonomy: Taxonomy | None
    digests: dict[str, str]

    def for_refitting(self) -> tuple[Linker, list[Submodel]]:
        """The model with the taxonomy in its tables, for analyses that fit weights anew; and the new submodels."""
        if self.taxonomy:
            as_model(self.model).taxonomy = self.taxonomy
        return self.model, self.submodels


def extend(model: System, plugins: PluginNames, device: str = "cpu", precision: str = "auto") -> Extended:
    found = load_plugins(plugins)
    if not found:
        return Extended(load(model, device=device, precision=precision), [], None, {})
    names, own_taxonomy = _needs(model)
    needed = [
        replace(
            plugin,
            submodels=tuple(submodel for submodel in plugin.submodels if submodel.name in names),
            taxonomy=plugin.taxonomy if own_taxonomy else None,
        )
        for plugin in found
    ]
    base = _load(
        model, device, (), None, [plugin for plugin in needed if plugin.submodels or plugin.taxonomy]
    )
    submodels, taxonomy = merged(found)
    new = [submodel for submodel in submodels if submodel.name not in names]
    return Extended(
        _with_precision(base, model, precision), new, None if own_taxonomy else taxonomy, digests_of(found)
    )


def with_plugins(
    models: Sequence[System], plugins: PluginNames, device: str, precision: str = "auto"
) -> Sequence[System]:
    """Several systems, each with just what it was trained with of the plug-ins."""
    if not plugins and precision == "auto":
        return models
    return [extend(model, plugins, device, precision).model for model in models]


def _needs(model: System) -> tuple[set[str], bool]:
    """The names of a stored model's submodels that are not arglink's, and whether its taxonomy is a user's."""
    if not isinstance(model, str | Path) or model in SYSTEMS or not Path(model).is_dir():
        return set(), False
    with manifest(Path(model)) as (content, parts):
        names = set(content.get("combiner", {}).get("submodels", ()))
        return names - set(parts.design.submodels), bool(content.get("own_taxonomy"))


@overload
def train(
    corpora: Corpora,
    model: Shipped | Model = ...,
    *,
    name: str = ...,
    submodels: Sequence[Submodel] = ...,
    taxonomy: Taxonomy | None = ...,
    plugins: PluginNames = ...,
    warm_start: bool | None = ...,
    device: str = ...,
    precision: str = ...,
) -> Model: ...
@overload
def train(
    corpora: Corpora,
    model: System,
    *,
    name: str = ...,
    submodels: Sequence[Submodel] = ...,
    taxonomy: Taxonomy | None = ...,
    plugins: PluginNames = ...,
    warm_start: bool | None = ...,
    device: str = ...,
    precision: str = ...,
) -> Linker: ...
def train(
    corpora: Corpora,
    model: System = "default",
    *,
    name: str = "custom",
    submodels: Sequence[Submodel] = (),
    taxonomy: Taxonomy | None = None,
    plugins: PluginNames = (),
    warm_start: bool | None = None,
    device: str = "cpu",
    precision: str = "auto",
) -> Linker:
    """Fit a new combiner over a model's submodels, or a baseline's weights. The pretrained parts stay as they are.

    Args:
        corpora: One or more corpus folders in O'Gorman's format, or stored score tables.
        model: The model or baseline to build on.
        name: The new model's name, which starts its signature.
        submodels: Your own submodels, to add to the model's.
        taxonomy: Your own function from a role to the name of its construction.
        plugins: Files or entry points with more submodels, or a taxonomy. The model records their digests.
        warm_start: Whether to start from the model's own combiner, as suits a few documents. By default it
            does not, and warns if the corpora have fewer links than that combiner saw.
        device, precision: As for `load`, if the model is yet to be loaded.

    Returns:
        The new model, which `save` stores.

    Example:
        arglink.train("examples/corpus/data/train/tales", name="tales").save("tales-model")
    """
    base, added, named, digests = extend(model, plugins, device, precision)
    if named and taxonomy:
        raise ArglinkError("a plug-in has a taxonomy, so no other can be given")
    submodels, taxonomy = [*submodels, *added], taxonomy or named
    if not has_combiner(base):
        if warm_start:
            raise ArglinkError(f"{base.name} is a baseline: it has no combiner to start from")
        return base.train(corpora, name=name, submodels=submodels, taxonomy=taxonomy)
    trained = base.train(corpora, name=name, submodels=submodels, taxonomy=taxonomy, warm_start=warm_start)
    trained.plugins |= digests
    return trained


def score_table(
    corpora: Corpora, model: System = "default", *, submodels: Sequence[Submodel] = ()
) -> pd.DataFrame:
    """Score every candidate of every role of labelled corpora. The model's own scores are cached on disk.

    Args:
        corpora: One or more corpus folders in O'Gorman's format, or tables that `write_table` stored.
        model: A model with a combiner, whose submodels give the scores.
        submodels: Your own submodels, which add a column each.

    Returns:
        A row for each role and candidate, with a column for each submodel, and the gold labels. `attrs["model"]`
        is the signature of what made the scores; a stored table keeps its own.

    Example:
        table = arglink.score_table("examples/corpus/data/train/tales")
    """
    return as_model(model).labelled_table(corpora, submodels)


def evaluate_raw(corpora: Corpora, model: System = "default") -> "RawScore":
    """Score a model as users run it: it finds the predicates and roles itself, and no corpus is named.

    Args:
        corpora: Labelled corpus folders whose labels cover all roles of all predicates, as those of openroles do.
        model: A model or a baseline.

    Returns:
        `full` and `link_only` scores, with `by_threshold()`, `calibration()` and `no_gap()`.

    Example:
        print(arglink.evaluate_raw("examples/corpus/data/train/tales").full.recall)
    """
    from .analysis.evaluation.raw_text import raw_score

    return raw_score(corpora, load(model))
