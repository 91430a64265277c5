"""The kernel's head rate and fire type in every cell of Worcester, beside FlamMap's."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import rasterio

from backburn.wildfire import Landscape, Weather
from backburn.wildfire.land.units import FOOT
from backburn.wildfire.physics import free_burn, rothermel
from benchmarks.truth.rating import rate_everywhere

# FlamMap's inputs. There was no wind.
MOISTURE = (0.06, 0.08, 0.10, 0.75, 0.60)
FOLIAR_MOISTURE = 120.0
_CHAINS_AN_HOUR = 66 * FOOT / 60  # m/min


@dataclass(frozen=True)
class Behaviour:
    rate: np.ndarray  # m/min at the head; 0 where nothing burns
    flame_length: np.ndarray  # m
    crowning: np.ndarray


def by_backburn(shared: Path) -> Behaviour:
    land = Landscape.read(shared / "landscapes/worcester")
    # FlamMap's input had the slope in whole degrees.
    land = replace(land, slope=np.tan(np.radians(np.rint(np.degrees(np.arctan(land.slope))))))
    anywhere = tuple(np.argwhere(land.fuel > 100)[0].tolist())
    sky = Weather.steady(moisture=MOISTURE)
    memory = free_burn.prepare(land, sky, [anywhere], 1, airflow=False, spotting=False)
    memory.shared["options"]["foliar_moisture"] = FOLIAR_MOISTURE
    cells = rate_everywhere(memory)
    flame_length = np.vectorize(rothermel.flame_length)(cells["intensity"])
    return Behaviour(cells["time"], flame_length, cells["listed"])


def by_flammap(shared: Path) -> Behaviour:
    def layer(name: str) -> np.ndarray:
        with rasterio.open(shared / f"landscapes/worcester-flammap/{name}.tif") as raster:
            return raster.read(1, masked=True).filled(0).clip(0)

    rate, flame = layer("ROS_ch_hr") * _CHAINS_AN_HOUR, layer("FL_ft") * FOOT
    return Behaviour(rate, flame, layer("fire_type") >= 2)
