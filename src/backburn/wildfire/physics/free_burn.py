"""A fire that nobody fights."""

from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

import numpy as np

from backburn.kit.errors import InputError
from backburn.wildfire.kernel.compiler import Entry
from backburn.wildfire.kernel.memory import Memory, world_at
from backburn.wildfire.land import packing
from backburn.wildfire.land.landscape import Cell, Landscape
from backburn.wildfire.land.scenario import Scenario
from backburn.wildfire.land.weather import Weather
from backburn.wildfire.physics import burn, front, moisture, rays, spread
from backburn.wildfire.physics.beds import make_beds
from backburn.wildfire.physics.state import BURNED, MAIN, ROTHERMEL

_LONGEST_BURN = 60_000 * burn.REFRESH_MINUTES  # a cell counts refreshes in 16 bits


def _burn_freely(addresses: np.ndarray, start: int, stop: int) -> None:
    for number in range(start, stop):
        world = world_at(addresses, number)
        fire = world.fire
        minutes = fire.horizon
        burn.clear_fire(world, fire.seed)
        fire.horizon = minutes
        moisture.condition_fuel(world)
        burn.refresh(world)
        for index in world.given_ignitions:
            spread.light(world, index, MAIN)
        while True:
            end = min(fire.now + world.options.refresh_minutes, minutes)
            if rays.is_steady(world):
                fire.next_refresh = np.inf
                front.sweep_front(world, end)
            burn.burn_until(world, end)
            if end >= minutes or fire.threatened == 0:
                break


_FREE_BURN = Entry(_burn_freely)


def simulate(
    land: Landscape,
    sky: Weather,
    ignitions: Iterable[Cell],
    minutes: float,
    *,
    airflow: bool = True,
    spotting: bool = True,
    seed: int = 0,
) -> np.ndarray:
    """The minute at which fire reaches each cell's centre, and inf where it does not by `minutes`.

    `ignitions` are (row, column). `seed` decides where embers land.
    """
    memory = prepare(land, sky, ignitions, minutes, airflow=airflow, spotting=spotting, seed=seed)
    return run(memory)


@dataclass(frozen=True, eq=False)
class Burn:
    """What a free burn did, in arrays of rows × columns."""

    arrival: np.ndarray  # the minute at which fire reached each cell's centre, or inf


def free_burn(
    land: Landscape,
    sky: Weather,
    ignitions: Iterable[Cell],
    minutes: float,
    *,
    plume: bool = True,
    breaching: bool = True,
    holdover: bool = True,
    airflow: bool = True,
    spotting: bool = True,
    seed: int = 0,
) -> Burn:
    """A fire with all of Backburn's physics, where `simulate` keeps that of the v0 ids.

    `ignitions` are (row, column). `seed` decides where embers land.
    """
    physics = burn.Physics(airflow, spotting, plume, breaching, holdover)
    return Burn(run(prepare(land, sky, ignitions, minutes, seed=seed, **physics._asdict())))


def prepare(
    land: Landscape,
    sky: Weather,
    ignitions: Iterable[Cell],
    minutes: float,
    *,
    seed: int = 0,
    **physics: Any,
) -> Memory:
    if not isinstance(minutes, Real) or not 0 <= minutes <= _LONGEST_BURN:
        raise InputError(f"minutes: {minutes!r} is not a number from 0 to {_LONGEST_BURN:,.0f}")
    if not isinstance(seed, Integral) or not 0 <= seed < 2**64:
        raise InputError(f"seed: {seed!r} is not a whole number of 0 or more")
    if sky is None or ignitions is None:
        raise InputError("a free burn needs both weather and ignitions")
    scenario = Scenario(landscape=land, weather=sky, ignitions=ignitions)  # type: ignore[arg-type]
    assert scenario.weather is not None and scenario.ignitions is not None

    memory, land = Memory(1), scenario.landscape
    share_landscape(memory, land, scenario.weather, burn.LIVE_MOISTURE)
    memory.share(sky=packing.pack_sky(scenario.weather, minutes + burn.REFRESH_MINUTES))
    memory.share(day=packing.pack_day(scenario.weather, land.latitude, land.elevation.mean()))
    burn.make_room(memory, burn.Physics(**physics), ROTHERMEL, structure_count=0)
    # On a small map the whole fire can fall due at once, and there may be no later sweep.
    memory.add(due=max(memory.own["due"].shape[1], 8 * min(land.fuel.size, 1024)))
    cells = sorted({packing.cell_index(cell, land.shape) for cell in scenario.ignitions})
    memory.share(given_ignitions=np.array(cells))
    fire = memory.own["fire"][0]
    fire.seed, fire.horizon = seed, minutes
    return memory


def run(memory: Memory) -> np.ndarray:
    _FREE_BURN.run(memory.addresses, 0, 1)
    return arrival_times(memory, 0)


def share_landscape(
    memory: Memory, land: Landscape, sky: Weather | None, live_moisture: tuple[float, float]
) -> None:
    """Give every world the same real landscape. The weather's own live moisture comes first."""
    fuels = packing.beds_of(land)
    live = live_moisture if sky is None or sky.moisture is None else sky.moisture[3:]
    ground = packing.pack_ground(land, fuels)
    memory.share(site=packing.pack_site(*land.shape, land.cell_size))
    memory.share(ground=ground, beds=make_beds(fuels, *live))


def arrival_times(memory: Memory, world: int) -> np.ndarray:
    """Minutes since the ignition for each cell of one world, and inf where it has not burned."""
    site, extent = memory.shared["site"][0], memory.own["fire"][world].extent
    arrival = np.full((site.rows, site.columns), np.inf)
    if extent.top <= extent.bottom:
        window = np.s_[extent.top : extent.bottom + 1, extent.left : extent.right + 1]
        cells = memory.own["cells"][world].reshape(-1, site.stride)[1:-1, 1:-1][window]
        arrival[window] = np.where(cells["state"] == BURNED, cells["time"], np.inf)
    return arrival
