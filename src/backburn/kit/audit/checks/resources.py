"""Memory, time and output that pile up."""

import gc
import sys
import time
import types
from typing import Any

import numpy as np

from backburn.kit.audit.lab import Lab
from backburn.kit.audit.messages import Claim, Loaded, Proof, Shift
from backburn.kit.audit.play.subject import Subject
from backburn.kit.audit.registry import Check, Phase, Skip
from backburn.kit.audit.replays.playback import Episodes, Fault, MakeEnv, play, run_through
from backburn.kit.audit.replays.scripts import Case, script

MEMORY_GROWTH = Check(
    "memory-growth",
    "warning",
    fault="Memory or step time grows from episode to episode.",
    method="All that the long-lived instance, its class and its module hold is weighed after a "
    "reset, each time its age grows by half. It must still be growing at the end, by 50 kB in all. "
    "Its speed is held against a new instance's.",
    why="A long run slows down, or is killed for memory hours in.",
    fix="Clear the list or cache in reset, or bound it, as with deque(maxlen=...).",
)
PRINT_FLOOD = Check(
    "print-flood",
    "warning",
    fault="It prints on most calls.",
    method="The worker's output is counted: at least 200 lines and one for every 4 calls, or 100 "
    "bytes a call.",
    why="Printing can take longer than the step itself, buries real warnings, and fills the disk.",
    fix="Remove the print, or send it to logging at the debug level.",
)

LEAST_GROWTH = 50_000
RUNAWAY = 1_500_000_000


class OutOfMemory(Exception):
    """Going on would put the machine at risk."""


