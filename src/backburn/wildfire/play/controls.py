"""The keys and the mouse. They make an `Order` or change the desk, and do nothing else."""

import math

from backburn.wildfire.fleet.orders import NO_ORDER, Order
from backburn.wildfire.fleet.state import ATTACK, MISSION_NAMES, RECALL
from backburn.wildfire.play import layout
from backburn.wildfire.play.desk import SPEEDS, Desk
from backburn.wildfire.play.game import Game
from backburn.wildfire.task.snapshot import Snapshot
from backburn.wildfire.view.canvas import Point
from backburn.wildfire.view.overlays import OVERLAYS
from backburn.wildfire.view.window import Event

_SAME_KEYS = {"=": "+", "_": "-", "enter": "return"}
_REACH = 20  # pixels within which a click picks a unit on the map


def read(event: Event, desk: Desk, game: Game, scene: Snapshot) -> Order | None:
    if event.kind == "close":
        desk.leaving = True
    if event.kind == "move":
        desk.pointer = event.point
    if event.kind not in ("key", "click", "right click"):
        return None
    desk.refusal = None
    if event.kind == "right click" or event.key == "escape":
        desk.unit = desk.hint = None
        return None
    for button in layout.ENDED if game.ended else layout.PLAYING:
        clicked = event.kind == "click" and layout.holds(button.box, event.point)
        if clicked or button.key == _SAME_KEYS.get(event.key, event.key):
            return _press(button.name, desk, game, scene)
    if event.kind == "click" and not game.ended:
        return _click(event.point, desk, game, scene)
    return None


def _press(name: str, desk: Desk, game: Game, scene: Snapshot) -> Order | None:
    match name:
        case "wait":
            desk.paused = True
            return NO_ORDER
        case "follow":
            if desk.hint is None:
                desk.refusal = "Ask for a hint first"
            return desk.hint
        case "pause":
            desk.paused = not desk.paused
        case "slower" | "faster":
            gear = SPEEDS.index(desk.speed) + (1 if name == "faster" else -1)
            desk.speed = SPEEDS[min(max(gear, 0), len(SPEEDS) - 1)]
        case "zoom":
            desk.whole_map = not desk.whole_map
        case "hint":
            desk.wants_hint = desk.paused = True
        case "next":
            _pick_next(desk, game, scene)
        case "same fire" | "new fire":
            desk.next_seed = game.seed + (name == "new fire")
        case "quit":
            desk.leaving = True
        case _ if name in OVERLAYS:
            desk.overlay = None if desk.overlay == name else name
        case _:
            return _choose_mission(MISSION_NAMES.index(name), desk, game)
    return None


def _choose_mission(mission: int, desk: Desk, game: Game) -> Order | None:
    if desk.unit is None:
        desk.refusal = "Pick a unit first"
    elif mission == RECALL:
        return Order(desk.unit, RECALL, 0)
    else:
        desk.refusal = game.why_not(desk.unit, mission)
        desk.mission = desk.mission if desk.refusal else mission
    return None


def _click(point: Point, desk: Desk, game: Game, scene: Snapshot) -> Order | None:
    for unit, box in enumerate(layout.cards(len(scene.units))):
        if layout.holds(box, point):
            desk.unit, desk.mission = unit, ATTACK
    if (cell := layout.cell_at(scene, point)) is None:
        return None
    aiming = desk.unit is not None and game.can_send(desk.unit)
    away = [math.dist(point, layout.point_of(scene, unit.cell)) for unit in scene.units]
    near = sorted((n for n in range(len(away)) if away[n] < _REACH), key=away.__getitem__)
    if near and not aiming:
        desk.unit, desk.mission = _after(desk.unit, near), ATTACK
    elif desk.unit is None:
        desk.refusal = "Pick a unit first, from the fleet on the left"
    else:
        return game.order(desk.unit, desk.mission, cell)
    return None


def _pick_next(desk: Desk, game: Game, scene: Snapshot) -> None:
    """Of those that are ready, or that have reported and can be sent on."""
    free = (n for n, unit in enumerate(scene.units) if unit.phase == "ready" or unit.report)
    if ready := list(filter(game.can_send, free)):
        desk.unit, desk.mission = _after(desk.unit, ready), ATTACK
    else:
        desk.refusal = "No unit is ready"


def _after(unit: int | None, units: list[int]) -> int:
    return units[(units.index(unit) + 1) % len(units)] if unit in units else units[0]
