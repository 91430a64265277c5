"""The ground that a fire burns over."""

import os
import warnings
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeGuard

import numpy as np

from backburn.kit.core.arguments import number, whole
from backburn.kit.errors import InputError, InputWarning, within
from backburn.wildfire.land.coarsen import coarsened
from backburn.wildfire.land.fuels import FuelModel, checked_models
from backburn.wildfire.land.grid import (
    LONGITUDE_LATITUDE,
    Grid,
    checked_grid,
    checked_window,
    locate,
    project,
    slices,
)
from backburn.wildfire.land.layers import CANOPY, LAYERS, checked_layers, unknown_codes

Cell = tuple[int, int]

_Path = str | os.PathLike[str]

# For a field that is newer than users' locks and results.
IF_GIVEN = {"describe_if": lambda value: value is not None}

_DEFAULT_LATITUDE = 45.0
_CELL_SIZES = (0.01, 100_000.0)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Landscape:
    """Square cells, row 0 north. Every layer is a 2-D array of one shape.

    Only `fuel`, `elevation` and `cell_size` are needed. Layers are copied; one number stands for
    a uniform layer, and NaN or a mask for no data. `fuel_models` may be a .fmd or CSV file,
    and `roads` and `barriers` vector files.
    """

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
    # float32: m without fuel, of a barrier that crosses the cell
    barriers: np.ndarray | None = field(default=None, metadata=IF_GIVEN)
    latitude: float = None  # type: ignore[assignment]  # degrees north; the projection's, or 45
    crs: str | None = None  # WKT
    transform: tuple[float, ...] | None = None  # the affine (a, b, c, d, e, f), in the CRS's units
    fuel_models: Mapping[int, FuelModel] = field(default_factory=dict)  # custom ones
    files: tuple[Path, ...] = ()  # every file that it was read from
    # `dataclasses.replace` brings that of the original.
    _checked: "_Checked | None" = field(default=None, metadata={"describe_if": lambda _: False})

    def __post_init__(self) -> None:
        notes: list[str] = []
        cell_size = number("cell_size", self.cell_size, *_CELL_SIZES, "m")
        models, model_files = _custom_models(self.fuel_models)
        before, given = self._checked, dict(vars(self))
        given |= dict.fromkeys(before.out_of_date(given) if before else ())
        drawn = {name: given.pop(name) for name in ("roads", "barriers") if is_path(given[name])}
        layers = checked_layers(given, cell_size, models, notes)
        grid = checked_grid(layers["fuel"].shape, self.transform, self.crs)
        if drawn:
            from backburn.wildfire.files.vectors.ground import draw_ground

            model_files += draw_ground(layers, grid, cell_size, drawn, notes)
        latitude = grid.latitude(_DEFAULT_LATITUDE) if self.latitude is None else self.latitude
        if before and before.latitude == latitude and before.grid != grid:
            latitude = grid.latitude(latitude)
        derived = given["slope"] is None or bool(before and before.keeps_derived_slope(given))
        vars(self).update(
            layers,
            cell_size=cell_size,
            latitude=number("latitude", latitude, -90, 90, "degrees"),
            crs=grid.crs,
            transform=grid.transform,
            fuel_models=models,
            files=(*map(Path, self.files), *model_files),
        )
        vars(self)["_checked"] = _Checked(
            layers, _checksums(layers), cell_size, derived, self.latitude, grid
        )
        _warn(notes, stacklevel=4)

    @classmethod
    def read(
        cls,
        path: _Path,
        *,
        fuel_models: _Path | Mapping[int, FuelModel] | None = None,
        crop: tuple[int, int, int, int] | None = None,
        coarsen: int = 1,
        fuel_set: int = 40,
        fuel_map: _Path | Mapping[int, Any] | None = None,
        roads: _Path | None = None,
        barriers: _Path | None = None,
        water: _Path | None = None,
    ) -> "Landscape":
        """Read a FARSITE .lcp, a multi-band GeoTIFF, or a folder of GeoTIFF or ASCII layers.

        `crop` is (row, column, rows, columns), and comes before `coarsen`. `fuel_set`, 13 or 40,
        picks between two fuel layers. `fuel_map` turns the file's fuel codes into models, and
        `roads`, `barriers` and `water` are vector files. What is left out or assumed is an
        `InputWarning`.
        """
        from backburn.wildfire.files.fuel_map import translate_fuels
        from backburn.wildfire.files.fuels import fmd_near
        from backburn.wildfire.files.rasters.read import read_rasters

        if not isinstance(path, str | os.PathLike) or not os.fspath(path):
            raise InputError(f"landscape: needs the path of a file or folder, not {path!r:.60}")
        if fuel_set not in (13, 40):
            raise InputError(f"fuel_set: is 13 or 40, not {fuel_set!r}")
        path = Path(os.path.expanduser(path))
        notes: list[str] = []
        models, model_files = _custom_models(fuel_models)
        given = read_rasters(path, crop, fuel_set, notes)
        translate_fuels(path, given, fuel_map)
        if missing := [name for name in CANOPY if name not in given]:
            notes.append(f"{path}: has no {', '.join(missing)}; there will be no crown fire")
        if fuel_models is None and (near := fmd_near(path)) and unknown_codes(given["fuel"], {}):
            notes.append(f"{path}: its custom fuel models are taken from {near.name}")
            models, model_files = _custom_models(near)
        given["files"] += model_files
        found: list[str] = []
        try:
            given |= checked_layers(given, given["cell_size"], models, found)
            land = cls(**given, fuel_models=models).coarsen(coarsen)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
        land = land._drawn({"roads": roads, "barriers": barriers, "water": water}, notes)
        # Only now, so that a file which fails gets one line and no more.
        _warn(notes + [f"{path}: {note}" for note in found], stacklevel=3)
        return land

    @property
    def shape(self) -> Cell:
        return self.fuel.shape[0], self.fuel.shape[1]

    def crop(self, row: int, column: int, rows: int, columns: int) -> "Landscape":
        """The part that starts at (row, column)."""
        window = checked_window((row, column, rows, columns), self.shape)
        whole_map = self._as_edited()._layers()
        layers = {name: values[slices(window)] for name, values in whole_map.items()}
        return self._moved(layers, self._grid().part(window), self.cell_size)

    def coarsen(self, factor: int) -> "Landscape":
        """One cell for each block of `factor` × `factor`. Rows and columns left over are lost."""
        factor = whole("coarsen", factor)
        if not 1 <= factor <= min(self.shape):
            raise InputError(
                f"coarsen: {factor} is not from 1 to {min(self.shape)}, the map's side"
            )
        if factor == 1:
            return self
        grid = self._grid().part((0, 0, *self.shape), factor)
        layers = coarsened(self._as_edited()._layers(), factor)
        return self._moved(layers, grid, self.cell_size * factor)

    def cell_at(self, longitude: float, latitude: float) -> Cell:
        """The (row, column) that holds a point given in WGS 84 degrees."""
        longitude = number("longitude", longitude, -180, 360, "degrees")
        latitude = number("latitude", latitude, -90, 90, "degrees; longitude comes first")
        name = self.files[0] if self.files else "the landscape"
        if self.crs is None:
            raise InputError(f"{name} has no projection, so places must be (row, column)")
        grid = self._grid()
        if (cell := locate(grid, longitude, latitude)) is None:
            x, y = project(self.crs, LONGITUDE_LATITUDE, *grid.corners[:2])
            raise InputError(
                f"longitude {longitude:.5f}, latitude {latitude:.5f} is off the map, which lies "
                f"within longitude {x.min():.4f} to {x.max():.4f} "
                f"and latitude {y.min():.4f} to {y.max():.4f}"
            )
        return cell

    def __repr__(self) -> str:
        rows, columns = self.shape
        layers = ", ".join(self._layers())
        return f"<Landscape of {rows} × {columns} cells of {self.cell_size:.4g} m: {layers}>"

    def _drawn(self, files: Mapping[str, Any], notes: list[str]) -> "Landscape":
        """With the roads, barriers and water of vector files."""
        from backburn.wildfire.files.vectors.ground import draw_ground

        if not (files := {name: file for name, file in files.items() if file is not None}):
            return self
        layers: dict[str, Any] = self._layers()
        read = draw_ground(layers, self._grid(), self.cell_size, files, notes)
        return replace(self, **layers, files=(*self.files, *read))

    def _as_edited(self) -> "Landscape":
        """Itself, or if its arrays were written to, a copy that is checked as any new one is."""
        if self._checked and self._checked.checksums == _checksums(self._layers()):
            return self
        with within("landscape"):
            return replace(self)

    def _layers(self) -> dict[str, np.ndarray]:
        return {name: values for name in LAYERS if (values := getattr(self, name)) is not None}

    def _grid(self) -> Grid:
        return Grid(self.shape, self.transform, self.crs)

    def _moved(self, layers: dict[str, Any], grid: Grid, cell_size: float) -> "Landscape":
        latitude = grid.latitude(self.latitude)
        return replace(
            self, **layers, cell_size=cell_size, transform=grid.transform, latitude=latitude
        )


