"""The classes of resource: what each costs and can do. A class is one row."""

import math
import re
from collections.abc import Mapping
from dataclasses import MISSING, dataclass, replace

import numpy as np

from backburn.kit.core import frozen
from backburn.kit.core.arguments import one_of
from backburn.kit.core.frozen import Frozen, FrozenMap, number, numbers
from backburn.kit.errors import InputError, did_you_mean, quote, within
from backburn.wildfire.fleet.state import (
    ATTACK,
    BURN_OUT,
    CUT_LINE,
    MOST_CLASSES,
    PROTECT,
    RECALL,
    RESOURCE,
)
from backburn.wildfire.land.scenario import MAX_MINUTES, MAX_UNITS, STANDARD_CLASSES
from backburn.wildfire.land.units import CHAIN, GALLON
from backburn.wildfire.physics.breaching import BREAK_PER_FLAME
from backburn.wildfire.physics.rothermel import intensity_at

HAND_TOOL_FLAME = 1.2  # m; Andrews and Rothermel (1982)
MACHINE_FLAME = 2.4  # m; Andrews and Rothermel (1982)

# By cover: grass, brush, timber, bare or burned ground.
FOOT_SPEED = (3.0, 1.5, 2.2, 3.6)  # km/h, by cover; Tobler (1993) off paths, less by our assumption
ENGINE_SPEED = (8.0, 2.0, 1.0, 8.0)  # km/h, by cover; our assumption
DOZER_SPEED = (5.0, 4.0, 2.5, 6.0)  # km/h, by cover; our assumption
CREW_LINE = (17.0, 6.6, 10.5)  # chains/h, by cover; Broyles (2011)
ENGINE_LINE = (24.0, 12.0, 12.0)  # chains/h of wet line, by cover; our assumption
DOZER_LINE = (73.0, 28.0, 15.0)  # chains/h, by cover; NWCG's Type 2 rates in models 1, 4 and 10
SMOKEJUMPER_SHARE = 0.6  # of a crew's line rate, for twelve people; our assumption

_KILOMETRES_PER_HOUR, _CHAINS_PER_HOUR = 1000 / 60, CHAIN / 60

_ANY = (ATTACK, PROTECT, RECALL)
_WITH_LINE = (ATTACK, PROTECT, CUT_LINE, RECALL)
_BY_HAND = (ATTACK, PROTECT, CUT_LINE, BURN_OUT, RECALL)
_OVERLAND = ("shift_minutes", "road_speed", "steepest", "speed", "line_rate")
_BY_AIR = ("approach_minutes", "air_speed")
_DROPPING = (*_BY_AIR, "litres", "dollars_per_load")
# For each standard class: its missions, and the fields that only some classes have.
_ROLES = {
    "crew": (_BY_HAND, _OVERLAND),
    "engine": (_ANY, (*_OVERLAND, "litres")),
    "helicopter": (_ANY, (*_DROPPING, "shift_minutes")),
    "tanker": (_WITH_LINE, _DROPPING),
    "dozer": (_WITH_LINE, _OVERLAND),
    "smokejumpers": (_BY_HAND, (*_OVERLAND, *_BY_AIR)),
}
_MAY_BE_ZERO = ("approach_minutes", "dollars_per_load", "steepest")
_LEAST = 0.01  # of any other that a class has: the rules divide by them

_NAME = re.compile(r"[a-z]([a-z0-9_]{0,18}[a-z])?")
# Words that already mean something in an order, among the features or on the map.
_TAKEN = {
    *("head", "left", "right", "heel", "spot", "ahead", "structure", "front", "fire", "house", "s"),
    *("attack", "protect", "line", "burnout", "recall", "wait", "dispatch", "inspect", "forecast"),
    *("base", "intact", "alight", "lost", "land", "unit"),
}
_MINUTES = (0, MAX_MINUTES)


