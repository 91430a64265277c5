"""Making the environment that a command line asks for."""

from typing import Any

import gymnasium as gym

from backburn.kit.core.environment import ArgumentError, env_factory
from backburn.kit.core.failure import blaming
from backburn.kit.errors import InputError
from backburn.kit.run import drawable
from backburn.wildfire.env import WildfireEnv
from backburn.wildfire.report.inputs import Inputs
from backburn.wildfire.text.env import TextEnv

GENERATED, GIVEN = "backburn/Wildfire-Hard-v0", "backburn/Wildfire-v0"


def default_name(arguments: dict[str, Any]) -> str:
    return GIVEN if {"landscape", "scenario"} & arguments.keys() else GENERATED


def make_env(name: str, arguments: dict[str, Any], inputs: Inputs) -> gym.Env:
    """`arguments` holds those of `inputs`, already read. Only a wildfire takes them."""
    factory, options = env_factory(name, arguments), inputs.options_given()
    misfit = InputError(
        f"{name}: it does not take the wildfire's options, so leave out {', '.join(options)}"
    )
    with blaming("making it", name):
        try:
            env = factory()
        except ArgumentError as error:
            if options:
                raise misfit from error
            raise
        if wildfire_in(env) is not None:
            return env
        if options:
            env.close()
            raise misfit
        return drawable(env, factory)


def wildfire_in(env: gym.Env) -> WildfireEnv | None:
    bare = env.unwrapped
    if isinstance(bare, TextEnv):
        return bare._world
    return bare if isinstance(bare, WildfireEnv) else None
