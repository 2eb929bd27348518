"""A labelling folder: `sheets/NAME.txt` to read, `answers/NAME.txt` from the labeller, and `keys/NAME.json`.

A key holds what its sheet was written from, so that checking the answers needs no model.
"""

import json
import logging
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from ..document import Document, Entity, Mention, Role, Span
from ..errors import ArglinkError
from ..files import digest, read_json, write_text
from ..formats.isrl_writer import corpus_folder, sentence_words, write_document
from ..lexicon import Lexicon
from ..versions import check_format
from .answers import read_answers
from .chains import with_chains
from .sheet import format_sheet

log = logging.getLogger("arglink")
FORMAT = 1


class Key(NamedTuple):
    document: Document
    """With sentences, the roles to label, and gold entities if the input had them."""
    found: tuple[Entity, ...]
    """The entities that arglink's coreference found."""
    input: str
    """A digest of the input, by which a later run knows that the sheet still holds."""


@dataclass(frozen=True)
class Checked:
    """What checking a folder's answers found."""

    documents: list[str]
    """Those whose answers are complete and have no fault."""
    unanswered: list[str]
    """Those with a sheet and no file of answers. They are never part of the corpus."""
    faults: list[str]
    """A message for each bad line, each role with no answer, and each file of answers with no sheet."""
    roles: int
    links: int


def key_file(folder: Path, name: str) -> Path:
    return folder / "keys" / f"{name}.json"


def sheet_file(folder: Path, name: str) -> Path:
    return folder / "sheets" / f"{name}.txt"


def write_sheet(folder: Path, name: str, key: Key, lexicon: Lexicon) -> None:
    document = key.document
    content = {
        "format": FORMAT,
        "id": document.id,
        "input": key.input,
        "genre": str(document.meta.get("genre") or ""),
        "sentences": [sentence_words(document, number) for number in range(len(document.sentences))],
        "speakers": document.speakers,
        "roles": document.roles,
        "gold": document.entities or (),
        "found": key.found,
    }
    write_text(key_file(folder, name), json.dumps(content | {"check": _check(content)}))
    write_text(sheet_file(folder, name), format_sheet(document, lexicon))


def read_key(path: Path) -> Key:
    content = read_json(path)
    remedy = "delete it, and run `arglink label sheets` again with the same model"
    check_format(content, FORMAT, path, remedy=remedy)
    if content.pop("check", None) != _check(content):
        raise ArglinkError(f"{path} is damaged; {remedy}")
    document = Document.from_sentences(
        content["id"],
        content["sentences"],
        speakers=content["speakers"] and tuple(content["speakers"]),
        roles=tuple(Role(Span(*span), roleset, name) for span, roleset, name in content["roles"]),
        entities=_entities(content["gold"]),
        meta={"genre": content["genre"]} if content["genre"] else {},
    )
    return Key(document, _entities(content["found"]), content["input"])


def check_folder(folder: Path, answers: Path, corpus: str | Path | None, lexicon: Lexicon) -> Checked:
    """Check every file of answers and, if none has a fault, write the corpus."""
    out = None if corpus is None else corpus_folder(corpus)
    keys = {path.stem: path for path in _visible(folder / "keys") if path.suffix == ".json"}
    if not keys:
        raise ArglinkError(f"{folder}: has no keys; give the folder that `arglink label sheets` wrote")
    files, faults = _answer_files(answers, set(keys))
    labelled = {}
    for name, path in files.items():
        document, found, _ = read_key(keys[name])
        both = replace(document, entities=(*(document.entities or ()), *found))
        try:
            labels, bad = read_answers(path, both, lexicon)
        except ArglinkError as error:
            labels, bad = {}, [str(error)]
        faults += bad
        if not bad:
            labelled[name] = document, with_chains(labels, document, replace(document, entities=found))
    if unanswered := [name for name in keys if name not in files]:
        log.warning(
            "%s: %d of %d sheets have no answers and are left out, such as %s",
            answers, len(unanswered), len(keys), unanswered[0],
        )  # fmt: skip
    if out and not faults:
        if not labelled:
            raise ArglinkError(f"{answers}: no sheet has answers yet, so there is no corpus to write")
        for name, (document, gold) in labelled.items():
            write_document(out, name, document, gold)
    linked = [answer.recoverable for _, gold in labelled.values() for answer in gold.values()]
    return Checked(list(labelled), unanswered, faults, len(linked), sum(linked))


def _answer_files(answers: Path, names: set[str]) -> tuple[dict[str, Path], list[str]]:
    """The file for each sheet that has one, and a message for every other file, which may be misnamed work."""
    files: dict[str, Path] = {}
    faults = []
    for path in _visible(answers):
        if path.suffix.lower() != ".txt" or path.stem not in names:
            faults.append(f"{path}: no sheet has this name; answers go in a .txt file named like their sheet")
        elif files.setdefault(path.stem, path) != path:
            faults.append(f"{path}: {files[path.stem].name} answers the same sheet")
    return files, faults


def _visible(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("*") if not path.name.startswith("."))


def _check(content: object) -> str:
    return digest(json.dumps(content).encode())


def _entities(rows: list[list[list[int]]]) -> tuple[Entity, ...]:
    return tuple(tuple(Mention(*mention) for mention in entity) for entity in rows)
