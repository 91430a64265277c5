"""The audit's allowance, counted in seconds, or in calls so that a run can be repeated."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

SWEEP_OVERTIME = 2.5  # seconds


class Budget:
    def __init__(self, seconds: float, steps: int | None, spent: float = 0.0) -> None:
        self.seconds, self.steps = seconds, steps
        self.calls = 0
        self.seconds_per_call = 1e-4
        self._spent_before = spent
        self._start = time.perf_counter()
        self._deadline = 1.0
        self._paused_at: float | None = None
        self._for_overheads = 0.0 if steps or spent else max(0, min(seconds / 2, seconds - 5))

    @property
    def spent(self) -> float:
        """The share used so far."""
        if self.steps:
            return self._spent_before + self.calls / self.steps
        return (
            self._spent_before
            + ((self._paused_at or time.perf_counter()) - self._start) / self.seconds
        )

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

    def sweep(self, least: int, most: int) -> Iterator[int]:
        """Count up to `most` while the share lasts, and up to `least` in a little overtime."""
        began, count = time.perf_counter(), 0
        while count < most and not (count and self.over):
            yield count
            count += 1
        now = time.perf_counter()
        if self.steps or count * (1 + SWEEP_OVERTIME / (now - began)) < least / 10:
            return
        with self.paused():
            while count < least and time.perf_counter() < now + SWEEP_OVERTIME:
                yield count
                count += 1

    def affordable(self, share: float) -> int:
        """How many calls fit in a share of the whole."""
        return int(share * (self.steps or self.seconds / self.seconds_per_call))

    def excuse(self, seconds: float) -> None:
        """For compiling, which is never counted."""
        self._start += seconds
        if self._paused_at:
            self._paused_at += seconds

    def charge(self, seconds: float) -> None:
        """Count an overhead, while that leaves the checks half of the time, and 5 s."""
        seconds = min(max(seconds, 0), self._for_overheads)
        self._for_overheads -= seconds
        self._start -= seconds
        self._deadline += seconds / self.seconds

    @contextmanager
    def paused(self) -> Iterator[None]:
        """For overheads, such as starting up and shrinking, which must not starve the checks."""
        calls, is_outermost = self.calls, self._paused_at is None
        self._paused_at = self._paused_at or time.perf_counter()
        try:
            yield
        finally:
            self.calls = calls
            if is_outermost:
                took, self._paused_at = time.perf_counter() - self._paused_at, None
                self._start += took
                self.charge(took)
