"""What training changes in the process, and puts back."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch

from backburn.kit.core.seeds import keeping_globals


@contextmanager
def training_mode(threads: int) -> Iterator[None]:
    """Stable-Baselines3 draws from the global generators, as some environments do."""
    distribution = torch.distributions.Distribution
    was_threads, validated = torch.get_num_threads(), distribution._validate_args
    torch.set_num_threads(threads)
    distribution.set_default_validate_args(False)
    try:
        with keeping_globals(), torch.enable_grad():
            yield
    finally:
        torch.set_num_threads(was_threads)
        distribution.set_default_validate_args(validated)


@contextmanager
def deferred_interrupt(asked: threading.Event) -> Iterator[None]:
    """The first Ctrl-C sets `asked`, and is raised once the block ends. The second acts at once."""
    is_main = threading.current_thread() is threading.main_thread()
    if not is_main or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield
        return

    def ask(*_: Any) -> None:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        asked.set()

    signal.signal(signal.SIGINT, ask)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)
    if asked.is_set():
        raise KeyboardInterrupt
