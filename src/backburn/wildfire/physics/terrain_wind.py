"""Wind over terrain: the least change to a level flow that conserves its mass (Sherman 1978).

The change is the gradient of a potential, solved on layers that follow the ground. It is linear in
the wind, so one solution, with the answers for an east and a south wind as its real and imaginary
parts, serves every speed and direction. There is no momentum in it, and so no wake behind a ridge.
"""

import hashlib
import math

import numpy as np
from PIL import Image

from backburn.kit.core.arguments import number
from backburn.kit.errors import InputError, quote
from backburn.wildfire.land.landscape import Landscape
from backburn.wildfire.land.quantities import LIMITS
from backburn.wildfire.land.shelter import GRASS_ROUGHNESS

MESH_COLUMNS = 80_000  # columns at most; a larger map is solved on coarser ones; numerical
MESH_LAYERS = 12  # layers, each a fixed ratio thicker than the one below; numerical
LOWEST_LAYER = 20.0  # m thick, so that its middle is at 10 m; numerical
SURFACE_LAYER = 500.0  # m, above which the wind grows no more; our assumption
_MARGIN = 0.1  # of the map, of level ground round it
_TOLERANCE, _MOST_ROUNDS = 2e-3, 200
_KEPT = 4

_solved: dict[bytes, np.ndarray] = {}


def terrain_wind(land: Landscape, wind: float, wind_from: float) -> tuple[np.ndarray, np.ndarray]:
    """The speed (m/s) and direction (degrees from) at 10 m over each cell.

    `wind` is what would blow over level ground. Both directions are clockwise from the grid's top.
    """
    if not isinstance(land, Landscape):
        raise InputError(f"land: needs a Landscape, not {quote(land)}")
    speed = number("wind", wind, *LIMITS["wind"])
    bearing = math.radians(number("wind_from", wind_from))
    blowing = steering(land._as_edited(), land.shape) @ [-math.sin(bearing), math.cos(bearing)]
    east, south = blowing[..., 0], blowing[..., 1]
    return speed * np.hypot(east, south), np.degrees(np.arctan2(-east, south)) % 360


def steering(land: Landscape, shape: tuple[int, int]) -> np.ndarray:
    """Over a grid of this shape on the map, 2 × 2 matrices from the level wind to the local one."""
    key = hashlib.blake2b(land.elevation.data, key=f"{land.shape} {land.cell_size}".encode())
    if (found := _solved.get(key.digest())) is None:
        if len(_solved) >= _KEPT:
            _solved.clear()
        found = _solved[key.digest()] = _solve(land.elevation, land.cell_size)
    parts = [_resized(part, shape) for wind in found for part in (wind.real, wind.imag)]
    return np.stack(parts, axis=-1).reshape(*shape, 2, 2)


