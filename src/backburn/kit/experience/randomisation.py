"""Domain randomisation: a world whose parameters are drawn anew for each episode."""

import math
from collections.abc import Mapping
from numbers import Real
from typing import Any

import gymnasium as gym

from backburn.kit.errors import InputError, did_you_mean, quote
from backburn.kit.experience.behaviour import generator


class DomainRandomisation(gym.Wrapper, gym.utils.RecordConstructorArgs):
    """At each reset, draws the environment's `arguments`, `attributes` and reset `options`.

    Each maps a name to a tuple (low, high), a list or range of choices, or a function of a numpy
    generator. The draws follow from the reset's seed, and are in its `info["domain"]`.
    New `arguments` make the environment anew, so they need one that came from `gym.make`.
    """

    def __init__(
        self,
        env: gym.Env,
        *,
        arguments: Mapping[str, Any] | None = None,
        attributes: Mapping[str, Any] | None = None,
        options: Mapping[str, Any] | None = None,
    ) -> None:
        gym.utils.RecordConstructorArgs.__init__(
            self, arguments=arguments, attributes=attributes, options=options
        )
        gym.Wrapper.__init__(self, env)
        self._ranges = [dict(kind or {}) for kind in (arguments, attributes, options)]
        if not any(self._ranges):
            raise InputError("give the arguments, attributes or options to randomise")
        for kind in self._ranges:
            for name, values in kind.items():
                _require_range(name, values)
        for name in attributes or ():
            if not env.has_wrapper_attr(name):
                known = [key for key in vars(env.unwrapped) if not key.startswith("_")]
                raise InputError(f"attributes: there is no {name!r}; {did_you_mean(name, known)}")
        self._recipe: Any = env.spec
        if arguments and self._recipe is None:
            raise InputError("arguments: only an environment from gym.make can be made anew")
        self._rng = generator(None, 2)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        if seed is not None:
            self._rng = generator(seed, 2)
        arguments, attributes, drawn_options = (
            {name: self._draw(kind[name]) for name in sorted(kind)} for kind in self._ranges
        )
        if arguments:
            self._remake(arguments)
        for name, value in attributes.items():
            self.env.set_wrapper_attr(name, value)
        chosen = {name: (options or {}).get(name, value) for name, value in drawn_options.items()}
        options = {**(options or {}), **chosen} if chosen else options
        observation, info = self.env.reset(seed=seed, options=options)
        return observation, {**info, "domain": {**arguments, **attributes, **chosen}}

    def _draw(self, values: Any) -> Any:
        if callable(values):
            return values(self._rng)
        if isinstance(values, tuple):
            return float(self._rng.uniform(*values))
        return values[self._rng.integers(len(values))]

    def _remake(self, arguments: dict[str, Any]) -> None:
        try:
            fresh = gym.make(self._recipe, **arguments)
        except TypeError as error:
            raise InputError(f"arguments: {str(error).split(' was raised')[0]}") from error
        for kind in ("observation_space", "action_space"):
            if getattr(fresh, kind) != getattr(self.env, kind):
                fresh.close()
                raise InputError(f"arguments: {quote(arguments)} change the {kind}")
        fresh.np_random = self.env.np_random  # so that a reset with no seed goes on from the last
        self.env.close()
        self.env = fresh


def _require_range(name: str, values: Any) -> None:
    if isinstance(values, tuple):
        numbers = len(values) == 2 and all(isinstance(v, Real) and math.isfinite(v) for v in values)
        fits = numbers and values[0] <= values[1]
    else:
        fits = callable(values) or (isinstance(values, list | range) and len(values) > 0)
    if not fits:
        raise InputError(
            f"{name}: give (low, high), a list of choices or a function of a generator, "
            f"not {quote(values)}"
        )
