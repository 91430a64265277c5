"""The columns of a table of fuel models: their names and units."""

from typing import NamedTuple

from backburn.wildfire.files.rasters.names import has_words


class Quantity(NamedTuple):
    units: dict[str, float]  # how a header spells a unit, and the factor to FuelModel's unit
    metric: float  # the factor for the unit of a METRIC .fmd file
    example: str


_PER = "(?:per_)?"
_T_PER_HA, _FOOT, _KJ_PER_KG = 1 / 2.2417023, 0.3048, 1 / 2.326
_LOAD = Quantity(
    {
        f"(?:t|tons?)_{_PER}(?:ac|acres?)|tpa": 1.0,
        f"(?:t|tons?|tonnes?|mg)_{_PER}(?:ha|hectares?)": _T_PER_HA,
        f"kg_{_PER}m_2": 10 * _T_PER_HA,
        f"kg_{_PER}ha": _T_PER_HA / 1000,
        f"g_{_PER}m_2": _T_PER_HA / 100,
        f"lbs?_{_PER}ft_2": 21.78,
    },
    _T_PER_HA,
    "tons/acre, t/ha or kg/m2",
)
_RATIO = Quantity({"ft|feet|foot": 1.0, "cm": 100 * _FOOT, "m": _FOOT}, 100 * _FOOT, "1/ft or 1/m")
_DEPTH = Quantity(
    {
        "ft|feet|foot": 1.0,
        "cm": 0.01 / _FOOT,
        "m|met(?:er|re)s": 1 / _FOOT,
        "inch|inches|in(?=_$)": 1 / 12,
    },
    0.01 / _FOOT,
    "ft, m or cm",
)
_HEAT = Quantity(
    {
        f"btu_{_PER}lb": 1.0,
        f"(?:kj|k_j)_{_PER}kg|j_{_PER}g": _KJ_PER_KG,
        f"mj_{_PER}kg": 1000 * _KJ_PER_KG,
        f"j_{_PER}kg": _KJ_PER_KG,  # as FARSITE's manual calls kJ/kg; true J/kg is told by its size
    },
    _KJ_PER_KG,
    "Btu/lb or kJ/kg",
)
_MOISTURE = Quantity({"percent|pct": 0.01, "fraction": 1.0}, 0.01, "percent or fraction")

# In the order of a line of a .fmd file.
QUANTITIES = {
    "load_1h_tons_per_acre": _LOAD,
    "load_10h_tons_per_acre": _LOAD,
    "load_100h_tons_per_acre": _LOAD,
    "load_herb_tons_per_acre": _LOAD,
    "load_woody_tons_per_acre": _LOAD,
    "sav_1h_per_ft": _RATIO,
    "sav_herb_per_ft": _RATIO,
    "sav_woody_per_ft": _RATIO,
    "depth_ft": _DEPTH,
    "dead_extinction_moisture": _MOISTURE,
    "heat_btu_per_lb": _HEAT,
    "live_heat_btu_per_lb": _HEAT,
}

_SAV = r"h?savr?|[a-z]+sav|sa_v|sigma|surface_(?:area|to)"
_HOURS = r"_(?:h|hr|hrs|hour|hsav)"
_HERB, _WOODY = r"herb|herbaceous|live_?h(?:sav)?|lh", r"woody|wood|shrub|live_?w(?:sav)?|lw"
# Every pattern of a line must be in the name, and the first such line wins.
_COLUMNS = (
    ("unused", (_SAV, rf"100?{_HOURS}")),
    ("sav_herb_per_ft", (_SAV, _HERB)),
    ("sav_woody_per_ft", (_SAV, _WOODY)),
    ("sav_1h_per_ft", (_SAV, rf"1{_HOURS}|dead|fine")),
    ("unused", ("extinction|ext|mx", "live")),
    ("dead_extinction_moisture", ("extinction|ext|xt_?moist|mx|m_x|mext|moe",)),
    ("live_heat_btu_per_lb", ("lht|live_heat|heat_(?:content_)?live",)),
    ("heat_btu_per_lb", ("dht|heat",)),
    ("depth_ft", ("depth",)),
    ("unused", ("moisture",)),
    ("load_1h_tons_per_acre", (rf"1{_HOURS}",)),
    ("load_10h_tons_per_acre", (rf"10{_HOURS}",)),
    ("load_100h_tons_per_acre", (rf"100{_HOURS}",)),
    ("load_herb_tons_per_acre", (_HERB,)),
    ("load_woody_tons_per_acre", (_WOODY,)),
    ("dynamic", ("dynamic|type|fmtype",)),
    ("code", ("code|fmcode",)),
    ("unused", ("name|fmname|description",)),
    ("number", ("number|num|no|id|fmnum|fmod|fm|model",)),
)


def field_in(header: str) -> str | None:
    """The field of FuelModel that a column holds."""
    for field, patterns in _COLUMNS:
        if all(has_words(header, pattern) for pattern in patterns):
            return None if field == "unused" else field
    return None


def factor_in(header: str, field: str) -> float | None:
    """What turns a column's values into the field's unit, if its header names a unit."""
    units = QUANTITIES[field].units
    return next((factor for unit, factor in units.items() if has_words(header, unit)), None)


def is_farsite(header: str) -> bool:
    return has_words(header, "fmnum|fmod|xt_?moist")