def _resized(values: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    image = Image.fromarray(np.ascontiguousarray(values, np.float32))
    return np.asarray(image.resize(shape[::-1], Image.Resampling.BILINEAR))


def _solve(elevation: np.ndarray, cell_size: float) -> np.ndarray:
    """The wind to the east and to the south at 10 m, on the mesh."""
    coarser = max(math.sqrt(elevation.size / MESH_COLUMNS), 1.0)
    rows, columns = (max(round(side / coarser), 1) for side in elevation.shape)
    spacing = cell_size * elevation.shape[0] / rows, cell_size * elevation.shape[1] / columns
    pads = [_margins(side) for side in (rows, columns)]
    mesh = _Mesh(np.pad(_resized(elevation, (rows, columns)), pads, mode="edge"), *spacing)

    level = (mesh.profile, 1j * mesh.profile, np.zeros(1, np.float32))
    east, south, _ = mesh.gradient(_conjugate_gradients(mesh, -mesh.net_inflow(*level)))
    at_centres = [1 + _to_centres(east[0], -1), 1j + _to_centres(south[0], -2)]
    return np.array(at_centres)[:, pads[0][0] :, pads[1][0] :][:, :rows, :columns]


def _margins(side: int) -> tuple[int, int]:
    """To a length that is quick to transform."""
    added = 16 * math.ceil((side * (1 + 2 * _MARGIN) + 2) / 16) - side
    return added // 2, added - added // 2


def _to_faces(values: np.ndarray, axis: int) -> np.ndarray:
    return 0.5 * (values + np.roll(values, -1, axis))


def _to_centres(values: np.ndarray, axis: int) -> np.ndarray:
    return 0.5 * (values + np.roll(values, 1, axis))


class _Mesh:
    """The potential lies at the foot of each layer, and is 0 at the top. The sides wrap round."""

    def __init__(self, heights: np.ndarray, row_spacing: float, column_spacing: float) -> None:
        self.spacing = {-1: column_spacing, -2: row_spacing}
        self.slope = {
            axis: np.diff(heights, axis=axis, append=heights.take([-1], axis)) / np.float32(step)
            for axis, step in self.spacing.items()
        }
        top = max(heights.shape[0] * row_spacing, heights.shape[1] * column_spacing, 2000.0)
        levels = np.r_[0.0, np.geomspace(LOWEST_LAYER, top, MESH_LAYERS)]
        thickness, middles = (
            np.diff(levels),
            np.minimum(levels[:-1] + levels[1:], 2 * SURFACE_LAYER) / 2,
        )
        profile = np.log(middles / GRASS_ROUGHNESS) / math.log(10.0 / GRASS_ROUGHNESS)
        self.thickness = thickness.astype(np.float32)[:, None, None]
        self.profile = profile.astype(np.complex64)[:, None, None] * np.ones_like(heights)

        here, above = np.eye(MESH_LAYERS), np.eye(MESH_LAYERS, k=1)
        self.mean, self.rise = 0.5 * (here + above), (above - here) / thickness[:, None]
        # On level ground the problem falls apart into waves across and modes upward.
        root = np.linalg.inv(np.sqrt(thickness)[:, None] * self.rise)
        mass = root.T @ self.mean.T @ (thickness[:, None] * self.mean) @ root
        depths, modes = np.linalg.eigh(mass)
        self.modes = root @ modes
        down, across = (
            (2 * np.sin(np.pi * np.fft.fftfreq(heights.shape[axis])) / self.spacing[axis]) ** 2
            for axis in (-2, -1)
        )
        self.gain = (1 / (1 + depths[:, None, None] * (down[:, None] + across))).astype(np.float32)

    def gradient(self, potential: np.ndarray) -> tuple[np.ndarray, ...]:
        """East and south on the cells' faces, and upward, in the middle of each layer."""
        mean, up = _upward(self.mean, potential), _upward(self.rise, potential)
        east, south = (
            (np.roll(mean, -1, axis) - mean) * (1 / step) - self.slope[axis] * _to_faces(up, axis)
            for axis, step in self.spacing.items()
        )
        return east, south, up

    def net_inflow(self, east: np.ndarray, south: np.ndarray, up: np.ndarray) -> np.ndarray:
        """The transpose of `gradient`, by volume. Nothing flows through the ground."""
        sideways: np.ndarray = np.zeros_like(east)
        for (axis, step), flow in zip(self.spacing.items(), (east, south), strict=True):
            sideways += (np.roll(flow, 1, axis) - flow) * (1 / step)
            up = up - _to_centres(self.slope[axis] * flow, axis)
        sideways, up = self.thickness * sideways, self.thickness * up
        return _upward(self.mean.T, sideways) + _upward(self.rise.T, up)

    def if_level(self, inflow: np.ndarray) -> np.ndarray:
        """The potential that would give this inflow over level ground."""
        waves = np.fft.fft2(_upward(self.modes.T, inflow)) * self.gain
        return _upward(self.modes, np.fft.ifft2(waves).astype(np.complex64))


def _upward(matrix: np.ndarray, layers: np.ndarray) -> np.ndarray:
    flat = np.ascontiguousarray(layers).view(np.float32).reshape(len(layers), -1)
    return (matrix.astype(np.float32) @ flat).view(np.complex64).reshape(layers.shape)


def _conjugate_gradients(mesh: _Mesh, inflow: np.ndarray) -> np.ndarray:
    potential, step = np.zeros_like(inflow), mesh.if_level(inflow)
    first = left = float(np.vdot(inflow, step).real)
    for _ in range(_MOST_ROUNDS):
        if left <= _TOLERANCE**2 * first:
            break
        effect = mesh.net_inflow(*mesh.gradient(step))
        length = left / float(np.vdot(step, effect).real)
        potential += length * step
        inflow = inflow - length * effect
        guess = mesh.if_level(inflow)
        left, before = float(np.vdot(inflow, guess).real), left
        step = guess + (left / before) * step
    return potential
