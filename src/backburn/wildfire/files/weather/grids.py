"""Weather as grids: WindNinja's pairs of speed and direction, or ELMFIRE's hourly bands."""

import re
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from backburn.kit.errors import InputError, quote
from backburn.kit.tables.table import Row, Table
from backburn.kit.tables.times import parse_stamp
from backburn.wildfire.files.rasters.band import Band
from backburn.wildfire.files.rasters.find import RASTER_SUFFIXES, open_raster
from backburn.wildfire.files.rasters.names import has_words
from backburn.wildfire.files.weather.request import Request, Station
from backburn.wildfire.files.weather.station import read_station
from backburn.wildfire.land.grid import Grid
from backburn.wildfire.land.weather_grids import WeatherGrids

MAX_VALUES = 20_000_000  # of one quantity
_MOST_BANDS = 2000
_NAMES = {
    "speed": "vel|ws|wind_?speed|wspd",
    "direction": "ang|wd|wind_?dir(?:ection)?|wdir",
    "m_1h": "m_1|fm_1",
    "m_10h": "m_10|fm_10",
    "m_100h": "m_100|fm_100",
}
_NINJA_TIME = re.compile(r"(\d\d)-(\d\d)-(\d{4})_(\d\d)(\d\d)")


class _Winds(NamedTuple):
    grid: Grid
    speeds: np.ndarray  # bands × rows × columns
    headings: np.ndarray  # the same, of unit vectors: east is real, and south imaginary
    speed_files: list[Path]
    files: tuple[Path, ...]

    def means(self) -> tuple[np.ndarray, np.ndarray]:
        """Each band's mean speed, and the heading of its mean wind."""
        blowing = (self.speeds * self.headings).mean(axis=(1, 2))
        return self.speeds.mean(axis=(1, 2)), np.exp(1j * np.angle(blowing))

    def ratios(self) -> np.ndarray:
        """As matrices, from each band's mean wind to that of each cell."""
        speed, heading = (mean[:, None, None] for mean in self.means())
        ratio = np.where(speed > 0, self.speeds * self.headings / (speed + 1e-30) / heading, 1)
        parts = np.stack([ratio.real, -ratio.imag, ratio.imag, ratio.real], axis=-1)
        return parts.reshape(*ratio.shape, 2, 2).astype(np.float32)


def are_grids(path: Path) -> bool:
    return path.is_dir() or path.suffix.lower() in (".tif", ".tiff", ".asc")


def read_grids(path: Path, request: Request, notes: list[str]) -> dict[str, Any]:
    """The readings are the grids' means."""
    found = _find(path)
    winds = _winds(found, notes)
    moisture, files = _moisture(found, winds, notes)
    speeds, headings = winds.means()
    bearings = (np.degrees(np.arctan2(-headings.real, headings.imag)) - winds.grid.north()) % 360
    name, times = _times(path, winds, request, notes)
    rows = [
        Row(band, [time, f"{speed:.6f}", f"{bearing:.6f}"])
        for band, (time, speed, bearing) in enumerate(zip(times, speeds, bearings, strict=True), 1)
    ]
    station = Station()
    if has_words(winds.speed_files[0].stem, "ws") and "wind" not in request.units:
        notes.append(
            "took the wind as mph at 20 ft, as ELMFIRE has it; give units to say otherwise"
        )
        station = Station(units={"wind": "mph at 20 ft"})
    if moisture is None and not request.has_moisture:
        raise InputError(f"{path}: it has no grids of moisture (m1, m10, m100); give moisture")
    table = Table(path, [], [name, "wind", "wind direction"], rows)
    fields = read_station(table, station, request._replace(has_moisture=True), notes)
    if len(fields["minutes"]) < len(rows):
        raise InputError(f"{path}: two of its grids are for one time")
    return fields | {
        "constant": moisture is None,
        "files": (*winds.files, *files),
        "_grids": WeatherGrids(str(path), winds.grid, fields["minutes"], winds.ratios(), moisture),
    }


def read_steering(path: Path, notes: list[str]) -> tuple[WeatherGrids, tuple[Path, ...]]:
    """The linear rule that best fits WindNinja's fields for several directions, or one turned."""
    winds = _winds(_find(path), notes)
    speeds, headings = winds.means()
    if not speeds.all():
        raise InputError(f"{path}: one of its fields has no wind")
    means, steering = np.array([headings.real, headings.imag]), winds.ratios().mean(axis=0)
    if len(speeds) > 1 and np.linalg.cond(means) < 10:
        local = winds.speeds * winds.headings / speeds[:, None, None]
        steering = np.einsum("ibrc,bj->rcij", [local.real, local.imag], np.linalg.pinv(means))
    else:
        notes.append(f"{path.name} has one direction, whose pattern is used for every wind")
    return WeatherGrids(str(path), winds.grid, np.zeros(1), steering[np.newaxis]), winds.files


