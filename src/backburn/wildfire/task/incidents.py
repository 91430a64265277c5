"""A batch of incidents. The single and the vector environment only adapt it."""

import copy
from collections.abc import Mapping
from numbers import Real
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
from gymnasium import spaces

from backburn.kit.errors import InputError, did_you_mean
from backburn.wildfire.fleet.orders import Order
from backburn.wildfire.fleet.state import MISSION_NAMES, RECALL
from backburn.wildfire.kernel.lanes import run_lanes
from backburn.wildfire.land.scenario import RESOURCE_NAMES
from backburn.wildfire.task import state
from backburn.wildfire.task.actions import ACTION_NAMES, read_order
from backburn.wildfire.task.features import LIMIT, feature_names
from backburn.wildfire.task.layout import build
from backburn.wildfire.task.planes import PLANE_NAMES
from backburn.wildfire.task.reward import reward_spec
from backburn.wildfire.task.settings import Settings
from backburn.wildfire.task.step import ADVANCE

REVISION = 1  # rises when a rule is corrected for every id
MAP_SHAPE = (len(PLANE_NAMES), state.MAP_SIZE, state.MAP_SIZE)


class AxisMasks(tuple[np.ndarray, ...]):
    """One mask an axis, as Gymnasium wants. As an array they are joined, as sb3-contrib wants."""

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.concatenate(tuple(self), axis=-1, dtype=dtype)


class Incidents:
    def __init__(self, count: int, threads: int, arguments: Mapping[str, Any]) -> None:
        settings = Settings.of(arguments)
        preset, scenario = settings.resolve()
        self.grid, self.with_map = settings.actions == "grid", settings.observation == "map"
        self.shape = scenario.landscape.shape
        self.landscape = None if settings.makes_land else scenario.landscape
        self.name = scenario.name
        self.assets: tuple[Path, ...] = scenario.files
        self.reward_spec = reward_spec(shaping=settings.shaping)
        try:
            first = build(settings, preset, scenario, self.reward_spec)
            self.memory = first.repeat(count, min(threads, count))
        except MemoryError:
            raise InputError(
                f"{count:,} incidents on {self.shape[0]:,} × {self.shape[1]:,} cells do not fit in "
                "memory; crop or coarsen the landscape, or ask for fewer"
            ) from None
        self.unit_names = tuple(RESOURCE_NAMES[k] for k in self.memory.own["units"]["kind"][0])
        self.feature_names = feature_names(len(self.unit_names) if self.grid else 0)
        left_open = ("weather", "ignitions", "bases", "structures")
        self.chosen = tuple(name for name in left_open if getattr(scenario, name) is None)

    def action_space(self) -> spaces.Space:
        if self.grid:
            return spaces.MultiDiscrete([1 + len(self.unit_names), len(MISSION_NAMES), *self.shape])
        return spaces.Discrete(len(ACTION_NAMES))

    def observation_space(self) -> spaces.Space:
        features = spaces.Box(-LIMIT, LIMIT, (len(self.feature_names),), np.float32)
        if not self.with_map:
            return features
        return spaces.Dict({"map": spaces.Box(0, 255, MAP_SHAPE, np.uint8), "features": features})

    def order_reset(self, world: int, generator: np.random.Generator, difficulty: float) -> None:
        """The next `advance` starts a new incident in this world."""
        seed = generator.bit_generator.random_raw()
        self.memory.own["command"][world] = (state.RESET, seed, difficulty)

    def give(self, world: int, order: Order) -> None:
        """The next `advance` is a step with this order, whatever the view. Unit -1 waits."""
        action = self.grid_action(order)
        cell = action[2:]
        known = -1 <= order.unit < len(self.unit_names) and 0 <= order.mission < len(MISSION_NAMES)
        if not known or not all(0 <= at < size for at, size in zip(cell, self.shape, strict=True)):
            raise InputError(f"{order} names no unit, mission or cell of this incident")
        self.memory.own["command"]["kind"][world] = state.ORDER
        self.memory.own["action"][world] = action

    def grid_action(self, order: Order) -> tuple[int, int, int, int]:
        cell = (0, 0) if order.unit < 0 or order.mission == RECALL else self.place(order.target)
        return order.unit + 1, order.mission, *cell

    def order_for(self, world: int, action: Any) -> Order:
        """The order that an action stands for now. Its unit is negative if it stands for none."""
        arrays: Any = SimpleNamespace(**{**self.memory.of(world), "action": np.atleast_1d(action)})
        return Order(*map(int, read_order(arrays, self.grid)))

    def place(self, target: int) -> tuple[int, int]:
        """The row and column of an order's target."""
        row, column = divmod(int(target), self.shape[1] + 2)
        return row - 1, column - 1

    def advance(self) -> None:
        run_lanes(ADVANCE, self.memory)

    def advance_and_observe_all(self) -> Any:
        """Each thread copies out its own maps, while they are still in its cache."""
        if not self.with_map:
            self.advance()
            return self.memory.own["features"].copy()
        room = np.empty(self.memory.own["planes"].size + 16, np.uint8)
        skipped = -room.ctypes.data % 16
        delivery = self.memory.shared["delivery"]
        delivery["address"] = room.ctypes.data + skipped
        try:
            self.advance()
        finally:
            delivery["address"] = 0
        maps = room[skipped : skipped - 16].reshape(-1, *MAP_SHAPE)
        return {"features": self.memory.own["features"].copy(), "map": maps}

    def observation(self, world: int) -> Any:
        own = self.memory.own
        features = own["features"][world].copy()
        if not self.with_map:
            return features
        planes = own["planes"][world].reshape(MAP_SHAPE).copy()
        return {"features": features, "map": planes}

    def masks(self, worlds: int | slice) -> Any:
        mask = self.memory.own["mask"][worlds].copy()
        if not self.grid:
            return mask
        cut = 1 + len(self.unit_names)
        cells = (np.ones((*mask.shape[:-1], size), np.int8) for size in self.shape)
        return AxisMasks((mask[..., :cut], mask[..., cut:], *cells))

    def alone(self, world: int) -> "Incidents":
        """A copy of one world, as a batch of one."""
        single = copy.copy(self)
        single.memory = self.memory.take([world])
        single.memory.share(delivery=np.zeros(1, state.DELIVERY))
        return single


def difficulty_of(options: Mapping[str, Any] | None, otherwise: float) -> float:
    for name in options or ():
        if name != "difficulty":
            raise InputError(f"options: {name!r} is unknown; {did_you_mean(name, ['difficulty'])}")
    value = (options or {}).get("difficulty", otherwise)
    if not isinstance(value, Real) or not 0 <= float(value) <= 1:
        raise InputError(f"options: difficulty: give a number from 0 to 1, not {value!r}")
    return float(value)
