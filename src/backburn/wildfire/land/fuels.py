"""Fuel models: the 13 of Anderson (1982), the 40 of Scott and Burgan (2005), and custom ones."""

import csv
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from importlib import resources
from numbers import Integral, Real
from types import MappingProxyType

from backburn.kit.errors import InputError, quote

URBAN, SNOW, FARMLAND, WATER, BARREN = 91, 92, 93, 98, 99
NO_DATA = 0
UNBURNABLE = (NO_DATA, URBAN, SNOW, FARMLAND, WATER, BARREN)
MAX_NUMBER = 32_766  # fuel layers are int16, whose largest value marks no data

# Wide enough for any fuel bed, and narrow enough to catch most values in the wrong unit.
_LIMITS = {
    "depth_ft": (0.01, 30.0),
    "dead_extinction_moisture": (0.01, 1.0),
    "heat_btu_per_lb": (3_000.0, 15_000.0),
    "live_heat_btu_per_lb": (3_000.0, 15_000.0),
    **{
        f"load_{size}_tons_per_acre": (0.0, 200.0)
        for size in ("1h", "10h", "100h", "herb", "woody")
    },
    **{f"sav_{size}_per_ft": (30.0, 10_000.0) for size in ("1h", "herb", "woody")},
}
_PARTICLE_TONS_PER_ACRE_FOOT = 32 * 43_560 / 2_000  # solid wood, at 32 lb/ft³


@dataclass(frozen=True)
class FuelModel:
    """One fuel bed, in the English units in which Rothermel's constants are published."""

    number: int
    code: str
    dynamic: bool  # herbs cure into dead fuel as they dry
    depth_ft: float
    dead_extinction_moisture: float  # fraction of dry weight
    heat_btu_per_lb: float
    load_1h_tons_per_acre: float
    load_10h_tons_per_acre: float
    load_100h_tons_per_acre: float
    load_herb_tons_per_acre: float
    load_woody_tons_per_acre: float
    sav_1h_per_ft: float  # surface area over volume
    sav_herb_per_ft: float
    sav_woody_per_ft: float
    live_heat_btu_per_lb: float | None = None  # None: the same as the dead fuel's


@cache
def standard_models() -> Mapping[int, FuelModel]:
    """The 53 standard models by number."""
    text = resources.files(__package__).joinpath("fuel_models.csv").read_text(encoding="utf-8")
    models = {}
    for row in csv.DictReader(text.splitlines()):
        number, code, dynamic = int(row.pop("number")), row.pop("code"), row.pop("dynamic") == "1"
        models[number] = FuelModel(number, code, dynamic, **{k: float(v) for k, v in row.items()})
    return MappingProxyType(models)


def standard_model(name: int | str) -> FuelModel:
    """A standard model by number (102) or code ("GR2")."""
    models = standard_models()
    if isinstance(name, Integral) and int(name) in models:
        return models[int(name)]
    for model in models.values():
        if str(name).strip().upper() in (model.code, str(model.number)):
            return model
    raise InputError(
        f"fuel model {name!r} is not one of the 53 standard models; "
        "give a number such as 1 or 102, or a code such as 'FM1' or 'GR2'"
    )


def check_model(model: FuelModel) -> None:
    """Refuse a custom model for which Rothermel's equations have no sensible answer."""
    name = f"fuel model {model.number}"
    if not isinstance(model.number, Integral) or not 1 <= model.number <= MAX_NUMBER:
        raise InputError(f"{name}: its number must be a whole one from 1 to {MAX_NUMBER:,}")
    if model.number in UNBURNABLE:
        raise InputError(f"{name}: that number stands for ground that does not burn")
    for field, (low, high) in _LIMITS.items():
        value = getattr(model, field)
        if value is None and field == "live_heat_btu_per_lb":
            continue
        if not isinstance(value, Real) or not low <= float(value) <= high:
            shown = f"{value:g}" if isinstance(value, float) else repr(value)
            raise InputError(
                f"{name}: {field} is {shown}, outside {low:g} to {high:g}; check its unit"
            )
    dead = model.load_1h_tons_per_acre + model.load_10h_tons_per_acre
    dead += model.load_100h_tons_per_acre
    if dead < 1e-4:
        raise InputError(f"{name}: has no dead fuel; ground that does not burn is {BARREN}")
    load = dead + model.load_herb_tons_per_acre + model.load_woody_tons_per_acre
    if load >= model.depth_ft * _PARTICLE_TONS_PER_ACRE_FOOT:
        raise InputError(f"{name}: its load in that depth is denser than solid wood")


def checked_models(given: object) -> dict[int, FuelModel]:
    """A mapping of custom models, each under the number that the map uses for it."""
    if not isinstance(given, Mapping):
        raise InputError(f"fuel_models: needs a path or a mapping, not {type(given).__name__}")
    models = {}
    for number, model in given.items():
        if not isinstance(model, FuelModel):
            raise InputError(f"fuel_models: {number!r} is {quote(model)}, not a FuelModel")
        check_model(replace(model, number=number))
        models[int(number)] = replace(model, number=int(number))
    return models
