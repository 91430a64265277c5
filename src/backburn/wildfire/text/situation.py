"""What a commander can know of an incident now. Briefings and replies read the world through it."""

import math
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from backburn.wildfire.fleet import tasking
from backburn.wildfire.fleet.state import READY
from backburn.wildfire.land.landscape import Cell
from backburn.wildfire.land.state import INSIDE, RISE_STEPS
from backburn.wildfire.physics.state import ALIGHT, BURNED, INTACT, THREATENED
from backburn.wildfire.task.command.forecast import LEAD_MINUTES
from backburn.wildfire.task.command.menu import PLACE_NAMES
from backburn.wildfire.task.features import FORECAST_MINUTES, WIND_UNIT
from backburn.wildfire.task.incidents import Incidents
from backburn.wildfire.task.state import STRUCTURE_1, TARGET_NAMES
from backburn.wildfire.task.survey import THREAT_MINUTES
from backburn.wildfire.text import wording

_FRONT_SAMPLES = 32


class Outlook(NamedTuple):
    lead: int  # min
    wind: float  # m/s
    wind_from: float  # degrees
    humidity: float


class Situation:
    """Good until the world next moves. Units and structures are numbered from 0 here."""

    def __init__(self, incidents: Incidents) -> None:
        self.incidents, self.names = incidents, incidents.structure_names
        self.task = incidents.task
        self.state = state = incidents.memory.of(0)
        self.fire, self.air, self.outcome = state["fire"], state["air"], state["outcome"]
        self.units, self.cells, self.ground = state["units"], state["cells"], state["ground"]
        self.structures = state["structures"][: self.fire.structure_count]
        self.now, self.minute = float(self.fire.now), int(self.outcome.minute)
        self.limit, self.cell_size = int(state["rules"].minutes), float(state["site"].cell_size)
        self.over = bool(self.outcome.terminated or self.outcome.truncated)
        self.wind_from = wording.bearing(-self.air.wind_x, -self.air.wind_y)

    def index(self, cell: Cell) -> int:
        return (cell[0] + 1) * (self.incidents.shape[1] + 2) + cell[1] + 1

    def is_mapped(self, index: int) -> bool:
        return bool(self.ground[index]["flags"] & INSIDE)

    def at(self, index: int) -> str:
        return wording.at(self.incidents.place(index))

    def target(self, name: str) -> int:
        """The cell of one of the tactical view's targets, or 0 if there is none."""
        if self.task.decisions:
            return int(self.state["places"][PLACE_NAMES.index(name)]) if name in PLACE_NAMES else 0
        return int(self.state["targets"][TARGET_NAMES.index(name)].cell)

    def metres_to(self, index: int, others: np.ndarray) -> np.ndarray:
        stride = self.incidents.shape[1] + 2
        down, across = others // stride - index // stride, others % stride - index % stride
        return np.hypot(down, across) * self.cell_size

    def metres(self, first: int, second: int) -> float:
        (row, column), (to_row, to_column) = map(self.incidents.place, (first, second))
        return math.sqrt((row - to_row) ** 2 + (column - to_column) ** 2) * self.cell_size

    def unit_name(self, unit: int) -> str:
        kinds = self.incidents.unit_names
        return f"{kinds[unit]} {unit - kinds.index(kinds[unit]) + 1}"

    def of_class(self, kind: str) -> list[int]:
        return [unit for unit, name in enumerate(self.incidents.unit_names) if name == kind]

    def resource(self, unit: int) -> Any:
        return self.state["resources"][self.units[unit].kind]

    def is_busy(self, unit: int) -> bool:
        return bool(tasking.is_busy(self.units[unit]))

    def hindrance(self, unit: int) -> int:
        world = self.incidents.memory.world(0)
        return tasking.hindrance(world, world.units[unit])

    @cached_property
    def sendable(self) -> list[bool]:
        """For each unit, whether it is ready and the wind allows."""
        if self.task.decisions:
            ready = (self.units["phase"] == READY).tolist()
            return [is_ready and not self.hindrance(unit) for unit, is_ready in enumerate(ready)]
        allowed = self.air.wind <= self.state["resources"]["strongest_wind"][self.units["kind"]]
        return (allowed & (self.units["phase"] == READY)).tolist()

    def structure_at(self, index: int) -> int | None:
        return int(self.cells[index].structure) - 1 if self.cells[index].structure else None

    def structure_name(self, structure: int) -> str:
        name = self.names.get(self.incidents.place(self.structures[structure].cell))
        return f"S{structure + 1} {wording.quoted(name)}" if name else f"S{structure + 1}"

    @cached_property
    def front(self) -> np.ndarray:
        listed = self.state["front"][: self.fire.front_count]
        return listed[self.cells["state"][listed] == THREATENED]

    def minutes_to(self, places: np.ndarray) -> np.ndarray:
        """Until the front reaches each cell, if all the way burns as the front now does."""
        if self.task.decisions:
            expected = self.state["outlook"]["arrival"][places]
            return np.where(expected > 0, np.maximum(expected - self.now, 0), np.inf)
        every = 1 + len(self.front) // _FRONT_SAMPLES
        sampled = np.append(self.front[::every], self.target("head"))
        sampled = sampled[self._is_live(sampled)][:, np.newaxis]
        cell, ground, stride = (
            self.cells[sampled],
            self.ground[sampled],
            self.incidents.shape[1] + 2,
        )
        x, y = places % stride - sampled % stride, places // stride - sampled // stride
        climb = (ground["rise_x"] * x + ground["rise_y"] * y) / RISE_STEPS
        onward = cell["pace"] * np.sqrt(x * x + y * y + climb * climb)
        onward += np.maximum(cell["time"] - self.now, 0) - cell["push_x"] * x - cell["push_y"] * y
        due = np.maximum(self.cells["time"][places] - self.now, 0)
        due = np.where(self._is_live(places), due, np.inf)
        return np.minimum(due, onward.min(axis=0, initial=np.inf))

    def _is_live(self, indices: np.ndarray) -> np.ndarray:
        return (self.cells["state"][indices] == THREATENED) & (self.cells["dies_at"][indices] <= 0)

    @cached_property
    def impact(self) -> np.ndarray:
        """For each structure, the minutes until fire reaches it; inf if it is under no threat."""
        places = self.structures["cell"]
        minutes = self.minutes_to(places)
        exposed = (self.structures["state"] == INTACT) & (self.cells["state"][places] != BURNED)
        exposed &= self.ground["flags"][places] & INSIDE > 0
        return np.where(exposed & (minutes < THREAT_MINUTES), minutes, np.inf)

    def threatened(self, most: int) -> list[int]:
        """Those alight, by the time they have left, and then those that fire will reach first."""
        alight = self.structures["state"] == ALIGHT
        urgency = np.where(alight, self.structures["lost_at"] - self.now - 1e4, self.impact)
        # The other views' two come from fewer samples of the front. They are never left out.
        chosen = [self.structure_at(self.target(name)) for name in TARGET_NAMES[STRUCTURE_1:]]
        chosen += np.argsort(urgency, kind="stable")[:most].tolist()
        listed = [n for n in dict.fromkeys(chosen) if n is not None and urgency[n] < np.inf]
        return sorted(listed[:most], key=lambda structure: urgency[structure])

    def forecast(self) -> list[Outlook]:
        """From the features, whose forecast has errors. The true weather is never read."""
        if self.task.decisions:
            left = self.limit - self.minute
            return [
                Outlook(
                    lead, float(row.wind), math.degrees(row.wind_from) % 360, float(row.humidity)
                )
                for lead, before, row in zip(
                    LEAD_MINUTES, (0, *LEAD_MINUTES), self.state["forecast"][1:], strict=False
                )
                if before <= left
            ]
        seen = dict(zip(self.incidents.feature_names, self.state["features"].tolist(), strict=True))
        return [
            Outlook(
                lead,
                max(seen[f"forecast_{lead}_wind_speed"] * WIND_UNIT, 0.0),
                wording.bearing(
                    seen[f"forecast_{lead}_wind_sin"], -seen[f"forecast_{lead}_wind_cos"]
                ),
                max(0.3 + 0.25 * seen[f"forecast_{lead}_humidity"], 0.0),
            )
            for lead in FORECAST_MINUTES
        ]
