"""arglink's own submodels, by name."""

from pathlib import Path

from .cloze import Cloze
from .deixis import Deixis
from .narrative import Narrative
from .protocol import Submodel
from .referential_status import ReferentialStatus
from .referentiality import Referentiality
from .salience import Salience
from .selectional_preference import SelectionalPreference


def load_submodel(name: str, parts: Path) -> Submodel:
    if name == Deixis.name:
        return Deixis(SelectionalPreference.load(parts))
    loaders = {
        "selectional_preference": SelectionalPreference.load,
        "narrative": Narrative.load,
        "referentiality": Referentiality.load,
        "salience": Salience.load,
        "referential_status": ReferentialStatus.load,
        "cloze": Cloze.load,
    }
    submodel: Submodel = loaders[name](parts)  # type: ignore[assignment]
    return submodel