@dataclass(frozen=True, eq=False)
class _Checked:
    """A landscape as it was when it was checked, which tells what has changed since."""

    layers: Mapping[str, np.ndarray]
    checksums: Mapping[str, int]
    cell_size: float
    slope_was_derived: bool
    latitude: float
    grid: Grid

    def out_of_date(self, given: Mapping[str, Any]) -> list[str]:
        """Slope and aspect, where they are left over from other ground."""
        rescaled = self.slope_was_derived and given["cell_size"] != self.cell_size
        same_heights = np.array_equal(given["elevation"], self.layers["elevation"])
        if same_heights and self._is_unedited("elevation") and not rescaled:
            return []
        return [name for name in ("slope", "aspect") if self._is_kept(name, given)]

    def keeps_derived_slope(self, given: Mapping[str, Any]) -> bool:
        return self.slope_was_derived and self._is_kept("slope", given)

    def _is_kept(self, name: str, given: Mapping[str, Any]) -> bool:
        return given[name] is self.layers[name] and self._is_unedited(name)

    def _is_unedited(self, name: str) -> bool:
        return _checksum(self.layers[name]) == self.checksums[name]


def is_path(given: object) -> TypeGuard[_Path]:
    return isinstance(given, str | os.PathLike)


def names_a_file(given: object) -> TypeGuard[_Path]:
    """Where text may also be values, such as "3.5,4"."""
    if isinstance(given, str):
        return os.path.exists(given) or Path(given).suffix[1:].isalpha()
    return is_path(given)


def _checksum(layer: np.ndarray) -> int:
    return zlib.crc32(np.ascontiguousarray(layer).data)


def _checksums(layers: Mapping[str, Any]) -> dict[str, int]:
    return {name: _checksum(values) for name, values in layers.items()}


def _custom_models(given: object) -> tuple[dict[int, FuelModel], tuple[Path, ...]]:
    if is_path(given):
        from backburn.wildfire.files.fuels import read_fuel_models

        path = Path(os.path.expanduser(given))
        return read_fuel_models(path), (path,)
    return ({} if given is None else checked_models(given)), ()


def _warn(notes: list[str], stacklevel: int) -> None:
    for note in dict.fromkeys(notes):
        warnings.warn(note, InputWarning, stacklevel=stacklevel)
