"""A batch of incidents. The single and the vector environment only adapt it."""

import copy
import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from numbers import Integral, Real
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces

from backburn.kit.errors import InputError, did_you_mean, quote
from backburn.wildfire.fleet.orders import NO_UNIT, Order
from backburn.wildfire.fleet.state import MISSION_NAMES, RECALL
from backburn.wildfire.kernel.compiler import KERNEL_SOURCES, Entry
from backburn.wildfire.kernel.lanes import run_lanes
from backburn.wildfire.task import state
from backburn.wildfire.task.actions import action_names, read_order
from backburn.wildfire.task.command import asking, menu, vector
from backburn.wildfire.task.features import LIMIT, feature_names
from backburn.wildfire.task.futures import Future, imagine
from backburn.wildfire.task.layout import build
from backburn.wildfire.task.masks import AxisMasks
from backburn.wildfire.task.planes import PIXELS, PLANE_NAMES
from backburn.wildfire.task.reward import SCORE_REWARD, reward_spec
from backburn.wildfire.task.settings import Settings
from backburn.wildfire.task.step import BY_DECISIONS, BY_MINUTES

REVISION = 1  # rises when a rule is corrected for every id


class Fork(NamedTuple):
    """An incident was given another future at this time. Its twin must be given it too."""

    now: float
    future: Future


@dataclass(frozen=True, eq=False)
class SavedState:
    """One incident at one moment, for `restore_state`. It can be restored any number of times."""

    fingerprint: str
    arrays: Mapping[str, np.ndarray] = field(repr=False)
    forks: tuple[Fork, ...] = field(repr=False)
    of_view: Any = field(default=None, repr=False)  # what the text view remembers


