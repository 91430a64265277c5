"""The audit's allowance, counted in seconds, or in calls so that a run can be repeated."""

import time
from collections.abc import Iterator
from contextlib import contextmanager


class Budget:
    def __init__(self, seconds: float, steps: int | None, spent: float = 0.0) -> None:
        self.seconds, self.steps = seconds, steps
        self.calls = 0
        self.seconds_per_call = 1e-4
        self._spent_before = spent
        self._start = time.perf_counter()
        self._deadline = 1.0

    @property
    def spent(self) -> float:
        """The share used so far."""
        if self.steps:
            return self._spent_before + self.calls / self.steps
        return self._spent_before + (time.perf_counter() - self._start) / self.seconds

    @property
    def left(self) -> float:
        """The share that the current stage may still use."""
        return self._deadline - self.spent

    @property
    def over(self) -> bool:
        return self.spent >= self._deadline

    @property
    def overdrawn(self) -> bool:
        """Each stage does a minimum of work, which a slow environment cannot always afford."""
        return not self.steps and self.spent > 1.15 + 5 / self.seconds

    def allot(self, share: float) -> None:
        self._deadline = self.spent + share

    def affordable(self, share: float) -> int:
        """How many calls fit in a share of the whole."""
        return int(share * (self.steps or self.seconds / self.seconds_per_call))

    def excuse(self, seconds: float) -> None:
        self._start += seconds

    @contextmanager
    def paused(self) -> Iterator[None]:
        """For starting up and for shrinking, which must not starve the checks."""
        began, start, calls = time.perf_counter(), self._start, self.calls
        try:
            yield
        finally:
            self._start, self.calls = start + time.perf_counter() - began, calls
