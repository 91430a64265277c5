"""The date and time of each row, from whichever columns hold them."""

import re
from dataclasses import replace
from datetime import date, timedelta

from backburn.kit.errors import InputError, quote
from backburn.kit.tables.numbers import is_blank, parse_number
from backburn.kit.tables.table import Row, Table
from backburn.kit.tables.times import (
    ORDERS,
    Clock,
    Stamp,
    make_day,
    month_number,
    parse_clock,
    parse_stamp,
)
from backburn.wildfire.files.weather.names import parse_name

TIME_KINDS = ("time", "year", "month", "day", "hour", "minute")
_MIDNIGHT = Clock(timedelta())
_UTC = "utc|gmt|z|zulu"


def with_time_named(table: Table) -> Table:
    """Where no name says which column is the date, a cell may: pandas's index, or HOURLY."""
    dated = [
        column
        for column, text in enumerate(table.rows[0].cells)
        if parse_number(text) is None and (stamp := parse_stamp(text)) and stamp.days
    ]
    named = _columns(table, *TIME_KINDS)
    is_hidden = not _columns(table, "year", "month", "day") and not any(
        (stamp := parse_stamp(table.rows[0].cells[column]))
        and stamp.days
        and parse_name(table.header[column]).kind == "time"
        for column in named
    )
    if dated and is_hidden:
        header = [
            *table.header[: dated[0]],
            "date" if named else "time",
            *table.header[dated[0] + 1 :],
        ]
        return replace(table, header=header)
    return table


def read_stamps(table: Table) -> list[Stamp]:
    """A stamp for each row. Either all have dates, or none has."""
    dated: list[int] = []
    clocked: list[int] = []
    for column in _columns(table, "time", "day", "hour"):
        stamp = next(filter(None, (parse_stamp(row.cells[column]) for row in table.rows[:3])), None)
        # A spreadsheet may put a day of 1899 to 1904 before a bare time.
        if stamp and any(day.year > 1904 for day in stamp.days.values()):
            dated.append(column)
        elif parse_name(table.header[column]).kind != "day":
            clocked.append(column)

    candidates = [_dates(table, column) for column in dated[:2]]
    for column, stamps in zip(dated, candidates, strict=False):
        # A spreadsheet gives a bare date the time 00:00.
        if any(stamp.clock and stamp.clock.since_midnight for stamp in stamps):
            return _in_zone(table, column, stamps)
    days = [stamp.days for stamp in candidates[0]] if dated else _dates_from_parts(table)
    if clocked:
        clocks = _clocks(table, clocked[0], has_dates=days is not None)
        stamps = list(map(Stamp, days or [{}] * len(clocks), clocks))
        return _in_zone(table, clocked[0], stamps)
    if dated:
        return _in_zone(table, dated[0], candidates[0])
    if days:
        return [Stamp(day, _MIDNIGHT) for day in days]
    raise InputError(
        f"{table.path}: no column gives the time; name one 'time', or give 'date' and 'time', "
        "or 'year', 'month', 'day' and 'hour'"
    )


def read_elapsed(table: Table) -> list[timedelta] | None:
    """Each row's time since the start, if the only time is a count of minutes."""
    columns = _columns(table, *TIME_KINDS)
    if not columns or columns != _columns(table, "minute"):
        return None
    return [timedelta(minutes=_number(table, row, columns[0], -1e6)) for row in table.rows]


def _columns(table: Table, *kinds: str) -> list[int]:
    """The filled columns of those kinds: plain names first, and local time before UTC."""
    names = [parse_name(name) for name in table.header]
    found = [
        column
        for column, name in enumerate(names)
        if name.kind in kinds and any(not is_blank(row.cells[column]) for row in table.rows)
    ]
    return sorted(found, key=lambda column: (names[column].says(_UTC), names[column].strange))


def _in_zone(table: Table, column: int, stamps: list[Stamp]) -> list[Stamp]:
    """The stamps, in the zone that the column's name gives, such as UTC or GMT-07:00."""
    name = table.header[column]
    zone = None
    if parse_name(name).says(_UTC):
        offset = re.search(r"(?:utc|gmt) ?([-+][0-9:]+)", name.replace("−", "-"), re.IGNORECASE)
        zone = (parse_clock(f"00:00{offset[1] if offset else 'z'}") or _MIDNIGHT).zone
    clocks = (stamp.clock or _MIDNIGHT for stamp in stamps)
    return [
        Stamp(stamp.days, Clock(clock.since_midnight, clock.zone or zone))
        for stamp, clock in zip(stamps, clocks, strict=True)
    ]


