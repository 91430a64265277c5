"""When each row of a table happened."""

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, date, datetime, time

from backburn.kit.errors import quote, warn
from backburn.kit.tables.numbers import parse_number
from backburn.kit.tables.table import Table
from backburn.kit.tables.times import ORDERS, parse_stamp
from backburn.shapes.files.columns import Role

_DURATIONS = "response latency elapsed taken duration service load lead ttl live zone of per"
TIME_ROLES = {
    "time": Role("timestamp datetime time ts epoch zeit uhrzeit heure hora hour at", _DURATIONS),
    "date": Role("date datum fecha day tag week", _DURATIONS),
}
NO_DATE = date(2000, 1, 1)  # stands in where there is only a time of day


def read_times(table: Table, found: Mapping[str, int]) -> list[datetime]:
    """From the columns "time" and "date", of which there is at least one."""
    column = found.get("time", found.get("date", 0))
    texts = [row.cells[column] for row in table.rows]
    if "time" in found and all(re.fullmatch(r"[01]?[0-9]|2[0-3]", text) for text in texts):
        texts = [f"{text:0>2}:00" for text in texts]
    first = parse_stamp(texts[0])
    if "time" in found and "date" in found and not (first and first.days):
        # A spreadsheet gives a bare date the time 00:00.
        days = (re.sub(r"[ T]0?0:00(:00)?$", "", row.cells[found["date"]]) for row in table.rows)
        texts = [f"{day} {text}" for day, text in zip(days, texts, strict=True)]
    with suppress(ValueError):
        return [datetime.fromisoformat(text) for text in texts]

    readings: dict[str, list[datetime]] = {order: [] for order in ORDERS}
    for row, text in zip(table.rows, texts, strict=True):
        stamp = parse_stamp(text)
        days_by_order = (stamp.days or dict.fromkeys(ORDERS, NO_DATE)) if stamp else {}
        readings = {order: so_far for order, so_far in readings.items() if order in days_by_order}
        if stamp is None or not readings:
            cause = "is not a time like the others, or like 2025-01-31 13:00"
            raise table.error(row, column, f"{quote(text)} {cause}")
        for order, so_far in readings.items():
            moment = datetime.combine(days_by_order[order], time())
            if stamp.clock:
                moment = (moment + stamp.clock.since_midnight).replace(tzinfo=stamp.clock.zone)
            fraction = re.search(r":[0-9]{2}:[0-9]{2}[.,]([0-9]{1,6})", text)
            so_far.append(moment.replace(microsecond=int(f"{fraction[1]:0<6}") if fraction else 0))
    order = min(readings, key=lambda order: _span(readings[order]))
    if any(reading != readings[order] for reading in readings.values()):
        warn(f"{table.path}: took dates such as {quote(texts[0])} as {order}, the shortest span")
    return readings[order]


def seconds(moment: datetime) -> float:
    """A time with no zone counts as UTC, so that the machine's own zone plays no part."""
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def is_numeric(table: Table, column: int) -> bool:
    return all(parse_number(row.cells[column]) is not None for row in table.rows)


def _span(moments: list[datetime]) -> float:
    return max(map(seconds, moments)) - min(map(seconds, moments))
