"""Readings put in order of time, one to a moment, with their gaps filled."""

import numpy as np

from backburn.kit.errors import InputError, quote
from backburn.kit.tables.table import Table
from backburn.wildfire.land.quantities import interpolate_direction

LONG_GAP_MINUTES = 6 * 60


def put_in_order(
    table: Table, minutes: np.ndarray, columns: dict[str, np.ndarray], notes: list[str]
) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """Sort by time. Of readings at one time, the first that has a value gives it."""
    moments, slots = np.unique(minutes, return_inverse=True)
    merged = {}
    clashes = np.zeros(len(minutes), bool)
    for quantity, values in columns.items():
        known = np.flatnonzero(~np.isnan(values))
        filled, first = np.unique(slots[known], return_index=True)
        merged[quantity] = np.full(len(moments), np.nan)
        merged[quantity][filled] = values[known[first]]
        clashes[known] |= merged[quantity][slots[known]] != values[known]
    if clashes.any():
        row = int(np.argmax(clashes))
        earlier = int(np.argmax(slots == slots[row]))
        cause = (
            f"line {table.rows[row].line} has the time of line {table.rows[earlier].line} "
            "and other values"
        )
        # The end of summer time repeats one hour. More than that is a fault of the file.
        if clashes.sum() > max(1, 0.2 * len(minutes)):
            raise InputError(
                f"{table.path}: {cause}, and {clashes.sum()} lines repeat a time; "
                "give one station, with the date and a 24-hour time"
            )
        notes.append(f"{cause}; kept the first of each repeated time")
    if len(moments) > 1 and (longest := np.diff(moments).max()) > LONG_GAP_MINUTES:
        after = table.rows[int(np.argmax(slots == np.argmax(np.diff(moments))))].line
        notes.append(
            f"interpolated across {longest / 60:g} hours with no reading after line {after}"
        )
    return moments, merged


def fill_gaps(
    table: Table,
    chosen: dict[str, int],
    minutes: np.ndarray,
    columns: dict[str, np.ndarray],
    notes: list[str],
) -> None:
    """Interpolate what is missing, in place. The wind must come before its direction."""
    counts = {}
    for quantity, values in columns.items():
        name, known = quote(table.header[chosen[quantity]]), ~np.isnan(values)
        missing = ~known
        if quantity == "wind_from":
            blowing = columns["wind"] > 0
            known, missing = known & blowing, missing & blowing
        if not known.any():
            if missing.any() and quantity not in ("rain", "cloud"):
                raise InputError(f"{table.path}: column {name} has no values")
            values[:] = 0
            continue
        if quantity == "wind_from":
            values[~known] = interpolate_direction(
                minutes[~known], minutes[known], values[known], columns["wind"][known]
            )
        elif quantity == "rain":
            values[missing] = 0
        else:
            values[missing] = np.interp(minutes[missing], minutes[known], values[known])
        if missing.any():
            counts[name] = int(missing.sum())
    if counts:
        listed = ", ".join(f"{count} in {name}" for name, count in counts.items())
        notes.append(f"filled in missing values: {listed}")
