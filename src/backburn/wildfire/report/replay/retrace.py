"""Running an episode again from its orders, a minute at a time, on to the score's horizon."""

import math
from collections.abc import Sequence
from itertools import groupby
from typing import Any

import numpy as np

from backburn.wildfire.fleet.orders import NO_ORDER, Order
from backburn.wildfire.fleet.state import AVAILABLE, OPERATE, OVERRUN, PREPARE, READY, REPORTS
from backburn.wildfire.physics.state import LINE, THREATENED
from backburn.wildfire.report.replay.log import Logged
from backburn.wildfire.task.enquiry import prospect
from backburn.wildfire.task.incidents import Incidents
from backburn.wildfire.task.snapshot import fire_extent
from backburn.wildfire.task.state import EVENTS, RESET

_MOST_LOOKS = 720  # at the cells, for new lines and drops; the rest is read every minute


class Retrace:
    """Minutes count from the report. Lists of changes keep a long episode small."""

    def __init__(self, played: Incidents, orders: Sequence[Logged]) -> None:
        self.incidents = incidents = played.alone(0)
        rules = incidents.memory.shared["rules"].copy()
        rules["wait_minutes"] = 1
        incidents.memory.share(rules=rules)
        incidents.memory.own["command"]["kind"] = RESET  # it still holds the seed
        incidents.advance()
        self._state = state = incidents.memory.of(0)
        self._limit, self._decisions = incidents.task.minutes, incidents.task.decisions
        state["episode"].limit = state["fire"].horizon
        self.reported_at = float(state["fire"].now)
        self.horizon = round(state["fire"].horizon - self.reported_at)

        self.totals: list[list[float]] = []  # ha, structures lost, $ of cost and of loss
        self.winds: list[list[int]] = []  # km/h, and degrees that it blows from
        self.units: list[list[list[int]]] = [[] for _ in incidents.unit_names]
        self.structures: list[list[int]] = []  # minute, which, and its new state
        self.lines: list[list[int]] = []  # minute, row, column
        self.drops: dict[str, list[list[int]]] = {"wet_until": [], "retardant_until": []}
        self.refused: set[int] = set()  # steps
        self.reports: list[list[Any]] = []  # minute, unit, and what it said
        self.live_until = np.zeros(incidents.shape, np.uint16)  # when fire last threatened a cell
        self._states = np.zeros(state["fire"].structure_count, int)
        self.cells = np.asarray(state["cells"]).reshape(-1, incidents.shape[1] + 2)[1:-1, 1:-1]
        self._seen = {name: np.zeros(incidents.shape, np.uint16) for name in ("line", *self.drops)}
        self._last_drop: dict[tuple[str, int, int], list[int]] = {}
        self._said = [0] * len(self.units)
        self._run(orders)

    def _run(self, orders: Sequence[Logged]) -> None:
        outcome, every = self._state["outcome"], math.ceil(self.horizon / _MOST_LOOKS)
        self._note(0)
        by_minute = {at: list(given) for at, given in groupby(orders, lambda each: each.minute)}
        for minute in range(self.horizon):
            for step, _, order in by_minute.get(minute, ()):
                self._give(step, order)
            if self._decisions and minute == self._limit:
                self._stand_down()
            if outcome.minute == minute:  # no order has taken it
                self.incidents.give(0, NO_ORDER)
                self.incidents.advance()
            self._note(minute + 1)
            last = outcome.terminated or minute + 1 == self.horizon
            if orders and (last or minute % every == 0):
                self._note_cells(minute + 1)
            if last:
                break

    def _give(self, step: int, order: Order) -> None:
        refused = order.unit < 0
        if self._decisions and not refused:  # a refusal would here take a minute
            refused = bool(prospect(self.incidents, 0, order).refusal)
        if not refused:
            self.incidents.give(0, order)
            self.incidents.advance()
        if refused or self._state["outcome"].events[EVENTS.index("order_refused")]:
            self.refused.add(step)

    def _stand_down(self) -> None:
        """As the score has it, the fire burns on from the limit with nobody there."""
        units = self._state["units"]
        units["phase"][units["phase"] != OVERRUN] = READY
        units["cell"] = np.where(units["phase"] == READY, units["home"], units["cell"])

    def _note(self, minute: int) -> None:
        outcome, air = self._state["outcome"], self._state["air"]
        area, lost = round(float(outcome.area_burned), 2), int(outcome.structures_lost)
        self.totals.append([area, lost, round(outcome.cost), round(outcome.loss)])
        wind_from = math.degrees(math.atan2(-air.wind_x, air.wind_y))
        self.winds.append([round(3.6 * air.wind), round(wind_from) % 360])
        units = self._state["units"][["phase", "mission", "cell", "target", "leave_by"]].tolist()
        said = self._state["units"]["report"].tolist()
        for number, report in enumerate(said):
            if report > AVAILABLE and report != self._said[number]:
                self.reports.append([minute, number, REPORTS[report - 1]])
        self._said = said
        for track, (phase, mission, cell, target, leave_by) in zip(self.units, units, strict=True):
            now = [
                phase,
                mission,
                *self.incidents.place(cell),
                *self.incidents.place(target or cell),
            ]
            if leave_by and PREPARE <= phase <= OPERATE:
                now.append(round(leave_by - self.reported_at))
            if not track or track[-1][1:] != now:
                track.append([minute, *now])
        states = self._state["structures"]["state"][: len(self._states)]
        for which in np.flatnonzero(states != self._states).tolist():
            self.structures.append([minute, which, int(states[which])])
        self._states[:] = states

    def _note_cells(self, minute: int) -> None:
        (top, left), (bottom, right) = fire_extent(self.incidents, 0)
        box = np.s_[top : bottom + 1, left : right + 1]
        self.live_until[box][self.cells[box]["state"] == THREATENED] = minute
        for name, seen in self._seen.items():
            layer = self.cells[box]["state"] == LINE if name == "line" else self.cells[box][name]
            for row, column in (np.argwhere(layer > seen[box]) + np.array([top, left])).tolist():
                if name == "line":
                    self.lines.append([minute, row, column])
                else:
                    self._note_drop(name, minute, row, column)
            seen[box] = layer

    def _note_drop(self, name: str, minute: int, row: int, column: int) -> None:
        """Its minute, row, column and last minute. Wetting a wet cell prolongs the one entry."""
        until = round(int(self.cells[row, column][name]) - self.reported_at)
        drop = self._last_drop.get((name, row, column))
        if drop is not None and drop[3] >= minute:
            drop[3] = until
        else:
            drop = self._last_drop[name, row, column] = [minute, row, column, until]
            self.drops[name].append(drop)

    def events(self) -> dict[str, Any]:
        return {
            "totals": self.totals,
            "structures": self.structures,
            "lines": self.lines,
            "water": self.drops["wet_until"],
            "retardant": self.drops["retardant_until"],
        }
