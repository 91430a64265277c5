"""Workers on this machine."""

import os
import pickle
import threading
from collections import deque
from collections.abc import Generator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from typing import Any

import cloudpickle

from backburn.kit.core.children import Receive, Send, Worker
from backburn.kit.core.workers.parcel import AHEAD, ATTEMPTS, Parcel, attempt, outcome
from backburn.kit.errors import InputError

# Each worker has one core, so a thread pool in each would only crowd the others.
_THREAD_COUNTS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")


def over_processes(parcel: Parcel, items: Sequence[Any], count: int) -> Generator[Any, None, None]:
    pool, threads = _Pool(parcel), ThreadPoolExecutor(count)
    waiting: deque[Future[bytes]] = deque()
    try:
        for item in items:
            waiting.append(threads.submit(pool.run, cloudpickle.dumps(item)))
            if len(waiting) >= AHEAD * count:
                yield outcome(waiting.popleft().result())
        while waiting:
            yield outcome(waiting.popleft().result())
    finally:
        pool.stop()
        threads.shutdown(cancel_futures=True)


class _Pool:
    """One worker for each thread that calls `run`."""

    def __init__(self, parcel: Parcel) -> None:
        self._parcel = pickle.dumps(parcel)
        self._workers: dict[int, Worker] = {}
        self._lock = threading.Lock()
        self._stopped = False

    def run(self, item: bytes) -> bytes:
        thread = threading.get_ident()
        for _ in range(ATTEMPTS):
            if thread in self._workers:
                worker = self._workers[thread]
                worker.send(item)
            else:
                worker = self._start(thread, item)
            with suppress(EOFError):
                return worker.receive()
            with self._lock:
                del self._workers[thread]
        raise InputError(
            f"{ATTEMPTS} workers in a row died at the same work, the last with exit code "
            f"{worker.process.returncode}; the environment or policy crashes, or memory has run out"
        )

    def _start(self, thread: int, item: bytes) -> Worker:
        if not self._stopped:
            settings = {name: os.environ.get(name, "1") for name in _THREAD_COUNTS}
            worker = Worker(f"{__name__}:serve", (self._parcel, item), settings, heard=True)
            with self._lock:
                if not self._stopped:
                    return self._workers.setdefault(thread, worker)
            worker.stop()
        raise RuntimeError("the work was called off")

    def stop(self) -> None:
        with self._lock:
            self._stopped = True
            for worker in self._workers.values():
                worker.stop()


def serve(first: tuple[bytes, bytes], receive: Receive, send: Send) -> None:
    parcel, item = first
    function = cache(lambda: pickle.loads(parcel).open())
    with suppress(EOFError, BrokenPipeError):
        while True:
            send(attempt(lambda item=item: function()(pickle.loads(item))))  # type: ignore[misc]
            item = receive()
