"""What the registered ids make: the text view has a class of its own."""

from typing import Any

import gymnasium as gym

from backburn.kit.errors import InputError, did_you_mean
from backburn.wildfire.env import WildfireEnv

VIEWS = ("tactical", "grid", "text")


def make(**arguments: Any) -> gym.Env:
    if not _asks_for_text(arguments):
        return WildfireEnv(**arguments)
    from backburn.wildfire.text.env import TextEnv

    del arguments["actions"]
    return TextEnv(**arguments)


make.metadata = WildfireEnv.metadata  # type: ignore[attr-defined]  # `gym.make` reads its modes


def make_vec(num_envs: int = 1, threads: int = 1, **arguments: Any) -> gym.vector.VectorEnv:
    """`backburn train` looks for `threads` in this signature."""
    if not _asks_for_text(arguments):
        from backburn.wildfire.vector import WildfireVectorEnv

        return WildfireVectorEnv(num_envs, threads=threads, **arguments)
    from backburn.wildfire.text.vector import TextVectorEnv

    del arguments["actions"]
    return TextVectorEnv(num_envs, threads=threads, **arguments)


def _asks_for_text(arguments: dict[str, Any]) -> bool:
    view = arguments.get("actions", VIEWS[0])
    if not isinstance(view, str) or view not in VIEWS:
        raise InputError(f"actions: {view!r} is unknown; {did_you_mean(view, VIEWS)}")
    return view == "text"