def bytes_held(env: Any) -> int:
    """The size of all that an environment holds, with its class and its module."""
    waiting = [env]
    for cls in type(env.unwrapped).__mro__:
        if cls.__module__.partition(".")[0] not in ("gymnasium", "typing", "builtins"):
            waiting += vars(cls).values()
            for method in filter(lambda v: isinstance(v, types.FunctionType), vars(cls).values()):
                names = method.__code__.co_names
                waiting += [method.__globals__.get(name) for name in names]
                waiting += [method.__defaults__, method.__closure__]

    def size(value: Any) -> int:  # other types' own __sizeof__ may build caches
        module = getattr(type(value), "__module__", "")
        return (
            sys.getsizeof(value) if module in ("builtins", "numpy", "collections", "array") else 64
        )

    seen, total, code = {id(None)}, 0, (type, types.ModuleType, types.FunctionType)
    while waiting and len(seen) < 100_000:
        value = waiting.pop()
        if id(value) not in seen and not issubclass(type(value), code):
            seen.add(id(value))
            parts = gc.get_referents(value)
            total += size(value)
            if len(parts) > 2000:  # weigh a sample of a long list
                sample = {id(part): part for part in parts[:: len(parts) // 200]}
                total += sum(map(size, sample.values())) * len(parts) // 200
            else:
                waiting += [*parts, value.base] if type(value) is np.ndarray else parts
    return total


def memory_levels_off(make_env: MakeEnv, episodes: Episodes, rounds: int) -> None:
    env, sizes = make_env(), []
    for _ in range(4):
        for _ in play(env, episodes * rounds + [(0, [])]):
            pass
        sizes.append(bytes_held(env))
    if sizes[1] < sizes[2] < sizes[3]:
        raise Fault(f"bytes held after each {rounds * len(episodes)} episodes: {sizes}")


def speed_holds(make_env: MakeEnv, episodes: Episodes, rounds: int) -> None:
    old = make_env()
    for _ in play(old, episodes * rounds):
        pass
    slowdown = slowdown_of(old, make_env, episodes)
    if slowdown > 2:
        raise Fault(f"after {rounds} episodes it is {slowdown:.1f} times slower than when new")


def slowdown_of(old: Any, make_env: MakeEnv, episodes: Episodes) -> float:
    """The best of several turns each, since other programs can only add time."""
    best = [np.inf, np.inf]
    for _ in range(5):
        for index, env in enumerate((old, make_env())):
            env.reset(seed=0)
            began = time.perf_counter()
            for _ in play(env, episodes):
                pass
            best[index] = min(best[index], time.perf_counter() - began)
    return best[0] / max(best[1], 1e-4)


class Gauge:
    """Weighs the veteran after a reset, each time that its age has grown by half."""

    def __init__(self, lab: Lab) -> None:
        self.lab = lab
        self._peak_at_start = self._peak_at_reset = _peak_memory()

    def after_reset(self, subject: Subject) -> None:
        age, weights = subject.steps + len(subject.history), subject.weights
        if age >= (1.5 * weights[-1][0] if weights else 50):
            weights.append((age, bytes_held(subject.env), len(subject.history)))
            if weights[-1][1] - weights[0][1] > RUNAWAY / 6:
                subject.is_worn_out = _is_growing(self.lab, weights)
        self._peak_at_reset = _peak_memory()
        if (grown := self._peak_at_reset - self._peak_at_start) > RUNAWAY:
            message = f"the process grew by {grown / 1e6:,.0f} MB in {age:,} calls"
            _warn_of_growth(self.lab, message, 10)
            raise OutOfMemory

    def episode_is_swelling(self) -> bool:
        """A log that reset clears is no leak, but a long episode must not fill the machine."""
        return _peak_memory() - self._peak_at_reset > RUNAWAY / 3


def _is_growing(lab: Lab, weights: list[tuple[int, int, int]]) -> bool:
    """If so, it warns."""
    ages, sizes, resets = np.array(weights, dtype=float).T
    grown, rising = sizes[-1] - sizes[0], False
    for clock in (ages, resets):  # it may leak at each step, or at each reset
        slopes, overall = (np.diff(sizes) / np.diff(clock))[-4:], grown / max(1, np.ptp(clock))
        rising |= len(slopes) >= 3 and (slopes > 0).all() and np.sort(slopes)[-2] > 0.2 * overall
    if not rising or grown <= LEAST_GROWTH:
        return False
    message = (
        f"what it holds after a reset grew by {grown / 1e3:,.0f} kB over {ages[-1]:,.0f} "
        "calls, and was still growing"
    )
    _warn_of_growth(lab, message, 50)
    return True


@MEMORY_GROWTH.runs(Phase.VERDICT, 0.02)
def old_against_new(lab: Lab) -> None:
    veteran = lab.runner.subject
    if not lab.wants(MEMORY_GROWTH):
        return
    if len(veteran.weights) < 4 or not lab.data.kept:
        raise Skip("too few episodes were played on one instance")
    if _is_growing(lab, veteran.weights) or lab.unrepeatable:
        return
    episodes = [lab.data.varied()[0].episode(min(100, max(2, lab.budget.affordable(0.001))))]
    if all((slowdown := slowdown_of(veteran, lab.new, episodes)) > 3 for _ in range(2)):
        rounds = min(len(veteran.history), 5000)
        message = (
            f"after {len(veteran.history):,} episodes it takes {slowdown:.1f} times as long as a "
            "new instance to play the same one"
        )
        lab.warn(MEMORY_GROWTH, message, Case(speed_holds, episodes, {"rounds": rounds}))


def _warn_of_growth(lab: Lab, message: str, rounds: int) -> None:
    episode = lab.data.kept[0].episode(20) if lab.data.kept else (0, lab.plain_actions[:1])
    lab.warn(MEMORY_GROWTH, message, Case(memory_levels_off, [episode], {"rounds": rounds}))


def _peak_memory() -> int:
    if sys.platform == "win32":
        return 0
    import resource

    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak if sys.platform == "darwin" else peak * 1024


def print_flood(shift: Shift, loaded: Loaded) -> list[Claim]:
    """Judged by the supervisor, which holds the other end of the worker's output."""
    calls = shift.steps + shift.resets
    many_lines = shift.lines_printed >= max(200, calls / 4)
    if not many_lines and shift.bytes_printed < max(100_000, 100 * calls):
        return []
    sample = max(shift.output.splitlines()[1:3] or [shift.output], key=len)
    message = (
        f"it printed {shift.lines_printed:,} lines ({shift.bytes_printed / 1e3:,.0f} kB) in "
        f"{calls:,} calls, such as {sample[:80]!r}"
    )
    case = Case(run_through, [(0, loaded.plain_actions[:1])])
    replay = script(case, loaded.setup, f"{PRINT_FLOOD.name}: {message}")
    return [Claim(PRINT_FLOOD.name, "", "warning", [Proof(message, replay)], {})]
