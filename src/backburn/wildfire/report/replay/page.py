"""The page's data, and the file. The script draws each minute from the fire's arrival times."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from backburn.kit.core.files import write_text
from backburn.kit.core.pages import picture_address, render
from backburn.wildfire.fleet.orders import Order
from backburn.wildfire.fleet.resources import Classes
from backburn.wildfire.fleet.state import MISSION_NAMES, PHASE_NAMES, RECALL
from backburn.wildfire.physics.state import BURNED
from backburn.wildfire.report.replay.log import Logged, Turns
from backburn.wildfire.report.replay.retrace import Retrace
from backburn.wildfire.task.incidents import Incidents
from backburn.wildfire.task.snapshot import STRUCTURE_STATES, Snapshot, darkness, snapshot
from backburn.wildfire.view import captions, colours
from backburn.wildfire.view.country import country
from backburn.wildfire.view.flames import heat_of
from backburn.wildfire.view.framing import window_on
from backburn.wildfire.view.icons import badge, icon

FORMAT = 1
MOST_ACROSS = 192  # cells; a wider fire is sent in blocks of cells, which bounds the file's size


def write_page(
    path: Path,
    played: Incidents,
    orders: Sequence[Logged],
    turns: Turns,
    summary: Mapping[str, Any],
) -> None:
    data = _data(played, orders, turns) | {
        "format": FORMAT,
        # JavaScript's numbers cannot hold every seed.
        "run": {key: str(summary[key]) for key in ("env", "policy", "seed")},
        "score": {key: summary[key] for key in ("score", "loss", "twin_loss", "return")},
    }
    title = played.name or summary["env"]
    text = json.dumps(data | {"title": title}, separators=(",", ":"), allow_nan=False)
    template = Path(__file__).with_name("page.html.jinja")
    # The escape keeps anyone's words from closing the script's element.
    write_text(path, render(template, title=title, data=text.replace("<", "\\u003c")))


def _data(played: Incidents, orders: Sequence[Logged], turns: Turns) -> dict[str, Any]:
    fought, twin = Retrace(played, orders), Retrace(played, ())
    window = window_on([fought.incidents, twin.incidents], 0, MOST_ACROSS)
    scenes = [snapshot(each.incidents, 0, window) for each in (fought, twin)]
    scene, labels = scenes[0], captions.unit_labels(played.unit_names)
    return {
        "map": _map(scene),
        "fought": fought.events() | _fire(fought, scenes[0]),
        "twin": twin.events() | _fire(twin, scenes[1]),
        "clock": round(scene.clock - scene.minute),
        "winds": max(fought.winds, twin.winds, key=len),
        "limit": scene.limit,
        "horizon": fought.horizon,
        "units": [
            {"label": label, "kind": kind, "track": track}
            for label, kind, track in zip(labels, played.unit_names, fought.units, strict=True)
        ],
        "orders": [
            [minute, _describe(played, labels, order, step in fought.refused)]
            for step, minute, order in orders
        ],
        "reports": [
            [minute, f"{labels[unit]} {captions.SAYS[said]}"]
            for minute, unit, said in fought.reports
            if minute <= scene.limit
        ],
        "nights": _nights(played, fought),
        "turns": turns.turns,
        "paid": turns.paid,
        "phases": [captions.DOING[phase] for phase in PHASE_NAMES],
        "missions": MISSION_NAMES,
        "colours": {name.lower(): getattr(colours, name) for name in _COLOURS},
        "icons": _icons(played.task.classes),
    }


_COLOURS = ("SCAR", "LINE", "LINE_EDGE", "WATER", "RETARDANT", "NIGHT")


def _nights(played: Incidents, run: Retrace) -> list[float]:
    """How dark it is, every ten minutes."""
    if not played.task.decisions:
        return []
    day = played.memory.own["day"][0]
    return [round(darkness(day, run.reported_at + at), 2) for at in range(0, run.horizon + 1, 10)]


def _map(scene: Snapshot) -> dict[str, Any]:
    rows, columns = scene.window
    return {
        "land": picture_address(country(scene).green, "JPEG", quality=80),
        "top": rows.start,
        "left": columns.start,
        "step": rows.step,
        "shape": scene.fuel.shape,
        "cell_size": scene.cell_size,
        "bases": scene.bases,
        "structures": [structure.cell for structure in scene.structures],
        "fire_ramp": colours.FIRE_RAMP[::8].tolist(),
    }


def _fire(run: Retrace, scene: Snapshot) -> dict[str, Any]:
    """For each burned block: where it is, when fire came and when it went out, and its heat."""
    rows, columns = scene.window
    cells = run.cells[rows.start : rows.stop, columns.start : columns.stop]
    down, across = np.nonzero(cells["state"] == BURNED)
    blocks, which = np.unique(
        down // rows.step * scene.fuel.shape[1] + across // rows.step, return_inverse=True
    )
    arrival, out = np.full(len(blocks), np.inf), np.zeros(len(blocks))
    np.minimum.at(arrival, which, cells["time"][down, across])
    np.maximum.at(out, which, cells["burns_until"][down, across])
    live_until = run.live_until[rows.start : rows.stop, columns.start : columns.stop]
    held = np.argwhere((live_until > 0) & (cells["state"] != BURNED))
    return {
        "contained": scene.contained,
        # Where the front stood and never crossed: the block's row and column, and its last minute.
        "held": np.column_stack([held // rows.step, live_until[tuple(held.T)]]).tolist(),
        "gaps": np.diff(blocks, prepend=0).tolist(),  # from the block before, row by row
        "tenths": np.ceil(10 * (arrival - run.reported_at)).astype(int).tolist(),  # of a minute
        "burns_for": np.ceil(np.clip(out - arrival, 1, 1e4)).astype(int).tolist(),
        "heat": np.rint(9 * heat_of(scene.flame.ravel()[blocks])).astype(int).tolist(),
    }


def _describe(played: Incidents, labels: list[str], order: Order, refused: bool) -> str:
    if order.unit < 0:
        return "Refused: no such order could be given"
    words = f"{labels[order.unit]}: {MISSION_NAMES[order.mission]}"
    if order.mission != RECALL:
        words += " at row {}, column {}".format(*played.place(order.target))
    return f"Refused: {words}" if refused else words


def _icons(classes: Classes) -> dict[str, str]:
    symbols = {name: icon(name, 48) for name in (*STRUCTURE_STATES, "base")}
    symbols |= {kind: icon(badge(classes, kind), 48) for kind in classes}
    return {name: picture_address(symbol, "PNG") for name, symbol in symbols.items()}
