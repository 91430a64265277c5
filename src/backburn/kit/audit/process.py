"""Python subprocesses whose output is counted rather than kept, and which never outlive us."""

import os
import signal
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

TAIL_BYTES = 16_000


class Child:
    def __init__(self, arguments: list[str], hash_seed: int = 0) -> None:
        headless = {"SDL_VIDEODRIVER": "dummy", "SDL_AUDIODRIVER": "dummy", "MPLBACKEND": "Agg"}
        fixed = {"PYTHONHASHSEED": str(hash_seed), "PYTHONIOENCODING": "utf-8:replace"}
        self.process = subprocess.Popen(
            [sys.executable, *arguments],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env={**headless, **os.environ, **fixed},
            start_new_session=True,
        )
        self.lines = self.bytes = 0
        self._tail = b""
        self._reader = threading.Thread(target=self._drain, daemon=True)
        self._reader.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if hasattr(os, "killpg"):  # the environment may have started processes of its own
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.process.pid, signal.SIGKILL)
        self.process.kill()
        self.process.wait()
        self._reader.join(timeout=2)

    @property
    def tail(self) -> str:
        return self._tail.decode(errors="replace")

    def wait(self, seconds: float) -> int | None:
        with suppress(subprocess.TimeoutExpired):
            return self.process.wait(seconds)
        return None

    def _drain(self) -> None:
        assert self.process.stdout is not None
        with self.process.stdout as pipe:
            while chunk := os.read(pipe.fileno(), 1 << 16):
                self.lines += chunk.count(b"\n")
                self.bytes += len(chunk)
                self._tail = (self._tail + chunk)[-TAIL_BYTES:]


@dataclass(frozen=True)
class Exit:
    """How a script ended. `code` is None if it had to be stopped."""

    code: int | None
    output: str

    @property
    def fault(self) -> str | None:
        """The message of the `Fault` that it raised."""
        _, raised, message = self.output.rpartition("\nFault: ")
        return message.splitlines()[0] if raised and self.code else None


def run_script(source: str, timeout: float, hash_seed: int = 0) -> Exit:
    with tempfile.TemporaryDirectory(prefix="audit-replay-") as folder:
        path = Path(folder, "audit_replay.py")
        path.write_text(source, encoding="utf-8")
        with Child(["-u", str(path)], hash_seed) as child:
            code = child.wait(timeout)
    return Exit(code, child.tail)
