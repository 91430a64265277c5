"""Drawing one world. It reads the state, never changes it, and needs no display."""

import numpy as np
from PIL import Image

from backburn.wildfire.task.incidents import Incidents
from backburn.wildfire.task.snapshot import Snapshot
from backburn.wildfire.view import colours, outlook, panel, response, text
from backburn.wildfire.view.canvas import SIDE, canvas_for
from backburn.wildfire.view.country import country
from backburn.wildfire.view.flames import add_fire
from backburn.wildfire.view.framing import framed
from backburn.wildfire.view.overlays import Overlay
from backburn.wildfire.view.window import Viewer

SIZE = SIDE + panel.WIDTH, SIDE  # pixels
MOST_ACROSS = 256  # cells; a wider window is drawn in blocks of cells


def draw(incidents: Incidents, world: int, mode: str) -> np.ndarray | str:
    """An "rgb_array" of 640 × 896 × 3 bytes, or "ansi" text."""
    if mode == "ansi":
        return text.as_text(framed(incidents, world, text.MOST_ACROSS))
    return picture(framed(incidents, world, MOST_ACROSS))


def viewer(frames_per_second: float) -> Viewer:
    return Viewer(SIZE, frames_per_second)


def show(incidents: Incidents, world: int, viewer: Viewer) -> None:
    if viewer.is_open():
        viewer.show(Image.fromarray(picture(framed(incidents, world, MOST_ACROSS))))


def picture(scene: Snapshot, overlay: Overlay | None = None) -> np.ndarray:
    canvas, land = canvas_for(scene.fuel.shape), country(scene)
    chart = land.green.copy() if overlay is None else overlay.over(land.green)
    outlook.add_danger(chart, canvas, scene)
    response.add_drops(chart, canvas, scene)
    outlook.add_night(chart, scene)
    add_fire(chart, land.charred, canvas, scene)
    response.add_lines(chart, canvas, scene)

    frame = Image.new("RGB", SIZE, colours.PAPER)
    frame.paste(chart, canvas.corner)
    panel.add_scale(frame, scene.cell_size * scene.window[0].step / canvas.scale)
    response.add_places(frame, canvas, scene)
    response.add_units(frame, canvas, scene)
    outlook.add_labels(frame, canvas, scene)
    frame.paste(panel.panel(scene), (SIDE, 0))
    return np.array(frame)
