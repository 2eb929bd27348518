"""A digest of a user's submodels and taxonomy: of their code, and of the values that they hold and refer to."""

import copyreg
import hashlib
import sys
import sysconfig
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

_PLAIN = (type(None), bool, int, float, complex, str, bytes)
_INSTALLED = {Path(sysconfig.get_path(name)) for name in ("purelib", "platlib")}


def fingerprint(values: Sequence[object]) -> str:
    """The same in each run of a program, and different once the values' code or state differs.

    Functions, classes and globals are followed through the user's own modules and the packages that define
    the values. Other libraries count by name alone, and files that the code reads do not count.
    """
    packages = {_package(getattr(value, "__module__", None)) for value in values}
    state, pending, seen = hashlib.sha256(), list(values), dict[int, tuple[int, object]]()
    while pending:
        value = pending.pop()
        if type(value) in _PLAIN:
            mark = value if isinstance(value, bytes) else ascii(value).encode()
        elif id(value) in seen:
            mark = b"again %d" % seen[id(value)][0]
        else:
            seen[id(value)] = len(seen), value  # holding the value keeps its id from being used again
            inside = list(_inside(value, packages))
            mark = f"{type(value).__name__} {len(inside)}".encode()
            pending += inside
        state.update(b"%d:%b" % (len(mark), mark))
    return state.hexdigest()[:12]


def _inside(value: Any, packages: set[str]) -> Iterable[object]:
    """The values that make up a value."""
    if type(value) in (list, tuple):
        return value
    if type(value) is dict:
        return (part for pair in value.items() for part in pair)
    if isinstance(value, set | frozenset):
        return sorted(value, key=repr)
    if isinstance(value, CodeType):
        return value.co_code, value.co_consts, value.co_names
    if isinstance(value, ModuleType):
        return _members(value) if _followed(value.__name__, packages) else [value.__name__]
    if isinstance(value, type | FunctionType):
        name = f"{value.__module__}.{value.__qualname__}"
        if isinstance(value, FunctionType):
            return _function(value) if _followed(value.__module__, packages) else [name, *_enclosed(value)]
        return [*value.__bases__, *_members(value)] if _followed(value.__module__, packages) else [name]
    if isinstance(value, property):
        return [value.fget]
    if "__wrapped__" in dir(value):  # static and class methods, and cached functions
        return [value.__wrapped__]
    if (torch := sys.modules.get("torch")) and isinstance(value, torch.Tensor):
        return [value.detach().to_dense().cpu().double().numpy()]
    if isinstance(value, np.ndarray) and not value.dtype.hasobject:
        return str(value.dtype), value.shape, value.tobytes()
    return _state(value)


def _state(value: Any) -> list[object]:
    """What copying the value would copy. Nothing is pickled."""
    try:
        reducer = copyreg.dispatch_table.get(type(value))
        parts = reducer(value) if reducer else value.__reduce_ex__(4)
    except Exception:  # a lock, a connection or the like, each of which refuses in its own way
        return [type(value), getattr(value, "__dict__", None)]
    if isinstance(parts, str):
        return [parts]
    return [list(part) if isinstance(part, Iterator) else part for part in parts]


def _function(function: FunctionType) -> list[object]:
    used = {
        name: function.__globals__[name] for name in _names(function.__code__) if name in function.__globals__
    }
    return [function.__code__, function.__defaults__, function.__kwdefaults__, used, *_enclosed(function)]


def _enclosed(function: FunctionType) -> Iterator[object]:
    for cell in function.__closure__ or ():
        try:
            yield cell.cell_contents
        except ValueError:  # a variable that has no value yet
            yield None


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)


def _members(owner: type | ModuleType) -> list[object]:
    """Without Python's own bookkeeping, such as `__file__` and `__doc__`."""
    members = vars(owner).items()
    return [pair for pair in members if not pair[0].startswith("__") or isinstance(pair[1], FunctionType)]


def _followed(module: str | None, packages: set[str]) -> bool:
    package = _package(module)
    if package in sys.stdlib_module_names or package == "arglink":
        return False
    file = getattr(sys.modules.get(package), "__file__", None)
    return package in packages or not file or _INSTALLED.isdisjoint(Path(file).parents)


def _package(module: str | None) -> str:
    return (module or "").partition(".")[0]
