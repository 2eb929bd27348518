"""Counting the omissions in users' documents, and finding the examples behind a count."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import pandas as pd

from .analysis.study.counting import count_omissions
from .analysis.study.examples import find_examples
from .analysis.study.fields import Where, check_fields, field_names, renamed
from .batch.job import Job
from .batch.stored import read_each, stored_results
from .data.errors import ArglinkError
from .data.groups import in_groups
from .data.inputs.finding import Inputs, read_inputs
from .data.inputs.options import InputOptions
from .data.inputs.seen import distinct
from .data.progress import track
from .ensemble.findings import Findings
from .ensemble.fingerprint import fingerprint
from .ensemble.linker import Linker
from .ensemble.plugins import PluginNames, load_plugins, merged
from .ensemble.settings import Settings
from .models import extend

log = logging.getLogger("arglink")
ORDERS = ("text", "probability", "random")


def count(
    inputs: Inputs,
    by: str | Sequence[str] = (),
    *,
    where: Where | None = None,
    min_uses: int = 1,
    model: str | Path | Linker = "default",
    device: str = "cpu",
    precision: str = "auto",
    plugins: PluginNames = (),
    input_format: str | None = None,
    text_column: str = "",
    id_column: str = "",
    transcript: bool = False,
) -> pd.DataFrame:
    """Count how often roles go unsaid, as a share of all the uses of their predicates.

    Args:
        inputs: Files or folders of texts, or folders of results, which need no model.
        by: Fields such as "roleset", "role", "construction" or "interpretation", or keys of the metadata.
        where: For some fields, the value to keep, or a list of them.
        min_uses: Leave out the cells with fewer uses.
        model, device, precision, input_format, text_column, id_column, transcript: As for `link_each`.
        plugins: Those that the model needs. Any other taxonomy names the constructions, and changes no link.

    Returns:
        A row for each cell: its `uses`, those `omitting` a role, the `omissions`, the `rate` of omitting uses
        with its 95% interval by document, and its `documents`. `attrs["failed"]` counts the documents left out.

    Example:
        table = arglink.count("examples/texts", ["folder", "interpretation"], where={"role": "arg1"})
    """
    fields, where = field_names(by), where or {}
    options = InputOptions(input_format, text_column, id_column, transcript)
    documents = _Documents(inputs, options, model, device, precision, plugins, [*fields, *where])
    table = count_omissions(documents, fields, where)
    return documents.signed(table[table["uses"] >= min_uses])


def concordance(
    inputs: Inputs,
    *,
    where: Where | None = None,
    show: str | Sequence[str] = (),
    context: int = 0,
    sort: str = "text",
    limit: int | None = None,
    seed: int = 0,
    model: str | Path | Linker = "default",
    device: str = "cpu",
    precision: str = "auto",
    plugins: PluginNames = (),
    input_format: str | None = None,
    text_column: str = "",
    id_column: str = "",
    transcript: bool = False,
) -> pd.DataFrame:
    """List the omissions behind a cell of `count`, each in its sentence.

    Args:
        inputs, where, plugins: As for `count`.
        show: More fields, to give a column each.
        context: How many sentences to add before the predicate's.
        sort: "text", "probability" for the surest decisions first, or "random".
        limit: The most examples to give.
        seed: Of the random order.
        model, device, precision, input_format, text_column, id_column, transcript: As for `link_each`.

    Returns:
        A row for each omission. Its `example` marks the *predicate* and the [filler], and `excerpt` is the same
        text unmarked, with the places of both. `export` writes the rows as numbered LaTeX examples.

    Example:
        rows = arglink.concordance("examples/texts", where={"role": "arg1", "linked": "yes"}, limit=3)
    """
    if sort not in ORDERS:
        raise ArglinkError(f"the order is one of {', '.join(ORDERS)}, and not {sort!r}")
    if min(context, limit or 0, seed) < 0:
        raise ArglinkError("the context, the limit and the seed cannot be below 0")
    fields, where = field_names(show), where or {}
    options = InputOptions(input_format, text_column, id_column, transcript)
    documents = _Documents(inputs, options, model, device, precision, plugins, [*fields, *where])
    table = find_examples(documents, where, fields, context)
    if sort == "probability":
        table = table.sort_values("probability", ascending=False, kind="stable")
    elif sort == "random":
        table = table.sample(frac=1, random_state=seed % 2**32)
    return documents.signed(table.iloc[:limit])


class _Documents:
    """The findings of each document, read from results or made by a model. Those that fail are logged."""

    def __init__(
        self,
        inputs: Inputs,
        options: InputOptions,
        model: str | Path | Linker,
        device: str,
        precision: str,
        plugins: PluginNames,
        fields: Sequence[str],
    ) -> None:
        self.fields, self.failed = fields, 0
        self.findings: Iterable[Findings | ArglinkError]
        if (
            stored := stored_results(inputs, Job(model, device, Settings(), precision=precision), options)
        ) is not None:
            self.signature = "&".join(sorted({one.record["model"] for one in stored if one.record}))
            self.taxonomy = merged(load_plugins(plugins))[1]
            self.findings = (found for _, found in read_each(stored))
        else:
            items = list(distinct(read_inputs(inputs, options)))
            if any(not isinstance(item.content, ArglinkError) for item in items):
                check_fields(fields, {key for item in items for key in item.meta})  # before the long work
            linker, unused, self.taxonomy, _ = extend(model, plugins, device, precision)
            if unused:
                raise ArglinkError(f"{linker.name} was not trained with your submodel {unused[0].name!r}")
            self.signature = linker.signature
            job = Job(linker, device, Settings())
            groups = in_groups(track(items, "documents"), job.share, 1)
            self.findings = (found for group in groups for found in job.examine(group))
        self.signature += f",taxonomy:{fingerprint([self.taxonomy])}" if self.taxonomy else ""

    def __iter__(self) -> Iterator[Findings]:
        keys: set[str] = set()
        read = 0
        for found in self.findings:
            if isinstance(found, ArglinkError):
                log.error("%s", found)
                self.failed += 1
            else:
                keys, read = keys | set(found.document.meta), read + 1
                yield renamed(found, self.taxonomy)
        if not read:
            raise ArglinkError("the input holds no document that could be read")
        check_fields(self.fields, keys)

    def signed(self, table: pd.DataFrame) -> pd.DataFrame:
        if self.failed:
            log.warning("%d documents failed, and are left out", self.failed)
        if table.empty:
            log.warning("no role meets the conditions")
        table = table.reset_index(drop=True).assign(signature=self.signature)
        table.attrs = {"failed": self.failed}
        return table
