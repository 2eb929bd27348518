"""The outcomes table: one row for each role, saying what its prediction earned. All scoring reads it.

It is made from files of predictions by `read_outcomes`, and from a score table's decisions by `decision_outcomes`.
"""

import logging
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from ...data.document import Role, Span
from ...data.errors import ArglinkError
from ...data.files import digest
from ...data.formats.isrl import Answer, Answers, corpus_name, dice, label_files, read_answers
from ...data.formats.predictions import document_of, prediction_files, read_predictions

log = logging.getLogger("arglink")
REQUIRED = ("corpus", "document", "sentence", "recoverable", "linked", "credit")
COLUMNS = (*REQUIRED, "start", "end", "roleset", "role", "pos", "distance", "gold")
DISTANCES = ("same sentence", "1 back", "2 back", "3-5 back", "6+ back", "ahead", "no filler")


def outcome(
    corpus: str, document: str, role: Role, answer: Answer | None, link: Span | None
) -> dict[str, Any]:
    """One row. `answer` is None for a role that the gold data does not list: a link for it is wrong.

    `gold` is a digest of the row's label, from which a score's signature is made.
    """
    known = answer or Answer(False)
    return {
        "corpus": corpus,
        "document": document,
        "sentence": role.predicate.sentence,
        "recoverable": known.recoverable,
        "linked": link is not None,
        "credit": dice(link, known.mentions) if link and known.recoverable else 0.0,
        "start": role.predicate.start,
        "end": role.predicate.end,
        "roleset": role.roleset,
        "role": role.name,
        "pos": known.tag,
        "distance": distance(role.predicate.sentence, (mention.sentence for mention in known.mentions)),
        "gold": digest(role, answer.recoverable, sorted(answer.mentions)) if answer else "",
    }


def document_outcomes(
    corpus: str, document: str, answers: Answers, links: Mapping[Role, Span]
) -> list[dict[str, Any]]:
    """A row for each listed role, and one for each link to a role that is not listed."""
    roles = sorted({*answers, *links})
    return [outcome(corpus, document, role, answers.get(role), links.get(role)) for role in roles]


def outcome_table(rows: Iterable[Mapping[str, Any]]) -> pd.DataFrame:
    """Rows from `outcome`, with any columns added to them, as a table."""
    listed = list(rows)
    table = pd.DataFrame(listed) if listed else pd.DataFrame(columns=list(COLUMNS))
    table["distance"] = pd.Categorical(table["distance"], DISTANCES)
    return table.astype({"sentence": int, "recoverable": bool, "linked": bool, "credit": float})


def decision_outcomes(decisions: pd.DataFrame, setting: str = "full") -> pd.DataFrame:
    """The outcomes of decisions on a labelled score table, whose `credit` is the best candidate's, linked or not.

    In `link-only`, just the recoverable roles count, and all are linked. The other columns are kept.
    """
    if setting == "link-only":
        decisions = decisions[decisions["recoverable"]].assign(linked=lambda rows: rows["candidate"] >= 0)
    rows = decisions.assign(credit=decisions["credit"] * decisions["linked"])
    if "distance" in rows:
        bands = {offset: distance(0, [int(offset)]) for offset in rows["distance"].dropna().unique()}
        rows["distance"] = pd.Categorical(
            [bands.get(offset, "no filler") for offset in rows["distance"]], DISTANCES
        )
    return rows


def distance(sentence: int, mentions: Iterable[int]) -> str:
    """How far the nearest of these sentences lies from the predicate's. Of two as near, the earlier."""
    back = min((sentence - other for other in mentions), key=lambda gap: (abs(gap), -gap), default=None)
    if back is None:
        return "no filler"
    if back < 0:
        return "ahead"
    return DISTANCES[back] if back < 3 else "3-5 back" if back < 6 else "6+ back"


def read_outcomes(gold: Path, predicted: Path) -> pd.DataFrame:
    """The outcomes of files of predictions against a corpus in O'Gorman's format."""
    rows = []
    for labels, file in pair_files(label_files(gold), predicted):
        answers = read_answers(labels)
        links = read_predictions(file, answers) if file else {}
        rows += document_outcomes(corpus_name(gold), labels.stem, answers, links)
    return outcome_table(rows)


def pair_files(gold: list[Path], predicted: Path) -> list[tuple[Path, Path | None]]:
    """Each gold file with its predictions, by name. Whatever has no partner is counted in a warning."""
    if not predicted.is_file():
        files, others = prediction_files(predicted)
    else:
        files, others = {gold[0].stem if len(gold) == 1 else document_of(predicted): predicted}, []
    pairs = [(labels, files.pop(labels.stem, None)) for labels in gold]
    missing = [labels.stem for labels, file in pairs if file is None]
    if len(missing) == len(gold):
        raise ArglinkError(f"{predicted}: holds no predictions for any gold document, such as {missing[0]}")
    if missing:
        log.warning(
            "%d of %d documents have no file of predictions, so their roles count as unlinked: %s",
            len(missing), len(gold), _some(missing),
        )  # fmt: skip
    if extra := sorted(file.name for file in (*files.values(), *others)):
        log.warning(
            "%d files in %s match no gold document and are not scored: %s",
            len(extra),
            predicted,
            _some(extra),
        )
    return pairs


def _some(names: list[str]) -> str:
    return ", ".join(names[:3]) + (", …" if len(names) > 3 else "")