def _find(path: Path) -> dict[str, list[Path]]:
    """Each quantity's files, in the order of their times. One file stands for its pair."""
    if not path.exists():
        raise InputError(f"{path}: no such file or folder")
    files = (path if path.is_dir() else path.parent).glob("[!.]*")
    found: dict[str, list[Path]] = {}
    for file in sorted(files, key=lambda file: (_time_in(file) or datetime.min, _run_of(file))):
        if file.suffix.lower() in RASTER_SUFFIXES and (
            path.is_dir() or _run_of(file) == _run_of(path)
        ):
            for quantity, pattern in _NAMES.items():
                if has_words(file.stem, pattern):
                    found.setdefault(quantity, []).append(file)
    runs = [[*map(_run_of, found.get(quantity, ()))] for quantity in ("speed", "direction")]
    if not runs[0] or runs[0] != runs[1]:
        raise InputError(
            f"{path}: it needs grids of wind in pairs, named _vel and _ang, or ws and wd"
        )
    return found


def _run_of(file: Path) -> str:
    return re.sub(
        rf"(?<![a-z])({'|'.join(_NAMES.values())}|m1|m10|m100)(?![a-z0-9])", "", file.stem.lower()
    )


def _time_in(file: Path) -> datetime | None:
    match = _NINJA_TIME.search(file.stem)
    try:
        return datetime(*(int(match[part]) for part in (3, 1, 2, 4, 5))) if match else None  # type: ignore[arg-type]
    except ValueError:
        raise InputError(f"{file}: the date in its name is not month-day-year") from None


def _bands(files: list[Path], notes: list[str]) -> list[Band]:
    return [band for file in files for band in open_raster(file, notes, _MOST_BANDS)]


def _values(bands: list[Band], like: list[Band], most: float) -> np.ndarray:
    """A cell with no data takes its band's middle value."""
    grid = like[0].grid
    if len(bands) * grid.shape[0] * grid.shape[1] > MAX_VALUES:
        raise InputError(f"{bands[0].files[0]}: it is past the limit of {MAX_VALUES:,} values")
    if len(bands) != len(like) or any(band.grid != grid for band in bands):
        raise InputError(
            f"{bands[0].files[0]}: its grid or bands are not those of {like[0].files[0].name}"
        )
    values = np.array([band.read((0, 0, *grid.shape)) for band in bands])
    for band, layer in zip(bands, values, strict=True):
        known = layer[~np.isnan(layer)]
        if not known.size or known.min() < 0 or known.max() > most:
            raise InputError(f"{band.label}: it needs values from 0 to {most:g}")
        layer[np.isnan(layer)] = np.sort(known)[known.size // 2]
    return values


def _winds(found: dict[str, list[Path]], notes: list[str]) -> _Winds:
    speeds, directions = _bands(found["speed"], notes), _bands(found["direction"], notes)
    if speeds[0].grid.transform is None:
        raise InputError(f"{speeds[0].label}: it has no georeferencing")
    bearings = np.radians(_values(directions, speeds, 360))
    files = tuple(dict.fromkeys(file for band in speeds + directions for file in band.files))
    headings = 1j * np.cos(bearings) - np.sin(bearings)
    return _Winds(speeds[0].grid, _values(speeds, speeds, 500), headings, found["speed"], files)


def _moisture(
    found: dict[str, list[Path]], winds: _Winds, notes: list[str]
) -> tuple[np.ndarray | None, list[Path]]:
    classes = [found.get(name) for name in ("m_1h", "m_10h", "m_100h")]
    if not all(classes):
        if any(classes):
            notes.append("its moisture is left out, as that needs all of m1, m10 and m100")
        return None, []
    like = _bands(winds.speed_files, [])
    percents = np.stack([_values(_bands(files or [], notes), like, 100) for files in classes], -1)
    files = [file for files in classes for file in files or ()]
    if percents.max() < 1:
        raise InputError(f"{files[0]}: it needs percent, but no value reaches 1")
    return percents / 100, files


def _times(path: Path, winds: _Winds, request: Request, notes: list[str]) -> tuple[str, list[str]]:
    """The name and cells of a column of times."""
    count, named = len(winds.speeds), [_time_in(file) for file in winds.speed_files]
    if all(named) and len(named) == count:
        return "time", list(map(str, named))
    if len(named) > 1:
        raise InputError(
            f"{path}: its {len(named)} pairs have no times; give one of them, "
            "or give a station's readings with this folder as wind_grids"
        )
    given = request.start if request.first_band is None else request.first_band
    if count > 1 and request.first_band is None:
        notes.append("its bands are taken as hourly from the start; give first_band to time them")
    stamp = parse_stamp(str(given))
    if not (stamp and stamp.days and stamp.clock):
        if request.first_band is not None:
            raise InputError(
                f"{path}: first_band must be such as '2025-01-31 13:00', not {quote(given)}"
            )
        return "minutes", [str(60 * band) for band in range(count)]
    first = datetime.combine(next(iter(stamp.days.values())), datetime.min.time(), stamp.clock.zone)
    first += stamp.clock.since_midnight
    return "time", [(first + timedelta(hours=band)).isoformat() for band in range(count)]
