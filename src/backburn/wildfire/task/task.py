"""The task: all that a version of the wildfire is, as one record.

Its defaults are those of `backburn/Wildfire-v0`, and are our assumptions.
"""

from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import Field

from backburn.kit.core import frozen
from backburn.kit.core.arguments import between, one_of
from backburn.kit.core.frozen import Frozen, checked, number, span, strictly, whole
from backburn.kit.errors import InputError, did_you_mean, quote
from backburn.wildfire.fleet.resources import STANDARD, Classes, changed_classes
from backburn.wildfire.land.fuels import standard_model
from backburn.wildfire.land.layers import CANOPY, RANGES
from backburn.wildfire.land.scenario import MAX_MINUTES
from backburn.wildfire.physics.burn import LIVE_MOISTURE, ROAD_WIDTH
from backburn.wildfire.task.planes import PLANE_NAMES

SPREAD_MODELS = ("rothermel", "alexandridis")

# From dry to moist ground: fuel model, and canopy cover (fraction), height, base (m) and density.
_FUELS = (
    (102, 0.0, 0.0, 0.0, 0.0),
    (102, 0.0, 0.0, 0.0, 0.0),
    (121, 0.0, 0.0, 0.0, 0.0),
    (122, 0.0, 0.0, 0.0, 0.0),
    (6, 0.0, 0.0, 0.0, 0.0),
    (162, 0.15, 16.0, 4.0, 0.06),
    (165, 0.5, 20.0, 3.5, 0.1),
)
_COUNTS = {"crew": 4, "engine": 2, "helicopter": 2, "tanker": 1, "dozer": 2, "smokejumpers": 1}
_CLASSES = changed_classes(STANDARD, {name: {"count": count} for name, count in _COUNTS.items()})

_OF_DECISIONS = ("lightning", "lightning_minutes", "wind_forecast", "outlook_minutes")
_OF_CLASSES_WITH_DECISIONS = ("dollars_per_call", "duty_minutes", "tiring", "by_day")

_MOST_FUELS = 32
_WEIGHT, _BUDGET, _DOLLARS = (-1e6, 1e6), (0, 1e9), (0, 1e9)
_PER_MAP = "for losing the worth of the map's land"

_listed = strictly(Annotated[tuple[Any, ...], Field(min_length=1, max_length=_MOST_FUELS)])
_canopy = strictly(tuple[*(between(*RANGES[name][:2]) for name in CANOPY)])  # type: ignore[misc]
_live = strictly(tuple[between(0.3, 5), between(0.3, 5)])  # type: ignore[misc]


def _fuels(given: object) -> tuple[tuple[Any, ...], ...]:
    rows = (row if isinstance(row, tuple) and row else (row, 0, 0, 0, 0) for row in _listed(given))
    return tuple((standard_model(str(model)).number, *_canopy(canopy)) for model, *canopy in rows)


def _planes(given: object) -> tuple[str, ...]:
    names = tuple(one_of("", name, PLANE_NAMES) for name in _listed(given))
    if len(set(names)) < len(names):
        raise InputError(f"name each plane once, not {quote(given)}")
    return names


@dataclass(frozen=True, kw_only=True)
class Weights(Frozen):
    land: float = number(-5.0, limits=_WEIGHT, unit=_PER_MAP)
    structures: float = number(-5.0, limits=_WEIGHT, unit=_PER_MAP)
    cost: float = number(-5.0, limits=_WEIGHT, unit=_PER_MAP)
    overrun: float = number(-5.0, limits=_WEIGHT, unit=_PER_MAP)
    land_beyond: float = number(-5.0, limits=_WEIGHT, unit=_PER_MAP)
    escape: float = number(-0.05, limits=_WEIGHT, unit="once")
    contained: float = number(0.2, limits=_WEIGHT, unit="once, at most")
    out: float = number(0.02, limits=_WEIGHT, unit="once, at most")
    pressure: float = number(-5.0, limits=_WEIGHT, unit="for a threat of losing as much")


@dataclass(frozen=True, kw_only=True)
class Budgets(Frozen):
    land: float = number(5.0, limits=_BUDGET, unit="reward in an episode")
    structures: float = number(10.0, limits=_BUDGET, unit="reward in an episode")
    cost: float = number(5.0, limits=_BUDGET, unit="reward in an episode")
    overrun: float = number(15.0, limits=_BUDGET, unit="reward in an episode")
    land_beyond: float = number(10.0, limits=_BUDGET, unit="reward in an episode")


