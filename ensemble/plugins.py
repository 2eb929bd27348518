"""Users' submodels and taxonomies, from the files and entry points that they name. No other code is run."""

import inspect
import logging
import sys
import traceback
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import entry_points
from importlib.util import decode_source
from pathlib import Path
from types import ModuleType

from ..data.errors import ArglinkError
from ..data.files import digest, read_bytes
from ..submodels.protocol import Submodel
from .constructions import Taxonomy
from .rules import SHIPPED, Rules

log = logging.getLogger("arglink")
GROUP = "arglink.plugins"
MARK = "__arglink_plugin__"
"""The global by which a plug-in's frames are known in a traceback."""
PluginNames = str | Path | Sequence[str | Path]


@dataclass(frozen=True)
class Plugin:
    name: str
    digest: str
    """Of its source. Empty for rules, which a model folder keeps whole."""
    submodels: tuple[Submodel, ...] = ()
    taxonomy: Taxonomy | None = None


def plugin_names(names: PluginNames) -> tuple[str, ...]:
    """Each once, and files by their absolute paths, so that another process finds them too."""
    listed = [names] if isinstance(names, str | Path) else names
    return tuple(dict.fromkeys(str(Path(name).resolve() if _is_file(name) else name) for name in listed))


def load_plugins(names: PluginNames) -> list[Plugin]:
    """Each name is a `.py` file, a `.toml` file of rules, a shipped taxonomy, or an installed entry point."""
    plugins = [_load(name) for name in plugin_names(names)]
    if len(found := [plugin.name for plugin in plugins if plugin.taxonomy]) > 1:
        raise ArglinkError(f"{found[0]} and {found[1]} each have a taxonomy, and a model takes one")
    owners: dict[str, str] = {}
    for plugin in plugins:
        for submodel in plugin.submodels:
            if submodel.name in owners:
                raise ArglinkError(
                    f"{plugin.name}: the submodel {submodel.name!r} is already in {owners[submodel.name]}"
                )
            owners[submodel.name] = plugin.name
    return plugins


def merged(
    plugins: Sequence[Plugin], submodels: Sequence[Submodel] = (), taxonomy: Taxonomy | None = None
) -> tuple[list[Submodel], Taxonomy | None]:
    """What the plug-ins have, with what a caller gave directly."""
    for plugin in plugins:
        if plugin.taxonomy and taxonomy:
            raise ArglinkError(f"{plugin.name} has a taxonomy, so no other can be given")
        taxonomy = taxonomy or plugin.taxonomy
    return [*submodels, *(submodel for plugin in plugins for submodel in plugin.submodels)], taxonomy


def digests_of(plugins: Sequence[Plugin]) -> dict[str, str]:
    """What a model folder records."""
    return {plugin.name: plugin.digest for plugin in plugins if plugin.digest}


def warn_of_changes(model: str, recorded: Mapping[str, str], plugins: Sequence[Plugin]) -> None:
    """A plug-in may have been renamed. One that stands in for another gives other scores than were fitted."""
    given = digests_of(plugins)
    if given and (changed := [name for name, content in recorded.items() if content not in given.values()]):
        log.warning(
            "%s was trained with another version of %s; if its scores or constructions have changed, train again",
            model, ", ".join(changed),
        )  # fmt: skip


def how_to_name(recorded: Mapping[str, str]) -> str:
    """For the message that a model's own code is missing."""
    return f"name the plug-in with `{' '.join(f'--plugin {name}' for name in recorded or ['FILE.py'])}`"


def blame(error: BaseException) -> str | None:
    """The error and its place, if it arose in a plug-in's code."""
    frames = [
        (frame, line) for frame, line in traceback.walk_tb(error.__traceback__) if MARK in frame.f_globals
    ]
    if not frames:
        return None
    frame, line = frames[-1]
    return f"{frame.f_code.co_filename}: line {line}: {type(error).__name__}: {error}"


def _is_file(name: str | Path) -> bool:
    return Path(name).suffix.lower() in (".py", ".toml")


def _load(name: str) -> Plugin:
    path, shipped = Path(name), {file.stem: file for file in SHIPPED.glob("*.toml")}
    if name in shipped or path.suffix.lower() == ".toml":
        return Plugin(path.name, "", taxonomy=Rules.read(shipped.get(name, path)))
    installed = None if _is_file(name) else entry_points(group=GROUP)
    if installed is not None and name not in installed.names:
        known = ", ".join(sorted({*shipped, *installed.names}))
        raise ArglinkError(f"{name}: a plug-in is a .py file, a .toml file of rules, or one of: {known}")
    try:
        if installed is None:
            source = decode_source(read_bytes(path))
            module = _run(source, path)
        elif isinstance(module := installed[name].load(), ModuleType):
            source = inspect.getsource(module)
            setattr(module, MARK, True)
        else:
            raise ArglinkError(f"{name}: its entry point must name a module")
    except ArglinkError:
        raise
    except (Exception, SystemExit) as error:  # users' code can fail in any way
        raise ArglinkError(blame(error) or f"{name}: {type(error).__name__}: {error}") from error
    return _checked(module, path.name, digest(source.rstrip().encode()))


def _run(source: str, path: Path) -> ModuleType:
    """Anew each time, so that no state of an earlier run is left in it."""
    module = ModuleType(f"arglink_plugin_{digest(source.rstrip().encode())}")
    vars(module).update({"__file__": str(path), MARK: True})
    sys.modules[module.__name__] = module
    exec(compile(source, path, "exec"), vars(module))
    return module


def _checked(module: ModuleType, name: str, content: str) -> Plugin:
    submodels, taxonomy = getattr(module, "SUBMODELS", ()), getattr(module, "TAXONOMY", None)
    if not isinstance(submodels, list | tuple) or not all(map(_is_submodel, submodels)):
        raise ArglinkError(
            f"{name}: SUBMODELS must be a list of objects, and not classes, each with a `name` and a `score` method"
        )
    if taxonomy is not None and not callable(taxonomy):
        raise ArglinkError(f"{name}: TAXONOMY must be a function from a role to the name of its construction")
    if not submodels and taxonomy is None:
        raise ArglinkError(f"{name}: a plug-in must define SUBMODELS, TAXONOMY or both")
    return Plugin(name, content, tuple(submodels), taxonomy)


def _is_submodel(value: object) -> bool:
    named = isinstance(getattr(value, "name", None), str)
    return named and callable(getattr(value, "score", None)) and not isinstance(value, type)
