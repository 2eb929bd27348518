"""The score table: a row for each role and candidate, and a column for each submodel.

A role's rows are adjacent. A role with no candidate has one row, whose `candidate` is -1. The columns
of `LABELS` are gold data: they are joined after scoring, and no decision reads them.
"""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import parquet

from ..data.document import Role, Span
from ..data.errors import ArglinkError
from ..data.files import read_bytes, replacing
from ..data.formats.isrl import Answers, dice
from ..data.versions import check_format
from .constructions import Taxonomy

FORMAT = 1
ROLE_COLUMNS = {
    "corpus": "str",
    "document": "str",
    "gap": "int32",  # the role's number in its document
    "sentence": "int32",
    "start": "int32",  # tokens within the sentence; ends are exclusive
    "end": "int32",
    "predicate": "str",
    "predicate_from": "int32",  # characters of the text
    "predicate_to": "int32",
    "tag": "str",
    "roleset": "str",
    "role": "str",
    "role_name": "str",
    "context": "str",
    "role_class": "str",
    "construction": "str",
    "construction_reason": "str",
}
CANDIDATE_COLUMNS = {
    "candidate": "int32",
    "entity": "int32",
    "filler": "str",
    "referent": "str",  # for a pronoun, the nearest name or noun of its entity; else the filler again
    "filler_sentence": "int32",
    "filler_start": "int32",
    "filler_end": "int32",
    "filler_from": "int32",
    "filler_to": "int32",
}
DETAIL_COLUMNS = {
    "sentence_from": "int32",  # characters of the predicate's sentence
    "sentence_to": "int32",
    **dict.fromkeys(("frame", "element", "lemma", "relation", "mood", "tense", "verb_form", "voice"), "str"),
    **dict.fromkeys(("number", "determiner", "definiteness", "dependents", "stated"), "str"),
}
"""FrameNet's names for a role, and its predicate's syntax. `dependents` and `stated` are lists, joined by spaces."""
INTERPRETATION_COLUMNS = {name: f"p_{name.lower()}" for name in ("DNI", "INI", "CNI")}
TYPE_COLUMNS = {
    name: f"p_{name.replace('-', '_')}"
    for name in ("deictic", "generic", "genre-based", "type-identifiable", "arbitrary", "iterated")
}
EXCLUSION = "exclusion"
"""The column of the submodel by which a predicate's roles are decided together."""
NUMBERS = ("sentence_from", "sentence_to", *INTERPRETATION_COLUMNS.values(), *TYPE_COLUMNS.values())
OPTIONAL = tuple(dict.fromkeys((*DETAIL_COLUMNS, *NUMBERS, "likeliest_label")))
"""Columns about the role that a table may lack. No decision reads them, except through a taxonomy."""
LABELS = ("recoverable", "credit", "distance")
"""`credit` is the candidate's Dice score, and `distance` the sentences to the nearest gold mention."""
RESERVED = {
    *ROLE_COLUMNS, *CANDIDATE_COLUMNS, *NUMBERS, *LABELS,
    "genre", "bias", "probability", "no_link", "linked", "fold",
}  # fmt: skip


def submodel_columns(table: pd.DataFrame) -> list[str]:
    """Every column of floating-point numbers that has no other meaning."""
    return [str(name) for name, dtype in table.dtypes.items() if dtype.kind == "f" and name not in RESERVED]


def optional_columns(table: pd.DataFrame) -> list[str]:
    """Those of `OPTIONAL` that the table has. A user's submodel may have taken the name of a column of text."""
    scores = submodel_columns(table)
    return [name for name in OPTIONAL if name in table and name not in scores]


def origin(table: pd.DataFrame) -> str:
    """The signature of the model that made the table's scores."""
    return str(table.attrs.get("model", "unknown"))


def precision_mark(precision: str) -> str:
    """What a signature ends in."""
    return "" if precision == "float32" else f"+{precision}"


def without_precision(signature: str) -> str:
    return signature.removesuffix("+int8").removesuffix("+bfloat16")


def signature_on(table: pd.DataFrame, signature: str) -> str:
    """A model's signature for results from this table. It also names the scores' origin, if that is another."""
    made_by = str(table.attrs.get("model", signature))
    weights = without_precision(signature)  # the scores have their own precision
    return made_by if made_by.startswith(weights) else f"{weights},scores:{made_by}"


def role_starts(table: pd.DataFrame) -> np.ndarray:
    """The position of each role's first row."""
    keys = table[["corpus", "document", "gap"]]
    return np.flatnonzero((keys != keys.shift()).any(axis=1))