def _dates(table: Table, column: int) -> list[Stamp]:
    stamps: list[Stamp] = []
    for row in table.rows:
        text = row.cells[column]
        if not text and stamps and stamps[-1].clock is None:  # written only when it changes
            stamps.append(stamps[-1])
        elif (stamp := parse_stamp(text)) and stamp.days:
            stamps.append(stamp)
        else:
            raise table.error(row, column, f"{quote(text)} is not a date such as 2025-01-31 13:00")
    return stamps


def _dates_from_parts(table: Table) -> list[dict[str, date]] | None:
    years, months, days = (_columns(table, kind) for kind in ("year", "month", "day"))
    if not days and not months:
        return None
    by_day_of_year = bool(days) and not months and parse_name(table.header[days[0]]).says("doy")
    if not years or not days or not (months or by_day_of_year):
        missing = "year" if not years else "day" if not days else "month"
        raise InputError(f"{table.path}: the date is in parts, but no column gives the {missing}")
    dates = []
    for row in table.rows:
        year, number = (int(_number(table, row, columns[0])) for columns in (years, days))
        if by_day_of_year:
            first = make_day(year, 1, 1) if 1 <= number <= 366 else None
            day, spelled = first and first + timedelta(days=number - 1), f"day {number} of {year}"
        else:
            month = month_number(row.cells[months[0]]) or int(_number(table, row, months[0]))
            day, spelled = make_day(year, month, number), f"{year}-{month}-{number}"
        if day is None:
            raise InputError(f"{table.path}: line {row.line}: there is no date {spelled}")
        dates.append(dict.fromkeys(ORDERS, day))
    return dates


def _clocks(table: Table, column: int, has_dates: bool) -> list[Clock]:
    texts = [row.cells[column] for row in table.rows]
    hours = _as_hours(table, column, has_dates)
    minutes = _columns(table, "minute") if hours else []
    clocks = []
    for index, (row, text) in enumerate(zip(table.rows, texts, strict=True)):
        if hours:
            extra = _number(table, row, minutes[0], high=59) if minutes else 0
            clocks.append(Clock(timedelta(minutes=round(hours[index] * 60 + extra))))
            continue
        if re.fullmatch(r"[0-9]{1,4}(\.0)?", text):
            clock = parse_clock(f"{int(float(text)):04}")
        else:
            clock = stamp.clock if (stamp := parse_stamp(text)) else parse_clock(text)
        if clock is None:
            raise table.error(row, column, f"{quote(text)} is not a time such as 13:00 or 1300")
        clocks.append(clock)
    return clocks


def _as_hours(table: Table, column: int, has_dates: bool) -> list[float] | None:
    """The column as a count of hours, unless it is written as a clock shows it."""
    texts = [row.cells[column] for row in table.rows]
    numbers = [number for number in map(parse_number, texts) if number is not None]
    if len(numbers) < len(texts) or any(re.fullmatch("0[0-9]{3}", text) for text in texts):
        return None
    dotted = all(re.fullmatch(r"[0-9]{1,2}\.[0-5][0-9]", text) for text in texts)
    if dotted and any(text[-2:] not in ("00", "25", "50") for text in texts):  # 13.30
        return None
    named_hours = parse_name(table.header[column]).kind == "hour"
    if not has_dates and not named_hours:
        raise InputError(
            f"{table.path}: column {quote(table.header[column])}: cannot tell the unit of these "
            "times; name it 'minutes' or 'hours', or write dates and times"
        )
    if min(numbers) < 0 or max(numbers) > (24 if has_dates else 1e4):
        return None
    if not has_dates and max(numbers) >= 100 and not any(number % 100 for number in numbers):
        return None
    is_day_fraction = not named_hours and max(numbers) <= 1 and any(n % 1 for n in numbers)
    return [number * 24 for number in numbers] if is_day_fraction else numbers


def _number(table: Table, row: Row, column: int, low: float = 0, high: float = 1e6) -> float:
    number = parse_number(row.cells[column])
    if number is None or not low <= number <= high:
        kind = parse_name(table.header[column]).kind
        raise table.error(row, column, f"{quote(row.cells[column])} cannot be the {kind}")
    return number
