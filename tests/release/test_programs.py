"""Programs written against the release keep working. Adding to what it offered is allowed."""

import pytest
from release import FIXTURES, commands, fields, parameters, results

import arglink


def broken_calls(before, now):
    """The parameters through which a call that the release took could fail or change."""
    found = {name: (place, kind, default) for place, (name, kind, default) in enumerate(now)}
    broken = [
        name for name, _, default in now if default == "required" and name not in [p[0] for p in before]
    ]
    for place, (name, kind, default) in enumerate(before):
        if name not in found:
            broken.append(name)
            continue
        moved = kind != "KEYWORD_ONLY" and found[name][:2] != (place, kind)
        if moved or (default != "required" and found[name][2] != default):
            broken.append(name)
    return broken


@pytest.mark.parametrize(
    "now, broken",
    [
        (lambda a, b=1, c=0, *, d=None, e=2: 0, []),
        (lambda a, c=0, b=1, *, d=None: 0, ["b"]),
        (lambda a, *, b=1, d=None: 0, ["b"]),
        (lambda a, b=2, *, d: 0, ["b", "d"]),
        (lambda x, b=1, *, d=None: 0, ["x", "a"]),
    ],
)
def test_the_comparison_finds_what_breaks_a_call(now, broken):
    assert broken_calls(parameters(lambda a, b=1, *, d=None: 0), parameters(now)) == broken


def test_names_and_their_parameters(recorded):
    assert set(recorded["names"]) <= set(arglink.__all__)
    now = {name: getattr(arglink, name) for name in recorded["names"]}
    broken = {
        name: broken_calls(old, parameters(now[name])) for name, old in recorded["names"].items() if old
    }
    assert not {name: found for name, found in broken.items() if found}


def test_commands_and_flags(recorded):
    now = commands()
    assert set(recorded["commands"]) <= set(now)
    for command, flags in recorded["commands"].items():
        assert set(flags) <= set(now[command]), command
        for flag, new in now[command].items():
            old = flags.get(flag, new | {"required": False})
            assert new["required"] <= old["required"] and new["repeats"] >= old["repeats"], (command, flag)
            assert new["values"] in (old["values"], -1), (command, flag)
            assert not new["choices"] or set() < set(old["choices"]) <= set(new["choices"]), (command, flag)


@pytest.fixture(scope="module")
def today(released, tree, tmp_path_factory):
    return results(released, tree, FIXTURES, tmp_path_factory.mktemp("results"))


def test_attributes_and_methods_of_results(recorded, today):
    objects, broken = today[0], []
    for kind, members in recorded["members"].items():
        for name, old in members.items():
            if not hasattr(objects[kind], name):
                broken.append(f"{kind}.{name}")
            elif old is not None:
                now = parameters(getattr(objects[kind], name))
                broken += [f"{kind}.{name}({parameter})" for parameter in broken_calls(old, now)]
    assert not broken


def test_output_fields(recorded, today):
    lost = {name: set(old) - fields(today[1][name]) for name, old in recorded["fields"].items()}
    assert not {name: found for name, found in lost.items() if found}
