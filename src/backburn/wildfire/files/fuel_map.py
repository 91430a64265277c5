"""Turning a fuel layer's own codes into fuel models, and telling Canadian codes from US ones."""

import math
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from backburn.kit.core.arguments import number, whole
from backburn.kit.errors import InputError, listing, quote, within
from backburn.kit.tables.numbers import parse_number
from backburn.kit.tables.table import read_table
from backburn.wildfire.files.rasters.names import has_words, layer_in
from backburn.wildfire.land.fuels import MAX_NUMBER, standard_model
from backburn.wildfire.land.grid import LONGITUDE_LATITUDE, Grid, project
from backburn.wildfire.land.layers import CANOPY, RANGES

_UNBURNABLE = {"NB1": 91, "NB2": 92, "NB3": 93, "NB8": 98, "NB9": 99}
# Those of Prometheus's lookup table. From 400 they are mixedwoods, by their share of conifers.
_CANADIAN = {
    *(*range(1, 8), 11, 12, 13, 21, 22, 23, 31, 32, 33, *range(40, 100, 10), *range(100, 106)),
    *range(405, 1000, 5),
}
_FROM, _TO = "from|code|value|old|source|original", "to|model|fbfm|new|target"

_Target = tuple[int, tuple[float, ...]]  # a model, and its canopy if it has one


def translate_fuels(path: Path, layers: dict[str, Any], fuel_map: object) -> None:
    """Change the layers in place. A code that is not in the map stays as it is."""
    targets: dict[int, _Target] = {}
    if isinstance(fuel_map, str | os.PathLike):
        table = Path(os.path.expanduser(fuel_map))
        targets = _read(table)
        layers["files"] += (table,)
    elif fuel_map is not None:
        with within("fuel_map"):
            targets = _checked(fuel_map)
    codes = layers["fuel"].copy()
    present = set(np.unique(codes[codes > 0]).tolist())
    if (left := present - targets.keys()) and _is_canadian(present, layers):
        names = (f"{code:g}" for code in sorted(left))
        raise InputError(
            f"{path}: fuel: its codes look like those of the Canadian FBP System, in which 102 is "
            f"water; give a fuel_map with a US model for {listing(names, 20)}. "
            "If they are US codes, map each to itself"
        )
    for code, (model, canopy) in targets.items():
        cells = codes == code
        layers["fuel"][cells] = model
        for name, value in zip(CANOPY, canopy, strict=False):
            layers.setdefault(name, np.zeros(codes.shape, np.float32))[cells] = value


def _is_canadian(codes: set[float], layers: dict[str, Any]) -> bool:
    """By a name, by the mix of codes, or by where the map lies."""
    if not codes <= _CANADIAN:
        return False
    file: Path = layers["files"][0]
    if has_words(file.stem, "fbp") or any(file.parent.glob("[fF][bB][pP]*.[cClL][sSuU][vVtT]")):
        return True
    if codes & {2, 3} and codes & {101, 102} and len(codes) > 2:  # C-2 or C-3, and no fuel
        return True
    if layers["crs"] is None or not codes & set(range(1, 14)):
        return False
    x, y = Grid(layers["fuel"].shape, layers["transform"]).centre
    longitude, latitude = project(layers["crs"], LONGITUDE_LATITUDE, [x], [y])[:, 0]
    return bool(
        latitude > 49 and (-130 < longitude < -52 or (latitude > 60 and -141 < longitude < -52))
    )


def _checked(given: object) -> dict[int, _Target]:
    if not isinstance(given, Mapping):
        raise InputError(
            f"needs a mapping such as {{256: 91}}, or a table's path, not {quote(given)}"
        )
    targets = {}
    for code, target in given.items():
        with within(quote(code)):
            model, *canopy = target if isinstance(target, list | tuple) and target else [target]
            targets[_whole(code)] = _model(model), _canopy(canopy)
    return targets


def _whole(given: object) -> int:
    """A key in TOML or JSON is text."""
    return whole(
        "",
        given if not isinstance(given, str) or parse_number(given) is None else parse_number(given),
    )


def _model(given: object) -> int:
    if isinstance(given, str) and parse_number(given) is None:
        return _UNBURNABLE.get(given.strip().upper()) or standard_model(given).number
    if not 0 <= (model := _whole(given)) <= MAX_NUMBER:
        raise InputError(f"{model} is not the number of a fuel model")
    return model


def _canopy(values: list[Any]) -> tuple[float, ...]:
    if len(values) not in (0, len(CANOPY)):
        raise InputError(f"a canopy needs all of {', '.join(CANOPY)}")
    return tuple(
        number(name, value, *RANGES[name]) for name, value in zip(CANOPY, values, strict=False)
    )


def _field(name: str) -> str | None:
    if (layer := layer_in(name)) in CANOPY:
        return layer
    return "to" if has_words(name, _TO) else "from" if has_words(name, _FROM) else None


def _read(path: Path) -> dict[int, _Target]:
    table = read_table(path, lambda name: _field(name) is not None)
    fields = list(map(_field, table.header))
    if "from" not in fields or "to" not in fields:
        raise InputError(f"{path}: it needs the columns 'code' and 'model'")
    targets: dict[int, _Target] = {}
    for row in table.rows:
        canopy = [table.number(row, fields.index(name)) for name in CANOPY if name in fields]
        with within(f"{path}: line {row.line}"):
            code = _whole(row.cells[fields.index("from")])
            canopy = [] if all(map(math.isnan, canopy)) else canopy
            target = _model(row.cells[fields.index("to")]), _canopy(canopy)
            if targets.setdefault(code, target) != target:
                raise InputError(f"code {code} is mapped twice")
    return targets
