"""Steps a second and memory of `backburn serve`, driven by each protocol's stock client (Linux).

Clients replay doctrine's games, and each step must give what it gave in process.
"""

import argparse
import asyncio
import json
import re
import subprocess
import sys
import time
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import gymnasium as gym
import httpx
from mcp import ClientSession
from mcp.client.streamable_http import streamable_http_client

from backburn.kit.serve.offline import offline_imports

with offline_imports():
    from openenv.core import GenericEnvClient

ENV = "backburn/Wildfire-Hard-v0"
PATIENCE = 300  # seconds
WAIT_IT_OUT = [{"name": "wait", "arguments": {"minutes": 180}}]


class Client(NamedTuple):
    """Both give a step's result as one dict, and raise RuntimeError if it is refused."""

    reset: Callable[..., Awaitable[dict]]
    step: Callable[[Any], Awaitable[dict]]
    stock: Any


@asynccontextmanager
async def openenv_client(url, headers=None):
    waits = {"connect_timeout_s": PATIENCE, "message_timeout_s": PATIENCE}
    async with GenericEnvClient(url, headers=headers, **waits) as stock:

        async def result(call):
            answer = await call
            return {**answer.observation, "reward": answer.reward}

        yield Client(
            lambda **arguments: result(stock.reset(**arguments)),
            lambda action: result(stock.step({"action": action})),
            stock,
        )


@asynccontextmanager
async def mcp_session(reader, writer):
    async with ClientSession(reader, writer) as stock:
        await stock.initialize()

        async def call(name, arguments):
            answer = await stock.call_tool(name, arguments)
            if answer.isError:
                raise RuntimeError(answer.content[0].text)
            return answer.structuredContent

        yield Client(
            lambda **arguments: call("reset", arguments),
            lambda action: call("step", {"action": action}),
            stock,
        )


@asynccontextmanager
async def mcp_client(url, headers=None, **options):
    # Plain HTTP needs no certificates, and loading them takes longer than a game.
    http = httpx.AsyncClient(headers=headers, timeout=PATIENCE, trust_env=False, verify=False)
    async with (
        http,
        streamable_http_client(f"{url}/mcp", http_client=http, **options) as (reader, writer, _),
        mcp_session(reader, writer) as client,
    ):
        yield client


CLIENTS = {"openenv": openenv_client, "mcp": mcp_client}


@contextmanager
def launched(*words, command=(sys.executable, "-m", "backburn"), **options):
    """`backburn serve` on a free port: its process and its address.

    The process's `log` is a future of all that it prints after it starts.
    """
    line = [*command, "serve", *words, "--port", "0"]
    with (
        subprocess.Popen(line, stderr=subprocess.PIPE, text=True, **options) as server,
        ThreadPoolExecutor(1) as reader,
    ):
        try:
            said = ""
            while not (found := re.search(r"Serving .* at (http://[^/\s]+)", said)):
                more = server.stderr.readline()
                if not more:
                    raise RuntimeError(f"the server did not start: {said}")
                said += more
            server.log = reader.submit(server.stderr.read)  # a full pipe would stall it
            yield server, found[1]
        finally:
            server.kill()


class Game(NamedTuple):
    seed: int
    actions: list
    outcomes: list  # each step's observation and reward
    score: float


def doctrine_game(env, seed):
    policy = env.unwrapped.make_policy("doctrine")
    observation, info = env.reset(seed=seed)
    policy.reset(seed)
    actions, outcomes, ended = [], [], False
    while not ended:
        action = policy(observation, info)
        actions.append(action if isinstance(action, str) else int(action))
        observation, reward, terminated, truncated, info = env.step(action)
        seen = observation if isinstance(observation, str) else observation.tolist()
        outcomes.append((seen, reward))
        ended = terminated or truncated
    return Game(seed, actions, outcomes, env.unwrapped.score().score)


async def replay(client, game):
    """The same orders through a client."""
    await client.reset(seed=game.seed)
    results = [await client.step(action) for action in game.actions]
    outcomes = [(result["observation"], result["reward"]) for result in results]
    return game._replace(outcomes=outcomes, score=results[-1]["score"])


async def count_equal(connect, url, games, at_once):
    """Each game on a connection of its own."""
    places = asyncio.Semaphore(at_once)

    async def one(game):
        async with places, connect(url) as client:
            return await replay(client, game) == game

    return sum(await asyncio.gather(*map(one, games)))


def in_process_seconds(games):
    """The server's work, without the server: make, reset, step, score and close."""
    start = time.perf_counter()
    for game in games:
        env = gym.make(ENV, actions="text")
        env.reset(seed=game.seed)
        for action in game.actions:
            env.step(action)
        env.unwrapped.score()
        env.close()
    return time.perf_counter() - start


def megabytes(pid):
    status = Path(f"/proc/{pid}/status").read_text()
    return round(int(re.search(r"VmRSS:\s+(\d+)", status)[1]) / 1024)


def measure(protocol, games, total, at_once):
    """Whole games give the speed. Games of one turn and a long wait make up the total."""
    connect = CLIENTS[protocol]

    async def play_briefly(url, seeds):
        places = asyncio.Semaphore(at_once)

        async def one(seed):
            async with places, connect(url) as client:
                await client.reset(seed=seed)
                result = await client.step(games[0].actions[0])
                while result["score"] is None:
                    result = await client.step(WAIT_IT_OUT)

        await asyncio.gather(*map(one, seeds))

    room = ["--max-incidents", str(2 * at_once)]
    with launched(ENV, "--protocol", protocol, *room) as (server, url):
        memory = {0: megabytes(server.pid)}
        start = time.perf_counter()
        equal = asyncio.run(count_equal(connect, url, games, at_once))
        seconds = time.perf_counter() - start
        done = len(games)
        memory[done] = megabytes(server.pid)
        for mark in (total // 2, total):
            if mark > done:
                asyncio.run(play_briefly(url, range(done, mark)))
                memory[done := mark] = megabytes(server.pid)
    rate = round(sum(len(game.actions) for game in games) / seconds)
    return {"steps_per_second": rate, "equal_games": equal, "megabytes_after_incidents": memory}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--at-once", type=int, default=64, help="clients, and whole games")
    parser.add_argument("--incidents", type=int, default=1000, help="in all, for the memory")
    options = parser.parse_args()
    env = gym.make(ENV, actions="text")
    games = [doctrine_game(env, seed) for seed in range(options.at_once)]
    steps = sum(len(game.actions) for game in games)
    rate = round(steps / in_process_seconds(games))
    report = {"games": len(games), "steps": steps, "in_process": {"steps_per_second": rate}}
    for protocol in CLIENTS:
        report[protocol] = measure(protocol, games, options.sessions, options.at_once)
    print(json.dumps(report, indent=2))


if __name__ == "__main__":
    main()
