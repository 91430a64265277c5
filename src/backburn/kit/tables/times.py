"""Dates and times of day, however they are spelled."""

import re
import unicodedata
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta, timezone
from functools import lru_cache
from typing import NamedTuple

_MONTHS = (
    "jan|ene|gen", "feb|fev", "mar|mrz|maer|mrt", "apr|abr|avr", "may|mai|mag|mei", "jun|juin|giu",
    "jul|juil|lug", "aug|ago|aou", "sep|set", "oct|okt|ott|out", "nov", "dec|dez|dic",
)  # fmt: skip
_MONTH = rf"(?P<name>{'|'.join(_MONTHS)})[a-z]*"
_YEAR = r"(?P<year>\d{4}|\d\d)(?![\d:])"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_DATES = tuple(
    re.compile(rf"(?<![\d:]){pattern}", re.ASCII)
    for pattern in (
        r"(?P<year>\d{4})(?P<mark>[-/. _])\s?(?P<month>\d\d?)(?P=mark)\s?(?P<day>\d\d?)(?!\d)",
        r"(?P<year>\d{4})[年년] ?(?P<month>\d\d?)[月월] ?(?P<day>\d\d?)[日일]",
        rf"(?P<year>\d{{4}})[-/. ]{_MONTH}[-/. ]+(?P<day>\d\d?)(?![\d:])",
        rf"{_DAY}[-/. ]*(?:de |of )?{_MONTH}[-/., ]*(?:de )?{_YEAR}",
        rf"{_MONTH}[-/. ]*{_DAY}[-/., ]+{_YEAR}",
        rf"(?P<first>\d\d?)(?P<mark>[-/. ])\s?(?P<second>\d\d?)(?P=mark)\s?{_YEAR}",
        r"(?P<year>(?:19|20)\d\d)(?P<month>[01]\d)(?P<day>[0-3]\d)",
    )
)
_CLOCK = re.compile(
    r"(?P<hour>\d\d?)(?:[:.h]? ?(?P<minute>[0-5]\d)(?:[:.]?(?P<second>[0-5]\d)(?:[.,]\d+)?)?)?"
    r" ?(?:(?P<half>[ap])\.? ?(?:m\.?)?(?![a-z]))? ?\(?(?P<zone>[a-z]{1,5})?\)?"
    r" ?(?:(?P<sign>[+-])(?P<hours>[01]?\d):?(?P<minutes>[0-5]\d)?)?",
    re.ASCII,
)
# Hours ahead of UTC. Any other abbreviation is taken as the local clock.
_ZONES = {
    "z": 0, "utc": 0, "gmt": 0, "est": -5, "edt": -4, "cst": -6, "cdt": -5, "mst": -7, "mdt": -6,
    "pst": -8, "pdt": -7, "akst": -9, "akdt": -8, "hst": -10, "cet": 1, "cest": 2, "aest": 10,
    "aedt": 11,
}  # fmt: skip
_SPREADSHEET_DAY_0 = datetime(1899, 12, 30)
DAY_FIRST, MONTH_FIRST, YEAR_FIRST = ORDERS = ("day first", "month first", "year first")


class Clock(NamedTuple):
    since_midnight: timedelta
    zone: timezone | None = None


class Stamp(NamedTuple):
    days: dict[str, date]  # by each of ORDERS in which the date exists; empty if there is none
    clock: Clock | None


