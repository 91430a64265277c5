"""Fuel models: the 13 of Anderson (1982), the 40 of Scott and Burgan (2005), and custom ones."""

import csv
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib import resources
from numbers import Integral
from types import MappingProxyType

from backburn.kit.errors import InputError

URBAN, SNOW, FARMLAND, WATER, BARREN = 91, 92, 93, 98, 99
NO_DATA = 0
UNBURNABLE = (NO_DATA, URBAN, SNOW, FARMLAND, WATER, BARREN)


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
