"""A taxonomy that is a TOML file of rules. It is data, so a model folder keeps it whole."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from string import Formatter
from typing import Any

from ..data.errors import ArglinkError
from ..data.files import read_text
from ..data.versions import check_format
from ..submodels.features.syntax import CONTEXTS
from .constructions import CONSTRUCTIONS, ROLE_CLASSES

FORMAT = 1
SHIPPED = Path(__file__).parent / "taxonomies"
FIELDS = (
    "construction", "context", "role_class", "roleset", "role", "role_name", "frame", "element", "predicate",
    "lemma", "tag", "relation", "mood", "tense", "verb_form", "voice", "number", "determiner", "definiteness",
    "dependents", "stated",
)  # fmt: skip
LISTS = ("dependents", "stated")
CHOICES = {
    "construction": CONSTRUCTIONS,
    "context": CONTEXTS,
    "role_class": ROLE_CLASSES,
    "mood": ("ind", "imp", "sub", "cnd", ""),
    "tense": ("past", "pres", "fut", ""),
    "verb_form": ("fin", "inf", "part", "ger", ""),
    "voice": ("act", "pass", ""),
    "number": ("sing", "plur", "ptan", ""),
    "definiteness": ("def", "ind", "bare", ""),
}
Conditions = Mapping[str, list[str]]


@dataclass(frozen=True)
class Rule:
    name: str
    conditions: Conditions
    """Each field must have one of its values."""
    unless: Conditions
    """No field may have one of its values."""

    def matches(self, role: Any) -> bool:
        return all(_holds(role, *pair) for pair in self.conditions.items()) and not any(
            _holds(role, *pair) for pair in self.unless.items()
        )


@dataclass(frozen=True)
class Rules:
    """The first rule that matches names the construction. A role that none matches has the usual one."""

    rules: tuple[Rule, ...]

    def __call__(self, role: Any) -> str:
        for rule in self.rules:
            if rule.matches(role):
                values = {
                    field: _value(role, field) for _, field, _, _ in Formatter().parse(rule.name) if field
                }
                return " ".join(rule.name.format(**values).split()) or _value(role, "construction")
        return _value(role, "construction")

    def to_json(self) -> dict[str, Any]:
        rules = [{"name": rule.name, **rule.conditions, "unless": rule.unless} for rule in self.rules]
        return {"format": FORMAT, "rule": rules}

    @classmethod
    def from_json(cls, content: dict[str, Any], place: Path) -> "Rules":
        check_format({"format": FORMAT} | content, FORMAT, place)
        rules = content.get("rule")
        if set(content) - {"format", "rule"} or not isinstance(rules, list) or not rules:
            raise ArglinkError(
                f"{place}: must hold one or more tables that start with [[rule]], and no others"
            )
        return cls(tuple(_rule(rule, f"{place}: rule {number}") for number, rule in enumerate(rules, 1)))

    @classmethod
    def read(cls, path: Path) -> "Rules":
        try:
            return cls.from_json(tomllib.loads(read_text(path)), path)
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            raise ArglinkError(f"{path}: broken TOML: {error}") from error


def _value(role: Any, field: str) -> str:
    """`construction` is the usual one, even in a table that a taxonomy has renamed."""
    return f"{role.context} {role.role_class}" if field == "construction" else getattr(role, field)


def has_value(field: str, value: str, wanted: list[str]) -> bool:
    """Whether a field's value, or a member if it is a list, is one of `wanted`, which are in lower case."""
    found = set(value.lower().split() or [""]) if field in LISTS else {value.lower()}
    if field in ("dependents", "relation"):  # nsubj covers nsubj:pass
        found |= {relation.partition(":")[0] for relation in found}
    return value.lower() in wanted or not found.isdisjoint(wanted)


def _holds(role: Any, field: str, wanted: list[str]) -> bool:
    return has_value(field, _value(role, field), wanted)


def _rule(content: object, place: str) -> Rule:
    if not isinstance(content, dict) or not isinstance(name := content.get("name"), str) or not name.strip():
        raise ArglinkError(f'{place}: needs a name, such as name = "imperative {{role_class}}"')
    try:
        slots = [slot[1:] for slot in Formatter().parse(name) if slot[1] is not None]
    except ValueError as error:
        raise ArglinkError(f"{place}: the braces in its name do not match") from error
    for field, layout, conversion in slots:
        _check(f"{field}{':' * bool(layout)}{layout}{conversion or ''}", FIELDS, "field", place)
    conditions = {field: value for field, value in content.items() if field not in ("name", "unless")}
    return Rule(name, _conditions(conditions, place), _conditions(content.get("unless", {}), place))


def _conditions(content: object, place: str) -> Conditions:
    if not isinstance(content, dict):
        raise ArglinkError(f'{place}: unless must be a table, such as unless = {{ dependents = "obj" }}')
    conditions = {}
    for field, given in sorted(content.items()):
        _check(field, FIELDS, "field", place)
        values = given if isinstance(given, list) else [given]
        if not values or not all(isinstance(value, str) for value in values):
            raise ArglinkError(
                f"{place}: {field} takes text in quotes, or a list of such, and not {given!r:.60}"
            )
        conditions[field] = [value.lower() for value in values]
        for value in conditions[field] if field in CHOICES else ():
            _check(value, CHOICES[field], field, place)
    return conditions


def _check(name: str, known: tuple[str, ...], kind: str, place: str) -> None:
    if name not in known:
        near = get_close_matches(name, known, 1)
        advice = f"the nearest is {near[0]}" if near else f"choose from: {', '.join(filter(None, known))}"
        raise ArglinkError(f"{place}: there is no {kind} {name!r:.60}; {advice}")
