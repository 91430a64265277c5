"""Real servers on loopback, in a thread of the test's own process."""

import asyncio
import functools
import threading
import time
from contextlib import contextmanager

import pytest

from backburn.kit.serve.access import Access
from backburn.kit.serve.listening import http_server, listen, url_of
from backburn.kit.serve.mcp_server import mcp_app
from backburn.kit.serve.openenv_server import openenv_app
from backburn.kit.serve.served_env import ServedEnv
from backburn.kit.serve.sessions import Sessions
from tests.kit.serve.worlds import Walk

APPS = {"openenv": openenv_app, "mcp": mcp_app}
each_protocol = pytest.mark.parametrize("protocol", APPS)


def places(make_env=Walk, limit=8, idle_seconds=600):
    """`made` lists the environments made for clients."""
    made = []

    def make():
        made.append(env := make_env())
        return env

    sessions = Sessions(ServedEnv("some/folder/world.py:make", make), limit, idle_seconds)
    made.clear()
    sessions.made = made
    return sessions


@contextmanager
def hosted(protocol, sessions, token=None):
    server = http_server(Access("127.0.0.1", token).guard(APPS[protocol](sessions)))
    with listen("127.0.0.1", 0) as listener, sessions:
        thread = threading.Thread(target=server.run, args=([listener],))
        url = url_of(listener)
        thread.start()
        try:
            yield url
        finally:
            until(lambda: server.started)
            server.should_exit = True
            thread.join()


def until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def in_a_loop(test):
    @functools.wraps(test)
    def run(*arguments, **named):
        asyncio.run(test(*arguments, **named))

    return run
