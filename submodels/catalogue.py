"""arglink's own submodels: the one list of their names, their classes and the parts that they read.

This imports no model library, so that a model's weights can be read without one.
"""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from ..annotate.encoder.spec import BASE, LARGE, EncoderSpec

if TYPE_CHECKING:
    from .protocol import Submodel


class Entry(NamedTuple):
    loader: str
    """`module:class` within this package. The class has `load(folder, name, device)`."""
    parts: tuple[str, ...]
    """The files that its scores depend on, its own first."""


PRETRAINED = {
    "selectional_preference": Entry(
        "selectional_preference:SelectionalPreference", ("selectional_preference",)
    ),
    "narrative": Entry("narrative:Narrative", ("narrative",)),
    "deixis": Entry("deixis:Deixis", ("selectional_preference",)),
    "referentiality": Entry("referentiality:Referentiality", ("referentiality",)),
    "salience": Entry("salience:Salience", ("salience",)),
    "referential_status": Entry("referential_status:ReferentialStatus", ("referential_status",)),
    "cloze": Entry("cloze:Cloze", ("cloze",)),
}
"""Trained on other tasks than linking, and on gaps that were made by taking an argument out."""
MODEL1 = tuple(PRETRAINED)[:6]
"""O'Gorman's six."""
PRIORS = ("selectional_preference", "referentiality", "markings")
"""The pretrained parts that the tuned submodels take evidence from."""
SELECTION = ("folds", "tuned_status", "referential_status", "pruner", *PRIORS)
"""The parts by which a tuned model lists roles, finds candidates and describes them."""


def _tuned(size: str) -> dict[str, Entry]:
    cloze, whether = (
        tuple(dict.fromkeys([f"{name}{size}", name])) for name in ("tuned_cloze", "recoverability")
    )
    return {
        **{name: Entry("tuned.rankers:Ranker", (f"tuned_{name}",)) for name in MODEL1[:3]},
        **{name: Entry("tuned.rankers:FeatureRanker", (f"tuned_{name}",)) for name in MODEL1[3:5]},
        "referential_status": Entry("tuned.rankers:StatusColumn", ("tuned_status",)),
        "cloze": Entry("tuned.rankers:MaskRanker", cloze),
        "recoverability": Entry("tuned.joint:Recoverability", (*whether, *cloze)),
        "exclusion": Entry("tuned.joint:Exclusion", ("exclusion", *whether, *cloze)),
    }


def tuned_parts(size: str) -> list[str]:
    """In the order in which they are trained."""
    own = (entry.parts[0] for known in ("", size) for entry in _tuned(known).values())
    return list(dict.fromkeys(["folds", "tuned_status", "pruner", *own]))


class Design(NamedTuple):
    """What kind of submodels a model has. The default is that of model folders in format 1."""

    tuned: bool = False
    """Whether they were trained on real gaps."""
    encoders: tuple[EncoderSpec, ...] = (BASE,)
    """The first annotates. The cloze asks them all."""

    @property
    def size(self) -> str:
        """What the names of the parts that read the encoders end in."""
        return "_large" if len(self.encoders) > 1 else ""

    @property
    def submodels(self) -> dict[str, Entry]:
        return _tuned(self.size) if self.tuned else PRETRAINED

    def load(self, name: str, folder: Path, device: str = "cpu") -> "Submodel":
        entry = self.submodels[name]
        module, _, loader = entry.loader.partition(":")
        return getattr(import_module(f".{module}", __package__), loader).load(folder, entry.parts[0], device)

    def to_json(self) -> dict[str, Any]:
        return {"tuned": self.tuned, "encoders": [spec._asdict() for spec in self.encoders]}

    @classmethod
    def from_json(cls, content: dict[str, Any]) -> "Design":
        first, *others = (EncoderSpec(**spec) for spec in content["encoders"])
        return cls(bool(content["tuned"]), (first, *others))


TUNED, TUNED_LARGE = Design(True), Design(True, (BASE, LARGE))
