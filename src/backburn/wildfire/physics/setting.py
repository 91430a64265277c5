"""Giving the kernel a user's land and weather, for an incident or a free burn."""

import math
from dataclasses import replace

import numpy as np

from backburn.kit.errors import listing, warn
from backburn.wildfire.kernel.memory import Memory
from backburn.wildfire.land import packing, state
from backburn.wildfire.land.landscape import Cell, Landscape
from backburn.wildfire.land.places import burned_behind
from backburn.wildfire.land.relief import aspect_turn
from backburn.wildfire.land.weather import Weather
from backburn.wildfire.physics.beds import give_own_moisture, make_beds
from backburn.wildfire.physics.burn import LIVE_MOISTURE, Physics
from backburn.wildfire.physics.moisture import REMEMBERED_MINUTES
from backburn.wildfire.physics.terrain_wind import steering

STAND_HEIGHT = 15.0  # m, of a canopy that has only a cover; our assumption

_NOTABLE_TURN = 2.0  # degrees
_MOST_PATCHES = 4_000_000


def share_fuels(
    memory: Memory, land: Landscape, sky: Weather | None, live_moisture: tuple[float, float]
) -> list[packing.Bed]:
    """The weather's own live moisture comes first."""
    fuels = packing.beds_of(land)
    beds = make_beds(fuels, *(sky and sky._live) or live_moisture)
    if sky is not None:
        give_own_moisture(beds, fuels, sky)
    memory.share(beds=beds)
    return fuels


def share_landscape(
    memory: Memory,
    land: Landscape,
    sky: Weather | None,
    physics: Physics,
    live_moisture: tuple[float, float] = LIVE_MOISTURE,
) -> None:
    """Give every world the same real landscape, and the way that the wind blows over it."""
    fuels = share_fuels(memory, land, sky, live_moisture)
    if physics.terrain_wind:
        land = _with_stand_height(land)
    is_placed = physics.true_north and land.crs is not None
    turn = aspect_turn(land.aspect, land.elevation, land.cell_size) if is_placed else 0.0
    memory.share(site=packing.pack_site(*land.shape, land.cell_size))
    memory.share(ground=packing.pack_ground(land, fuels, turn))
    if land.barriers is not None:
        memory.share(barrier_widths=np.pad(land.barriers, 1))
    if sky is not None and sky._grids is not None:
        memory.share(band_minutes=sky._grids.minutes)
        _share_patches(memory, *sky._grids.over(land._grid()))
    elif physics.terrain_wind and np.ptp(land.elevation) and not (sky and sky.midflame):
        side = math.ceil(math.sqrt(land.fuel.size / _MOST_PATCHES))
        shape = math.ceil(land.shape[0] / side), math.ceil(land.shape[1] / side)
        _share_patches(memory, side, steering(land, shape)[np.newaxis])
    if physics.rain_memory and live_moisture == LIVE_MOISTURE:
        _say_what_moisture_is_assumed(land, sky, fuels)


def _with_stand_height(land: Landscape) -> Landscape:
    """An .lcp with no crown bands has a cover, which would otherwise shelter nothing."""
    if land.canopy_height is not None or land.canopy_cover is None or not land.canopy_cover.any():
        return land
    warn(
        f"{land.files[0] if land.files else 'landscape'}: its canopy has a cover and no height, "
        f"and is taken as {STAND_HEIGHT:g} m tall, which shelters the flames from the wind"
    )
    return replace(land, canopy_height=np.full(land.shape, STAND_HEIGHT))


def _share_patches(
    memory: Memory, side: int, matrices: np.ndarray, moisture: np.ndarray | None = None
) -> None:
    _, rows, columns, _, _ = matrices.shape
    memory.share(patches=np.array([(side, columns, rows * columns)], state.PATCHES))
    memory.share(steering=matrices.astype(np.float32).ravel().view(state.STEERING))
    if moisture is not None:
        memory.share(mapped_moisture=moisture.astype(np.float32).ravel().view(state.DEAD_MOISTURE))


def _say_what_moisture_is_assumed(
    land: Landscape, sky: Weather | None, fuels: list[packing.Bed]
) -> None:
    models = [fuel for fuel in fuels if not isinstance(fuel, int)]
    if sky is None or sky._live is None:
        if any(each.load_herb_tons_per_acre or each.load_woody_tons_per_acre for each in models):
            warn(
                f"live fuel moisture is taken as {LIVE_MOISTURE[0]:.0%} in herbs and "
                f"{LIVE_MOISTURE[1]:.0%} in wood, which can change the area severalfold; "
                f"give the {'task' if sky is None else 'weather'} a live_moisture"
            )
    elif (own := sky.moisture_by_fuel) and 0 not in own:
        unlisted = [str(model.number) for model in models if model.number not in own]
        shown = ", ".join(f"{share:.0%}" for share in sky.moisture or ())
        if unlisted:
            warn(f"moisture: none is given for fuel {listing(unlisted)}, which so has {shown}")


def north_for(land: Landscape, sky: Weather | None, physics: Physics) -> float:
    """The degrees to add to the weather's directions, which count from true north."""
    if sky is None:
        return 0.0
    north = land._grid().north()
    if physics.true_north or sky._grids is not None:
        return north
    if abs(north) > _NOTABLE_TURN and sky.wind.any():
        warn(
            f"{land.files[0] if land.files else 'landscape'}: true north is {abs(north):.0f}° "
            f"{'clockwise' if north > 0 else 'anticlockwise'} of the grid's, from which the wind's "
            "direction is counted here; free_burn and the v1 ids count from true north"
        )
    return 0.0


def share_past(memory: Memory, day: np.ndarray, sky: Weather, latest_begin: float = 0.0) -> None:
    """The readings that fuel remembers, for any ignition up to this minute."""
    if sky.constant:
        return
    step = state.SKY_ROW_MINUTES
    first = step * math.floor(np.clip(sky.minutes[0], -REMEMBERED_MINUTES, -1440) / step)
    day["past_from"] = first = first if sky.moisture is None else 0
    memory.share(past=packing.pack_sky(sky, np.arange(first, latest_begin + 2 * step, step)))


def share_ignitions(memory: Memory, ignitions: tuple[Cell, ...], shape: Cell) -> None:
    alight = packing.cell_indexes(ignitions, shape)
    if len(alight) == len(memory.shared.get("given_ignitions", ())) == 1 and not (
        len(memory.shared["given_burned"]) or len(burned_behind(ignitions))
    ):
        memory.shared["given_ignitions"][:] = (
            alight  # in place, which spares a new table of addresses
        )
        return
    burned = packing.cell_indexes(burned_behind(ignitions), shape)
    memory.share(given_ignitions=alight, given_burned=np.setdiff1d(burned, alight))
