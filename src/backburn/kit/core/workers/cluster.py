"""Workers on a Ray cluster that is already running."""

import atexit
import logging
import pickle
import shutil
import socket
import tempfile
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import cloudpickle

from backburn.kit.core.children import variables
from backburn.kit.core.extras import require
from backburn.kit.core.workers.parcel import AHEAD, ATTEMPTS, Parcel, attempt, outcome
from backburn.kit.errors import InputError

_PATIENCE = 10  # seconds for the head to answer
_HTTP2_GREETING = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"
_SETTINGS = {
    "RAY_USAGE_STATS_ENABLED": "0",
    # Else Ray finds our address by the route to a public name server. A driver needs none.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    # Else it tries a port that is not Ray's for many minutes.
    "RAY_NUM_REDIS_GET_RETRIES": "2",
    "RAY_py_gcs_connect_timeout_s": str(_PATIENCE),
}

_opened: dict[str, Callable[[Any], Any]] = {}  # in a worker, the latest function


def over_cluster(
    parcel: Parcel, items: Sequence[Any], address: str, workers: int | None
) -> Generator[Any, None, None]:
    require("cluster", "--ray", "ray")
    _knock(address)
    with _connected(address) as ray:
        task = ray.remote(max_retries=ATTEMPTS - 1, scheduling_strategy="SPREAD")(_run)
        # As bytes, so that a worker pays to unpickle it only once.
        stored = ray.put(pickle.dumps(parcel))
        waiting: deque[Any] = deque()
        most = workers or AHEAD * max(int(ray.cluster_resources().get("CPU", 0)), 8)
        try:
            for item in items:
                waiting.append(task.remote(parcel.key, stored, cloudpickle.dumps(item)))
                if len(waiting) >= most:
                    yield outcome(ray.get(waiting.popleft()))
            while waiting:
                yield outcome(ray.get(waiting.popleft()))
        except ray.exceptions.RayError as error:
            raise InputError(
                f"--ray {address}: the cluster could not do the work: {_gist(error)}"
            ) from error
        finally:
            for reference in waiting:
                ray.cancel(reference)


def _knock(address: str) -> None:
    if address == "auto":
        return
    try:
        place = urlsplit(address if address.startswith("ray://") else f"//{address}")
        if not (place.hostname and place.port) or place.path.strip("/"):
            raise ValueError
    except ValueError:
        raise InputError(f"--ray {address}: give HOST:PORT, ray://HOST:PORT or auto") from None
    advice = "give the address that `ray start --head` printed"
    try:
        connection = socket.create_connection((place.hostname, place.port), _PATIENCE)
    except (OSError, UnicodeError) as error:
        raise InputError(f"--ray {address}: nothing answers there ({error}); {advice}") from error
    with connection, suppress(OSError):
        connection.sendall(_HTTP2_GREETING)
        # Ray answers in binary. Its dashboard, whose port is often given by mistake, in text.
        if connection.recv(1) >= b" ":
            raise InputError(f"--ray {address}: what answers there is not Ray's head; {advice}")


@contextmanager
def _connected(address: str) -> Iterator[Any]:
    """A connection that the caller has already made is used, and left open."""
    with variables(_SETTINGS):
        import ray

        is_ours = not ray.is_initialized()
        if is_ours:
            try:
                ray.init(address, logging_level=logging.ERROR)
            except Exception as error:
                ray.shutdown()
                raise InputError(
                    f"--ray {address}: cannot join the cluster: {_gist(error)}. "
                    "Run this on one of its nodes, or give ray://HOST:PORT"
                ) from error
    try:
        yield ray
    finally:
        if is_ours:
            ray.shutdown()


def _gist(error: Exception) -> str:
    """The cause, without the traceback that Ray puts before it."""
    text = str(error).strip() or type(error).__name__
    return text.splitlines()[-1 if "Traceback" in text else 0].rstrip(".")


def _run(key: str, parcel: bytes, item: bytes) -> bytes:
    return attempt(lambda: _function(key, parcel)(pickle.loads(item)))


def _function(key: str, pickled: bytes) -> Callable[[Any], Any]:
    if key not in _opened:
        parcel, root = pickle.loads(pickled), None
        if not parcel.is_at_home():
            root = Path(tempfile.mkdtemp(prefix="backburn-"))
            atexit.register(shutil.rmtree, root, ignore_errors=True)
        _opened.clear()
        _opened[key] = parcel.open(root)
    return _opened[key]
