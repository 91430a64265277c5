"""When the fire starts, and how long before or after that each reading was taken."""

from datetime import UTC, date, datetime, time, timedelta, timezone

import numpy as np

from backburn.kit.errors import InputError, quote
from backburn.kit.tables.table import Table
from backburn.kit.tables.times import (
    DAY_FIRST,
    MONTH_FIRST,
    ORDERS,
    YEAR_FIRST,
    Clock,
    Stamp,
    parse_stamp,
)
from backburn.wildfire.files.weather.names import parse_name
from backburn.wildfire.files.weather.stamps import TIME_KINDS, read_elapsed, read_stamps
from backburn.wildfire.land.quantities import SUMMER_AFTERNOON

_DAY = timedelta(days=1)


def read_timeline(
    table: Table, start: object, zone: timezone | None, us_units: bool, notes: list[str]
) -> tuple[datetime, np.ndarray, bool]:
    """The start, each row's minutes since it, and whether their zone is beyond doubt.

    `zone` is for times that state none.
    """
    wanted = _parse_start(table, start)
    if (elapsed := read_elapsed(table)) is not None:
        zero = _assumed_day(wanted, notes) + _clock_or(wanted, SUMMER_AFTERNOON.hour)
        minutes = np.array([step / timedelta(minutes=1) for step in elapsed])
        return zero, minutes - max(minutes.min(), 0), True

    stamps = read_stamps(table)
    clocks = [stamp.clock or Clock(timedelta()) for stamp in stamps]
    zones = [clock.zone or zone for clock in clocks]
    # A clock that changes for summer time is put back to the first reading's.
    zone = zones[0] if all(zones) else None
    offsets = [
        clock.since_midnight + (_ahead(zone) - _ahead(own) if zone else timedelta())
        for clock, own in zip(clocks, zones, strict=True)
    ]
    if stamps[0].days:
        times = _dated_times(table, stamps, offsets, wanted, us_units, notes)
    else:
        times = _undated_times(_assumed_day(wanted, notes), offsets)

    first, last = min(times), max(times)
    origin = _start_between(wanted, first, last, zone) if wanted else first
    if origin is None:
        raise InputError(
            f"{table.path}: start {quote(str(start))} is outside the readings, which run from "
            f"{first:%Y-%m-%d %H:%M} to {last:%Y-%m-%d %H:%M}{' UTC' if zone == UTC else ''}"
        )
    minutes = np.array([(moment - origin).total_seconds() / 60 for moment in times])
    if zone != UTC:
        is_local = any(
            name.kind in TIME_KINDS and name.says("local|lst")
            for name in map(parse_name, table.header)
        )
        return origin, minutes, zone is not None or is_local or not stamps[0].days
    local = wanted.clock.zone if wanted and wanted.clock else None
    return (origin + _ahead(local) if _ahead(local) else origin.replace(tzinfo=UTC)), minutes, True


def _ahead(zone: timezone | None) -> timedelta:
    return zone.utcoffset(None) if zone else timedelta()


def _midnight(day: date) -> datetime:
    return datetime.combine(day, time())


def _parse_start(table: Table, start: object) -> Stamp | None:
    if start is None:
        return None
    spelled = isinstance(start, str | date | time | np.datetime64)
    if not spelled or (stamp := parse_stamp(str(start))) is None:
        raise InputError(
            f"{table.path}: start must be a time such as '2025-01-31 13:00', not {quote(start)}"
        )
    return stamp


def _clock_or(wanted: Stamp | None, hour: int) -> timedelta:
    return wanted.clock.since_midnight if wanted and wanted.clock else timedelta(hours=hour)


def _assumed_day(wanted: Stamp | None, notes: list[str]) -> datetime:
    if wanted and wanted.days:
        return _midnight(next(iter(wanted.days.values())))
    notes.append("it gives no date, so the sun is that of 1 August; give a start to set one")
    return _midnight(SUMMER_AFTERNOON)


def _undated_times(day: datetime, offsets: list[timedelta]) -> list[datetime]:
    times: list[datetime] = []
    for offset in offsets:
        if times and day + offset < times[-1]:
            day += _DAY
        times.append(day + offset)
    return times


def _dated_times(
    table: Table,
    stamps: list[Stamp],
    offsets: list[timedelta],
    wanted: Stamp | None,
    us_units: bool,
    notes: list[str],
) -> list[datetime]:
    """The times, with 01/07/2025 read in the order that the other dates bear out."""
    orders = list(ORDERS)
    for row, stamp in zip(table.rows, stamps, strict=True):
        if not (orders := [order for order in orders if order in stamp.days]):
            raise InputError(
                f"{table.path}: line {row.line}: day and month are not in the order of the dates "
                "above; write every date as 2025-01-31"
            )
    days = {order: [stamp.days[order] for stamp in stamps] for order in orders}
    # Readings run on from one day to the next, not from one month to the next.
    spans = {order: max(days[order]) - min(days[order]) for order in orders}
    orders = [order for order in orders if spans[order] == min(spans.values())]
    if wanted:
        asked = set(wanted.days.values())
        orders = [order for order in orders if asked & set(days[order])] or orders
    orders = [order for order in orders if order != YEAR_FIRST] or orders
    order = orders[0]
    if len(orders) > 1 and days[DAY_FIRST] != days[MONTH_FIRST]:
        order = MONTH_FIRST if us_units else DAY_FIRST
        notes.append(
            f"its dates could be day first or month first, and line {table.rows[0].line} was read "
            f"as {days[order][0]:%d %B %Y}; give a start, or write dates as 2025-01-31"
        )
    return [_midnight(day) + offset for day, offset in zip(days[order], offsets, strict=True)]


def _start_between(
    wanted: Stamp, first: datetime, last: datetime, zone: timezone | None
) -> datetime | None:
    if wanted.clock is None:  # a bare date: as early that day as there are readings
        options = [
            max(_midnight(day), first) for day in wanted.days.values() if day >= first.date()
        ]
    else:
        offset = wanted.clock.since_midnight
        if zone and wanted.clock.zone:
            offset += _ahead(zone) - _ahead(wanted.clock.zone)
        days = wanted.days.values() or [first.date() + _DAY * step for step in (-1, 0, 1)]
        options = [_midnight(day) + offset for day in days]
    return next((option for option in options if first <= option <= last), None)