@dataclass(frozen=True, kw_only=True)
class Task(Frozen):
    """Frozen, and checked when it is made. It is also a mapping. See docs/guide/task.md."""

    # The generated map.
    size: int = whole(64, limits=(8, 2000), unit="cells on a side")
    cell_size: float = number(50.0, limits=(5, 1000), unit="m")
    relief: float = number(75.0, limits=(0, 300), unit="m, the hills' typical height")
    valley_spacing: float = number(3200.0, limits=(1500, 100_000), unit="m")
    road_spacing: float = number(3500.0, limits=(500, 1e7), unit="m")
    lake_chance: float = number(0.6, limits=(0, 1), unit="a probability")
    fuels: tuple[tuple[Any, ...], ...] = checked(
        _FUELS,
        _fuels,
        f"a list of 1 to {_MOST_FUELS} fuel models, each alone or in a list with its canopy's "
        "cover (0 to 1), height and base (m) and density (kg/m³)",
    )
    road_width: float = number(ROAD_WIDTH, limits=(0, 1000), unit="m, if flames can cross a road")
    # What is placed on any map, unless it is given.
    structures: int = whole(8, limits=(0, 1000), unit="structures")
    settlements: int = whole(2, limits=(1, 100), unit="clusters of them")
    settlement_distance: float = number(1200.0, limits=(0, 100_000), unit="m from the ignition")
    scattered: bool = frozen.switch(False)
    lively_rate: float = number(2.0, limits=(0, 100), unit="m/min at the head, of an ignition")
    base_distance: float = number(1500.0, limits=(0, 100_000), unit="m from the ignition")
    head_start: tuple[float, float] = span(
        (45.0, 90.0), limits=(0, 1440), unit="min from the ignition to the report"
    )
    # The climate.
    wind: tuple[float, float] = span((3.0, 7.0), limits=(0, 30), unit="m/s at 10 m, at the peak")
    humidity: tuple[float, float] = span((0.12, 0.3), limits=(0, 1), unit="a fraction, at the peak")
    temperature: tuple[float, float] = span((27.0, 36.0), limits=(-20, 55), unit="°C at the peak")
    shift_chance: float = number(0.3, limits=(0, 1), unit="a probability")
    report_hour: float | None = checked(
        None, strictly(between(0, 24) | None), "a number from 0 to 24", "h; else by the time limit"
    )
    lightning: float = number(0.0, limits=(0, 6), unit="strikes an hour, after the report")
    lightning_minutes: int = whole(360, limits=(1, MAX_MINUTES), unit="min that the storm lasts")
    live_moisture: tuple[float, float] = checked(
        LIVE_MOISTURE, _live, "two numbers from 0.3 to 5", "fractions, herbaceous and woody"
    )
    # The fleet. A mapping changes the default's classes, and adds to them.
    classes: Classes = checked(_CLASSES, lambda given: changed_classes(_CLASSES, given))
    # How it is commanded.
    decisions: bool = frozen.switch(False)
    attack_reach: float = number(900.0, limits=(1, 10_000), unit="m in which a unit looks for fire")
    # The losses, for the reward and the score.
    land_dollars: float = number(4000.0, limits=(1, 1e9), unit="$/ha burned")
    house_dollars: float = number(250_000.0, limits=_DOLLARS, unit="$ for a structure of value 1")
    overrun_dollars: float = number(2_000_000.0, limits=_DOLLARS, unit="$ for a unit overrun")
    loss_floor: float = number(20_000.0, limits=(1, 1e9), unit="$, a score's least denominator")
    # The reward. Discounted, a loss would cost less for being put off, and idle orders buy time.
    weights: Weights = frozen.part(Weights())
    budgets: Budgets = frozen.part(Budgets())
    discount: float = number(1.0, limits=(0, 1), unit="a step")
    # The physics.
    spread: str = frozen.choice(SPREAD_MODELS[0], SPREAD_MODELS)
    airflow: bool = frozen.switch(True)
    plume: bool = frozen.switch(False)
    spotting: bool = frozen.switch(True)
    breaching: bool = frozen.switch(False)
    holdover: bool = frozen.switch(False)
    full_crown_rate: bool = frozen.switch(False)
    # These three act on land and weather that are given.
    terrain_wind: bool = frozen.switch(False)
    true_north: bool = frozen.switch(False)
    rain_memory: bool = frozen.switch(False)
    # What is seen, and for how long.
    planes: tuple[str, ...] = checked(PLANE_NAMES, _planes, "a list of one or more planes' names")
    wind_forecast: bool = frozen.switch(True)
    outlook_minutes: int = whole(120, limits=(40, 720), unit="min that the outlook looks ahead")
    minutes: int = whole(360, limits=(1, MAX_MINUTES), unit="min from the report to the limit")
    horizon_minutes: int = whole(60, limits=(1, 1440), unit="min past the limit that are judged")

    def __post_init__(self) -> None:
        super().__post_init__()
        for key in () if self.decisions else _OF_DECISIONS:
            if self[key] != getattr(Task, key):
                raise InputError(f"{key}: it needs decisions=True, as in the v1 ids")
        for name, row in () if self.decisions else self.classes.items():
            for key in filter(row.get, _OF_CLASSES_WITH_DECISIONS):
                raise InputError(
                    f"classes: {name}: {key}: it needs decisions=True, as in the v1 ids"
                )

    def _merged(self, key: str, value: object) -> object:
        if key == "classes":
            return changed_classes(self.classes, value)
        return super()._merged(key, value)

    def _advice(self, key: object) -> str:
        """A key that is right, but in the wrong place, is told where it belongs."""
        for home, keys in (
            ("under classes", self.classes),
            ("under weights", self.weights),
            ("to one of the classes", self.classes["crew"]),
        ):
            if key in keys:
                return f"it belongs {home}"
        return "did you mean 'classes'?" if key == "fleet" else did_you_mean(key, self)
