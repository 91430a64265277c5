"""Playing recorded episodes, and comparing the runs.

A probe is a function `(make_env, episodes, ...)` that raises `Fault`. The audit runs it to find and
shrink a fault, and then copies its source into the replay, with whatever it uses from here. So
probes and these helpers use only Gymnasium, NumPy and the standard library.
"""

import copy
import faulthandler
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import gymnasium as gym
import numpy as np

Episodes = list[tuple[int | None, list[Any]]]  # each is a seed and its actions
MakeEnv = Callable[..., Any]
Run = Iterable[tuple[str, Any]]

ROUNDING = "the size of rounding"


class Fault(Exception):
    """What the environment got wrong."""


def as_sampled(env: Any, action: Any) -> Any:
    """A copy of the action, of the type that `action_space.sample()` gives."""
    if isinstance(action, int):
        return env.action_space.dtype.type(action)
    return action.copy() if isinstance(action, np.ndarray) else copy.deepcopy(action)


def play(env: Any, episodes: Episodes) -> Iterator[tuple[str, Any]]:
    """Yield each call's name and result."""
    for seed, actions in episodes:
        yield f"reset(seed={seed})", env.reset(seed=seed)
        for number, action in enumerate(actions, 1):
            result = env.step(as_sampled(env, action))
            yield f"step {number}", result
            if result[2] or result[3]:
                break


def snapshot(value: Any) -> Any:
    """A copy that later calls cannot change."""
    if isinstance(value, dict):
        return {key: snapshot(part) for key, part in value.items()}
    if isinstance(value, list | tuple):
        return [snapshot(part) for part in value]
    return value.copy() if isinstance(value, np.ndarray | set | bytearray) else value


def outcomes(run: Run) -> Iterator[tuple[str, Any]]:
    """Copies of what a learner sees. `info` is left out, since it may hold timings."""
    names = ("observation", "reward", "terminated", "truncated")
    for call, result in run:
        yield call, dict(zip(names, snapshot(result[:-1]), strict=False))


def differences(old: Any, new: Any, name: str) -> Iterator[str]:
    """Describe each part in which two values differ."""
    if isinstance(old, dict) and isinstance(new, dict) and old.keys() == new.keys():
        for key in old:
            yield from differences(old[key], new[key], f"{name}[{key!r}]" if name else key)
    elif isinstance(old, list | tuple) and isinstance(new, list | tuple) and len(old) == len(new):
        for index, pair in enumerate(zip(old, new, strict=True)):
            yield from differences(*pair, f"{name}[{index}]")
    elif all(hasattr(x, "dtype") or isinstance(x, int | float) for x in (old, new)):
        a, b = np.asarray(old), np.asarray(new)
        if a.shape != b.shape:
            yield f"{name} has shape {a.shape}, then {b.shape}"
        elif a.tobytes() != b.tobytes() and (unequal := (a != b) & ((a == a) | (b == b))).any():
            large = unequal
            if "f" in (a.dtype.kind, b.dtype.kind):
                floor = 1e-9 + 1e-6 * min(1, np.nan_to_num(np.abs(a * 1.0)).max())
                large = unequal & ~np.isclose(a, b, rtol=2e-6, atol=floor)
            at = tuple(np.argwhere(large if large.any() else unequal)[0].tolist())
            size = "" if large.any() else f", a difference {ROUNDING}"
            yield f"{name}{list(at) or ''} is {a[at]!s}, then {b[at]!s}{size}"
    elif isinstance(old, str | bytes | set | dict | list | tuple | None) and (
        type(old) is not type(new) or isinstance(old, dict | list | tuple) or old != new
    ):
        yield f"{name} is {old!r:.80}, then {new!r:.80}"


def compare(first: Run, second: Run, claim: str) -> None:
    """Raise at the first call in which two runs differ."""
    for (call, old), (_, new) in zip(first, second, strict=False):
        if found := sorted(differences(old, new, ""), key=lambda text: ROUNDING in text):
            raise Fault(f"{claim}: at {call}, {found[0]}")


def in_mode(make_env: MakeEnv, mode: str | None, by_argument: bool) -> Any:
    env = make_env(render_mode=mode) if by_argument else make_env()
    if mode is not None and env.render_mode != mode:
        env.unwrapped.render_mode = mode
    return env


def run_through(make_env: MakeEnv, episodes: Episodes, closes: int = 0) -> None:
    """Make the calls. The traceback shows where the environment fails."""
    try:
        env = make_env()
        for _ in play(env, episodes):
            pass
        for _ in range(closes):
            env.close()
    except SystemExit as error:
        raise RuntimeError("the environment raised SystemExit") from error


def run_watched(
    make_env: MakeEnv,
    episodes: Episodes,
    patience: tuple[float, float],
    mode: str | None = None,
    by_argument: bool = False,
    closes: int = 0,
) -> None:
    """Make the calls, and show the stack if one kills the process or outlasts our patience."""
    starting, later = patience
    faulthandler.enable()
    faulthandler.dump_traceback_later(starting, exit=True)
    env = in_mode(make_env, mode, by_argument)
    for count, _ in enumerate(play(env, episodes)):
        if mode is not None:
            env.render()
        faulthandler.dump_traceback_later(later if count else starting, exit=True)
    for _ in range(closes):
        env.close()
    faulthandler.cancel_dump_traceback_later()


def show_steps(make_env: MakeEnv, episodes: Episodes, last: int = 1) -> None:
    """Print how each episode goes, and its last calls."""
    env = make_env()
    for seed, actions in episodes:
        run = [(call, snapshot(result)) for call, result in play(env, [(seed, actions)])]
        total = sum(np.sum(result[1]) for _, result in run[1:])
        print(f"seed {seed}: {len(run) - 1} steps, return {total:.6g}")
        for call, result in run[-last:]:
            names = ["observation", "reward", "terminated", "truncated"][: len(result) - 1]
            print(f"  {call}:", dict(zip([*names, "info"], result, strict=True)))


def show_spaces(make_env: MakeEnv, episodes: Episodes) -> None:
    env: gym.Env = make_env()
    print("actions:", env.action_space)
    print("observations:", env.observation_space)