@dataclass(frozen=True, kw_only=True)
class ResourceClass(Frozen):
    """It works as the standard class `like` does, with its own numbers."""

    like: str = frozen.choice(MISSING, STANDARD_CLASSES)
    count: int = frozen.whole(1, limits=(0, MAX_UNITS), unit="units")
    prepare_minutes: float = number(limits=_MINUTES, unit="min from an order to leaving")
    return_minutes: float = number(limits=_MINUTES, unit="min from the fire to ready, at least")
    shift_minutes: float = number(0.0, limits=_MINUTES, unit="min at the fire")
    approach_minutes: float = number(0.0, limits=_MINUTES, unit="min of flight besides the map")
    dollars_per_hour: float = number(limits=(0, 1e9), unit="$/h while not ready")
    dollars_per_load: float = number(0.0, limits=(0, 1e9), unit="$ a drop")
    dollars_per_call: float = number(0.0, limits=(0, 1e9), unit="$ when it is first sent")
    duty_minutes: float = number(0.0, limits=_MINUTES, unit="min out before it rests; 0 is no end")
    tiring: float = number(0.0, limits=(0, 10), unit="extra time for its work, for each h out")
    by_day: bool = frozen.switch(False)
    line_width: float = number(0.0, limits=(0, 1000), unit="m, if flames can cross a line")
    litres: float = number(0.0, limits=(0, 1e5), unit="L in a load")
    tallest_flame: float = number(MACHINE_FLAME, limits=(0.1, 100), unit="m that it can work")
    strongest_wind: float = number(99.0, limits=(0, 120), unit="m/s at 10 m in which it is sent")
    air_speed: float = number(0.0, limits=(0, 20_000), unit="m/min with a load")
    road_speed: float = number(0.0, limits=(0, 3000), unit="m/min")
    steepest: float = number(0.0, limits=(0, 2.55), unit="rise over run, off the road")
    speed: tuple[float, ...] = numbers(
        0.0, 4, limits=(0, 3000), unit="m/min in grass, brush, timber and on bare ground"
    )
    line_rate: tuple[float, ...] = numbers(
        0.0, 3, limits=(0, 1000), unit="m/min in grass, brush and timber"
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in dict.fromkeys((*_OVERLAND, *_DROPPING)):
            given = self[name]
            if name not in _ROLES[self.like][1]:
                if np.any(given):
                    raise InputError(f"{name}: a class like {self.like} has none; leave it out")
            elif name not in _MAY_BE_ZERO and np.min(given) < _LEAST:
                raise InputError(
                    f"{name}: a class like {self.like} needs {_LEAST} or more, not {quote(given)}"
                )


def role_of(row: ResourceClass) -> int:
    return STANDARD_CLASSES.index(row.like)


def missions_of(row: ResourceClass, as_told: bool = False) -> tuple[int, ...]:
    if as_told and row.like == "engine":  # it can be sent to a road that is there to burn out from
        return (ATTACK, PROTECT, BURN_OUT, RECALL)
    return _ROLES[row.like][0]


def _each(values: tuple[float, ...], factor: float) -> tuple[float, ...]:
    return tuple(value * factor for value in values)


# The numbers that stand here, and not above, are our assumptions.
_STANDARD_ROWS = (
    ResourceClass(
        like="crew",
        prepare_minutes=10,
        return_minutes=15,
        shift_minutes=480,
        dollars_per_hour=900,
        line_width=BREAK_PER_FLAME * HAND_TOOL_FLAME,
        tallest_flame=HAND_TOOL_FLAME,
        road_speed=35 * _KILOMETRES_PER_HOUR,
        steepest=1.2,
        speed=_each(FOOT_SPEED, _KILOMETRES_PER_HOUR),
        line_rate=_each(CREW_LINE, _CHAINS_PER_HOUR),
    ),
    ResourceClass(
        like="engine",
        prepare_minutes=4,
        return_minutes=10,
        shift_minutes=480,
        dollars_per_hour=250,
        litres=750 * GALLON,
        road_speed=40 * _KILOMETRES_PER_HOUR,
        steepest=0.35,
        speed=_each(ENGINE_SPEED, _KILOMETRES_PER_HOUR),
        line_rate=_each(ENGINE_LINE, _CHAINS_PER_HOUR),
    ),
    ResourceClass(
        like="helicopter",
        prepare_minutes=8,
        return_minutes=15,
        shift_minutes=90,
        approach_minutes=4,
        dollars_per_hour=2500,
        litres=500 * GALLON,
        strongest_wind=18,
        air_speed=130 * _KILOMETRES_PER_HOUR,
    ),
    ResourceClass(
        like="tanker",
        prepare_minutes=15,
        return_minutes=30,
        approach_minutes=12,
        dollars_per_hour=6000,
        dollars_per_load=8000,
        litres=3000 * GALLON,
        strongest_wind=16,
        air_speed=400 * _KILOMETRES_PER_HOUR,
    ),
    ResourceClass(
        like="dozer",
        prepare_minutes=15,
        return_minutes=20,
        shift_minutes=480,
        dollars_per_hour=300,
        line_width=BREAK_PER_FLAME * MACHINE_FLAME,
        road_speed=20 * _KILOMETRES_PER_HOUR,
        steepest=0.55,
        speed=_each(DOZER_SPEED, _KILOMETRES_PER_HOUR),
        line_rate=_each(DOZER_LINE, _CHAINS_PER_HOUR),
    ),
    ResourceClass(
        like="smokejumpers",
        prepare_minutes=2,
        return_minutes=120,
        shift_minutes=480,
        approach_minutes=10,
        dollars_per_hour=700,
        line_width=BREAK_PER_FLAME * HAND_TOOL_FLAME,
        tallest_flame=HAND_TOOL_FLAME,
        strongest_wind=9,
        air_speed=250 * _KILOMETRES_PER_HOUR,
        road_speed=4.5 * _KILOMETRES_PER_HOUR,
        steepest=1.2,
        speed=_each(FOOT_SPEED, _KILOMETRES_PER_HOUR),
        line_rate=_each(_each(CREW_LINE, SMOKEJUMPER_SHARE), _CHAINS_PER_HOUR),
    ),
)

Classes = Mapping[str, ResourceClass]
STANDARD: Classes = FrozenMap({row.like: row for row in _STANDARD_ROWS})


def changed_classes(classes: Classes, changes: object) -> Classes:
    """Classes keep their order, and new ones follow. Each copies its model as that is changed."""
    given, rows = frozen.table(changes), dict(classes)
    if len(rows.keys() | given.keys()) > MOST_CLASSES:
        raise InputError(f"there can be {MOST_CLASSES} at most, with the six standard ones")
    for name in sorted(given, key=lambda name: name not in classes):
        if name not in rows:
            _check_new(name, given[name], rows)
        with within(name):
            rows[name] = _changed_row(name, frozen.table(given[name]), rows)
    if (units := sum(row.count for row in rows.values())) > MAX_UNITS:
        raise InputError(f"{units} units is past the limit of {MAX_UNITS}")
    return FrozenMap(rows)


def _changed_row(name: str, changes: Mapping[str, object], rows: Classes) -> ResourceClass:
    row = rows.get(name)
    if "like" in changes:
        with within("like"):
            model = rows[one_of("", changes["like"], tuple(rows))]
            if name in STANDARD and model.like != name:
                raise InputError("a standard class keeps its own ways; add one under a new name")
        if row is None or row.like != model.like:
            row = replace(model, count=1)
    assert row is not None
    return row._changed({**changes, "like": row.like})


def _check_new(name: object, row: object, rows: Classes) -> None:
    if not (isinstance(row, Mapping) and "like" in row):
        raise InputError(
            f"unknown class {quote(name)}, with no 'like' to add it by; {did_you_mean(name, rows)}"
        )
    if not isinstance(name, str) or not _NAME.fullmatch(name):
        raise InputError(
            f"{quote(name)}: a name is up to 20 of a to z, digits and _, with a letter at each end"
        )
    # An order in words drops underscores and a plural's s, and a feature's name adds words.
    spoken = {each.replace("_", "").removesuffix("s") for each in (*rows, *_TAKEN)}
    if name.replace("_", "").removesuffix("s") in spoken or name.endswith("_next"):
        raise InputError(f"{quote(name)}: that name would be mistaken for another word")


def pack_resources(classes: Classes, as_told: bool = False) -> np.ndarray:
    """The rows as the kernel holds them."""
    table = np.zeros(len(classes), RESOURCE)
    for packed, row in zip(table, classes.values(), strict=True):
        for name in row.keys() & set(RESOURCE.names or ()) - {"steepest", "line_rate"}:
            packed[name] = row[name]
        packed.role = role_of(row)
        packed.missions = sum(1 << mission for mission in missions_of(row, as_told))
        packed.dollars_per_minute = row.dollars_per_hour / 60
        packed.hottest = intensity_at(row.tallest_flame)
        packed.steepest = round(100 * row.steepest)
        packed.line_rate = (*row.line_rate, math.inf)  # bare ground needs no line
    return table
