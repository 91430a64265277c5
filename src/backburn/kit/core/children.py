"""Other Python processes, and temporary folders. Neither outlives us, however we end.

Unlike those of `multiprocessing`, a child neither forks a process that has threads nor runs the
user's script again, and the loss of one does not break the rest.
"""

import json
import os
import pickle
import queue
import subprocess
import sys
import tempfile
import threading
import time
import traceback
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cache, partial
from importlib import import_module
from pathlib import Path
from typing import IO, Any, NoReturn, Self

from backburn.kit.core import undertaker
from backburn.kit.core.files import writing

Receive = Callable[[], Any]
Send = Callable[[Any], None]

NO_SCREEN = {"SDL_VIDEODRIVER": "dummy", "SDL_AUDIODRIVER": "dummy"}
_TAIL_BYTES = 16_000
_POLL_SECONDS = 0.1
# Our own path comes first, as Backburn itself may be found only there.
_BOOT = (
    "import pickle, sys; sys.path[:], main = pickle.load(sys.stdin.buffer); "
    f"from {__name__} import _serve; _serve(*main)"
)


class Child:
    """Python with `arguments`, in a process group of its own. Leaving the block kills the group.

    Its output is counted and its tail is kept, unless it is `heard`: then it goes to our stderr.
    """

    _has_channel = False

    def __init__(
        self, arguments: Sequence[str], settings: Mapping[str, str], *, heard: bool = False
    ) -> None:
        self.process = subprocess.Popen(
            [sys.executable, *arguments],
            stdin=subprocess.PIPE if self._has_channel else subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=None if heard else subprocess.PIPE if self._has_channel else subprocess.STDOUT,
            env={**os.environ, "PYTHONIOENCODING": "utf-8:replace", **settings},
            start_new_session=True,
        )
        _tell_undertaker(self.process.pid, True)
        self.lines = self.bytes = 0
        self._tail = b""
        output = self.process.stderr if self._has_channel else self.process.stdout
        self._listener = threading.Thread(target=self._listen, args=(output,), daemon=True)
        self._listener.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    @property
    def tail(self) -> str:
        return self._tail.decode(errors="replace")

    def wait(self, seconds: float) -> int | None:
        with suppress(subprocess.TimeoutExpired):
            return self.process.wait(seconds)
        return None

    def stop(self) -> None:
        if self.process.pid in _remains:  # once, as its number may be used again
            undertaker.dispose_of(self.process.pid)
            _tell_undertaker(self.process.pid, False)
        self.process.wait()
        self._listener.join(timeout=2)
        if self.process.stdin:
            with suppress(OSError):
                self.process.stdin.close()

    def _listen(self, output: IO[bytes] | None) -> None:
        if output is not None:
            with output:
                while chunk := os.read(output.fileno(), 1 << 16):
                    self.lines += chunk.count(b"\n")
                    self.bytes += len(chunk)
                    self._tail = (self._tail + chunk)[-_TAIL_BYTES:]


class Worker(Child):
    """A child that runs `main(first, receive, send)`, which is named as `module:function`.

    Messages are pickled. It must answer `first` before it is sent another.
    """

    _has_channel = True

    def __init__(
        self, main: str, first: Any, settings: Mapping[str, str], *, heard: bool = False
    ) -> None:
        super().__init__(["-P", "-c", _BOOT], settings, heard=heard)
        self._inbox: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()
        self.send(([os.path.abspath(folder) for folder in sys.path], main.split(":")))
        self.send(first)

    def send(self, message: Any) -> None:
        assert self.process.stdin
        with suppress(OSError, ValueError):  # it has gone, as `receive` will say
            pickle.dump(message, self.process.stdin)
            self.process.stdin.flush()

    def receive(self, seconds: float = float("inf")) -> Any:
        """The next message. Raises `TimeoutError`, or `EOFError` once the worker has gone."""
        deadline = time.monotonic() + seconds
        while True:
            try:
                message = self._inbox.get(timeout=min(seconds, _POLL_SECONDS))
            except queue.Empty:
                if self.process.poll() is not None:  # a process that it forked may hold the pipe
                    self._reader.join(timeout=1)
                    self._inbox.put(None)
                elif time.monotonic() >= deadline:
                    raise TimeoutError from None
                continue
            if message is not None:
                return pickle.loads(message)
            self.wait(2)  # for its own exit code
            self.stop()
            raise EOFError

    def _read(self) -> None:
        assert self.process.stdout
        with self.process.stdout as pipe, suppress(EOFError, pickle.UnpicklingError):
            while True:
                self._inbox.put(pickle.load(pipe))
        self._inbox.put(None)


def _serve(module: str, function: str) -> NoReturn:
    """In a worker. The user's code gets neither of the pipes."""
    first = pickle.load(sys.stdin.buffer)  # part of it may lie in that buffer already
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)

    def send(message: Any) -> None:
        with suppress(OSError, ValueError):
            sys.stdout.flush()
        pickle.dump(pickle.dumps(message), answers)
        answers.flush()

    try:
        getattr(import_module(module), function)(first, partial(pickle.load, requests), send)
    except BaseException:
        traceback.print_exc()
        os._exit(1)
    os._exit(0)  # a thread that the user's code left running must not keep us


@contextmanager
def scratch_folder(prefix: str = "backburn-", within: Path | None = None) -> Iterator[Path]:
    with writing(within or "the temporary folder"):
        folder = tempfile.mkdtemp(prefix=prefix, dir=within and within.absolute())
    _tell_undertaker(folder, True)
    try:
        yield Path(folder)
    finally:
        undertaker.dispose_of(folder)
        _tell_undertaker(folder, False)


@contextmanager
def variables(defaults: Mapping[str, str]) -> Iterator[None]:
    """Environment variables, while a library reads them. Those that the user set are left."""
    added = {name: value for name, value in defaults.items() if name not in os.environ}
    os.environ.update(added)
    try:
        yield
    finally:
        for name in added:
            os.environ.pop(name, None)


_remains: set[int | str] = set()
_telling = threading.Lock()


def _tell_undertaker(thing: int | str, exists: bool) -> None:
    with _telling:
        (_remains.add if exists else _remains.discard)(thing)
        with suppress(OSError):  # someone has killed it
            _undertaker().write(json.dumps(list(_remains)).encode() + b"\n")


@cache
def _undertaker() -> Any:
    """The pipe to a process that outlives us, even after SIGKILL."""
    process = subprocess.Popen(
        [sys.executable, "-I", "-S", undertaker.__file__],
        bufsize=0,
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    process.returncode = 0  # or Python warns that it is still running
    return process.stdin


def _forget_the_parents() -> None:
    """A fork that kept the pipe open would hide its parent's death."""
    global _telling
    if _undertaker.cache_info().currsize:
        _undertaker().close()
    _undertaker.cache_clear()
    _remains.clear()
    _telling = threading.Lock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_the_parents)
