"""Predicting the implicit roles of native MS-AMR files."""

import logging
from collections import Counter
from pathlib import Path

from .data.amr.msamr import Node, Slot, read_annotation, write_implicit_roles
from .data.amr.msamr_document import AlignedDocument
from .data.amr.release import read_amrs
from .data.errors import ArglinkError
from .data.formats.isrl import label_files
from .data.formats.predictions import record_model
from .data.lexicon import Lexicon
from .data.progress import track
from .ensemble.linker import Linker
from .ensemble.links import Link
from .models import load

log = logging.getLogger("arglink")


def predict_msamr(
    annotations: str | Path,
    amr: str | Path,
    out: str | Path,
    *,
    model: str | Path | Linker = "default",
    always_link: bool = False,
    gold_roles: bool = False,
    gold_chains: bool = False,
) -> list[Path]:
    """Copy native MS-AMR files, with predicted implicit roles in place of their own.

    Args:
        annotations: An MS-AMR XML file, or a folder of them.
        amr: A file or folder with the documents' AMR graphs.
        out: The folder for the copies.
        model: A model or a baseline: its name, its folder, or itself.
        always_link: Link every role that has a candidate, for link-only scoring.
        gold_roles: Give the model the graphs' explicit roles, which it otherwise finds for itself.
        gold_chains: The same for the files' identity chains.

    Returns:
        The copies' paths.

    Example:
        arglink.predict_msamr("ms-amr/test", "amr_annotation_3.0/data/alignments", "predicted")
    """
    files = label_files(annotations)
    if Path(out).resolve() == files[0].parent.resolve():
        raise ArglinkError(f"{out}: holds the annotations, which would be overwritten; choose another folder")
    listed = [read_annotation(file) for file in files]
    amrs = read_amrs(Path(amr), {id for annotation in listed for id in annotation.speakers})
    lacking = {one.path.name: id for one in listed for id in reversed(one.speakers) if id not in amrs}
    left_out = ", ".join(f"{name} (no {id})" for name, id in lacking.items())
    if len(lacking) == len(listed):
        raise ArglinkError(f"{amr}: lacks graphs of every document: {left_out:.200}")
    if lacking:
        log.warning("%s lacks graphs of %d documents, which are left out: %s", amr, len(lacking), left_out)
    model = load(model) if isinstance(model, str | Path) else model
    lexicon = Lexicon.load(model.parts.folder)
    written = []
    flaws: Counter[str] = Counter()
    for annotation in track([one for one in listed if one.path.name not in lacking], "documents"):
        aligned = AlignedDocument(annotation, amrs, lexicon)
        document = aligned.document(gold_roles=gold_roles, gold_chains=gold_chains)
        fillers = _fillers(aligned, model.decide(document, always_link=always_link))
        links = {slot: node for slot, node in fillers.items() if node}
        written.append(Path(out) / annotation.path.name)
        write_implicit_roles(annotation.path, written[-1], links, aligned.concepts)
        flaws["frames lie on no token, so their roles are not predicted"] += aligned.frames_without_tokens
        flaws["mentions disagree with their graphs"] += len(aligned.strays)
        flaws["links have no node in their filler, so they are not written"] += len(fillers) - len(links)
    for flaw, count in (+flaws).items():
        log.warning("%s: %d %s", annotations, count, flaw)
    record_model(Path(out), model.signature + "+gold-roles" * gold_roles + "+gold-chains" * gold_chains)
    return written


def _fillers(aligned: AlignedDocument, links: list[Link]) -> dict[Slot, Node | None]:
    return {
        slot: aligned.node_at(link.filler.tokens, besides=slot.parent)
        for link in links
        if link.filler
        for slot in aligned.slots[link.key]
    }
