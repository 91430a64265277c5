"""Workers as new interpreters on this machine.

Unlike those of `multiprocessing`, they neither fork a process that has threads nor run the user's
script again, and the loss of one does not break the rest.
"""

import os
import pickle
import signal
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Generator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from typing import Any

import cloudpickle

from backburn.kit.errors import InputError
from backburn.kit.workers.parcel import ATTEMPTS, ONE_THREAD, Parcel, attempt, outcome

_AHEAD = 8  # results for each worker that may wait for a slower one before them
# Our own path comes first, as Backburn itself may be found only there.
_START = (
    "import pickle, sys; sys.path[:] = pickle.load(sys.stdin.buffer); "
    f"from {__name__} import serve; serve()"
)


def over_processes(parcel: Parcel, items: Sequence[Any], count: int) -> Generator[Any, None, None]:
    crew = _Crew(parcel)
    threads = ThreadPoolExecutor(count)
    waiting: deque[Future[bytes]] = deque()
    try:
        for item in items:
            waiting.append(threads.submit(crew.run, cloudpickle.dumps(item)))
            if len(waiting) >= _AHEAD * count:
                yield outcome(waiting.popleft().result())
        while waiting:
            yield outcome(waiting.popleft().result())
    finally:
        crew.stop()
        threads.shutdown(cancel_futures=True)
        crew.close()


class _Crew:
    """One process for each thread that calls `run`."""

    def __init__(self, parcel: Parcel) -> None:
        self._parcel = pickle.dumps(parcel)
        self._mine = threading.local()
        self._all: list[subprocess.Popen[bytes]] = []
        self._lock = threading.Lock()
        self._stopped = False

    def run(self, item: bytes) -> bytes:
        for _ in range(ATTEMPTS):
            process = getattr(self._mine, "process", None)
            messages: list[Any] = [item]
            if process is None:
                process = self._mine.process = self._start()
                messages = [sys.path, self._parcel, item]
            assert process.stdin and process.stdout
            try:
                for message in messages:
                    pickle.dump(message, process.stdin)
                process.stdin.flush()
                return pickle.load(process.stdout)
            except (EOFError, OSError, pickle.UnpicklingError):
                process.kill()
                code, self._mine.process = process.wait(), None
        raise InputError(
            f"{ATTEMPTS} workers in a row died at the same work, the last with exit code {code}; "
            "the environment or policy crashes, or memory has run out"
        )

    def _start(self) -> "subprocess.Popen[bytes]":
        with self._lock:
            if self._stopped:
                raise RuntimeError("the work was called off")
            process = subprocess.Popen(
                [sys.executable, "-P", "-c", _START],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env={**ONE_THREAD, **os.environ},
            )
            self._all.append(process)
            return process

    def stop(self) -> None:
        with self._lock:
            self._stopped = True
            for process in self._all:
                process.kill()

    def close(self) -> None:
        for process in self._all:
            with suppress(OSError), process:
                pass


def serve() -> None:
    """Answer items until the input closes. The user's code gets neither of our pipes."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent hears Ctrl-C, and ends us
    parcel, item = pickle.load(sys.stdin.buffer), pickle.load(sys.stdin.buffer)
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    function = cache(lambda: pickle.loads(parcel).open())
    with suppress(EOFError, BrokenPipeError):
        while True:
            answer = attempt(lambda item=item: function()(pickle.loads(item)))  # type: ignore[misc]
            sys.stdout.flush()
            pickle.dump(answer, answers)
            answers.flush()
            item = pickle.load(requests)
    os._exit(0)  # a thread that the user's code left running must not keep us
