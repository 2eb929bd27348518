"""`arglink explain`."""

import json
from dataclasses import asdict, replace
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ..data.inputs.options import InputOptions
from .inputs import reads_documents
from .options import DeviceOption, ModelOption, PluginOption, PrecisionOption
from .tables import ConstructionsOption, PlotOption, print_table, refuse

if TYPE_CHECKING:
    from ..analysis.explain.explanations import Explanations


class Format(StrEnum):
    TABLE = "table"
    JSONL = "jsonl"
    CSV = "csv"
    LATEX = "latex"


class Scale(StrEnum):
    SCORE = "score"
    PROBABILITY = "probability"
    NO_LINK = "no-link"


CHOICE = "a candidate's rank from 1, its text, or none"


@reads_documents
def explain(
    source: Annotated[
        list[str], typer.Argument(help="Files, folders or -; or corpus folders or stored score tables.")
    ],
    reading: InputOptions,
    model: ModelOption = "default",
    format: Annotated[Format | None, typer.Option(help="By default a table, or nothing with --html.")] = None,
    html: Annotated[
        Path | None, typer.Option(help="Write the report, one page that needs no network.")
    ] = None,
    scale: Annotated[
        Scale, typer.Option(help="The best candidate's score or probability, or that of no link.")
    ] = Scale.SCORE,
    decision: Annotated[int | None, typer.Option(help="Only the decision of this number.")] = None,
    why: Annotated[str | None, typer.Option(help=f"With --decision: {CHOICE}.")] = None,
    why_not: Annotated[str | None, typer.Option(help=f"What to set against it: {CHOICE}.")] = None,
    summary: Annotated[
        str | None, typer.Option(help="Mean values by a column, such as construction.")
    ] = None,
    evidence: Annotated[
        bool, typer.Option("--evidence", help="Add to JSONL what the submodels saw.")
    ] = False,
    evidence_roles: Annotated[
        int, typer.Option(min=0, help="The most roles with evidence in the report.")
    ] = 5000,
    plot: PlotOption = None,
    constructions: ConstructionsOption = None,
    device: DeviceOption = "cpu",
    precision: PrecisionOption = "auto",
    plugin: PluginOption = None,
) -> None:
    """Split each decision among the submodels, by exact Shapley values."""
    contrasted = why is not None or why_not is not None
    refuse(contrasted and decision is None, "--why and --why-not need --decision")
    refuse(plot and not summary, "--plot draws a --summary; the --html report has each decision's waterfall")
    refuse(summary and decision is not None, "--summary covers all decisions, so it takes no --decision")
    refuse(summary and format == Format.JSONL, "a --summary is printed as a table, csv or latex")
    refuse(evidence and format != Format.JSONL, "--evidence needs --format jsonl")
    found = _explained(source, reading, model, device, precision, constructions, plugin or [])
    if html:
        found.html(html, evidence=evidence_roles)
    if summary:
        print_table(found.summary(summary, scale=scale.value), format or Format.TABLE, plot)
        return
    if decision is None:
        if html and not format:
            return
        records: Any = found.records(scale.value, evidence=evidence)
    else:
        found.ranked(decision)
        sides = {"why": _choice(why or "1"), "why_not": _choice(why_not or "none")} if contrasted else {}
        parts = (
            found.contrast_parts(decision, sides["why"], sides["why_not"], scale.value)
            if contrasted
            else found.parts(scale.value)[decision]
        )
        records = [found.record(decision, parts, scale.value, evidence=evidence) | sides]
    if format == Format.JSONL:
        for record in records:
            typer.echo(json.dumps(record))
    else:
        _print_records(records, ["why", "why_not"] * contrasted, found, format or Format.TABLE)


def _explained(
    source: list[str],
    reading: InputOptions,
    model: str,
    device: str,
    precision: str,
    constructions: Path | None,
    plugins: list[str],
) -> "Explanations":
    from .. import models
    from ..analysis.explain import explaining
    from ..batch.stored import holds_results
    from ..data.inputs.documents import read_documents

    own = [name for name in source if reading.input_format or not _is_corpus(Path(name))]
    refuse(0 < len(own) < len(source), "explain either your own documents, or corpora and score tables")
    refuse(
        not own and reading != InputOptions(), "the options for reading documents do not apply to a corpus"
    )
    for name in () if reading.input_format else own:
        refuse(
            holds_results(Path(name)), f"{name} is a folder of results, which has no scores; give its texts"
        )
    given: dict[str, Any] = {"inputs": own, **asdict(reading)} if own else {"corpus": list(map(Path, source))}
    linker = models.load(model, device=device, precision=precision, plugins=plugins)
    if source == ["-"] and not reading.input_format:  # the first release gave this name, and `link` another
        (piped,) = read_documents(source, linker.read, reading)
        return explaining.explain(replace(piped, id="stdin"), linker, constructions=constructions)
    return explaining.explain(None, linker, constructions=constructions, **given)


def _is_corpus(path: Path) -> bool:
    if path.is_dir():
        return any(path.glob("*.[xX][mM][lL]"))
    return path.suffix.lower() in (".xml", ".parquet")


def _choice(name: str) -> int | str | None:
    return None if name == "none" else int(name) if name.isdecimal() else name


def _print_records(records: Any, sides: list[str], found: "Explanations", format: str) -> None:
    import pandas as pd

    rows = [
        (
            *(record["decision"], record["document"], record["predicate"]["text"], record["role"]),
            *(record["construction"], (record["best"] or {}).get("text"), record["filler"] is not None),
            *(record[side] or "none" for side in sides),
            *(record["base"], *record["shap"].values(), record["output"]),
        )
        for record in records
    ]
    heads = ["decision", "document", "predicate", "role", "construction", "best", "linked", *sides, "base"]
    print_table(pd.DataFrame(rows, columns=[*heads, *found.combiner.submodels, "output"]), format)
