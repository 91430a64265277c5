"""What a reward is made of."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, ClassVar

import gymnasium as gym
from gymnasium.vector import VectorEnv
from pydantic import BaseModel

from backburn.kit.core.arguments import number, share
from backburn.kit.core.environment import layers
from backburn.kit.core.files import STORED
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
        object.__setattr__(self, "weight", number(f"{where}: weight", self.weight))
        for limit in ("cap", "budget"):
            if getattr(self, limit) is None:
                continue
            size = number(f"{where}: {limit}", getattr(self, limit))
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
    is_described_apart: ClassVar = True  # by `describe_reward`, and not among the arguments

    def __post_init__(self) -> None:
        if not isinstance(self.version, str) or not self.version.strip():
            raise InputError(f"reward: version: must be text such as '1', not {self.version!r}")
        object.__setattr__(self, "components", tuple(self.components))
        if not self.components or not all(isinstance(c, Component) for c in self.components):
            raise InputError("reward: components: give a list of one or more Component objects")
        for name in self.names:
            if self.names.count(name) > 1:
                raise InputError(f"reward: components: two are named {name!r}")
        object.__setattr__(self, "discount", share("reward: discount", self.discount))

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


class Reward(BaseModel):
    model_config = STORED

    version: str | None = None
    discount: float | None = None
    components: dict[str, dict[str, Any]] = {}


def describe_reward(env: gym.Env) -> Reward:
    for layer in layers(env):
        spec = getattr(layer, "reward_spec", None)
        if isinstance(spec, RewardSpec):
            fields = ("weight", "cap", "budget", "once")
            components = {
                component.name: {
                    name: value
                    for name in fields
                    if (value := getattr(component, name)) is not None and value is not False
                }
                for component in spec.components
            }
            return Reward(version=spec.version, discount=spec.discount, components=components)
    version = getattr(env.unwrapped, "reward_version", None)
    return Reward(version=str(version) if isinstance(version, str | int | float) else None)
