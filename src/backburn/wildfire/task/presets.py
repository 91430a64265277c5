"""The task of each id. The fleets are counts of the standard classes, in their order."""

from typing import Any

from backburn.wildfire.land.scenario import STANDARD_CLASSES
from backburn.wildfire.task.task import Budgets, Task, Weights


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

# The prices are our assumptions. A shift is 16 h (NWCG 2004), and a pilot flies 8 h a day (NWCG).
_ON_THE_GROUND = {"shift_minutes": 960, "duty_minutes": 960}
_IN_THE_AIR = {"duty_minutes": 480, "by_day": True}
_V1 = Task()._changed(
    {
        "decisions": True,
        "attack_reach": 200,
        "plume": True,
        "breaching": True,
        "holdover": True,
        "terrain_wind": True,
        "true_north": True,
        "rain_memory": True,
        "horizon_minutes": 120,
        "land_dollars": 2000,
        "overrun_dollars": 12_000_000,
        # The return is then the score's own loss, with nothing else to be had.
        "weights": dict.fromkeys(Weights(), -1) | {"escape": 0, "contained": 0, "out": 0},
        "budgets": dict.fromkeys(Budgets(), 1e6),
        "classes": {
            "crew": {"dollars_per_call": 7000, "tiring": 0.04, **_ON_THE_GROUND},
            "engine": {"dollars_per_call": 1000, "tiring": 0.02, **_ON_THE_GROUND},
            "helicopter": {"dollars_per_call": 8000, **_IN_THE_AIR},
            "tanker": {"dollars_per_call": 25_000, **_IN_THE_AIR},
            "dozer": {"dollars_per_call": 3000, "tiring": 0.01, **_ON_THE_GROUND},
            "smokejumpers": {"dollars_per_call": 10_000, "tiring": 0.04, "by_day": True}
            | _ON_THE_GROUND,
        },
    }
)
_TIMBER, _OPEN_TIMBER = (165, 0.5, 20, 3.5, 0.1), (165, 0.3, 20, 5, 0.08)


def _v1(**changes: Any) -> Task:
    return _V1._changed({"scattered": True, **changes})


PRESETS |= {
    "Easy-v1": _v1(
        size=36,
        cell_size=60,
        minutes=180,
        relief=35,
        wind=(1.5, 5.5),
        humidity=(0.18, 0.45),
        shift_chance=0.1,
        head_start=(20, 60),
        lively_rate=1,
        structures=6,
        settlements=2,
        land_dollars=1000,
        classes=_fleet(2, 2, 1, 1, 1, 1),
    ),
    "Medium-v1": _v1(
        size=36,
        cell_size=90,
        minutes=180,
        relief=55,
        wind=(2, 8),
        humidity=(0.12, 0.35),
        shift_chance=0.3,
        head_start=(30, 75),
        structures=20,
        settlements=4,
        classes=_fleet(2, 3, 2, 1, 1, 1),
    ),
    "Hard-v1": _v1(
        size=44,
        cell_size=100,
        minutes=240,
        road_spacing=2000,
        fuels=(104, 122, 122, 6, 6, _TIMBER),
        wind=(5, 8),
        humidity=(0.08, 0.2),
        shift_chance=1,
        head_start=(90, 120),
        lively_rate=12,
        structures=36,
        settlements=12,
        settlement_distance=600,
        land_dollars=200,
        classes=_fleet(3, 3, 1, 1, 1, 1),
    ),
    "Large-v1": _v1(
        size=56,
        cell_size=130,
        minutes=1200,
        report_hour=22,
        outlook_minutes=240,
        relief=150,
        road_spacing=2000,
        lake_chance=1,
        fuels=(147, 147, 147, 147, _OPEN_TIMBER),
        wind=(4, 7),
        humidity=(0.2, 0.3),
        head_start=(120, 150),
        lively_rate=3,
        structures=60,
        settlements=12,
        settlement_distance=2500,
        land_dollars=200,
        classes=_fleet(4, 2, 1, 1, 1, 1),
    ),
    "Outbreak-v1": _v1(
        size=44,
        cell_size=100,
        minutes=240,
        lightning=1.3,
        lightning_minutes=180,
        relief=120,
        road_spacing=8000,
        base_distance=4000,
        fuels=(104, 104, 122, 6, _TIMBER, 183),
        wind=(2, 4),
        head_start=(40, 80),
        structures=60,
        settlements=12,
        land_dollars=150,
        classes=_fleet(1, 2, 1, 1, 0, 4)
        # Their station is a long drive from this country.
        | {
            "crew": {"count": 1, "prepare_minutes": 55},
            "engine": {"count": 2, "prepare_minutes": 45},
        },
    ),
    "Custom-v1": _v1(
        wind=(2, 6),
        humidity=(0.15, 0.35),
        head_start=(10, 30),
        structures=16,
        settlements=3,
        scattered=False,
        full_crown_rate=True,
        land_dollars=10_000,  # timber, and mending the ground after
    ),
}
