"""Write docs/reference.md from the docstrings of the public names: `python docs/reference.py`."""

import ast
import inspect
import re
import textwrap
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import Any

import arglink

PAGE = Path(__file__).with_name("reference.md")
HEAD = """# Python reference

Every name in `arglink.__all__`, and the types that they take and return. The examples assume `import arglink`
and the repository's root as the working folder. Bad input raises an `ArglinkError`, which names the file and the place.

`python docs/reference.py` writes this page from the docstrings.
"""
SECTION = re.compile(r"^(Args|Attributes|Returns|Yields|Raises|Example):\n", re.MULTILINE)
INTERNAL = re.compile(r"^    # .*what follows", re.IGNORECASE | re.MULTILINE)
"""In a class, such a comment ends the members that are for users."""
UNLISTED = {"Parts", "Study", "Curves", "Lexicon", "Encoder"}
"""Types that results hold, but that users do not work with."""
WIDTH = 100


def sections(docstring: str) -> dict[str, str]:
    """A docstring's sections by their titles, with what precedes them under ""."""
    summary, *rest = SECTION.split(docstring)
    return {"": summary.strip()} | {
        title: textwrap.dedent(body).strip() for title, body in zip(rest[::2], rest[1::2])
    }


def arguments(section: str) -> dict[str, str]:
    entries = (entry.partition(": ") for entry in re.split(r"\n(?=\S)", section) if entry)
    return {names: " ".join(meaning.split()) for names, _, meaning in entries}


def page() -> str:
    public = {name: getattr(arglink, name) for name in arglink.__all__}
    functions = {name: value for name, value in public.items() if not inspect.isclass(value)}
    classes = sorted(_classes(list(public.values())), key=lambda kind: kind.__name__)
    blocks = [HEAD.strip(), "| Function | What it does |\n|---|---|"]
    for name, function in functions.items():
        summary = re.split(r"(?<=\.)\s", inspect.getdoc(function) or "")[0]
        blocks[-1] += f"\n| [`{name}`](#arglink{name}) | {' '.join(summary.split())} |"
    blocks.append("## Functions")
    for name, function in functions.items():
        blocks += [f"### arglink.{name}", *_function(_node(function))]
    blocks.append("## Types")
    for kind in classes:
        blocks += [f"### {kind.__name__}", *_class(kind)]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _node(value: Any) -> Any:
    return ast.parse(inspect.getsource(value)).body[0]


def _members(kind: type) -> Iterator[tuple[Any, str]]:
    """The node and docstring of each field, and of each documented method and property."""
    body = ast.parse(INTERNAL.split(inspect.getsource(kind))[0]).body[0].body  # type: ignore[attr-defined]
    for node, after in zip(body, [*body[1:], None]):
        if isinstance(node, ast.AnnAssign) and not ast.unparse(node.target).startswith("_"):
            described = isinstance(after, ast.Expr) and isinstance(after.value, ast.Constant)
            yield node, after.value.value if described else ""  # type: ignore[union-attr]
        elif isinstance(node, ast.FunctionDef) and not node.name.startswith("_") and ast.get_docstring(node):
            yield node, ast.get_docstring(node) or ""


def _classes(public: list[Any]) -> set[type]:
    """The public classes, and arglink's own among the types of public results and of their fields."""
    found, pending = {value for value in public if inspect.isclass(value)}, list(public)
    while pending:
        value = pending.pop()
        nodes = [node for node, _ in _members(value)] if inspect.isclass(value) else [_node(value)]
        hints = (getattr(node, "returns", None) or getattr(node, "annotation", None) for node in nodes)
        for name in set(re.findall(r"\w+", " ".join(map(ast.unparse, filter(None, hints))))) - UNLISTED:
            kind = _resolve(name, value)
            if inspect.isclass(kind) and kind.__module__.startswith("arglink") and kind not in found:
                found.add(kind)
                pending.append(kind)
    return found


def _resolve(name: str, user: Any) -> Any:
    """What a name means in an annotation. It may be imported for type checkers alone."""
    module = import_module(user.__module__)
    if hasattr(module, name):
        return getattr(module, name)
    for node in ast.walk(ast.parse(inspect.getsource(module))):
        if isinstance(node, ast.ImportFrom) and node.level and name in [alias.name for alias in node.names]:
            return getattr(import_module("." * node.level + (node.module or ""), module.__package__), name)
    return None


def _class(kind: type) -> Iterator[str]:
    bases = [f"[`{base.__name__}`](#{base.__name__.lower()})" for base in kind.__bases__ if _ours(base)]
    yield from _prose(ast.get_docstring(_node(kind)) or "")
    if bases:
        yield f"It also has all the members of {' and '.join(bases)}."
    rows, methods = [], []
    for node, docstring in _members(kind):
        if isinstance(node, ast.AnnAssign):
            rows.append((ast.unparse(node.target), node.annotation, docstring))
        elif any("property" in ast.unparse(decorator) for decorator in node.decorator_list):
            rows.append((node.name, node.returns, sections(docstring)[""]))
        else:
            methods += [f"#### {kind.__name__}.{node.name}", *_function(node)]
    if rows:
        cells = ((f"`{name}`", f"`{_type(hint)}`", " ".join(text.split())) for name, hint, text in rows)
        lines = ("| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |" for row in cells)
        yield "\n".join(["| Attribute | Type | |", "|---|---|---|", *lines])
    yield from methods


def _ours(kind: type) -> bool:
    return kind.__module__.startswith("arglink")


def _type(hint: Any) -> str:
    return hint.value if isinstance(hint, ast.Constant) and hint.value else ast.unparse(hint)


def _function(node: Any) -> Iterator[str]:
    def parameter(given: ast.arg, default: Any) -> str:
        typed = f"{given.arg}: {_type(given.annotation)}" if given.annotation else given.arg
        return f"{typed} = {ast.unparse(default)}" if default else typed

    taken = node.args
    defaults = [None] * (len(taken.args) - len(taken.defaults)) + taken.defaults
    listed = [parameter(*pair) for pair in zip(taken.args, defaults) if pair[0].arg not in ("self", "cls")]
    listed += [f"*{parameter(taken.vararg, None)}"] if taken.vararg else ["*"] * bool(taken.kwonlyargs)
    listed += [parameter(*pair) for pair in zip(taken.kwonlyargs, taken.kw_defaults)]
    listed += [f"**{parameter(taken.kwarg, None)}"] if taken.kwarg else []
    signature = f"{node.name}({', '.join(listed)}) -> {_type(node.returns)}"
    if len(signature) > WIDTH:
        signature = (
            "\n    ".join([f"{node.name}(", *(f"{one}," for one in listed)]) + f"\n) -> {_type(node.returns)}"
        )
    yield f"```text\n{signature}\n```"
    yield from _prose(ast.get_docstring(node) or "")


def _prose(docstring: str) -> Iterator[str]:
    for title, body in sections(docstring).items():
        if title in ("Args", "Attributes"):
            yield "\n".join(f"- `{names}`: {meaning}" for names, meaning in arguments(body).items())
        elif title == "Example":
            yield f"```py\n{body}\n```"
        else:
            yield f"**{title}:** {body}" if title else body


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
