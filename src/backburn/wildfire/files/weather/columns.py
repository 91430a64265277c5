"""Which column to read for each quantity, and the units that the caller states for them."""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from backburn.kit.errors import InputError, did_you_mean, quote
from backburn.kit.tables.columns import Claim, match_columns
from backburn.kit.tables.numbers import is_blank
from backburn.kit.tables.table import Table
from backburn.wildfire.files.weather.names import parse_name
from backburn.wildfire.files.weather.units import UNITS, find_height, find_unit
from backburn.wildfire.files.weather.values import is_prose

_REQUIRED = {
    "temperature": "temperature (°C)",
    "humidity": "humidity (%)",
    "wind": "wind speed (km/h)",
    "wind_from": "wind direction",
}


class Doubts(NamedTuple):
    """Reasons to prefer another column, the weightiest first."""

    is_empty: bool
    is_unstated: bool  # the caller gave no unit under its name
    strange_words: int
    is_second_best: bool  # a running total, an indoor sensor, compass points
    has_no_unit: bool
    metres_from_usual_height: float
    is_only_rain: bool  # precipitation holds the rain, and more


def choose_columns(
    table: Table, units: Mapping[str, str], has_moisture: bool, notes: list[str]
) -> dict[str, int]:
    """The best column for each quantity that has one."""
    kinds = [_kind(table, column) for column in range(len(table.header))]
    matches = match_columns(
        Claim(_doubts(table, column, kind, units), kind, column)
        for column, kind in enumerate(kinds)
        if kind in UNITS
    )
    chosen = {}
    for quantity in filter(matches.__contains__, UNITS):
        column, doubts, others = matches[quantity]
        if quantity == "humidity" and doubts.is_empty:
            continue
        name = table.header[column]
        is_unclear = doubts.strange_words and doubts.is_unstated and doubts.has_no_unit
        if quantity in ("rain", "cloud") and (is_unclear or is_prose(table, column, quantity)):
            notes.append(f"left out column {quote(name)}, which is no clear amount of {quantity}")
            continue
        chosen[quantity] = column
        rivals = [table.header[other.column] for other in others if other.rank == doubts]
        twins = [
            rival for rival in rivals if find_unit(quantity, rival) == find_unit(quantity, name)
        ]
        if quantity != "dew_point" and (twins or doubts.strange_words):
            instead = f", not {quote(twins[0])}" if twins else ""
            notes.append(f"took column {quote(name)} for the {_spoken(quantity)}{instead}")
    if "humidity" in chosen:
        chosen.pop("dew_point", None)
    for quantity, example in _REQUIRED.items():
        is_of_air = quantity in ("temperature", "humidity")
        if quantity in chosen or (quantity == "humidity" and "dew_point" in chosen):
            continue
        if not (is_of_air and has_moisture):
            raise InputError(
                f"{table.path}: no column gives the {_spoken(quantity)}; name one {example!r}"
                f"{', or give moisture' * is_of_air}. "
                f"The header is {quote(', '.join(table.header))}"
            )
    return chosen


def stated_units(table: Table, chosen: dict[str, int], units: Mapping[str, str]) -> dict[str, str]:
    """The caller's units by quantity, whether they named the column or the quantity."""
    by_name = {table.header[column].casefold(): quantity for quantity, column in chosen.items()}
    stated = {}
    for key, text in units.items():
        quantity = by_name.get(key.strip().casefold()) or parse_name(key).kind
        if quantity not in UNITS:
            names = [*UNITS, *(table.header[column] for column in chosen.values())]
            raise InputError(
                f"{table.path}: units: no column is {quote(key)}; {did_you_mean(key, names)}"
            )
        if not find_unit(quantity, text) and (quantity != "wind" or find_height(text) is None):
            known = (unit.symbol for unit in UNITS[quantity])
            raise InputError(
                f"{table.path}: units: {quote(text)} is not a unit of {_spoken(quantity)}; "
                + did_you_mean(text, known)
            )
        stated[quantity] = text
    return stated


def check_one_station(table: Table) -> None:
    for column, name in enumerate(table.header):
        if parse_name(name).kind == "station" and not parse_name(name).strange:
            counts = Counter(row.cells[column] for row in table.rows if row.cells[column])
            stations = [station for station, count in counts.items() if count > 1]
            if len(stations) > 1:
                raise InputError(
                    f"{table.path}: column {quote(name)} holds several stations, such as "
                    f"{quote(stations[0])} and {quote(stations[1])}; keep the rows of one"
                )


def _spoken(quantity: str) -> str:
    return {"wind": "wind speed", "wind_from": "wind direction"}.get(quantity, quantity)


def _kind(table: Table, column: int) -> str:
    name = parse_name(table.header[column])
    if name.text == "wind":  # some sites list compass points under a bare "Wind"
        cells = (row.cells[column] for row in table.rows)
        if any(cell and not cell.upper().strip("NESW") for cell in cells):
            return "wind_from"
    return name.kind


def _doubts(table: Table, column: int, quantity: str, units: Mapping[str, str]) -> Doubts:
    text = table.header[column]
    name, height = parse_name(text), find_height(text)
    usual_height = 10 if quantity in ("wind", "wind_from") else 2
    indoor = "|in$|^in" if quantity != "rain" else ""
    return Doubts(
        is_empty=all(is_blank(row.cells[column]) for row in table.rows),
        is_unstated=text.casefold() not in map(str.casefold, units),
        strange_words=name.strange,
        is_second_best=name.says(f"accum[a-z]*|cumulative|daily|compass|cardinal{indoor}"),
        has_no_unit=find_unit(quantity, text) is None,
        metres_from_usual_height=0 if height is None else abs(height - usual_height),
        is_only_rain=name.says("rain"),
    )
