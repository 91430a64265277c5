"""A production log, from a table with one row for each decision."""

import re
import warnings
from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import gymnasium as gym
import numpy as np

from backburn.kit.core.actions import mask_method
from backburn.kit.errors import InputError, InputWarning, did_you_mean, quote
from backburn.kit.experience.files.columns import Axis, Layout, from_columns, key
from backburn.kit.experience.log import Episode, Log
from backburn.kit.tables.numbers import is_blank, parse_number
from backburn.kit.tables.sheets import Sheet, fault, open_sheet, refuse

ROUNDING = 0.02  # how far probabilities that were rounded may be from adding up


def import_table(path: Path, env: gym.Env, renamed: Mapping[str, str]) -> Log:
    layout = Layout(Log.of(env, []))
    sheet = open_sheet(path, lambda name: layout.knows(name) or name in renamed.values())
    table = _Table(sheet, layout, layout.match(path, sheet.header, renamed), env)
    episodes = [table.episode(rows) for rows in episode_rows(sheet, table.at)]

    assumed = []
    if not {"terminated", "truncated"} & set(table.at):
        assumed.append("no column 'terminated', so each episode is taken to have reached its end")
    if not {"step", "time"} & set(table.at):
        assumed.append("no column 'step' or 'time', so the rows are taken to be in order")
    if layout.choices and table.masks is None and mask_method(env):
        assumed.append(f"no column {quote(layout.each['allowed'][0])}, so all actions are allowed")
    if unknown := int((np.isnan(table.probability) & table.decides).sum()):
        assumed.append(f"{unknown:,} decisions have no probability, so it can give no estimate")
    for message in assumed:
        warnings.warn(f"{path}: {message}", InputWarning, stacklevel=3)
    return Log.of(env, episodes)


