"""Everything that can be tuned, and how long to train."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

from backburn.kit.core.arguments import number, one_of, positive, share, whole
from backburn.kit.errors import InputError, did_you_mean
from backburn.kit.network.mlp import ACTIVATIONS

DEFAULT_STEPS = 200_000
ONLY_WITH_ROWS = ("rows", "group", "clock")
DEFAULTS_WITH_ROWS = {
    "envs": 48,
    "batch": 512,
    "epochs": 2,
    "learning_rate": 4e-3,
    "entropy": 0.01,
    "gae_lambda": 0.98,
    "max_gradient": 10.0,
    "widths": (48, 24),
    "activation": "relu",
    "bootstrap": False,
    "normalise_rewards": False,
}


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
    rows: int = 0  # how many numbers each action has, at the end of the observation
    group: int = 6  # episodes on each seed
    clock: str = ""  # the time in `info` by which they are compared, if not their steps
    charges: Mapping[str, float] | None = None  # for each count in `info["events"]`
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
        return cls(**{**(DEFAULTS_WITH_ROWS if given.get("rows") else {}), **given})

    def __post_init__(self) -> None:
        for field in fields(self):
            object.__setattr__(self, field.name, _checked(field.name, getattr(self, field.name)))
        if self.envs * self.rollout < 2 or self.batch < 2:
            raise InputError("batch, and envs × rollout: each must be 2 or more")
        if self.rows and not self.widths:
            raise InputError("widths: with rows, give one layer or more")
        for name in ("bootstrap", "normalise_rewards") if self.rows else ():
            if getattr(self, name):
                raise InputError(f"{name}: with rows, whole episodes are compared; set it false")


def _checked(name: str, value: Any) -> Any:
    default = getattr(Settings, name)
    if name == "activation":
        return one_of(name, value, ACTIVATIONS)
    if name.endswith("widths"):
        if value is None and default is None:
            return None
        layers = value if isinstance(value, list | tuple) else [value]
        return tuple(whole(name, width, 1) for width in layers)
    if name == "rare_actions":
        listed = value if isinstance(value, list | tuple) else [value]
        return tuple(whole(name, action, 0) for action in listed)
    if name == "clock":
        if not isinstance(value, str):
            raise InputError(f"clock: give a name in the environment's info, not {value!r}")
        return value
    if name == "charges":
        if not isinstance(value, Mapping | None):
            raise InputError(f"charges: must map the names of events to numbers, not {value!r}")
        return {str(k): number(f"charges: {k}", v) for k, v in value.items()} if value else None
    if isinstance(default, bool):
        if not isinstance(value, bool):
            raise InputError(f"{name}: give true or false, not {value!r}")
        return value
    if isinstance(default, int):
        return whole(name, value, {"rows": 0, "group": 2}.get(name, 1))
    if name in ("gamma", "gae_lambda", "curriculum", "easiest", "critic_first"):
        return share(name, value)
    if name in ("entropy", "checkpoint_seconds"):
        return number(name, value, 0)
    return positive(name, value)


@dataclass(frozen=True)
class Budget:
    """A number of steps, or else of minutes."""

    steps: int | None
    minutes: float | None

    @classmethod
    def of(cls, steps: Any, minutes: Any, default_steps: Any) -> "Budget":
        if minutes is None:
            return cls(whole("steps", default_steps if steps is None else steps, 1), None)
        if steps is not None:
            raise InputError("give steps or minutes, not both")
        return cls(None, positive("minutes", minutes))

    def spent(self, steps: int, seconds: float) -> float:
        """The share of it that is gone."""
        return min(
            1.0, seconds / (60 * self.minutes) if self.minutes else steps / (self.steps or 1)
        )
