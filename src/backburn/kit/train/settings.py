"""Everything that can be tuned, and how long to train."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, fields
from numbers import Integral, Real
from typing import Any

from backburn.kit.errors import InputError, did_you_mean
from backburn.kit.network.mlp import ACTIVATIONS

DEFAULT_STEPS = 200_000


@dataclass(frozen=True, kw_only=True)
class Settings:
    envs: int = 16
    rollout: int = 64  # steps of each environment between updates
    batch: int = 256
    epochs: int = 8
    learning_rate: float = 1e-3  # at the start; it falls linearly to 0
    entropy: float = 0.003
    gamma: float = 0.99
    bootstrap: bool = True  # whether a truncated episode is worth its final state's value
    gae_lambda: float = 0.9
    clip: float = 0.2
    value_weight: float = 0.5
    max_gradient: float = 0.5
    widths: tuple[int, ...] = (64, 64)
    value_widths: tuple[int, ...] | None = None  # the critic's, if they differ
    activation: str = "tanh"
    rare_actions: tuple[int, ...] = ()  # that a new policy seldom tries
    normalise_observations: bool = True
    normalise_rewards: bool = True
    curriculum: float = 0.0  # the share of the run over which difficulty rises to 1
    easiest: float = 0.0  # the difficulty that it starts from
    clone_steps: int = 20_000  # a warm start's decisions
    clone_epochs: int = 30
    critic_first: float = 0.05  # the share of a warm run in which only the critic learns
    threads: int = 1
    checkpoint_seconds: float = 15.0

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> "Settings":
        known = [field.name for field in fields(cls)]
        for name in given:
            if name not in known:
                raise InputError(f"no setting is called {name!r}; {did_you_mean(name, known)}")
        return cls(**given)

    def __post_init__(self) -> None:
        for field in fields(self):
            object.__setattr__(self, field.name, _checked(field.name, getattr(self, field.name)))
        if self.envs * self.rollout < 2 or self.batch < 2:
            raise InputError("batch, and envs × rollout: each must be 2 or more")


def _checked(name: str, value: Any) -> Any:
    default = getattr(Settings, name)
    if name == "activation":
        if not isinstance(value, str) or value not in ACTIVATIONS:
            raise InputError(f"{name}: {value!r} is unknown; {did_you_mean(value, ACTIVATIONS)}")
        return value
    if name.endswith("widths"):
        if value is None and default is None:
            return None
        layers = value if isinstance(value, list | tuple) else [value]
        return tuple(whole(name, width) for width in layers)
    if name == "rare_actions":
        listed = value if isinstance(value, list | tuple) else [value]
        return tuple(whole(name, action, 0) for action in listed)
    if isinstance(default, bool):
        if not isinstance(value, bool):
            raise InputError(f"{name}: give true or false, not {value!r}")
        return value
    if isinstance(default, int):
        return whole(name, value)
    if name in ("gamma", "gae_lambda", "curriculum", "easiest", "critic_first"):
        if not (_is_number(value) and 0 <= value <= 1):
            raise InputError(f"{name}: give a number from 0 to 1, not {value!r}")
        return float(value)
    return _positive(name, value, or_zero=name in ("entropy", "checkpoint_seconds"))


@dataclass(frozen=True)
class Budget:
    """A number of steps, or else of minutes."""

    steps: int | None
    minutes: float | None

    @classmethod
    def of(cls, steps: Any, minutes: Any, default_steps: Any) -> "Budget":
        if minutes is None:
            return cls(whole("steps", default_steps if steps is None else steps), None)
        if steps is not None:
            raise InputError("give steps or minutes, not both")
        return cls(None, _positive("minutes", minutes))

    def spent(self, steps: int, seconds: float) -> float:
        """The share of it that is gone."""
        return min(
            1.0, seconds / (60 * self.minutes) if self.minutes else steps / (self.steps or 1)
        )


def whole(name: str, value: Any, least: int = 1) -> int:
    """1e6 counts as whole."""
    if not _is_number(value) or value != int(value) or value < least:
        raise InputError(f"{name}: give a whole number of {least} or more, not {value!r}")
    return int(value)


def _positive(name: str, value: Any, *, or_zero: bool = False) -> float:
    if not _is_number(value) or value < 0 or (value == 0 and not or_zero):
        wanted = "of 0 or more" if or_zero else "above 0"
        raise InputError(f"{name}: give a number {wanted}, not {value!r}")
    return float(value)


def _is_number(value: Any) -> bool:
    if isinstance(value, bool):
        return False
    return isinstance(value, Integral) or (isinstance(value, Real) and math.isfinite(value))
