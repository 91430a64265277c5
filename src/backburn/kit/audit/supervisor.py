"""Starting a worker, listening to it, and noticing when it hangs or dies."""

import pickle
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

from backburn.kit.audit.journal import Journal, Life
from backburn.kit.audit.messages import Finished, Job, Refused
from backburn.kit.audit.process import Child

# Seconds allowed for the first call of each kind, in which an environment may load or compile.
FIRST_CALL_SECONDS = {"make": 120, "reset": 30, "step": 15, "render": 30, "close": 15}
OTHER_WORK_SECONDS = 120  # importing, loading a policy, the audit's own sums
COMPILING_SECONDS = 600

_BOOT = (
    "import sys, pathlib; sys.path[:] = sys.argv[2:]; "
    "from backburn.kit.audit.worker import main; main(pathlib.Path(sys.argv[1]))"
)


@dataclass(frozen=True)
class Death:
    """A worker that stopped in `call`: it hung for `waited` seconds, or exited with `code`."""

    call: str
    code: int | None
    waited: float
    life: Life
    output: str


@dataclass(frozen=True)
class Shift:
    """What one worker did."""

    death: Death | None
    spent: float
    steps: int
    resets: int
    lines_printed: int
    bytes_printed: int
    output: str


def supervise(job: Job, receive: Callable[[Any], None], tick: Callable[[float], None]) -> Shift:
    with tempfile.TemporaryDirectory(prefix="audit-") as name:
        folder = Path(name)
        (folder / "job").write_bytes(pickle.dumps(job))
        with (
            (folder / "messages").open("w+b", buffering=0) as inbox,
            closing(Journal(folder / "journal", create=True)) as journal,
        ):
            stall, finished = _Stall(journal, job.seconds), False
            with Child(["-c", _BOOT, name, *map(str, sys.path)]) as child:
                while True:
                    code = child.wait(0.05)
                    for message in _unread(inbox):
                        finished |= isinstance(message, Finished | Refused)
                        receive(message)
                    tick(max(job.spent, journal.spent))
                    if code is not None or stall.is_hang():
                        break
            death = None
            if not finished:
                death = Death(
                    journal.position[1], code, stall.limit, journal.last_life(), child.tail
                )
            spent = max(job.spent, journal.spent)
            steps, resets = journal.begun("step"), journal.begun("reset")
            return Shift(death, spent, steps, resets, child.lines, child.bytes, child.tail)


def _unread(inbox: BinaryIO) -> Iterator[Any]:
    while True:
        start = inbox.tell()
        header = inbox.read(8)
        record = inbox.read(size := int.from_bytes(header)) if len(header) == 8 else None
        if record is None or len(record) < size:
            inbox.seek(start)
            return
        yield pickle.loads(record)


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
