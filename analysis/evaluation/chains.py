"""Scoring native MS-AMR, where a role's answer is a chain of nodes and not a span."""

import logging
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ...data.amr.alignment import roleset_of
from ...data.amr.msamr import Annotation, Node, Slot, read_annotation
from ...data.errors import ArglinkError
from ...data.files import digest
from ...data.formats.isrl import corpus_name, label_files
from .outcomes import distance, outcome_table, pair_files
from .scoring import Score, report

log = logging.getLogger("arglink")


def evaluate_msamr(gold: str | Path, predicted: str | Path, *, setting: str = "full") -> Score:
    """Score implicit roles in native MS-AMR. A link earns the Dice overlap of its chain with the gold chain.

    Args:
        gold: An MS-AMR XML file, or a folder of them.
        predicted: The same documents, with predicted implicit roles.
        setting: "full", or "link-only" to score just the recoverable roles.

    Returns:
        Precision, recall and F1, with a 95% interval, breakdowns and a signature.

    Example:
        print(arglink.evaluate_msamr("ms-amr/test", "predicted").f1)
    """
    rows: list[dict[str, Any]] = []
    for labels, file in pair_files(label_files(gold), Path(predicted)):
        rows += _outcomes(corpus_name(gold), read_annotation(labels), read_annotation(file) if file else None)
    return report(outcome_table(rows), Path(predicted), setting=setting)


def _outcomes(corpus: str, gold: Annotation, predicted: Annotation | None) -> Iterator[dict[str, Any]]:
    if predicted and predicted.speakers.keys() != gold.speakers.keys():
        raise ArglinkError(f"{predicted.path}: does not list the same sentences as {gold.path}")
    numbers = {id: number for number, id in enumerate(gold.speakers)}
    answers, links = _fillers(gold), _fillers(predicted) if predicted else {}
    concepts = (predicted.concepts if predicted else {}) | gold.concepts
    for slot in sorted({*answers, *links}):
        answer, link = answers.get(slot, set()), links.get(slot, set())
        sentence = numbers[slot.parent.sentence]
        yield {
            "corpus": corpus,
            "document": gold.path.stem,
            "sentence": sentence,
            "recoverable": bool(answer),
            "linked": bool(link),
            "credit": 2 * len(answer & link) / max(len(answer) + len(link), 1),
            "roleset": roleset_of(concepts[slot.parent]) or concepts[slot.parent],
            "role": slot.argument.lower(),
            "pos": "",
            "distance": distance(sentence, (numbers[node.sentence] for node in answer)),
            "gold": digest(slot, sorted(answer)) if slot in answers else "",
        }


def _fillers(annotation: Annotation) -> dict[Slot, set[Node]]:
    fillers: dict[Slot, set[Node]] = {}
    for chain in annotation.chains:
        for slot in chain.implicit:
            fillers.setdefault(slot, set(chain.mentions))
    if repeats := sum(len(chain.implicit) for chain in annotation.chains) - len(fillers):
        log.warning(
            "%s: %d implicit roles are repeats; only a role's first chain counts", annotation.path, repeats
        )
    return fillers
