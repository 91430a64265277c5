"""The ground that a fire burns over."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from backburn.wildfire.land.fuels import FuelModel

Cell = tuple[int, int]


@dataclass(frozen=True, eq=False, kw_only=True)
class Landscape:
    """Square cells, row 0 north. Every layer is a 2-D array of one shape."""

    fuel: np.ndarray  # int16 fuel model numbers; 0 is no data
    elevation: np.ndarray  # float32, m
    cell_size: float  # m on the ground
    slope: np.ndarray = None  # type: ignore[assignment]  # float32, rise over run
    aspect: np.ndarray = None  # type: ignore[assignment]  # float32, degrees faced; 0 if flat
    canopy_cover: np.ndarray | None = None  # float32, fraction
    canopy_height: np.ndarray | None = None  # float32, m
    canopy_base_height: np.ndarray | None = None  # float32, m
    canopy_bulk_density: np.ndarray | None = None  # float32, kg/m³
    roads: np.ndarray | None = None  # bool
    latitude: float = 45.0  # degrees north
    crs: str | None = None  # WKT
    transform: tuple[float, ...] | None = None  # the affine (a, b, c, d, e, f), in the CRS's units
    fuel_models: Mapping[int, FuelModel] = field(default_factory=dict)  # custom ones
    files: tuple[Path, ...] = ()  # every file that it was read from

    def __post_init__(self) -> None:
        object.__setattr__(self, "fuel", np.asarray(self.fuel, np.int16))
        object.__setattr__(self, "elevation", np.asarray(self.elevation, np.float32))
        south, east = np.gradient(self.elevation, self.cell_size)
        if self.slope is None:
            object.__setattr__(self, "slope", np.hypot(south, east))
        if self.aspect is None:
            object.__setattr__(self, "aspect", np.degrees(np.arctan2(-east, south)) % 360)

    @property
    def shape(self) -> Cell:
        return self.fuel.shape[0], self.fuel.shape[1]

    @classmethod
    def read(
        cls,
        path: str | Path,
        *,
        fuel_models: str | Path | None = None,
        crop: tuple[int, int, int, int] | None = None,
        coarsen: int = 1,
    ) -> "Landscape":
        """Read an eight-band landscape, or a folder of LANDFIRE layers."""
        import rasterio

        path = Path(path)
        names = ("Elev", "SlpP", "Asp", "F40", "CC", "CH", "CBH", "CBD")
        files = [next(path.glob(f"*_{n}_*.tif")) for n in names] if path.is_dir() else [path]
        bands = []
        for file in files:
            with rasterio.open(file) as source:
                bands += list(np.clip(source.read(masked=True).filled(0), 0, None).astype("f4"))
                crs, transform = source.crs.to_wkt(), tuple(source.transform)[:6]
        return cls(
            fuel=bands[3],
            elevation=bands[0],
            cell_size=transform[0],
            slope=bands[1] / 100 if path.is_dir() else np.tan(np.radians(bands[1])),
            aspect=bands[2],
            canopy_cover=bands[4] / 100,
            canopy_height=bands[5] / 10,
            canopy_base_height=bands[6] / 10,
            canopy_bulk_density=bands[7] / 100,
            crs=crs,
            transform=transform,
            files=tuple(files),
        )
