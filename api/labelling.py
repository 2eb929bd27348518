"""Labelling implicit roles, and making a corpus of the labels. docs/labelling.md is the manual."""

import logging
import os
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from .batch.results_folder import file_name
from .batch.running import Summary
from .data.document import Document, Entity, Role
from .data.errors import ArglinkError
from .data.files import data_folder, digest
from .data.formats.isrl import label_files, read_document
from .data.formats.item import Item
from .data.inputs.documents import to_document
from .data.inputs.finding import Inputs, read_inputs
from .data.inputs.options import InputOptions
from .data.inputs.seen import distinct
from .data.labelling.brat_corpus import write_brat_corpus
from .data.labelling.folder import Checked, Key, check_folder, key_file, read_key, sheet_file, write_sheet
from .data.progress import track
from .ensemble.rolesets import shipped_lexicon

if TYPE_CHECKING:
    import pandas as pd

    from .ensemble.linker import Linker

log = logging.getLogger("arglink")
GROUPINGS = ("construction", "genre", "role", "document")


def write_sheets(
    inputs: Inputs,
    out: str | Path,
    *,
    model: "str | Path | Linker" = "default",
    device: str = "cpu",
    input_format: str | None = None,
    text_column: str = "",
    id_column: str = "",
    transcript: bool = False,
) -> Summary:
    """Write a sheet for each document: its text, its predicates and their open roles, and no guess.

    A sheet that is there already is never changed, since answers refer to its numbers.

    Args:
        inputs: Files or folders, as for `link_files`, or corpora, whose own lists of roles are then used.
        out: The labelling folder. Sheets go in its `sheets`; the labeller writes into its `answers`.
        model: Its annotator finds the predicates, their stated roles, and coreference.
        device: Where the encoder runs.
        input_format, text_column, id_column, transcript: How to read the files, as for `link_files`.

    Returns:
        How many documents were done and skipped, and why each other one failed.

    Example:
        arglink.write_sheets("notes", "labelling").done
    """
    folder, summary, loaded = Path(out), Summary(), _loader(model, device)
    items = _items(inputs, InputOptions(input_format, text_column, id_column, transcript), folder)
    try:
        (folder / "answers").mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise ArglinkError(f"cannot write in {folder}: {error.strerror}") from error
    if not (data_folder() / "propbank-frames").is_dir():
        log.warning(
            "for PropBank's descriptions of the roles, first run `arglink data fetch propbank-frames`"
        )
    for item, name in track(items, "documents"):
        outcome = _add_sheet(folder, name, item, loaded)
        if isinstance(outcome, ArglinkError):
            log.error("%s", outcome)
            summary.failures.append((item.id, str(outcome)))
        elif outcome:
            summary.done += 1
        else:
            summary.skipped += 1
    return summary


def check_answers(
    folder: str | Path, corpus: str | Path | None = None, *, answers: str | Path | None = None
) -> Checked:
    """Check a labeller's answers line by line and, if they have no fault, make a corpus. Needs no model.

    Args:
        folder: What `write_sheets` wrote.
        corpus: The corpus to write, `…/data/<split>/<corpus>`. Sheets that have no answers are left out of it.
        answers: The folder of answers, such as a second labeller's. By default, `answers` within `folder`.

    Returns:
        The `faults`, the complete `documents` with their `roles` and `links`, and the `unanswered` ones.

    Example:
        arglink.check_answers("labelling", "mine/data/train/notes").faults
    """
    if answers is not None and not Path(answers).is_dir():
        raise ArglinkError(f"{answers}: is not a folder of answers")
    return check_folder(Path(folder), Path(answers or Path(folder, "answers")), corpus, shipped_lexicon())


def agree(
    first: str | Path,
    second: str | Path,
    *,
    by: str | None = None,
    model: "str | Path | Linker" = "default",
    device: str = "cpu",
    seed: int = 0,
) -> "pd.DataFrame":
    """Measure how far two labellings agree, on the documents and roles that both have.

    Args:
        first: A corpus, or one of its files: the reference.
        second: Another labelling of the same text. Its first mention of each filler is scored as a link.
        by: "construction", "genre", "role" or "document". Only the first needs the model, to parse.
        model, device: For that parse.
        seed: Seeds the bootstrap.

    Returns:
        A row for each `measure` (in each group): its `value`, its 95% interval from `low` to `high`, and the
        numbers of `roles`, `first_links` and `second_links`.

    Example:
        arglink.agree("ann/data/train/notes", "bob/data/train/notes", by="role")
    """
    from .analysis.evaluation.agreement import group_of_rows, measure_agreement, pair_labels, read_both

    if by not in (None, *GROUPINGS):
        raise ArglinkError(f"agreement goes by {', '.join(GROUPINGS)}, and not by {by!r}")
    one, other = read_both(first, second)
    pairs = pair_labels(one, other)
    if by in ("construction", "genre"):
        documents = (read_document(file) for file in label_files(first) if file.stem in one)
        group = partial(constructions_of, _loader(model, device)()) if by == "construction" else _genres
        pairs[by] = group_of_rows(pairs, {d.id: group(d) for d in track(documents, "documents", len(one))})
    return measure_agreement(pairs, by, seed=seed)