def with_answers(table: pd.DataFrame, answers: Answers, genre: object = None) -> pd.DataFrame:
    """One document's table with the columns of `LABELS`, and its `genre`, which is empty if it is not known."""
    starts = role_starts(table)
    fillers = table[["filler_sentence", "filler_start", "filler_end"]].to_numpy()
    recoverable, credit, distance = (
        np.zeros(len(table), bool),
        np.zeros(len(table)),
        np.full(len(table), np.nan),
    )
    for role, first, last in zip(roles_of(table.iloc[starts]), starts, [*starts[1:], len(table)]):
        answer = answers[role]
        if answer.recoverable:
            recoverable[first:last] = True
            credit[first:last] = [dice(Span(*span), answer.mentions) for span in fillers[first:last].tolist()]
            offsets = [mention.sentence - role.predicate.sentence for mention in answer.mentions]
            distance[first:last] = min(sorted(offsets), key=abs, default=np.nan)
    genres = pd.Series(str(genre or ""), table.index, "str")
    return table.assign(recoverable=recoverable, credit=credit, distance=distance, genre=genres)


def roles_of(rows: pd.DataFrame) -> list[Role]:
    columns = (rows[name].tolist() for name in ("sentence", "start", "end", "roleset", "role"))
    return [
        Role(Span(sentence, start, end), roleset, name)
        for sentence, start, end, roleset, name in zip(*columns)
    ]


def with_constructions(table: pd.DataFrame, taxonomy: Taxonomy) -> pd.DataFrame:
    """Name each role's construction by your own taxonomy.

    Args:
        table: A score table.
        taxonomy: A function from a role to a name. The role has the table's columns that describe it, such as
            `context`, `role_class`, `roleset`, `mood`, `determiner` and `dependents`, and no gold label.

    Returns:
        A copy of the table, with new `construction` and `construction_reason`.

    Example:
        table = arglink.score_table("examples/corpus/data/train/tales")
        table = arglink.with_constructions(table, lambda role: role.context)
    """
    starts = role_starts(table)
    seen = [*ROLE_COLUMNS, *(name for name in optional_columns(table) if name in DETAIL_COLUMNS)]
    try:
        names = [taxonomy(role) for role in table.iloc[starts][seen].itertuples(index=False, name="Role")]
    except AttributeError as error:
        if error.name not in set(DETAIL_COLUMNS) - set(seen):
            raise
        raise ArglinkError(
            f"the taxonomy reads `{error.name}`, which this score table lacks; make it again from the corpus"
        ) from error
    for name in names:
        if not isinstance(name, str) or not name:
            raise ArglinkError(f"a taxonomy must return the name of a construction, not {name!r}")
    new = pd.Series(
        np.repeat(np.array(names, object), np.diff(starts, append=len(table))), table.index, "str"
    )
    reasons = table["construction_reason"].where(new == table["construction"], "your taxonomy says so")
    return table.assign(construction=new, construction_reason=reasons)


def write_table(table: pd.DataFrame, path: str | Path) -> None:
    """Store a score table as Parquet, with the format's version and the table's `attrs`.

    Args:
        table: A score table.
        path: The file. With the suffix `.parquet`, it can be given wherever a corpus is asked for.

    Example:
        arglink.write_table(arglink.score_table("examples/corpus/data/train/tales"), "tales.parquet")
    """
    content = pa.Table.from_pandas(table, preserve_index=False)
    header = json.dumps({"format": FORMAT, "attrs": table.attrs})
    with replacing(Path(path)) as scratch:
        parquet.write_table(
            content.replace_schema_metadata({"arglink": header}), scratch, write_page_checksum=True
        )


def read_table(path: str | Path) -> pd.DataFrame:
    """Open a stored score table.

    Args:
        path: A file that `write_table` wrote.

    Returns:
        The table, with the `attrs` that it was stored with.

    Example:
        arglink.write_table(arglink.score_table("examples/corpus/data/train/tales"), "tales.parquet")
        print(arglink.read_table("tales.parquet").attrs["model"])
    """
    try:
        content = parquet.ParquetFile(
            pa.BufferReader(read_bytes(Path(path))), page_checksum_verification=True
        ).read()
        header: Mapping[str, Any] = json.loads((content.schema.metadata or {})[b"arglink"])
        check_format(header, FORMAT, path)
        table = content.to_pandas().astype(ROLE_COLUMNS | CANDIDATE_COLUMNS)
        table.attrs = header["attrs"]
    except (pa.ArrowException, OSError, KeyError, TypeError, ValueError) as error:
        raise ArglinkError(
            f"{path} is damaged, or is no score table: {str(error).splitlines()[0]}"
        ) from error
    return table
