"""Every name, argument, flag and space of a release is still there."""

import importlib
import inspect
import json
from pathlib import Path

import gymnasium as gym
import pytest
import typer

from backburn.cli.main import app

SURFACES = {
    path.parent.name: json.loads(path.read_text(encoding="utf-8"))
    for path in sorted(Path(__file__).parent.glob("*/surface.json"))
}


def each(prefix):
    return [
        pytest.param(name, parts, id=f"{release}-{name}")
        for release, surface in SURFACES.items()
        for name, parts in surface.items()
        if name.startswith(prefix)
    ]


def test_every_entry_is_of_a_kind_that_is_checked():
    checked = each("backburn.") + each("backburn ") + each("backburn/")
    assert len(checked) == sum(map(len, SURFACES.values())) > 0


@pytest.mark.parametrize(("name", "arguments"), each("backburn."))
def test_a_name_takes_its_arguments_in_their_order_and_needs_no_more(name, arguments):
    module, _, attribute = name.rpartition(".")
    found = getattr(importlib.import_module(module), attribute)
    if isinstance(found, type) and issubclass(found, Exception):
        assert not arguments
        return
    parameters = inspect.signature(found).parameters
    assert [each for each in parameters if each in arguments] == arguments
    by_position = [p.name for p in parameters.values() if p.kind is p.POSITIONAL_OR_KEYWORD]
    kept = [each for each in by_position if each in arguments]
    assert by_position[: len(kept)] == kept
    assert all(p.default is not p.empty for p in parameters.values() if p.name not in arguments)


@pytest.mark.parametrize(("name", "flags"), each("backburn "))
def test_a_command_keeps_its_flags(name, flags):
    command = typer.main.get_command(app).commands[name.split()[1]]
    assert {flag for option in command.params for flag in option.opts} >= set(flags)


@pytest.mark.parametrize(("name", "spaces"), each("backburn/"))
def test_an_id_keeps_its_spaces(name, spaces):
    env = gym.make(name)
    assert [str(env.observation_space), str(env.action_space)] == spaces
