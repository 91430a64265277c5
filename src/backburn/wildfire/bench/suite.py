"""Every measurement that needs no other simulator."""

from collections.abc import Callable

from backburn.kit.errors import InputError
from backburn.wildfire.bench import scaling, starting, stepping
from backburn.wildfire.bench.figures import Figure, Report

_LONGEST = 3600.0


def measure(
    seconds: float = 25.0, *, cold: bool = False, on_stage: Callable[[str], None] | None = None
) -> Report:
    """`seconds` is shared among the timed loops. `cold` also compiles the kernel afresh."""
    if not 0.1 <= seconds <= _LONGEST:
        raise InputError(f"seconds: give a number from 0.1 to {_LONGEST:,.0f}, not {seconds!r}")
    stages: dict[str, Callable[[], list[Figure]]] = {
        "Stepping beside CartPole": lambda: stepping.against_cartpole(0.3 * seconds),
        "Stepping version 1": lambda: stepping.deciding(0.1 * seconds),
        "Stepping on two threads": lambda: stepping.two_threads(0.2 * seconds),
        "Burning a larger fire": lambda: scaling.larger_fire(0.2 * seconds),
        "Stepping on a larger map": lambda: scaling.larger_map(0.1 * seconds),
        "Stepping in a larger town": lambda: scaling.larger_town(0.05 * seconds),
        "Cloning a state": lambda: stepping.cloning(0.05 * seconds),
        "Weighing an environment": scaling.memory_in_batch,
        "Starting warm": lambda: starting.warm_start(runs=3 if seconds >= 10 else 1),
    }
    if cold:
        stages["Compiling from cold"] = starting.cold_start
    figures: list[Figure] = []
    for name, stage in stages.items():
        if on_stage is not None:
            on_stage(name)
        figures += stage()
    return Report(tuple(figures))
