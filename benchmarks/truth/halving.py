"""How much the burned area depends on the cell and on the tick."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from backburn.wildfire import Landscape, Weather
from backburn.wildfire.physics import free_burn
from benchmarks.truth import fires, landscapes


@dataclass(frozen=True)
class Fire:
    land: Landscape
    sky: Weather
    ignition: tuple[int, int]
    minutes: float
    airflow: bool = False

    def hectares(self, tick_share: float = 1.0) -> float:
        """The tick is the time between refreshes of weather, moisture, airflow and rates."""
        memory = free_burn.prepare(
            self.land, self.sky, [self.ignition], self.minutes, airflow=self.airflow, spotting=False
        )
        memory.shared["options"]["refresh_minutes"] *= tick_share
        return np.isfinite(free_burn.run(memory)).sum() * self.land.cell_size**2 / 10_000

    def change_with_half_tick(self) -> float:
        return self.hectares(0.5) / self.hectares() - 1.0

    def change_with_half_cell(self) -> float:
        row, column = self.ignition
        fine = replace(self, land=fires.subdivide(self.land, 2), ignition=(2 * row, 2 * column))
        return fine.hectares() / self.hectares() - 1.0


def passing_front(minutes: float) -> Weather:
    """The wind rises from 3 to 7 m/s and veers by 70° halfway, as the air dries."""
    return replace(
        Weather.steady(),
        minutes=minutes * np.array([0.0, 0.45, 0.55, 1.0]),
        wind=np.array([3.0, 4.0, 7.0, 5.0]),
        wind_from=np.array([220.0, 235.0, 305.0, 315.0]),
        temperature=np.array([24.0, 30.0, 30.0, 26.0]),
        humidity=np.array([0.35, 0.2, 0.15, 0.25]),
        moisture=None,
        constant=False,
    )


def under_each_sky(land: Landscape, ignition: tuple[int, int], minutes: float) -> dict[str, Fire]:
    steady, changing = Weather.steady(wind=5.0, wind_from=250), passing_front(minutes)
    return {
        "steady": Fire(land, steady, ignition, minutes),
        "a front": Fire(land, changing, ignition, minutes),
        "a front, airflow": Fire(land, changing, ignition, minutes, airflow=True),
    }


def on_grass() -> dict[str, Fire]:
    return under_each_sky(fires.flat(np.full((200, 200), 102)), (90, 40), 300)


def on_real_land(shared: Path, name: str) -> dict[str, Fire]:
    first = landscapes.burns(shared, name)[0]
    return under_each_sky(first.land, first.ignition, first.minutes)