class _Table:
    """Checked columns. A row with no action only shows the observation that ended its episode."""

    def __init__(self, sheet: Sheet, layout: Layout, at: dict[str, int], env: gym.Env) -> None:
        self.sheet, self.layout, self.at, self.env = sheet, layout, at, env
        everywhere = np.ones(sheet.count, bool)
        self.observations = [self._axis(axis, everywhere) for axis in layout.observation]
        self.action_column = at[layout.action[0].name]
        if layout.choices:
            self.chosen = self._choices()
            self.decides = self.chosen >= 0
            self.actions = [self.chosen + layout.action[0].low]
        else:
            self.decides = ~np.isnan(sheet.numbers(self.action_column))
            self.actions = [self._axis(axis, self.decides) for axis in layout.action]
        self.rewards = self._finite("reward", self.decides)
        lost = ~self.decides & (np.nan_to_num(self.rewards) != 0)
        refuse(sheet, lost, at["reward"], "is paid in a row with no action")
        self.components = {
            name: self._finite(column, self.decides)
            for column, name in layout.components.items()
            if column in at
        }
        self.terminated, self.truncated = self._flags("terminated"), self._flags("truncated")
        self.masks = self._masks()
        self.probability, self.probabilities = self._probabilities()

    def episode(self, rows: np.ndarray) -> Episode:
        closed = not self.decides[rows[-1]]
        steps = rows[:-1] if closed else rows
        if not len(steps) or not self.decides[steps].all():
            row = rows[self.decides[rows].argmin()]
            cause = "is blank; only the row after an episode's last decision may have no action"
            raise fault(self.sheet, row, self.action_column, cause)
        for name, flags in (("terminated", self.terminated), ("truncated", self.truncated)):
            if (early := steps[:-1][flags[steps[:-1]]]).size:
                cause = "the episode ends here, yet has later rows; give each episode its own name"
                raise fault(self.sheet, early[0], self.at[name], cause)
        if "terminated" in self.at:
            terminated = self.terminated[rows].any()
            if key(self.sheet.header[self.at["terminated"]]) == "done":
                terminated &= not self.truncated[rows].any()
        else:
            terminated = not self.truncated[rows].any()
        seen = np.append(steps, rows[-1])
        every = None if self.probabilities is None else self.probabilities[steps]
        return Episode(
            from_columns(self.env.observation_space, (c[seen] for c in self.observations)),
            from_columns(self.env.action_space, (c[steps] for c in self.actions)),
            self.rewards[steps],
            bool(terminated),
            self.probability[steps],
            None if every is None or np.isnan(every).any() else every,
            None if self.masks is None else self.masks[seen],
            {name: paid[steps] for name, paid in self.components.items()},
            closed=closed,
        )

    def _refuse(self, name: str, wrong: np.ndarray, cause: str) -> None:
        refuse(self.sheet, wrong, self.at[name], cause)

    def _finite(self, name: str, needed: np.ndarray) -> np.ndarray:
        values = self.sheet.numbers(self.at[name])
        self._refuse(name, needed & ~np.isfinite(values), "is not a number, and one is needed")
        return values

    def _axis(self, axis: Axis, needed: np.ndarray) -> np.ndarray:
        values = np.where(needed, self._finite(axis.name, needed), np.clip(0, axis.low, axis.high))
        inside = np.clip(values, axis.low, axis.high)
        cause = f"is outside the environment's range, {axis.low:g} to {axis.high:g}"
        self._refuse(axis.name, ~np.isclose(values, inside, rtol=1e-3, atol=1e-6), cause)
        if axis.is_whole:
            self._refuse(axis.name, values != np.round(values), "is not a whole number")
        return inside

    def _flags(self, name: str) -> np.ndarray:
        if name not in self.at:
            return np.zeros(self.sheet.count, bool)
        values = np.nan_to_num(self.sheet.numbers(self.at[name]))
        self._refuse(name, (values != 0) & (values != 1), "is neither true (1) nor false (0)")
        return values == 1

    def _choices(self) -> np.ndarray:
        """Each row's action, counted from 0, or -1 for none."""
        names, first = self.layout.choices, int(self.layout.action[0].low)
        texts = self.sheet.texts(self.action_column)
        written = {text: parse_number(text) for text in dict.fromkeys(texts)}
        numbers = {number for number in written.values() if number is not None}
        by_number: dict[Any, int] = {parse_number(name): i for i, name in enumerate(names)}
        if not numbers <= set(by_number):  # else the numbers are names, as prices would be
            by_number = {first + i: i for i in range(len(names))}
        keys, meanings = [key(name).replace(" ", "") for name in names], {}
        for text, number in written.items():
            if number is not None and number in by_number:
                meanings[text] = by_number[number]
            elif number is None and text in names:
                meanings[text] = names.index(text)
            elif number is None and text and keys.count(loose := key(text).replace(" ", "")) == 1:
                meanings[text] = keys.index(loose)
            elif is_blank(text):
                meanings[text] = -1
            else:
                numbered = f"they run from {first} to {first + len(names) - 1}"
                hint = did_you_mean(text, names) if number is None else numbered
                cause = f"{quote(text)} is no action; {hint}"
                raise fault(self.sheet, texts.index(text), self.action_column, cause)
        return np.array([meanings[text] for text in texts])

    def _has_each(self, prefix: str) -> bool:
        missing = [name for name in self.layout.each[prefix] if name not in self.at]
        if 0 < len(missing) < len(self.layout.choices):
            raise InputError(
                f"{self.sheet.path}: there is no column {quote(missing[0])}; "
                "give one for each action, or for none"
            )
        return bool(self.layout.choices) and not missing

    def _masks(self) -> np.ndarray | None:
        if not self._has_each("allowed"):
            return None
        masks = np.stack([self._flags(name) for name in self.layout.each["allowed"]], axis=1)
        masks[~masks.any(axis=1) & ~self.decides] = True
        taken = masks[np.arange(len(masks)), self.chosen]
        self._refuse("action", self.decides & ~taken, "is not allowed in this row")
        return masks

    def _probabilities(self) -> tuple[np.ndarray, np.ndarray | None]:
        taken, every = np.full(self.sheet.count, np.nan), None
        if "probability" in self.at:
            taken = self.sheet.numbers(self.at["probability"])
            most = 1 + 1e-6 if self.layout.choices else np.finfo(float).max  # or it is a density
            cause = "is not the probability of an action that was taken: above 0, and at most 1"
            self._refuse("probability", self.decides & ((taken <= 0) | (taken > most)), cause)
        if self._has_each("probability"):
            names = self.layout.each["probability"]
            every = np.stack([self.sheet.numbers(self.at[name]) for name in names], axis=1)
            for i, name in enumerate(names):
                own, is_taken = every[:, i], self.chosen == i
                self._refuse(name, (own < 0) | (own > 1 + 1e-6), "is not from 0 to 1")
                self._refuse(name, is_taken & (own == 0), "cannot be, as the action was taken")
                differs = is_taken & (np.abs(own - taken) > ROUNDING)
                self._refuse(name, differs, "is not what the column 'probability' says")
                taken = np.where(is_taken & np.isnan(taken), own, taken)
            wrong = self.decides & (np.abs(every.sum(axis=1) - 1) > ROUNDING)
            self._refuse(names[0], wrong, "and the other actions' probabilities do not sum to 1")
        return taken, every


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
