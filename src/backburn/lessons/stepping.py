"""What every lesson's `step` does alike."""

from typing import Any

from gymnasium import spaces

from backburn.kit.errors import InputError
from backburn.kit.reward import RewardSpec


def choice(action: Any, space: spaces.Space) -> int:
    """A discrete action as an int."""
    if not space.contains(action):
        raise InputError(f"action {action!r}: not in {space}")
    return int(action)


def pay(spec: RewardSpec, **measures: float) -> tuple[float, dict[str, Any]]:
    """The reward for what was measured in a step, and an `info` that lists its components."""
    components = {part.name: part.weight * measures[part.name] for part in spec.components}
    return sum(components.values()), {"reward_components": components}
