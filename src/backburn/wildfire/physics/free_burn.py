"""A fire that nobody fights."""

import os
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
from backburn.wildfire.land.places import Ignitions, burned_behind
from backburn.wildfire.land.scenario import Scenario
from backburn.wildfire.land.weather import Weather
from backburn.wildfire.physics import burn, front, moisture, rays, setting, spread
from backburn.wildfire.physics.rothermel import flame_length
from backburn.wildfire.physics.state import BURNED, ROTHERMEL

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
        spread.light_given(world)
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
    """What a free burn did, in arrays of rows × columns. Where it did not burn, they are 0."""

    arrival: np.ndarray  # the minute at which fire reached each cell's centre, or inf
    spread_rate: np.ndarray  # m/min of the front, at right angles to itself
    intensity: np.ndarray  # kW/m
    flame_length: np.ndarray  # m
    crowned: np.ndarray  # bool


ALL_PHYSICS = {name: True for name in burn.Physics._fields if name != "road_width"}


def free_burn(
    land: Landscape,
    sky: Weather,
    ignitions: Iterable[Cell] | str | os.PathLike[str],
    minutes: float,
    *,
    plume: bool = True,
    breaching: bool = True,
    holdover: bool = True,
    terrain_wind: bool = True,
    true_north: bool = True,
    rain_memory: bool = True,
    full_crown_rate: bool = True,
    airflow: bool = True,
    spotting: bool = True,
    seed: int = 0,
) -> Burn:
    """A fire with all of Backburn's physics, where `simulate` keeps that of the v0 ids.

    `ignitions` are (row, column), or a vector file. `seed` decides where embers land.
    """
    physics = {name: value for name, value in locals().items() if name in ALL_PHYSICS}
    for name, value in physics.items():
        if not isinstance(value, bool | np.bool_):
            raise InputError(f"{name}: give True or False, not {value!r}")
    memory = prepare(land, sky, ignitions, minutes, seed=seed, **physics)
    keep_behaviour(memory)
    run(memory)
    return burn_of(memory)


def prepare(
    land: Landscape,
    sky: Weather,
    ignitions: Any,
    minutes: float,
    *,
    seed: int = 0,
    latest_begin: float = 0.0,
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

    memory, land, sky = Memory(1), scenario.landscape, scenario.weather
    mechanisms = burn.Physics(**physics)
    setting.share_landscape(memory, land, sky, mechanisms)
    north = setting.north_for(land, sky, mechanisms)
    times = packing.sky_minutes(minutes + burn.REFRESH_MINUTES)
    day = packing.pack_day(sky, land.latitude, land.elevation.mean(), north)
    if mechanisms.rain_memory:
        setting.share_past(memory, day, sky, latest_begin)
    memory.share(sky=packing.pack_sky(sky, times, north), day=day)
    burn.make_room(memory, mechanisms, ROTHERMEL, 0, sky)
    # On a small map the whole fire can fall due at once, and there may be no later sweep.
    memory.add(due=max(memory.own["due"].shape[1], 8 * min(land.fuel.size, 1024)))
    alight = Ignitions.behind(sorted(scenario.ignitions), burned_behind(scenario.ignitions))
    setting.share_ignitions(memory, alight, land.shape)
    fire = memory.own["fire"][0]
    fire.seed, fire.horizon = seed, minutes
    return memory


def keep_behaviour(memory: Memory) -> None:
    memory.add(behaviour=memory.own["cells"].shape[1])
    memory.shared["options"]["records"] = True


def burn_out(memory: Memory) -> None:
    _FREE_BURN.run(memory.addresses, 0, 1)


def run(memory: Memory) -> np.ndarray:
    burn_out(memory)
    return arrival_times(memory, 0)


def burn_of(memory: Memory) -> Burn:
    """How the inside of a given perimeter burned is not known, nor how its edge did."""
    arrival = arrival_times(memory, 0)
    kept = memory.own["behaviour"][0].copy()
    if len(given := memory.shared["given_burned"]):
        kept[given] = kept[memory.shared["given_ignitions"]] = 0
    kept = kept.reshape(arrival.shape[0] + 2, -1)[1:-1, 1:-1]
    kept[np.isinf(arrival)] = 0
    rate, intensity, crowned = (kept[name].copy() for name in kept.dtype.names)
    return Burn(arrival, rate, intensity, flame_length(intensity), crowned)  # type: ignore[arg-type]


def arrival_times(memory: Memory, world: int) -> np.ndarray:
    """Minutes since the ignition for each cell of one world, and inf where it has not burned."""
    site, extent = memory.shared["site"][0], memory.own["fire"][world].extent
    arrival = np.full((site.rows, site.columns), np.inf)
    if extent.top <= extent.bottom:
        window = np.s_[extent.top : extent.bottom + 1, extent.left : extent.right + 1]
        cells = memory.own["cells"][world].reshape(-1, site.stride)[1:-1, 1:-1][window]
        arrival[window] = np.where(cells["state"] == BURNED, cells["time"], np.inf)
    return arrival
