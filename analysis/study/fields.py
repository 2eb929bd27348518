"""The fields that roles are grouped and chosen by."""

import json
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from difflib import get_close_matches

import numpy as np
import pandas as pd

from ...data.errors import ArglinkError
from ...ensemble import rules
from ...ensemble.constructions import Taxonomy
from ...ensemble.findings import Findings
from ...ensemble.rolesets import shipped_lexicon
from ...ensemble.table import with_constructions

OF_USES = (*rules.FIELDS, "label", "document", "folder")
"""Those that a role has whether it is said or not. So has the metadata."""
OF_OMISSIONS = ("interpretation", "omission_type", "linked", "reason")
RESULTS = (
    "uses", "omitting", "omissions", "rate", "low", "high", "documents", "signature", "example", "excerpt",
    "filler", "probability", "predicate_start", "predicate_end", "filler_start", "filler_end",
)  # fmt: skip
"""Columns of counts and concordances. Metadata with such a name, or a field's, is asked for as `meta.NAME`."""
Where = Mapping[str, object]
"""For some fields, the value to keep, or a list of them."""


def field_names(names: str | Iterable[str]) -> list[str]:
    """From a list, or from one string with commas."""
    listed = names.split(",") if isinstance(names, str) else names
    return list(dict.fromkeys(filter(None, map(str.strip, listed))))


def check_fields(fields: Iterable[str], metadata: Collection[str]) -> None:
    """`metadata` has the keys of all the documents."""
    taken = {*OF_USES, *OF_OMISSIONS, *RESULTS}
    own = sorted(f"meta.{key}" if key in taken else key for key in metadata)
    known = [*OF_USES, *OF_OMISSIONS, *own]
    for field in fields:
        if field not in (*known, *(f"meta.{key}" for key in metadata)):
            near = get_close_matches(field, known, 1)
            raise ArglinkError(
                f"there is no field {field!r:.60}{f' (the nearest is {near[0]})' if near else ''}; the documents' "
                f"metadata has {', '.join(own) or 'none'}, and arglink has {', '.join((*OF_USES, *OF_OMISSIONS))}"
            )


def renamed(found: Findings, taxonomy: Taxonomy | None) -> Findings:
    """The same findings, whose roles have the constructions of a taxonomy."""
    if taxonomy is None:
        return found
    named = with_constructions(found.roles.assign(gap=range(len(found.roles))), taxonomy)
    return replace(found, roles=found.roles.assign(construction=named["construction"]))


def values_of(found: Findings, field: str) -> list[str]:
    """A field's text for each of `found.roles`. It is empty where the role has none."""
    roles, document = found.roles, found.document
    if field in OF_OMISSIONS:
        if field == "linked":
            values = ["yes" if link.filler else "no" for link in found.links]
        else:
            values = [getattr(link, field) or "" for link in found.links]
        if field in ("interpretation", "omission_type") and not all(values):
            raise ArglinkError(
                f"{document.id} has no {field}: a baseline linked it, or a model without status"
            )
        return [values[gap] if gap >= 0 else "" for gap in roles["gap"]]
    if field == "label":
        described = shipped_lexicon().description
        names = roles[["roleset", "role", "element", "role_name"]].itertuples(index=False)
        return [element or described(roleset, role) or name for roleset, role, element, name in names]
    if field == "folder":
        return [document.id.rpartition("/")[0]] * len(roles)
    if field in OF_USES:
        return (roles[field].str.lower() if field == "predicate" else roles[field]).tolist()
    return [as_text(document.meta.get(field.removeprefix("meta.")))] * len(roles)


def chosen(found: Findings, where: Where, fields: Sequence[str]) -> np.ndarray:
    """Which of `found.roles` meet the conditions on some of the fields. Case does not count."""
    keep = np.ones(len(found.roles), bool)
    for field in fields:
        given = where[field]
        wanted = [
            as_text(one).lower() for one in (given if isinstance(given, list | tuple | set) else [given])
        ]
        if field == "linked":
            wanted = [{"true": "yes", "false": "no"}.get(one, one) for one in wanted]
        keep &= np.array([rules.has_value(field, value, wanted) for value in values_of(found, field)], bool)
    return keep


def table_of(found: Findings, fields: Sequence[str]) -> pd.DataFrame:
    return pd.DataFrame(
        {field: values_of(found, field) for field in fields}, range(len(found.roles)), dtype="str"
    )


def as_text(value: object) -> str:
    """Metadata that is not text is written as in JSON, so that a year is the same in CSV and in JSON Lines."""
    text = value if isinstance(value, str) else "" if value is None else json.dumps(value, ensure_ascii=False)
    return text.encode(errors="backslashreplace").decode()
