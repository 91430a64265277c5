"""A column's cells as numbers in SI units, with NaN for the gaps."""

import math
import re
import unicodedata

import numpy as np

from backburn.kit.errors import InputError, quote
from backburn.kit.tables.numbers import is_blank, parse_number
from backburn.kit.tables.table import Table
from backburn.wildfire.files.weather.units import (
    DEGREES,
    FRACTION,
    PERCENT,
    UNITS,
    Unit,
    find_unit,
)
from backburn.wildfire.land.quantities import LIMITS

_POINTS = "n nne ne ene e ese se sse s ssw sw wsw w wnw nw nnw"
_WORDS: dict[str, dict[str, float]] = {
    "wind": {"calm": 0.0, "c": 0.0},
    "wind_from": {point: 22.5 * index for index, point in enumerate(_POINTS.split())}
    | dict.fromkeys(("calm", "c", "vrb", "var", "variable", "990"), math.nan),
    "rain": {"t": 0.0, "tr": 0.0, "trace": 0.0},
    # The middle of each airport code's range of eighths.
    "cloud": {"clr": 0.0, "skc": 0.0, "clear": 0.0, "few": 1.5 / 8, "sct": 3.5 / 8, "bkn": 6 / 8}
    | {"ovc": 1.0, "overcast": 1.0, "vv": 1.0},
}
_AS_IS = Unit("", "", 1.0)
_MISSING = re.compile(r"(-99+|\+?999+)([.,](9+0*|0+))?|-[67]999(\.0+)?|-32768|32767")
_NUMBER_AND_UNIT = re.compile(r"([-−+]?[0-9.,]+)\s*([^0-9].{0,20})")
# Such as NOAA's 81s for a suspect value, and Environment Canada's 27.2 E for an estimate.
_FLAGGED = re.compile(r"([-−+]?[0-9]+(?:[.,][0-9]+)?|T) ?(?:[sEV*^†‡]|[(\[][A-Za-z][)\]])")
_COLDEST_IN_KELVIN = 180
_LIMITS = LIMITS | {
    "dew_point": LIMITS["temperature"],
    "humidity": (0.0, 1.05, ""),  # sensors read a little over 100% in fog
    "cloud": (0.0, 9 / 8, ""),  # 9 oktas is a sky that cannot be seen
    "rain": (0.0, 30_000.0, ""),  # it may be the total so far
}


def read_values(
    table: Table, column: int, quantity: str, stated: Unit | None, usual: Unit | None
) -> tuple[np.ndarray, Unit | None]:
    """The values, and their unit: a cell's own, else `stated`, the header's, or `usual`."""
    cells: dict[str, tuple[float, Unit | None]] = {}
    for row in table.rows:
        if (text := row.cells[column]) not in cells:
            if (cell := _parse_cell(text, quantity)) is None:
                # O is east in German and west in French, so only English points are read.
                other = " or an English compass point" if quantity == "wind_from" else ""
                raise table.error(row, column, f"{quote(text)} is not a number{other}")
            cells[text] = cell
    bare = [number for number, own in cells.values() if own is None and not math.isnan(number)]
    unit = stated or _column_unit(table, column, quantity, bare, usual)

    low, high, _ = _LIMITS[quantity]
    converted = {}
    for text, (number, own) in cells.items():
        used = own or unit or _AS_IS
        converted[text] = value = used.to_si(number)
        if value < low or value > high + 1e-3:
            row = next(row for row in table.rows if row.cells[column] == text)
            raise table.error(row, column, f"{number:g} {used.symbol} is beyond any real weather")
    values = np.array([converted[row.cells[column]] for row in table.rows])
    in_cells = (own for _, own in cells.values() if own not in (None, _AS_IS))
    ceiling = 1.0 if quantity in ("humidity", "cloud") else high
    return np.minimum(values, ceiling), unit or next(in_cells, None)


def count_flagged(table: Table, column: int) -> int:
    return sum(_FLAGGED.fullmatch(row.cells[column]) is not None for row in table.rows)


def is_missing(text: str) -> bool:
    return is_blank(text) or _MISSING.fullmatch(text) is not None


def is_prose(table: Table, column: int, quantity: str) -> bool:
    """Whether a column describes the weather in words, such as "Sunny", and measures nothing."""
    texts = {row.cells[column] for row in table.rows}
    has_numbers = any(parse_number(text) is not None for text in texts)
    return not has_numbers and any(_parse_cell(text, quantity) is None for text in texts)


def _parse_cell(text: str, quantity: str) -> tuple[float, Unit | None] | None:
    word = re.sub(r"(?<=n)orth|(?<=s)outh|(?<=e)ast|(?<=w)est|(?<=[a-z])[ -]", "", text.lower())
    if word in _WORDS.get(quantity, {}):
        return _WORDS[quantity][word], _AS_IS
    if is_missing(text):
        return math.nan, None
    if (number := parse_number(text)) is not None:
        return number, None
    if match := _NUMBER_AND_UNIT.fullmatch(unicodedata.normalize("NFC", text)):
        number, unit = parse_number(match[1]), find_unit(quantity, match[2])
        if number is not None and (unit or match[2] in ("°", "º")):
            return number, unit
    if flagged := _FLAGGED.fullmatch(text):
        return _parse_cell(flagged[1], quantity)
    return None


def _column_unit(
    table: Table, column: int, quantity: str, numbers: list[float], usual: Unit | None
) -> Unit | None:
    name = table.header[column]
    unit = find_unit(quantity, name)
    if not numbers:
        return unit
    top = max(numbers)
    if quantity == "humidity" and unit == PERCENT and 0 < top <= 1:
        cause = "it says percent, but no value is above 1"
    elif unit or usual:
        return unit or usual
    elif quantity in ("temperature", "dew_point") and min(numbers) > _COLDEST_IN_KELVIN:
        return find_unit(quantity, "K")
    elif quantity == "wind_from":
        return DEGREES
    elif quantity == "humidity":
        return PERCENT if top > 1.05 else FRACTION
    elif quantity == "cloud" and (top > 10 or (top <= 1 and any(n % 1 for n in numbers))):
        return PERCENT if top > 10 else FRACTION
    elif quantity in ("rain", "cloud") and not any(numbers):
        return None  # nothing is nothing in any unit
    else:
        cause = "cannot tell its unit"
    symbols = [
        unit.symbol
        for unit in UNITS[quantity][: 3 if quantity == "rain" else 4]
        if unit != PERCENT or top > 1
    ]
    raise InputError(
        f"{table.path}: column {quote(name)}: {cause}; put {' or '.join(symbols)} in its name, "
        f"or give units={{{quote(name)}: {symbols[0]!r}}}"
    )
