"""Starting a worker, listening to it, and noticing when it hangs or dies."""

import time
from collections import Counter
from collections.abc import Callable
from contextlib import closing
from typing import Any

from backburn.kit.audit.messages import Death, Finished, Job, Refused, Shift
from backburn.kit.audit.play.journal import Journal
from backburn.kit.audit.replays.scripts import settings
from backburn.kit.core.children import Worker, scratch_folder

# Seconds allowed for the first call of each kind, in which an environment may load or compile.
FIRST_CALL_SECONDS = {"make": 120, "reset": 30, "step": 15, "render": 30, "close": 15}
OTHER_WORK_SECONDS = 120  # importing, loading a policy, the audit's own sums
COMPILING_SECONDS = 600


def supervise(job: Job, receive: Callable[[Any], None], tick: Callable[[float], None]) -> Shift:
    with scratch_folder() as folder, closing(Journal(folder / "journal", create=True)) as journal:
        stall, message, code = _Stall(journal, job.seconds), None, None
        with Worker(f"{__package__}.worker:main", (job, folder / "journal"), settings()) as worker:
            while not (isinstance(message, Finished | Refused) or stall.is_hang()):
                tick(max(job.spent, journal.spent))
                try:
                    message = worker.receive(0.05)
                except TimeoutError:
                    continue
                except EOFError:
                    code = worker.process.returncode
                    break
                receive(message)
        death = None
        if not isinstance(message, Finished | Refused):
            death = Death(journal.position[1], code, stall.limit, journal.last_life(), worker.tail)
        spent = max(job.spent, journal.spent)
        steps, resets = journal.begun("step"), journal.begun("reset")
        return Shift(death, spent, steps, resets, worker.lines, worker.bytes, worker.tail)


class _Stall:
    """Times the call that is running, against what calls of its kind have taken before."""

    def __init__(self, journal: Journal, seconds: float) -> None:
        self.journal = journal
        self.patience = min(60.0, max(5.0, seconds / 3))
        self.limit = 0.0
        self._slowest: Counter[str] = Counter()
        self._position = journal.position
        self._began = self._since = time.monotonic()
        self._beats = 0

    def is_hang(self) -> bool:
        now, position = time.monotonic(), self.journal.position
        call = self._position[1]
        if position != self._position:
            self._slowest[call] = max(self._slowest[call], round(now - self._since))
            self._position, self._began, self._since = position, now, now
            return False
        if self.journal.compiling_beats != self._beats and now - self._began < COMPILING_SECONDS:
            self._beats, self._since = self.journal.compiling_beats, now
        if call not in FIRST_CALL_SECONDS:
            self.limit = 6 * self.patience if call else OTHER_WORK_SECONDS + 12 * self.patience
        else:
            self.limit = max(self.patience, 3 * self._slowest[call])
            if self.journal.begun(call) == 1:
                self.limit = max(self.limit, FIRST_CALL_SECONDS[call])
        return now - self._since > self.limit
