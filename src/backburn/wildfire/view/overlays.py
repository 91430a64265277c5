"""Maps of what steers a fire, to lay over the land: fuel, moisture and slope."""

import math
from dataclasses import dataclass

import numpy as np
from PIL import Image

from backburn.wildfire.land import fuels
from backburn.wildfire.task.incidents import Incidents
from backburn.wildfire.task.snapshot import Snapshot, fine_moisture
from backburn.wildfire.view import colours
from backburn.wildfire.view.colours import Colour

OVERLAYS = ("fuel", "moisture", "slope")

_COVERS = ("grass", "brush", "timber", "bare")
_UNBURNABLE: dict[int, tuple[str, Colour]] = {
    fuels.NO_DATA: ("no data", colours.PAPER),
    fuels.URBAN: ("town", colours.TOWN),
    fuels.SNOW: ("snow", colours.SNOW),
    fuels.FARMLAND: ("farmland", (206, 190, 214)),
    fuels.WATER: ("lake", colours.LAKE),
    fuels.BARREN: ("bare", (204, 200, 196)),
}
_SHADES = np.array(  # the lightest and the darkest of each cover
    [
        [(252, 236, 130), (208, 186, 48)],
        [(232, 172, 104), (140, 84, 52)],
        [(130, 200, 130), (16, 92, 72)],
        [(200, 200, 200), (110, 110, 110)],
    ]
)
_DRY_TO_DAMP = ((150, 84, 20), (206, 154, 76), (238, 222, 176), (146, 206, 196), (30, 134, 130))
_FLAT_TO_STEEP = ((240, 240, 232), (192, 206, 226), (140, 150, 200), (136, 86, 168), (96, 12, 100))
_MOST_KEYS = 12
_OPACITY = 0.8


@dataclass(frozen=True)
class Overlay:
    title: str
    cells: np.ndarray  # a colour for each value of the scene's layers
    legend: tuple[tuple[Colour, str], ...]

    def over(self, land: Image.Image) -> Image.Image:
        """The relief and the roads still show through."""
        layer = Image.fromarray(self.cells).resize(land.size, Image.Resampling.NEAREST)
        return Image.blend(land.convert("L").convert("RGB"), layer, _OPACITY)


def overlay(name: str, incidents: Incidents, world: int, scene: Snapshot) -> Overlay:
    if name == "fuel":
        return _fuel(scene)
    if name == "slope":
        return _slope(scene)
    return _moisture(scene, fine_moisture(incidents, world, scene))


def fuel_name(number: int, cover: int) -> str:
    if number in _UNBURNABLE:
        return _UNBURNABLE[number][0]
    model = fuels.standard_models().get(number)
    return f"{_COVERS[cover]}, {model.code if model else f'model {number}'}"


def slope(scene: Snapshot) -> np.ndarray:
    """Rise over run."""
    return np.hypot(scene.rise_east, scene.rise_south)


def _fuel(scene: Snapshot) -> Overlay:
    numbers, first, where, counts = np.unique(
        scene.fuel.ravel(), return_index=True, return_inverse=True, return_counts=True
    )
    covers, keys = scene.cover.ravel()[first], []
    for number, cover in zip(numbers.tolist(), covers.tolist(), strict=True):
        kin = numbers[covers == cover].tolist()
        light, dark = _SHADES[cover]
        red, green, blue = light + (dark - light) * kin.index(number) // max(len(kin) - 1, 1)
        colour = _UNBURNABLE[number][1] if number in _UNBURNABLE else (red, green, blue)
        keys.append((colour, fuel_name(number, cover)))
    cells = np.array([colour for colour, _ in keys], np.uint8)[where.reshape(scene.fuel.shape)]
    commonest = sorted(np.argsort(-counts)[:_MOST_KEYS], key=lambda key: (covers[key], key))
    title = "Fuel model" if len(keys) <= _MOST_KEYS else "Commonest fuels"
    return Overlay(title, cells, tuple(keys[key] for key in commonest))


def _slope(scene: Snapshot) -> Overlay:
    limits = ((round(100 * scene.classes[kind].steepest), kind) for kind in ("engine", "dozer"))
    (first, stopped), (second, also_stopped) = sorted(limits)
    gentle, fair = min(10, first // 3), min(20, 2 * first // 3)
    labels = (
        *(f"under {gentle}%", f"{gentle} to {fair}%", f"{fair} to {first}%"),
        *(f"over {first}%: no {stopped}s", f"over {second}%: no {also_stopped}s"),
    )
    bands = np.digitize(100 * slope(scene), (gentle, fair, first, second))
    cells = np.array(_FLAT_TO_STEEP, np.uint8)[bands]
    return Overlay("Slope", cells, tuple(zip(_FLAT_TO_STEEP, labels, strict=True)))


def _moisture(scene: Snapshot, moisture: np.ndarray) -> Overlay:
    """The bands span what is in view, since a fire feels a single point of moisture."""
    percent, burnable = 100 * moisture, ~np.isin(scene.fuel, fuels.UNBURNABLE)
    shown = percent[burnable] if burnable.any() else percent
    count, low = len(_DRY_TO_DAMP), math.floor(2 * shown.min()) / 2
    width = (math.floor(4 * (shown.max() - low) / count) + 1) / 4
    edges = low + width * np.arange(count + 1)
    cells = np.array(_DRY_TO_DAMP, np.uint8)[np.digitize(percent, edges[1:-1])]
    cells[~burnable] = colours.TOWN
    keys = [(_DRY_TO_DAMP[n], f"{edges[n]:g} to {edges[n + 1]:g}%") for n in range(count)]
    return Overlay("Fine fuel moisture", cells, (*keys, (colours.TOWN, "no fuel")))
