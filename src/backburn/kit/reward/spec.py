"""What a reward is made of."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from numbers import Real
from typing import Any

import gymnasium as gym
from gymnasium.vector import VectorEnv

from backburn.kit.errors import InputError


@dataclass(frozen=True, kw_only=True)
class Transition:
    """One step, as a measure sees it. A hand-made one needs only the fields that are read."""

    observation: Any = None
    action: Any = None
    next_observation: Any = None
    reward: float = 0.0  # what the wrapped environment paid
    terminated: bool = False
    truncated: bool = False
    info: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Component:
    """One named term of a reward: `weight * measure(transition)`, within its limits.

    `cap` is the largest magnitude in a step, after weighting, and `budget` the largest sum of
    magnitudes in an episode. A `once` component pays only the first time that it is not zero.
    `measure` is None where the environment computes the term itself.
    """

    name: str
    weight: float = 1.0
    _: KW_ONLY
    measure: Callable[[Transition], float] | None = None
    cap: float | None = None
    budget: float | None = None
    once: bool = False
    description: str = ""

    def __post_init__(self) -> None:
        if not isinstance(self.name, str) or not self.name.strip():
            raise InputError(f"reward component {self.name!r}: name: must be text, and not empty")
        where = f"reward component {self.name!r}"
        object.__setattr__(self, "weight", finite(self.weight, f"{where}: weight"))
        for limit in ("cap", "budget"):
            if getattr(self, limit) is None:
                continue
            size = finite(getattr(self, limit), f"{where}: {limit}")
            if size < 0:
                raise InputError(f"{where}: {limit}: is a magnitude, so give {-size}, not {size}")
            object.__setattr__(self, limit, size)
        if self.measure is not None and not callable(self.measure):
            raise InputError(f"{where}: measure: must be a function of a Transition")


@dataclass(frozen=True)
class RewardSpec:
    """A whole reward. Raise `version` whenever its meaning changes; locks record it."""

    version: str
    components: Sequence[Component]
    discount: float

    def __post_init__(self) -> None:
        if not isinstance(self.version, str) or not self.version.strip():
            raise InputError(f"reward: version: must be text such as '1', not {self.version!r}")
        object.__setattr__(self, "components", tuple(self.components))
        if not self.components or not all(isinstance(c, Component) for c in self.components):
            raise InputError("reward: components: give a list of one or more Component objects")
        for name in self.names:
            if self.names.count(name) > 1:
                raise InputError(f"reward: components: two are named {name!r}")
        object.__setattr__(self, "discount", discount_factor(self.discount, "reward: discount"))

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(component.name for component in self.components)


def declared_spec(env: gym.Env | VectorEnv) -> RewardSpec | None:
    """The outermost `reward_spec` of a stack of wrappers. Of a batch, that of its first member."""
    if isinstance(env, VectorEnv):
        if not hasattr(env, "reward_spec"):
            inner = getattr(env, "env", None) or getattr(env, "envs", [None])[0]
            return None if inner is None else declared_spec(inner)
        spec = env.reward_spec
    else:
        spec = env.get_wrapper_attr("reward_spec") if env.has_wrapper_attr("reward_spec") else None
    return spec if isinstance(spec, RewardSpec) else None


def finite(value: object, where: str) -> float:
    if not isinstance(value, Real) or not math.isfinite(value):
        raise InputError(f"{where}: must be a finite number, not {value!r}")
    return float(value)


def discount_factor(value: object, where: str) -> float:
    discount = finite(value, where)
    if not 0 <= discount <= 1:
        raise InputError(f"{where}: must be from 0 to 1, not {discount}")
    return discount