def parse_stamp(text: str) -> Stamp | None:
    """A date, a time of day or both; None if it is neither."""
    if len(text) > 80:
        return None
    if not text.isascii():
        text = "".join(
            c for c in unicodedata.normalize("NFD", text) if not "\u0300" <= c <= "\u036f"
        )
        text = unicodedata.normalize("NFKC", text).replace("−", "-")
    text = " ".join(text.lower().split())
    text = re.sub(r"(?<=[a-z] )(\d\d?) (\d\d:.*) (\d{4})$", r"\1 \3 \2", text)  # C's ctime
    if counted := _counted_time(text):
        return counted
    for pattern in _DATES:
        if (match := pattern.search(text)) and (days := _days(**match.groupdict())):
            rest = f"{text[: match.start()]} {text[match.end() :]}"
            rest = re.sub(r"^[^0-9]*", "", rest).strip(" ,")  # a weekday, "T" or "at"
            clock = parse_clock(rest)
            if clock or not rest:
                return Stamp(days, clock)
    clock = None if re.fullmatch(r"[0-9.]+", text) else parse_clock(text)
    return Stamp({}, clock) if clock else None


@lru_cache(maxsize=2048)
def parse_clock(text: str) -> Clock | None:
    """A time of day such as 13:30, 1330, 1:30 pm or 13:30:00-08:00."""
    text = text.lower()
    if re.fullmatch(r"[0-9]{3}", text):
        text = f"0{text}"
    if not (match := _CLOCK.fullmatch(text)):
        return None
    hour, minute, second = (int(match[part] or 0) for part in ("hour", "minute", "second"))
    if match["half"] and hour <= 12:
        hour = hour % 12 + (12 if match["half"] == "p" else 0)
    since_midnight = timedelta(hours=hour, minutes=minute, seconds=second)
    if since_midnight > timedelta(days=1):
        return None
    if match["sign"]:
        offset = timedelta(hours=int(match["hours"]), minutes=int(match["minutes"] or 0))
        return Clock(since_midnight, timezone(-offset if match["sign"] == "-" else offset))
    hours = _ZONES.get(match["zone"])
    return Clock(since_midnight, None if hours is None else timezone(timedelta(hours=hours)))


def month_number(text: str) -> int | None:
    """The month that a name begins, in English or a neighbouring language."""
    found = (number for number, names in enumerate(_MONTHS, 1) if re.match(names, text.lower()))
    return next(found, None)


def make_day(year: int, month: int, day: int) -> date | None:
    """A date, if it exists. Years 70 to 99 are of the 1900s, and 0 to 69 of the 2000s."""
    if 0 <= year < 100:
        year += 1900 if year >= 70 else 2000
    with suppress(ValueError, OverflowError):
        return date(year, month, day) if 1800 <= year <= 2300 else None
    return None


@lru_cache(maxsize=256)
def _days(**parts: str) -> dict[str, date]:
    year = int(parts["year"])
    if "first" not in parts:
        month = month_number(parts["name"]) if "name" in parts else int(parts["month"])
        day = make_day(year, month or 0, int(parts["day"]))
        return dict.fromkeys(ORDERS, day) if day else {}
    first, second = int(parts["first"]), int(parts["second"])
    readings = {
        DAY_FIRST: make_day(year, second, first),
        MONTH_FIRST: make_day(year, first, second),
        YEAR_FIRST: make_day(first, second, year),
    }
    if parts["mark"] == "." and readings[DAY_FIRST]:  # dots are not written month first
        del readings[MONTH_FIRST]
    return {order: day for order, day in readings.items() if day}


def _counted_time(text: str) -> Stamp | None:
    """A spreadsheet's count of days, or Unix time in seconds or milliseconds."""
    if re.fullmatch(r"[1-7][0-9]{4}([.,][0-9]+)?", text):
        minutes = round(float(text.replace(",", ".")) * 24 * 60)
        moment, zone = _SPREADSHEET_DAY_0 + timedelta(minutes=minutes), None
    elif match := re.fullmatch(r"((?:[3-9]|1[0-8])[0-9]{8})(\.[0-9]+)?|(1[0-9]{9})[0-9]{3}", text):
        moment, zone = datetime(1970, 1, 1) + timedelta(seconds=int(match[1] or match[3])), UTC
    else:
        return None
    midnight = moment.replace(hour=0, minute=0, second=0)
    return Stamp(dict.fromkeys(ORDERS, moment.date()), Clock(moment - midnight, zone))
