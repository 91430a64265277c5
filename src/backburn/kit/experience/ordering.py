"""Sorting a table's rows into episodes."""

import re
from collections.abc import Mapping
from datetime import UTC, datetime

import numpy as np

from backburn.kit.experience.sheets import Sheet, fault, refuse
from backburn.kit.tables import is_blank, parse_number, quote


def episode_rows(sheet: Sheet, at: Mapping[str, int]) -> list[np.ndarray]:
    """Each episode's rows, by step or else by time. Episodes are in the order of their names."""
    names = sheet.texts(at["episode"])
    blank = {name for name in set(names) if is_blank(name) and not name.startswith("#")}
    refuse(sheet, np.array([name in blank for name in names]), at["episode"], "names no episode")
    ranks = {name: rank for rank, name in enumerate(sorted(set(names), key=_natural))}
    episodes = np.array([ranks[name] for name in names])

    column = at.get("step", at.get("time"))
    if column is None:
        moments = np.arange(sheet.count, dtype=float)
    elif "step" in at:
        moments = sheet.numbers(column)
        whole = np.isfinite(moments) & (moments == np.round(moments))
        refuse(sheet, ~whole, column, "is not a whole number")
    else:
        moments = _times(sheet, column)
    order = np.lexsort((moments, episodes))
    within, gaps = np.diff(episodes[order]) == 0, np.diff(moments[order])
    wrong = within & ((gaps != 1) if "step" in at else (gaps == 0))
    if column is not None and wrong.any():
        first = int(wrong.argmax())
        before, row = order[first], order[first + 1]
        cause = (
            f"repeats {sheet.place(before)}"
            if gaps[first] == 0
            else f"has no step {moments[before] + 1:g}"
        )
        raise fault(sheet, row, column, f"episode {quote(names[row])} {cause}")
    return np.split(order, np.flatnonzero(~within) + 1)


def _natural(name: str) -> tuple[list[str], str]:
    return [part.zfill(40) for part in re.split(r"([0-9]+)", name)], name


def _times(sheet: Sheet, column: int) -> np.ndarray:
    seconds = []
    for row, text in enumerate(sheet.texts(column)):
        if (number := parse_number(text)) is None:
            try:
                moment = datetime.fromisoformat(text.removesuffix(" UTC").replace("/", "-"))
            except ValueError:
                cause = f"{quote(text)} is no number, nor a time such as 2024-03-31 14:05:00"
                raise fault(sheet, row, column, cause) from None
            number = moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
        seconds.append(number)
    return np.array(seconds)