def import_brat(
    folder: str | Path,
    corpus: str | Path,
    *,
    only_edited: bool = False,
    chains: bool = True,
    model: "str | Path | Linker" = "default",
    device: str = "cpu",
) -> int:
    """Write a corpus from links corrected in brat. If one document is at fault, nothing is written.

    Args:
        folder: What `link_files` wrote in the format "brat", corrected.
        corpus: The corpus to write, `…/data/<split>/<corpus>`.
        only_edited: Leave out the documents that nobody has changed. Else a warning counts them.
        chains: Add the other mentions of each filler, from the input's coreference or else the model's.
        model, device: For that coreference.

    Returns:
        The number of documents written.

    Example:
        arglink.import_brat("review", "mine/data/train/notes", only_edited=True)
    """
    loaded = _loader(model, device)

    def resolve(document: Document) -> tuple[Entity, ...]:
        return loaded().scorer.discourse(replace(document, entities=None)).document.entities or ()

    return write_brat_corpus(Path(folder), corpus, resolve if chains else None, only_edited=only_edited)


def constructions_of(model: "Linker", document: Document) -> dict[Role, str]:
    """The construction of each listed role, by the model's parse."""
    from .annotate.annotator import predicate_token
    from .ensemble.constructions import role_class
    from .submodels.features.syntax import syntactic_context

    discourse = model.scorer.discourse(document, cache=True)
    parsed, lexicon = discourse.document, discourse.lexicon
    return {
        role: f"{syntactic_context(parsed, predicate_token(parsed, role, lexicon))[0]} "
        f"{role_class(role.roleset, role.name, lexicon)[0]}"
        for role in discourse.roles
    }


def _genres(document: Document) -> dict[Role, str]:
    return dict.fromkeys(document.roles or (), str(document.meta.get("genre", "not given")))


def _loader(model: "str | Path | Linker", device: str) -> "Callable[[], Linker]":
    """The model is loaded when it is first needed, so that bad input is refused at once."""

    @cache
    def load() -> "Linker":
        from . import models

        return models.load(model, device=device) if isinstance(model, str | Path) else model

    return load


def _items(inputs: Inputs, options: InputOptions, out: Path) -> Iterator[tuple[Item, str]]:
    """Each document with its sheet's name. Those of a corpus keep their names, so that `agree` can pair them."""
    names = [inputs] if isinstance(inputs, str | Path) else list(inputs)
    files = [file for name in names if _is_corpus(name) for file in label_files(name)]
    listed = (Item.attempt(file.stem, str(file), partial(read_document, file)) for file in files)
    others = read_inputs([name for name in names if not _is_corpus(name)], options, out=out)
    stems = {file.stem for file in files}
    return ((i, i.id if i.id in stems else file_name(i.id)) for i in distinct(chain(listed, others)))


def _is_corpus(name: str | Path) -> bool:
    path = Path(os.path.abspath(name))
    files = [path] if os.path.isfile(path) else path.glob("*") if os.path.isdir(path) else []
    return any(file.suffix.lower() == ".xml" and file.parent.parent.parent.name == "data" for file in files)


def _add_sheet(folder: Path, name: str, item: Item, loaded: "Callable[[], Linker]") -> bool | ArglinkError:
    """Whether the sheet is new. A fault of the document is returned, and one of the model or the disk raised."""
    content = item.content
    if isinstance(content, ArglinkError):
        return content
    if not content.text.strip():
        return ArglinkError(f"{item.place}: has no text to label")
    origin = digest(ascii(content).encode())
    if key_file(folder, name).exists():
        key = read_key(key_file(folder, name))
        if (key.document.id, key.input) != (item.id, origin):
            kept = sheet_file(folder, name)
            return ArglinkError(
                f"{item.place}: {kept} is from another input, and is kept; use another folder"
            )
        if not sheet_file(folder, name).exists():
            write_sheet(folder, name, key, shipped_lexicon())
        return False
    model = loaded()
    model.read("")  # loads the encoder, whose faults are no document's
    try:
        given = to_document(item, model.read)
        discourse = model.scorer.discourse(replace(given, entities=None))
    except ArglinkError as error:
        return ArglinkError(f"{item.place}: {error}")
    roles = tuple(role for role in discourse.roles if re.fullmatch("arg[0-9]", role.name))
    if others := len(discourse.roles) - len(roles):
        log.warning("%s: left out %d roles that are not numbered, like arg0", item.place, others)
    document = replace(discourse.document, roles=roles, entities=given.entities)
    write_sheet(folder, name, Key(document, discourse.document.entities or (), origin), shipped_lexicon())
    return True
