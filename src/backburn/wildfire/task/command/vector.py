"""The layout of the observation's vector: the situation, the unit, and a row for each action."""

from collections.abc import Iterable

from backburn.wildfire.fleet.state import MISSION_NAMES, PHASE_NAMES, RECALL, REPORTS
from backburn.wildfire.kernel.compiler import inlined
from backburn.wildfire.land.scenario import STANDARD_CLASSES
from backburn.wildfire.task.command.forecast import LEAD_MINUTES
from backburn.wildfire.task.command.menu import ACTION_NAMES, ACTIONS, FIRE_NAMES
from backburn.wildfire.task.features import OfUnit, named, slots

# One unit of each kind of fact. Dollars are observed as log10(1 + $ / DOLLAR_UNIT).
MINUTE_UNIT, FLAME_UNIT, RATE_UNIT, DOLLAR_UNIT = 60.0, 2.4, 8.0, 10_000.0
TALLEST_UNIT = 6.0  # m, of the fire's tallest flame
LONG_UNIT = 120.0  # minutes, of `work` and `lead`

OfForecast = slots("OfForecast", "turn_sin", "turn_cos", "wind_speed", "humidity", "rain")
OfFire = slots("OfFire", "edge", "growth", "worth")
Fact = slots(
    "Fact",
    *("legal", "arrival", "margin", "flames", "rate", "worth"),
    *("pace", "work", "lead", "anchored", "units", "x", "y"),
)

Known = slots(
    "Known",
    *("time_left", "clock_sin", "clock_cos", "dark", "lightning_left"),
    *("temperature", "moisture_1h", "moisture_10h", "wind_sin", "wind_cos", "wind_speed"),
    "humidity",
    *(name for lead in LEAD_MINUTES for name in named(f"forecast_{lead}", OfForecast)),
    *("area_burned", "front_length", "front_stalled", "front_cool", "tallest_flame"),
    *("at_stake", "spent", "escaped", "structures_alight", "structures_lost"),
    *("view_top", "view_left", "view_zoom"),
    *(name for fire in FIRE_NAMES for name in named(fire, OfFire)),
    *(f"{name}_{what}" for name in STANDARD_CLASSES for what in ("ready", "out")),
    *(f"unit_like_{name}" for name in STANDARD_CLASSES),
    *(f"unit_{phase}" for phase in PHASE_NAMES[:-1]),
    *(f"unit_{mission.replace(' ', '_')}" for mission in MISSION_NAMES[:RECALL]),
    *(f"unit_{report}" for report in REPORTS),
    *("unit_busy", "unit_tallest_flame", "unit_price", "unit_hours_left"),
)

FACTS = len(Fact)
_ROWS_AT = len(Known)
UNITS_AT = _ROWS_AT + ACTIONS * FACTS


@inlined
def row_at(action: int) -> int:
    return _ROWS_AT + action * FACTS


def feature_names(_: Iterable[str], units_named: int) -> tuple[str, ...]:
    return (
        *Known.__members__,
        *(name for action in ACTION_NAMES for name in named(action.replace(" ", "_"), Fact)),
        *(name for n in range(units_named) for name in named(f"unit_{n + 1}", OfUnit)),
    )
