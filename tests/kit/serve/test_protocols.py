"""What holds on both protocols, with their stock clients over real sockets."""

import asyncio
import time

import pytest

pytest.importorskip("openenv")

import gymnasium as gym
from gymnasium import spaces

from benchmarks.serving import CLIENTS
from tests.kit.serve.hosting import each_protocol, hosted, in_a_loop, places, until
from tests.kit.serve.worlds import BLOCK, EXIT, RAISE, WALK, Echo, Narrow, Walk

pytestmark = [pytest.mark.slow, each_protocol]


@in_a_loop
async def test_a_stock_environment_gives_what_it_would_in_process(protocol):
    env = gym.make("Pendulum-v1")
    env.action_space.seed(0)
    with hosted(protocol, places(lambda: gym.make("Pendulum-v1"))) as url:
        async with CLIENTS[protocol](url) as client:
            for seed in (7, None):
                start = await client.reset(seed=seed)
                assert start["observation"] == env.reset(seed=seed)[0].tolist()
                action = env.action_space.sample()
                served = await client.step(action.tolist())
                observation, reward, *_ = env.step(action)
                assert (served["observation"], served["reward"]) == (observation.tolist(), reward)


@in_a_loop
async def test_every_simple_space_and_odd_numbers_cross_the_wire(protocol):
    space = spaces.Dict(
        choice=spaces.Discrete(3, start=5),
        pair=spaces.Tuple([spaces.MultiBinary(2), spaces.MultiDiscrete([2, 9])]),
        push=spaces.Box(-1, 1, (1, 2)),
        word=spaces.Text(4),
    )
    action = {"choice": 7, "pair": [[1, 0], [1, 8]], "push": [[0.5, -1.0]], "word": "abc"}
    with hosted(protocol, places(lambda: Echo(space))) as url:
        async with CLIENTS[protocol](url) as client:
            await client.reset()
            result = await client.step(action)
    assert result["observation"] == [action, ["NaN", "Infinity", "-Infinity"]]
    assert result["reward"] == {"openenv": None, "mcp": "-Infinity"}[protocol]
    assert (result["info"], result["truncated"]) == ({"legal": True}, True)


@in_a_loop
async def test_bad_and_untimely_requests_are_refused_and_change_nothing(protocol):
    twin = Walk()
    twin.reset(seed=2**40 - 1)
    with hosted(protocol, places()) as url:
        async with CLIENTS[protocol](url) as client:
            with pytest.raises(RuntimeError, match="call reset"):
                await client.step(WALK)
            start = await client.reset(seed=2**40 - 1)
            assert start["info"]["action_mask"] == [1, 0, 0, 1, 1]
            assert start["info"]["world"] is None
            for seed in (2**40, -1, 1.5, "7", [7]):
                with pytest.raises(RuntimeError, match="seed: give a whole number from 0 to"):
                    await client.reset(seed=seed)
            for name in ("options", "landscape", "env", "difficulty"):
                with pytest.raises(RuntimeError, match=f"'{name}' is unknown"):
                    await client.reset(**{name: "other.py:make"})
            for action in (5, None, "x" * 500_000, {"a": [1]}):
                with pytest.raises(RuntimeError, match="from 0 to 4") as refused:
                    await client.step(action)
                assert len(str(refused.value)) < 200
            results = [await client.step(WALK) for _ in range(3)]
            with pytest.raises(RuntimeError, match="the episode is over"):
                await client.step(WALK)
    assert [result["reward"] for result in results] == [twin.step(WALK)[1] for _ in range(3)]
    assert [result["score"] for result in results] == [None, None, twin.score().score]


@in_a_loop
async def test_an_environment_with_narrow_seeds_keeps_its_evaluation_seeds_too(protocol):
    with hosted(protocol, places(Narrow)) as url:
        async with CLIENTS[protocol](url) as client:
            assert (await client.reset(seed=2**30 - 1))["info"]["seed"] == 2**30 - 1
            with pytest.raises(RuntimeError, match="seed: give"):
                await client.reset(seed=2**30)


@in_a_loop
async def test_an_environment_that_fails_or_hangs_hurts_no_other(protocol, caplog):
    sessions, connect = places(), CLIENTS[protocol]
    with hosted(protocol, sessions) as url:
        async with connect(url) as steady, connect(url) as unlucky:
            await steady.reset(seed=1)
            for action in (RAISE, EXIT):
                await unlucky.reset(seed=1)
                with pytest.raises(RuntimeError, match="the environment failed") as refused:
                    await unlucky.step(action)
                assert "secret" not in str(refused.value)
                assert sessions.made[-1].closed.is_set() and len(sessions) == 1
            await unlucky.reset(seed=1)
            stuck = asyncio.ensure_future(unlucky.step(BLOCK))
            assert await asyncio.to_thread(sessions.made[-1].blocked.wait, 120)
            result = await steady.step(WALK)
            sessions.sweep(time.monotonic() + 601)  # a long step is not silence
            assert not stuck.done() and len(sessions) == 1
            sessions.made[-1].unblock.set()
            assert await stuck == result
    assert "/secret/place" in caplog.text


@in_a_loop
async def test_a_full_server_says_so_and_a_closed_incident_frees_its_place(protocol):
    sessions, connect = places(limit=1), CLIENTS[protocol]
    with hosted(protocol, sessions) as url:
        async with connect(url) as first, connect(url) as second:
            await first.reset()
            with pytest.raises(RuntimeError, match="at capacity"):
                await second.reset()
            sessions.sweep(time.monotonic())
            assert (await first.step(WALK))["reward"]
        until(lambda: len(sessions) == 0)
        assert sessions.made[0].closed.is_set()
        async with connect(url) as third:
            assert (await third.reset(seed=4))["info"]["seed"] == 4


@in_a_loop
async def test_a_silent_client_loses_its_place_and_can_start_again(protocol):
    sessions = places(limit=1)
    with hosted(protocol, sessions) as url:
        async with CLIENTS[protocol](url) as client:
            await client.reset()
            sessions.sweep(time.monotonic() + 601)
            assert sessions.made[0].closed.is_set() and len(sessions) == 0
            with pytest.raises(RuntimeError, match="dropped after 10 idle minutes"):
                await client.step(WALK)
            assert (await client.reset(seed=4))["info"]["seed"] == 4
