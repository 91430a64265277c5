"""The true state of an incident, as named arrays for a user's own code."""

from dataclasses import dataclass, fields

import numpy as np

from backburn.wildfire.fleet.state import MISSION_NAMES, PHASE_NAMES, READY
from backburn.wildfire.task.incidents import Incidents
from backburn.wildfire.task.snapshot import STRUCTURE_STATES, fine_moisture, snapshot


@dataclass(frozen=True, eq=False, repr=False)
class TrueState:
    """Read-only copies. A layer is rows × columns, and times are minutes since the ignition."""

    now: float
    reported_at: float
    fuel: np.ndarray  # fuel model numbers
    elevation: np.ndarray  # m
    roads: np.ndarray
    arrival: np.ndarray  # inf where it has not burned
    burning: np.ndarray
    front: np.ndarray  # unburned cells that fire is crossing
    flame_length: np.ndarray  # m: now at the front, and as it was where it has burned
    lines: np.ndarray
    water_minutes: np.ndarray  # until a drop has dried
    retardant_minutes: np.ndarray
    moisture: np.ndarray  # of 1 h dead fuel, as a fraction, without water or retardant
    units: np.ndarray  # name, phase, mission, row, column, target_row, target_column
    structures: np.ndarray  # row, column, value, state

    def __post_init__(self) -> None:
        for value in vars(self).values():
            if isinstance(value, np.ndarray):
                value.flags.writeable = False

    def __repr__(self) -> str:
        return f"<TrueState at minute {self.now:g}: {', '.join(f.name for f in fields(self))}>"


def true_state(incidents: Incidents, world: int) -> TrueState:
    scene, arrays = snapshot(incidents, world), incidents.memory.of(world)
    units, stride = arrays["units"], incidents.shape[1] + 2
    structures = arrays["structures"][: arrays["fire"].structure_count]
    idle = units["phase"] == READY

    def places(cells: np.ndarray, prefix: str = "") -> dict[str, np.ndarray]:
        return {f"{prefix}row": cells // stride - 1, f"{prefix}column": cells % stride - 1}

    return TrueState(
        now=scene.now,
        reported_at=scene.now - scene.minute,
        fuel=scene.fuel,
        elevation=scene.elevation,
        roads=scene.roads,
        arrival=scene.arrival.astype(float),
        burning=scene.burning,
        front=np.isfinite(scene.due),
        flame_length=(scene.flame + scene.front_flame).astype(float),
        lines=scene.line,
        water_minutes=scene.wet_minutes,
        retardant_minutes=scene.retardant_minutes,
        moisture=fine_moisture(incidents, world, scene),
        units=_table(
            name=np.array(incidents.unit_names, str),
            phase=np.take(PHASE_NAMES, units["phase"]),
            mission=np.where(idle, "", np.take(MISSION_NAMES, units["mission"])),
            **places(units["cell"]),
            **places(np.where(idle, units["cell"], units["target"]), "target_"),
        ),
        structures=_table(
            **places(structures["cell"]),
            value=structures["value"].astype(float),
            state=np.take(STRUCTURE_STATES, structures["state"]),
        ),
    )


def _table(**columns: np.ndarray) -> np.ndarray:
    return np.rec.fromarrays(list(columns.values()), names=list(columns))  # type: ignore
