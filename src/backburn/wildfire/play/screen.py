"""The whole picture of the window. It reads the game and the desk, and changes neither."""

from PIL import Image

from backburn.wildfire.fleet.state import MISSION_NAMES
from backburn.wildfire.play import layout, marks, widgets
from backburn.wildfire.play.desk import Desk
from backburn.wildfire.play.game import Game
from backburn.wildfire.play.roster import add_roster
from backburn.wildfire.play.verdict import add_verdict
from backburn.wildfire.task.snapshot import Snapshot
from backburn.wildfire.view import colours, render
from backburn.wildfire.view.canvas import SIDE
from backburn.wildfire.view.framing import SMALLEST_SIDE
from backburn.wildfire.view.overlays import overlay


def backdrop(game: Game, scene: Snapshot, overlay_name: str | None) -> Image.Image:
    """The slow part, which holds for a whole minute of the fire."""
    image = Image.new("RGB", layout.SIZE, colours.PAPER)
    layer = None if overlay_name is None else overlay(overlay_name, game.incidents, 0, scene)
    image.paste(Image.fromarray(render.picture(scene, layer)), (layout.COLUMN, 0))
    image.paste(colours.RULE, (0, SIDE, layout.SIZE[0], SIDE + 1))
    if layer is not None:
        marks.add_legend(image, layer)
    return image


def add_controls(image: Image.Image, game: Game, desk: Desk, scene: Snapshot, adviser: str) -> None:
    marks.add_marks(image, game, desk, scene, adviser)
    add_roster(image, game, desk, scene)
    for button in layout.PLAYING:
        chosen, enabled = _state(button.name, game, desk, scene)
        label = "Play" if button.name == "pause" and desk.paused else None
        widgets.button(image, button, desk.pointer, label=label, chosen=chosen, enabled=enabled)
    speed = f"{desk.speed:g} min/s"
    widgets.centred(image, (layout.COLUMN + 213, SIDE + layout.BAR / 2), speed, 13)


def add_ending(
    image: Image.Image, game: Game, desk: Desk, scene: Snapshot, card: Image.Image | None
) -> None:
    add_roster(image, game, desk, scene)
    add_verdict(image, card)
    for button in layout.ENDED:
        widgets.button(image, button, desk.pointer)
    again = f"This fire is seed {game.seed}"
    widgets.centred(image, (layout.COLUMN + SIDE / 2, 620), again, 13, colours.FAINT_TEXT)


def _state(name: str, game: Game, desk: Desk, scene: Snapshot) -> tuple[bool, bool]:
    """Whether a button is lit, and whether it can be used."""
    if name in MISSION_NAMES:
        if desk.unit is None:
            return False, False
        mission = MISSION_NAMES.index(name)
        possible = game.why_not(desk.unit, mission) is None
        return possible and mission == desk.mission, possible
    if name == "zoom":
        large = max(scene.shape) > SMALLEST_SIDE
        return large and desk.whole_map, large
    if name == "follow":
        return False, desk.hint is not None
    return name == desk.overlay, True
