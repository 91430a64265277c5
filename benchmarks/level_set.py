"""pyretechnics' level set, on Backburn's inputs."""

from collections.abc import Callable
from typing import Any

import numpy as np

from backburn.wildfire import Landscape, Weather
from backburn.wildfire.physics.crown import FOLIAR_MOISTURE

_MOISTURES = ("dead_1hr", "dead_10hr", "dead_100hr", "live_herbaceous", "live_woody")
_CANOPY = ("canopy_cover", "canopy_height", "canopy_base_height", "canopy_bulk_density")


def layers_of(land: Landscape, sky: Weather) -> dict[str, Any]:
    """Its inputs by name. Its row 0 is south."""
    assert sky.constant and not sky.midflame and sky.moisture is not None
    maps = {name: getattr(land, name) for name in ("slope", "aspect", *_CANOPY)}
    maps["fuel_model"] = np.where(land.fuel == 0, 99, land.fuel)
    return {
        **{
            name: 0.0 if values is None else np.ascontiguousarray(values[::-1], np.float32)
            for name, values in maps.items()
        },
        **{f"fuel_moisture_{n}": value for n, value in zip(_MOISTURES, sky.moisture, strict=True)},
        "wind_speed_10m": 3.6 * float(sky.wind[0]),
        "upwind_direction": float(sky.wind_from[0]),
        "foliar_moisture": FOLIAR_MOISTURE / 100,
    }


def prepare(
    land: Landscape, sky: Weather, ignition: tuple[int, int], minutes: float, **options: Any
) -> Callable[[], np.ndarray]:
    """A function that burns the fire and returns arrival times as `simulate` does.

    The inputs are wrapped beforehand, so that timing the function does not charge it for them.
    """
    from pyretechnics.eulerian_level_set import SpreadState, spread_fire_with_phi_field
    from pyretechnics.space_time_cube import SpaceTimeCube

    shape = (1, *land.shape)
    cubes = {name: SpaceTimeCube(shape, values) for name, values in layers_of(land, sky).items()}
    resolution = (minutes + 1.0, land.cell_size, land.cell_size)
    options = {"use_wind_limit": False, **options}

    def burn() -> np.ndarray:
        state = SpreadState(shape).ignite_cell((land.shape[0] - 1 - ignition[0], ignition[1]))
        result = spread_fire_with_phi_field(cubes, state, resolution, 0.0, minutes, **options)
        if result["stop_condition"] == "zero length timestep":
            raise RuntimeError(f"pyretechnics stopped at minute {result['stop_time']}")
        arrival = state.get_full_matrices(["time_of_arrival"])["time_of_arrival"][::-1]
        return np.where(np.isnan(arrival), np.inf, arrival)

    return burn
