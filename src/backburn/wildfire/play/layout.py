"""Where everything is on the screen: the fleet, the map, the panel, and a bar of buttons below."""

from typing import NamedTuple

from backburn.wildfire.fleet.state import MISSION_NAMES
from backburn.wildfire.land.landscape import Cell
from backburn.wildfire.task.snapshot import Snapshot
from backburn.wildfire.view import render, response
from backburn.wildfire.view.canvas import SIDE, Box, Point, canvas_for

COLUMN, BAR = 264, 56  # pixels across the fleet's column, and down the bar
SIZE = COLUMN + render.SIZE[0], SIDE + BAR
MAP: Box = (COLUMN, 0, COLUMN + SIDE, SIDE)
LEFT, RIGHT = 14, COLUMN - 14
_CARDS_TOP, _CARDS_HEIGHT = 42, 340
BRIEF_TOP, _MISSIONS_TOP, FORECAST_TOP = 396, 476, 600


class Button(NamedTuple):
    """A click on it is a press of its key."""

    name: str
    key: str
    box: Box


def _row(keys: dict[str, str], left: int, top: int, width: int, height: int) -> list[Button]:
    return [
        Button(
            name, key, (left + n * (width + 4), top, left + n * (width + 4) + width, top + height)
        )
        for n, (name, key) in enumerate(keys.items())
    ]


MISSION_KEYS = dict(zip(MISSION_NAMES, "aplbr", strict=True))
_MISSIONS = list(MISSION_KEYS.items())
_BAR_TOP = SIDE + 11
PLAYING = (
    *_row(dict(_MISSIONS[:2]), LEFT, _MISSIONS_TOP, 116, 30),
    *_row(dict(_MISSIONS[2:4]), LEFT, _MISSIONS_TOP + 34, 116, 30),
    *_row(dict(_MISSIONS[4:]) | {"next": "tab"}, LEFT, _MISSIONS_TOP + 68, 116, 30),
    *_row({"pause": "space", "wait": "w"}, LEFT, _BAR_TOP, 116, 34),
    *_row({"slower": "-", "faster": "+"}, COLUMN, _BAR_TOP, 86, 34),
    *_row(
        {"fuel": "1", "moisture": "2", "slope": "3", "zoom": "z"}, COLUMN + 252, _BAR_TOP, 94, 34
    ),
    *_row({"hint": "h", "follow": "return"}, MAP[2] + 18, _BAR_TOP, 108, 34),
)
ENDED = tuple(_row({"same fire": "s", "new fire": "n", "quit": "q"}, COLUMN + 66, 560, 166, 40))


def cards(count: int) -> list[Box]:
    """One for each unit. A large fleet gets more columns, and so fewer words."""
    columns = 1 if count <= 10 else 2 if count <= 22 else 7
    rows = max(-(-count // columns), 1)
    width, height = (
        (RIGHT - LEFT + 4) / columns,
        min(_CARDS_HEIGHT / rows, 48 if columns < 7 else 34),
    )
    corners = (
        (LEFT + n % columns * width, _CARDS_TOP + n // columns * height) for n in range(count)
    )
    return [(round(x), round(y), round(x + width - 4), round(y + height - 3)) for x, y in corners]


def holds(box: Box, point: Point) -> bool:
    return box[0] <= point[0] < box[2] and box[1] <= point[1] < box[3]


def point_of(scene: Snapshot, cell: Cell) -> Point:
    x, y = response.pixel_of(canvas_for(scene.fuel.shape), scene, cell)
    return x + COLUMN, y


def cell_at(scene: Snapshot, point: Point) -> Cell | None:
    return response.cell_at(canvas_for(scene.fuel.shape), scene, (point[0] - COLUMN, point[1]))
