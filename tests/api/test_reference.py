"""The public names are documented, and have their real types."""

import ast
import inspect
import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

import arglink

ROOT = Path(__file__).parents[2]
reference = runpy.run_path(str(ROOT / "docs" / "reference.py"))
FUNCTIONS = {name: getattr(arglink, name) for name in arglink.__all__ if name[0].islower()}
FUNCTIONS |= {f"Linker.{name}": getattr(arglink.Linker, name) for name in ("link", "read", "decide", "save")}


def test_the_reference_page_is_current():
    stored = reference["PAGE"].read_text(encoding="utf-8")
    assert stored.splitlines() == reference["page"]().splitlines(), "run `python docs/reference.py`"
    assert {"### Discourse", "### Gap", "### Score", "### arglink.load"} <= set(stored.splitlines())


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_public_function_has_its_arguments_result_and_an_example(name):
    found, signature = (
        reference["sections"](inspect.getdoc(FUNCTIONS[name])),
        inspect.signature(FUNCTIONS[name]),
    )
    described = {
        word for names in reference["arguments"](found.get("Args", "")) for word in re.findall(r"\w+", names)
    }
    assert described == set(signature.parameters) - {"self"}
    assert signature.return_annotation is None or "Returns" in found or "Yields" in found
    assert f"{name.split('.')[-1]}(" in found["Example"]


def test_the_examples_call_functions_as_they_are_defined():
    examples = re.findall(r"```py\n(.*?)```", reference["page"](), re.DOTALL)
    calls = [
        node for example in examples for node in ast.walk(ast.parse(example)) if isinstance(node, ast.Call)
    ]
    ours = [call for call in calls if re.fullmatch(r"arglink\.\w+", ast.unparse(call.func))]
    assert len(ours) > len(FUNCTIONS)
    for call in ours:
        signature = inspect.signature(getattr(arglink, call.func.attr))
        signature.bind(*call.args, **{keyword.arg: None for keyword in call.keywords})


def test_importing_the_package_imports_none_of_its_folders():
    code = "import arglink, sys; print(*(name for name in sys.modules if name.startswith('arglink')))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["arglink"]
