"""What training changes in the process, and puts back."""

import random
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch


@contextmanager
def training_mode(threads: int) -> Iterator[None]:
    """Stable-Baselines3 draws from the global generators, as some environments do."""
    distribution = torch.distributions.Distribution
    was_threads, validated = torch.get_num_threads(), distribution._validate_args
    states = random.getstate(), np.random.get_state(), torch.get_rng_state()
    torch.set_num_threads(threads)
    distribution.set_default_validate_args(False)
    try:
        with torch.enable_grad():
            yield
    finally:
        torch.set_num_threads(was_threads)
        distribution.set_default_validate_args(validated)
        random.setstate(states[0])
        np.random.set_state(states[1])
        torch.set_rng_state(states[2])


def seed_globals(seed: int) -> None:
    random.seed(seed)
    np.random.seed(seed)
    torch.default_generator.manual_seed(seed)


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
