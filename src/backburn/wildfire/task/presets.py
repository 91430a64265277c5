"""The task of each id. The fleets are counts of the standard classes, in their order."""

from typing import Any

from backburn.wildfire.land.scenario import STANDARD_CLASSES
from backburn.wildfire.task.task import Task


def _fleet(*counts: int) -> Any:
    return {name: {"count": count} for name, count in zip(STANDARD_CLASSES, counts, strict=True)}


PRESETS = {
    "Easy": Task(
        size=15,
        cell_size=120,
        minutes=180,
        relief=35,
        wind=(1.5, 4.5),
        humidity=(0.25, 0.45),
        shift_chance=0.1,
        head_start=(40, 90),
        structures=2,
        settlements=1,
        classes=_fleet(1, 1, 1, 1, 1, 1),
    ),
    "Medium": Task(
        size=20,
        cell_size=120,
        minutes=180,
        relief=55,
        wind=(2.0, 6.2),
        humidity=(0.15, 0.35),
        shift_chance=0.3,
        head_start=(45, 90),
        structures=4,
        settlements=1,
        classes=_fleet(2, 1, 1, 1, 1, 1),
    ),
    "Hard": Task(
        size=25,
        cell_size=120,
        minutes=180,
        relief=75,
        wind=(2.5, 9.0),
        humidity=(0.1, 0.25),
        shift_chance=0.5,
        head_start=(45, 85),
        structures=6,
        settlements=2,
        classes=_fleet(2, 1, 1, 1, 1, 1),
    ),
    "Large": Task(
        size=128,
        cell_size=50,
        minutes=480,
        relief=90,
        lake_chance=1.0,
        wind=(4.0, 10.0),
        humidity=(0.1, 0.25),
        shift_chance=0.5,
        head_start=(60, 120),
        structures=24,
        settlements=4,
        classes=_fleet(6, 4, 2, 2, 3, 2),
    ),
    "Custom": Task(),
}
