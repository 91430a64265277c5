"""Uniform timber on a slope, where only the rule for crown fire differs from pyretechnics'."""

import numpy as np

from backburn.wildfire import Landscape, Weather
from benchmarks.truth.landscapes import Burn

SIDE = 140
# Crown base (m), slope (rise over run, rising to the east), wind at 10 m (m/s), where it is from.
STANDS = {
    "all of the front crowns": (1.0, 0.0, 8.0, 270.0),
    "only the head crowns": (1.8, 0.0, 8.0, 270.0),
    "only the head crowns, wind upslope": (3.0, 0.5, 5.0, 270.0),
    "wind across the slope": (1.5, 0.5, 5.0, 0.0),
    "wind down the slope": (1.5, 0.5, 3.0, 90.0),
    "crowns too high": (4.0, 0.0, 8.0, 270.0),
}


def timber(base_height: float, slope: float = 0.0, side: int = SIDE) -> Landscape:
    return Landscape(
        fuel=np.full((side, side), 165),
        elevation=np.tile(30.0 * slope * np.arange(side), (side, 1)),
        cell_size=30.0,
        canopy_cover=0.6,  # type: ignore[arg-type]
        canopy_height=20.0,  # type: ignore[arg-type]
        canopy_base_height=base_height,  # type: ignore[arg-type]
        canopy_bulk_density=0.15,  # type: ignore[arg-type]
    )


def burn(name: str) -> Burn:
    """For as long, in doublings, as the fire stays clear of the map's edge."""
    base_height, slope, wind, wind_from = STANDS[name]
    land, sky = timber(base_height, slope), Weather.steady(wind=wind, wind_from=wind_from)
    middle = (SIDE // 2, SIDE // 2)
    arrival = Burn(land, sky, middle, 10_000.0, peer_shelter=True).by_backburn()
    at_edge = min(arrival[[0, -1]].min(), arrival[:, [0, -1]].min())
    return Burn(land, sky, middle, float(2 ** np.floor(np.log2(at_edge))), peer_shelter=True)
