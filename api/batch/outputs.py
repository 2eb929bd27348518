"""Links as JSON Lines, CSV, Parquet, and a table for the terminal."""

import csv
import io
import json
from collections.abc import Iterable, Sequence
from typing import Any

import pyarrow as pa
from pyarrow import parquet
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from ..data.formats.formulas import guard
from ..ensemble.links import Link
from ..ensemble.table import INTERPRETATION_COLUMNS, TYPE_COLUMNS

_TEXT, _WHOLE, _REAL = pa.string(), pa.int64(), pa.float64()
_CANDIDATE = pa.struct([("text", _TEXT), ("start", _WHOLE), ("end", _WHOLE), ("probability", _REAL)])
SCHEMA = pa.schema(
    {
        "document": _TEXT, "predicate": _TEXT, "predicate_start": _WHOLE, "predicate_end": _WHOLE,
        "roleset": _TEXT, "role": _TEXT, "role_name": _TEXT, "construction": _TEXT, "probability": _REAL,
        "filler": _TEXT, "filler_start": _WHOLE, "filler_end": _WHOLE, "referent": _TEXT, "reason": _TEXT,
        "candidates": pa.list_(_CANDIDATE), "format": _WHOLE,
        "frame": _TEXT, "element": _TEXT, "description": _TEXT,
        "interpretation": _TEXT, **dict.fromkeys(INTERPRETATION_COLUMNS.values(), _REAL),
        "omission_type": _TEXT, **dict.fromkeys(TYPE_COLUMNS.values(), _REAL),
        "sentence": _TEXT, "sentence_start": _WHOLE, "meta": _TEXT,
    }
)  # fmt: skip
CSV_HEADER = (",".join(SCHEMA.names) + "\r\n").encode()
RUNNERS_UP, RUNNER_UP_WIDTH = 2, 30


def to_jsonl(links: Iterable[Link]) -> bytes:
    return "".join(json.dumps(link.to_json()) + "\n" for link in links).encode()


def to_csv(links: Iterable[Link]) -> bytes:
    """The rows that go under `CSV_HEADER`."""
    text = io.StringIO(newline="")
    writer = csv.writer(text)
    for row in map(_flat, links):
        row["candidates"] = json.dumps(row["candidates"], ensure_ascii=False)
        writer.writerow(guard(row[name]) for name in SCHEMA.names)
    return text.getvalue().encode()


def to_parquet(links: Iterable[Link]) -> bytes:
    sink = io.BytesIO()
    parquet.write_table(pa.Table.from_pylist(list(map(_flat, links)), SCHEMA), sink)
    return sink.getvalue()


def to_table(links: Sequence[Link], width: int) -> bytes:
    """One document's links under its id, or nothing if it has none."""
    if not links:
        return b""
    interpreted = any(link.interpretation for link in links)
    table = Table(
        *(Column(name, overflow="fold") for name in ("predicate", "role")),
        *[Column("reading", no_wrap=True, min_width=7)] * interpreted,
        Column("filler", overflow="fold", max_width=60),
        Column("p", justify="right", no_wrap=True, min_width=4),
        Column("runners-up", overflow="fold"),
        box=None,
        pad_edge=False,
    )
    for link in links:
        others = link.candidates[bool(link.filler) :][:RUNNERS_UP]
        referent = f" ({_shorten(link.referent)})" if link.referent else ""
        reason = (link.reason or "").split(": ")[-1]
        cells = (
            f"{link.predicate.text} ({link.roleset})",
            f"{link.role} {_role(link)}",
            *[link.interpretation or ""] * interpreted,
            link.filler.text + referent if link.filler else f"(none: {reason})",
            f"{link.probability:.2f}",
            "; ".join(f"{_shorten(other.text)} {other.probability:.2f}" for other in others),
        )
        table.add_row(*(Text(printable(cell)) for cell in cells))
    text = io.StringIO()
    Console(file=text, width=width, color_system=None, force_jupyter=False).print(table)
    lines = (f"# {printable(links[0].document)}", *map(str.rstrip, text.getvalue().splitlines()))
    return "".join(f"{line}\n" for line in lines).encode()


def printable(text: str) -> str:
    """One line, with escapes for the characters that a terminal would act on."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in " ".join(text.split()))


def _role(link: Link) -> str:
    """Such as `agent (seller)`."""
    label = _shorten(link.role_label)
    return link.role_name if label.lower() == link.role_name else f"{link.role_name} ({label})"


def _shorten(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= RUNNER_UP_WIDTH else line[: RUNNER_UP_WIDTH - 1] + "…"


def _flat(link: Link) -> dict[str, Any]:
    row = link.to_json()
    for name in ("predicate", "filler"):
        span = row[name] or {}
        row |= {name: span.get("text"), f"{name}_start": span.get("start"), f"{name}_end": span.get("end")}
    for name, columns in (("interpretation", INTERPRETATION_COLUMNS), ("omission_type", TYPE_COLUMNS)):
        row |= {column: row[f"{name}_probabilities"].get(key) for key, column in columns.items()}
    row["meta"] = json.dumps(row["meta"], ensure_ascii=False).encode(errors="backslashreplace").decode()
    return row
