"""Weather that differs from place to place, as a user's grids give it."""

import math
from dataclasses import dataclass

import numpy as np

from backburn.kit.errors import InputError, warn
from backburn.wildfire.land.grid import LONGITUDE_LATITUDE, Grid, project


@dataclass(frozen=True, eq=False)
class WeatherGrids:
    """Its wind is a ratio to the readings', so that it follows when they change."""

    name: str
    grid: Grid
    minutes: np.ndarray  # of each band, since the weather's start
    steering: np.ndarray  # bands × rows × columns × 2 × 2, east and south on this grid
    moisture: np.ndarray | None = None  # bands × rows × columns × 3: dead 1 h, 10 h and 100 h

    def over(self, land: Grid) -> tuple[int, np.ndarray, np.ndarray | None]:
        """The cells in the side of a patch of a map, and each patch's steering and moisture."""
        if land.transform is None:
            raise InputError(f"{self.name}: the landscape has no transform to place these grids by")
        corners = self._positions(land, np.array([[0.0, land.shape[1]], [0.0, 0.0]]))
        across = np.hypot(*np.diff(corners)[:, 0])
        side = max(int(land.shape[1] / across + 1e-3), 1) if across > 0 else 1
        centres = [np.minimum(np.arange(0, n, side) + side / 2, n - 0.5) for n in land.shape[::-1]]
        columns, rows = np.meshgrid(*centres)
        found = self._positions(land, np.array([columns.ravel(), rows.ravel()]))[::-1].T
        covered = ((found >= -1) & (found <= np.add(self.grid.shape, 1))).all(axis=1)
        if not covered.any():
            raise InputError(f"{self.name}: its grids do not lie on the landscape")
        if not covered.all():
            warn(
                f"{self.name}: its grids miss {1 - covered.mean():.0%} of the landscape, "
                "which takes the values at their edge"
            )
        nearest = np.nan_to_num(found).clip(0, np.subtract(self.grid.shape, 1)).astype(int)
        patches = (slice(None), *nearest.T.reshape(2, *rows.shape))
        turn = math.radians(land.north() - self.grid.north()) if self.grid.crs and land.crs else 0.0
        rotation = np.array([[math.cos(turn), -math.sin(turn)], [math.sin(turn), math.cos(turn)]])
        steering = (rotation @ self.steering @ rotation.T)[patches]
        return side, steering, None if self.moisture is None else self.moisture[patches]

    def _positions(self, land: Grid, places: np.ndarray) -> np.ndarray:
        """From rows of columns and rows on a map to the same here."""
        points = land.matrix[:2] @ np.vstack([places, np.ones(places.shape[1])])
        if land.crs is None or self.grid.crs in (None, land.crs):
            return self.grid.from_map(points)
        return self.grid.positions(*project(land.crs, LONGITUDE_LATITUDE, *points))
