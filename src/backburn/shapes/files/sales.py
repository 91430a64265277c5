"""A shop's sales, as rows of price and units for each product."""

from collections import Counter, defaultdict
from dataclasses import replace
from datetime import datetime
from itertools import compress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from backburn.kit.errors import InputError, label, warn
from backburn.kit.tables.table import Table
from backburn.kit.tables.text import read_text, split_lines
from backburn.shapes.files.columns import (
    Role,
    find_columns,
    numbers,
    refuse,
    warn_of_thousands,
    without_currency,
    without_thousands,
)
from backburn.shapes.files.times import NO_DATE, TIME_ROLES, is_numeric, read_times, seconds

ROLES = {
    "competitor": Role(
        "competitor competitors comp rival competition konkurrenz konkurrenzpreis concurrent",
        unless="name id count",
    ),
    "price": Role(
        "price unitprice preis einzelpreis stuckpreis prix precio prezzo",
        unless="total cost competitor comp rival",
    ),
    "impressions": Role(
        "impressions visitors visits sessions views pageviews traffic aufrufe besucher visites"
    ),
    "units": Role(
        "sold units quantity qty menge anzahl absatz quantite cantidad purchases conversions "
        "demand orders volume sales",
        unless="stock inventory left hand returned amount revenue value id date at rate",
    ),
    "product": Role(
        "sku product item article artikel produkt produit producto name title description",
        unless="type category customer user store shop competitor day",
    ),
    **TIME_ROLES,
}


class Sales(NamedTuple):
    """One product's. Each value is for one period, such as an hour or a day."""

    prices: np.ndarray
    units: np.ndarray
    impressions: np.ndarray | None = None
    competitor: np.ndarray | None = None  # NaN where it is not known
    hours: np.ndarray | None = None


def read_sales(path: Path, columns: Any = None) -> dict[str, Sales]:
    lines = split_lines(read_text(path), path)
    table, found = find_columns(path, lines, ROLES, ["price", "units"], columns)
    values = _values(table, found)
    usable = (values["price"] > 0) & (values["units"] >= 0)
    if "impressions" in values:
        usable &= values["impressions"] >= 0
    if not usable.all():
        line = table.rows[int(usable.argmin())].line
        warn(
            f"{path}: left out returns, gifts and rows with a blank, {(~usable).sum():,} in all; "
            f"the first is line {line}"
        )
    if "impressions" in values:
        usable &= values["impressions"] > 0
    if not usable.any():
        raise InputError(f"{path}: no row has a price, units and any impressions")

    rows = defaultdict(list)
    for index, name in enumerate(compress(_names(table, found), usable)):
        rows[name].append(index)
    values = {role: column[usable] for role, column in values.items()}
    moments = _moments(replace(table, rows=list(compress(table.rows, usable))), found)
    return {
        name: _sales(
            {role: column[rows[name]] for role, column in values.items()},
            [moments[index] for index in rows[name]] if moments else [],
        )
        for name in sorted(rows)
    }


def _names(table: Table, found: dict[str, int]) -> list[str]:
    """Each row's product. Mug and MUG are one, under the commoner spelling."""
    blank = [row for row in table.rows if "product" in found and not row.cells[found["product"]]]
    if blank:
        cause = f"it is empty in {len(blank):,} rows, which were taken for the product above them"
        if blank[0] is table.rows[0]:
            cause = f"it is empty in {len(blank):,} rows, and those at the top were taken for one"
            cause += " product; fill it in, or pass columns={'product': None} if there is but one"
        warn(str(table.error(blank[0], found["product"], cause)))
    names = ["product"]
    for row in table.rows:
        name = label(row.cells[found["product"]]) if "product" in found else ""
        names.append(name or names[-1])  # a merged cell is written once
    spellings = {name.casefold(): name for name, _ in reversed(Counter(names).most_common())}
    return [spellings[name.casefold()] for name in names[1:]]


def _values(table: Table, found: dict[str, int]) -> dict[str, np.ndarray]:
    money: list[str] = [role for role in ("price", "competitor") if role in found]
    counts: list[str] = [role for role in ("units", "impressions") if role in found]
    bare = table
    for role in money:
        bare = without_currency(bare, found[role])
    for role in counts:
        bare = without_thousands(bare, found[role])
    values = {role: numbers(bare, found[role]) for role in money + counts}
    for role, column in values.items():
        refuse(table, found[role], abs(column) > 1e12, "is too large")
    for role in money:
        refuse(table, found[role], values[role] < 0, "is a negative price")
        warn_of_thousands(bare, found[role])
    for role in counts:
        refuse(table, found[role], values[role] % 1 > 0, "is not a count; is this column money?")
    if "impressions" in values:
        too_many = values["units"] > values["impressions"]
        refuse(table, found["units"], too_many, "is more units than there were impressions")
    return values


def _moments(table: Table, found: dict[str, int]) -> list[datetime]:
    clocks = {role: found[role] for role in TIME_ROLES if role in found}
    try:
        return read_times(table, clocks) if clocks else []
    except InputError as error:
        if not all(is_numeric(table, column) for column in clocks.values()):  # periods 1, 2, 3
            warn(f"{error}; went on without the times")
        return []


def _sales(values: dict[str, np.ndarray], moments: list[datetime]) -> Sales:
    is_dated = bool(moments) and moments[0].date() != NO_DATE
    if "impressions" not in values and is_dated and not _are_periods(moments):
        return _by_day(values, moments)
    hours = np.array([moment.hour + moment.minute / 60 for moment in moments]) if moments else None
    extras = values.get("impressions"), values.get("competitor")
    return Sales(values["price"], values["units"], *extras, hours)


def _are_periods(moments: list[datetime]) -> bool:
    """Whether the rows come at a steady pace, as totals do and single orders do not."""
    gaps = np.diff(sorted(map(seconds, moments)))
    gaps[(gaps >= 28 * 86_400) & (gaps <= 31 * 86_400)] = 30 * 86_400
    return not len(gaps) or (bool(gaps.all()) and 2 * max(Counter(gaps).values()) >= len(gaps))


def _by_day(values: dict[str, np.ndarray], moments: list[datetime]) -> Sales:
    """Orders, added up. A day with none sold nothing, at the price of the day before."""
    days = np.array([moment.toordinal() for moment in moments])
    days -= days.min()
    orders = np.bincount(days)
    latest = np.maximum.accumulate(np.where(orders > 0, np.arange(len(orders)), 0))
    # Days on which nothing could have sold, such as a shop's Sundays, tell nothing of the price.
    is_open = np.isin(np.arange(len(orders)) % 7, days % 7)
    means = {
        role: (np.bincount(days, values[role])[latest] / orders[latest])[is_open]
        for role in ("price", "competitor")
        if role in values
    }
    units = np.bincount(days, values["units"])[is_open]
    return Sales(means["price"], units, competitor=means.get("competitor"))