class Incidents:
    def __init__(self, count: int, threads: int, arguments: Mapping[str, Any]) -> None:
        settings = Settings.of(arguments)
        task, scenario = settings.resolve()
        self.task, self.preset = task, settings.preset
        self.grid, self.with_map = settings.actions == "grid", settings.observation == "map"
        self.pays_score, self.wait_minutes = settings.reward == "score", settings.longest_wait(task)
        self.judges = bool(settings.judge) or self.pays_score
        self.shape = scenario.landscape.shape
        self.landscape = None if settings.makes_land else scenario.landscape
        self.name = scenario.name
        self.assets: tuple[Path, ...] = scenario.files
        self.reward_spec = SCORE_REWARD if self.pays_score else reward_spec(task)
        try:
            self.memory = build(settings, task, scenario).repeat(count, min(threads, count))
        except MemoryError:
            raise InputError(
                f"{count:,} incidents on {self.shape[0]:,} × {self.shape[1]:,} cells do not fit in "
                "memory; crop or coarsen the landscape, or ask for fewer"
            ) from None
        self.forks: dict[int, tuple[Fork, ...]] = {}  # by world
        self.unit_names = tuple(n for n, row in task.classes.items() for _ in range(row.count))
        self.action_names = menu.ACTION_NAMES if task.decisions else action_names(task.classes)
        self.event_names = state.EVENTS + state.MORE_EVENTS * task.decisions
        self.feature_names = self._feature_names(len(self.unit_names) * self.grid)
        # The rows and columns that a grid action chooses among.
        self.grid_shape = (state.MAP_SIZE, state.MAP_SIZE) if task.decisions else self.shape
        named = (each for each in reversed(scenario.structures or ()) if each.name)
        self.structure_names = {each.cell: each.name for each in named}
        left_open = ("weather", "ignitions", "bases", "structures")
        self.chosen = tuple(name for name in left_open if getattr(scenario, name) is None)
        self._map_shape = (len(task.planes), state.MAP_SIZE, state.MAP_SIZE)
        self._shown = (
            None if task.planes == PLANE_NAMES else list(map(PLANE_NAMES.index, task.planes))
        )

    def _feature_names(self, units_named: int) -> tuple[str, ...]:
        of_view = vector.feature_names if self.task.decisions else feature_names
        return of_view(self.task.classes, units_named)

    def action_space(self) -> spaces.Space:
        if self.grid:
            axes = [1 + len(self.unit_names), len(MISSION_NAMES), *self.grid_shape]
            return spaces.MultiDiscrete(axes)
        return spaces.Discrete(len(self.action_names))

    def observation_space(self) -> spaces.Space:
        features = spaces.Box(-LIMIT, LIMIT, (len(self.feature_names),), np.float32)
        if not self.with_map:
            return features
        planes = spaces.Box(0, 255, self._map_shape, np.uint8)
        return spaces.Dict({"map": planes, "features": features})

    def order_reset(self, world: int, generator: np.random.Generator, difficulty: float) -> None:
        """The next `advance` starts a new incident in this world."""
        seed = generator.bit_generator.random_raw()
        self.memory.own["command"][world] = (state.RESET, seed, difficulty)
        self.forks.pop(world, None)

    def give(self, world: int, order: Order) -> None:
        """The next `advance` is a step with this order, whatever the view."""
        action = self._by_cell(order)
        cell = action[2:]
        known = NO_UNIT <= order.unit < len(self.unit_names)
        known &= 0 <= order.mission < len(MISSION_NAMES)
        if not known or not all(0 <= at < size for at, size in zip(cell, self.shape, strict=True)):
            raise InputError(f"{order} names no unit, mission or cell of this incident")
        self.memory.own["command"]["kind"][world] = state.ORDER
        self.memory.own["action"][world] = action

    def grid_action(self, world: int, order: Order) -> tuple[int, int, int, int]:
        """A place outside the map's window has the nearest pixel."""
        unit, mission, row, column = self._by_cell(order)
        if self.task.decisions:
            view = self.memory.own["window"][world]
            pixel = (row - view.top) // view.zoom, (column - view.left) // view.zoom
            row, column = np.clip(pixel, 0, state.MAP_SIZE - 1).tolist()
        return unit, mission, row, column

    def _by_cell(self, order: Order) -> tuple[int, int, int, int]:
        cell = (0, 0) if order.unit < 0 or order.mission == RECALL else self.place(order.target)
        return order.unit + 1, order.mission, *cell

    def order_for(self, world: int, action: Any, by_cell: bool | None = None) -> Order:
        """The order that an action stands for now. Its unit is negative if it stands for none."""
        arguments = self.memory.world(world), np.atleast_1d(action)
        on_grid = self.grid if by_cell is None else by_cell
        if self.task.decisions:
            order = asking.read_order(*arguments, bool(by_cell), on_grid)
        else:
            order = read_order(*arguments, on_grid)
        return Order(*map(int, order))

    def place(self, target: int) -> tuple[int, int]:
        """The row and column of an order's target."""
        row, column = divmod(int(target), self.shape[1] + 2)
        return row - 1, column - 1

    @property
    def _entry(self) -> Entry:
        return BY_DECISIONS if self.task.decisions else BY_MINUTES

    def advance(self) -> None:
        run_lanes(self._entry, self.memory)

    def advance_one(self, world: int) -> None:
        self._entry.run(self.memory.addresses, world, world + 1)

    def advance_and_observe_all(self) -> Any:
        """Each thread copies out its own maps, while they are still in its cache."""
        if not self.with_map:
            self.advance()
            return self.memory.own["features"].copy()
        room = np.empty(self.memory.worlds * self._map_shape[0] * PIXELS + 16, np.uint8)
        skipped = -room.ctypes.data % 16
        delivery = self.memory.shared["delivery"]
        delivery["address"] = room.ctypes.data + skipped
        try:
            self.advance()
        finally:
            delivery["address"] = 0
        maps = room[skipped : skipped - 16].reshape(-1, *self._map_shape)
        return {"features": self.memory.own["features"].copy(), "map": maps}

    def observation(self, world: int) -> Any:
        own = self.memory.own
        features = own["features"][world].copy()
        if not self.with_map:
            return features
        planes = own["planes"][world].reshape(-1, state.MAP_SIZE, state.MAP_SIZE)
        shown = planes.copy() if self._shown is None else planes.take(self._shown, 0)
        return {"features": features, "map": shown}

    def masks(self, worlds: int | slice) -> Any:
        if not self.grid:
            return self.memory.own["mask"][worlds].copy()
        mask, cut = self.memory.own["grid_mask"][worlds].copy(), 1 + len(self.unit_names)
        if self.task.decisions:
            ends = np.cumsum([cut, len(MISSION_NAMES), state.MAP_SIZE])
            return AxisMasks(np.split(mask, ends, axis=-1))
        cells = (np.ones((*mask.shape[:-1], size), np.int8) for size in self.shape)
        return AxisMasks((mask[..., :cut], mask[..., cut:], *cells))

    def is_over(self, world: int) -> bool:
        outcome = self.memory.own["outcome"]
        return bool(outcome["terminated"][world] or outcome["truncated"][world])

    def save(self, world: int) -> SavedState:
        return SavedState(self._fingerprint, self.memory.save(world), self.forks.get(world, ()))

    def restore(self, worlds: slice, saved: SavedState, future_seed: int | None = None) -> None:
        if not isinstance(saved, SavedState):
            raise InputError(f"state: give what clone_state() returned, not {quote(saved)}")
        if saved.fingerprint != self._fingerprint:
            raise InputError(
                "state: it was cloned under another task, scenario, view or version of Backburn"
            )
        is_seed = isinstance(future_seed, Integral) and not isinstance(future_seed, bool)
        if future_seed is not None and not (is_seed and future_seed >= 0):
            raise InputError(
                f"future_seed: give a whole number of 0 or more, not {quote(future_seed)}"
            )
        self.memory.load(worlds, saved.arrays)
        for number, world in enumerate(range(self.memory.worlds)[worlds]):
            self.forks[world] = saved.forks
            if future_seed is not None:
                generator = np.random.default_rng(int(future_seed) + number)
                self.fork(world, *self.imagine(world, generator, 1))

    def imagine(self, world: int, generator: np.random.Generator, count: int) -> list[Future]:
        return imagine(self.memory.own, world, generator, count)

    def fork(self, world: int, future: Future) -> None:
        """From now on, a world meets this weather and these embers."""
        own = self.memory.own
        own["fire"]["seed"][world], own["sky"][world] = future
        now = float(own["fire"]["now"][world])
        earlier = (fork for fork in self.forks.get(world, ()) if fork.now < now)
        self.forks[world] = (*earlier, Fork(now, future))

    def alone(self, world: int) -> "Incidents":
        """A copy of one world, as a batch of one."""
        single = self._blank(1, 1)
        single.restore(slice(1), self.save(world))
        return single

    def spare(self, most_worlds: int, most_bytes: int, lanes: int = 1) -> "Incidents":
        """Room to play states of these incidents on, in the tactical view and with no map."""
        size = sum(array[:1].nbytes for name, array in self.memory.own.items() if name != "planes")
        count = max(min(most_worlds, most_bytes // size), lanes)
        names = self._feature_names(0)
        unseen = {"planes": 0, "unit_pixels": 0, "grid_mask": 0, "features": len(names)}
        spare = self._blank(count, lanes, **unseen)
        spare.grid, spare.with_map, spare.feature_names = False, False, names
        rules = self.memory.shared["rules"].copy()
        rules["grid_actions"] = rules["draws_map"] = False
        spare.memory.share(rules=rules)
        return spare

    def _blank(self, count: int, lanes: int, **lengths: int) -> "Incidents":
        blank = copy.copy(self)
        blank._fingerprint, blank.forks = self._fingerprint, {}
        blank.memory = self.memory.alike(count, lanes, **lengths)
        blank.memory.share(delivery=np.zeros(1, state.DELIVERY))
        return blank

    @cached_property
    def _fingerprint(self) -> str:
        """Of all that a state leaves out. The kernel trusts a state, so it must come from this."""
        own, shared = self.memory.own, self.memory.shared
        sizes = [(name, array[:1].nbytes) for name, array in own.items()]
        digest = hashlib.sha256(f"{KERNEL_SOURCES} {self.task} {sizes}".encode())
        for name in sorted(shared.keys() - {"delivery"}):
            digest.update(shared[name].view(np.uint8).data)
        return digest.hexdigest()[:16]


def difficulty_of(options: Mapping[str, Any] | None, otherwise: float) -> float:
    for name in options or ():
        if name != "difficulty":
            raise InputError(f"options: {name!r} is unknown; {did_you_mean(name, ['difficulty'])}")
    value = (options or {}).get("difficulty", otherwise)
    if not isinstance(value, Real) or not 0 <= float(value) <= 1:
        raise InputError(f"options: difficulty: give a number from 0 to 1, not {value!r}")
    return float(value)
