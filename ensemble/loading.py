"""Opening a model folder, with the submodels, taxonomy and plug-ins that it needs."""

import logging
from collections.abc import Sequence
from pathlib import Path

from ..data.errors import ArglinkError
from ..submodels.protocol import Submodel
from .combiner.combiner import Combiner
from .constructions import Taxonomy
from .manifest import FILE, manifest
from .model import Model
from .parts import MODELS, SHIPPED
from .plugins import Plugin, how_to_name, merged, warn_of_changes
from .rules import Rules

log = logging.getLogger("arglink")


def model_folder(model: str | Path) -> Path:
    if isinstance(model, str) and model in MODELS:
        return SHIPPED / model
    if not Path(model).is_dir():
        raise ArglinkError(
            f"{model}: is neither a model folder nor the name of a model, such as {' or '.join(MODELS)}"
        )
    return Path(model)


def load_model(
    model: str | Path = "default",
    *,
    device: str = "cpu",
    submodels: Sequence[Submodel] = (),
    taxonomy: Taxonomy | None = None,
    plugins: Sequence[Plugin] = (),
) -> Model:
    folder = model_folder(model)
    submodels, taxonomy = merged(plugins, submodels, taxonomy)
    with manifest(folder) as (content, parts):
        if "baseline" in content:
            raise ArglinkError(f"{folder} holds a baseline, and this needs a model with a combiner")
        name, combiner = str(content["name"]), Combiner.from_json(content["combiner"])
        recorded = {str(plugin): str(code) for plugin, code in content.get("plugins", {}).items()}
        if taxonomy is None and "rules" in content:
            taxonomy = Rules.from_json(content["rules"], folder / FILE)
        if content["own_taxonomy"] and taxonomy is None:
            raise ArglinkError(
                f"{folder} uses your taxonomy: {how_to_name(recorded)}, or pass it as `arglink.load(..., taxonomy=...)`"
            )
        if not content["own_taxonomy"] and any(plugin.taxonomy for plugin in plugins):
            log.warning(
                "%s was not trained with your taxonomy, so constructions that it does not know get its shared "
                "weights; `arglink train --plugin` fits theirs", name,
            )  # fmt: skip
    warn_of_changes(name, recorded, plugins)
    return Model(
        name,
        combiner,
        parts,
        device=device,
        submodels=submodels,
        taxonomy=taxonomy,
        folder=folder,
        plugins=recorded,
    )
