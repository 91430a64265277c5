"""The units that weather is recorded in, and the heights at which wind is."""

import math
import re
from typing import NamedTuple

from backburn.wildfire.files.weather.names import parse_name
from backburn.wildfire.land.shelter import GRASS_ROUGHNESS, WIND_10M_PER_20FT
from backburn.wildfire.land.units import FOOT


class Unit(NamedTuple):
    symbol: str
    spellings: str  # a pattern over a name's words
    scale: float
    zero: float = 0.0

    def to_si(self, value: float) -> float:
        return (value - self.zero) * self.scale


PERCENT = Unit("%", "percent|pct|perc", 0.01)
FRACTION = Unit("fraction", "fraction|frac|0 1", 1.0)
DEGREES = Unit("degrees", "deg|degrees?", 1.0)
MPH = Unit("mph", "mph|(mp|mi|miles?) (per )?(h|hr|hour)", 0.44704)

_METRES = "(m|meters?|metres?)"
_TEMPERATURES = (
    Unit("°C", "c|cel[sc]ius|centigrade|oc", 1.0),
    Unit("°F", "f|fahrenheit|of$", 1 / 1.8, 32.0),
    Unit("K", "k|kelvin", 1.0, 273.15),
)
UNITS = {
    "temperature": _TEMPERATURES,
    "dew_point": _TEMPERATURES,
    "humidity": (PERCENT, FRACTION),
    "wind": (
        Unit("km/h", "kmh|kph|kmph|kmhr|(km|kilomet(er|re)s) (per )?(h|hr|hour)", 1 / 3.6),
        MPH,
        Unit("knots", "kn|kts?|knots?", 1852 / 3600),
        Unit("m/s", f"ms|mps|{_METRES} (per )?(s|sec|second)", 1.0),
        Unit("m/min", f"{_METRES} (per )?minute", 1 / 60),
        Unit("ft/s", "fps|(ft|feet) (per )?(s|sec|second)", FOOT),
        Unit("ft/min", "fpm|(ft|feet) (per )?minute", FOOT / 60),
    ),
    "wind_from": (
        Unit("tens of degrees", "(10 s|tens)( of)? deg(rees)?", 10.0),
        Unit("radians", "rad|radians", 180 / math.pi),
        DEGREES,
    ),
    "rain": (
        Unit("mm", "mm|millimet(er|re)s?|l m 2", 1.0),
        Unit("cm", "cm", 10.0),
        Unit("inches", "inch|inches|in$|in (?=h|per)(per )?(h|hr|hour)", 25.4),
        Unit("m", "rain metres", 1000.0),
    ),
    "cloud": (
        PERCENT,
        FRACTION,
        Unit("oktas", "o[kc]tas?|eighths", 1 / 8),
        Unit("tenths", "tenths", 0.1),
    ),
}


def find_unit(quantity: str, text: str) -> Unit | None:
    """The unit that a column's name, or the end of a cell, spells out."""
    name = parse_name(text)
    if quantity != "cloud" and name.says(r"0\.0*1|tenths|hundredths|x 10"):
        return None  # a scaled unit, which would be misread as the plain one
    return next((unit for unit in UNITS[quantity] if name.says(unit.spellings)), None)


def find_height(text: str) -> float | None:
    """The anemometer's height in metres that a name spells out, or 0 for midflame."""
    name = parse_name(text)
    if name.says("midflame|eye level"):
        return 0.0
    unit = find_unit("wind", text)
    rest = re.sub(rf"\b({unit.spellings})\b", "|", name.text) if unit else name.text
    if match := re.search(rf"([0-9.]+) ({_METRES}|(?P<feet>ft|feet|foot))\b", rest):
        height = float(match[1]) * (FOOT if match["feet"] else 1.0)
        return height if 0.5 <= height <= 300 else None
    return None


def to_10_m(height: float) -> float:
    """What the open wind at 10 m is, over the wind at `height`."""
    if abs(height - 20 * FOOT) < 0.15:
        return WIND_10M_PER_20FT
    return math.log(10 / GRASS_ROUGHNESS) / math.log(height / GRASS_ROUGHNESS)
