import asyncio
import functools
import json
import time

import gymnasium as gym
import pytest

pytest.importorskip("mcp")

import httpx

from backburn.kit.serve.mcp_server import SPARE_CONNECTIONS
from backburn.kit.serve.sessions import Session
from benchmarks.serving import mcp_client
from tests.kit.serve.hosting import hosted, in_a_loop, places
from tests.kit.serve.worlds import WALK, Desk, Walk

pytestmark = pytest.mark.slow


@in_a_loop
async def test_an_environments_tools_are_mcp_tools():
    with hosted("mcp", places(Desk)) as url:
        async with mcp_client(url) as client:
            tools = {tool.name: tool for tool in (await client.stock.list_tools()).tools}
            started = await client.stock.call_tool("reset")
            said = await client.stock.call_tool("say", {"word": "hi"})
            misspelt = await client.stock.call_tool("sya", {})
            bare = await client.stock.call_tool("step", {})
    assert list(tools) == ["reset", "say", "step"]
    assert tools["say"].inputSchema == Desk.tools[0]["parameters"]
    assert started.content[0].text == "Mind the desk.\n\nquiet"
    assert started.structuredContent["instructions"] == "Mind the desk."
    assert said.content[0].text == "said hi\n\nnoted"
    assert misspelt.isError and "did you mean 'say'?" in misspelt.content[0].text
    assert bare.isError and "named action" in bare.content[0].text


@in_a_loop
async def test_calls_sent_together_take_turns_and_garbage_hurts_none():
    twin = Walk()
    twin.reset(seed=1)
    headers = {"Content-Type": "application/json", "Accept": "application/json"}
    with hosted("mcp", places()) as url:
        async with mcp_client(url) as client, httpx.AsyncClient(headers=headers) as http:
            step = (await client.stock.list_tools()).tools[-1]
            await client.reset(seed=1)
            unopened = '{"jsonrpc": "2.0", "id": 1, "method": "tools/list"}'
            for body in ("{", "[1]", b"\xff", unopened):
                assert (await http.post(f"{url}/mcp", content=body, timeout=120)).is_error
            results = await asyncio.gather(*(client.step(WALK) for _ in range(3)))
    assert "0: walk; 1: raise" in step.inputSchema["properties"]["action"]["description"]
    assert {result["reward"] for result in results} == {twin.step(WALK)[1] for _ in range(3)}


@in_a_loop
async def test_a_session_that_is_never_closed_loses_its_place():
    sessions = places(limit=1)
    with hosted("mcp", sessions) as url:
        async with mcp_client(url, terminate_on_close=False) as client:
            await client.reset()
        assert len(sessions) == 1
        sessions.sweep(time.monotonic() + 601)
        async with mcp_client(url) as client:
            assert (await client.reset(seed=4))["info"]["seed"] == 4


def test_the_sweep_runs_by_itself():
    with places(idle_seconds=0.05) as sessions:
        Session(sessions).reset({})
        assert sessions.made[0].closed.wait(120)


def test_sessions_that_never_reset_are_capped():
    client = {"name": "idle", "version": "1"}
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
    message = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}
    headers = {"Accept": "application/json, text/event-stream"}
    with hosted("mcp", places(limit=2)) as url, httpx.Client(headers=headers, timeout=120) as http:
        taken = [http.post(f"{url}/mcp", json=message).is_success for _ in range(50)]
    assert sum(taken) == 2 + SPARE_CONNECTIONS < 50


@in_a_loop
async def test_an_order_that_takes_no_time_gets_a_short_reply():
    make = functools.partial(gym.make, "backburn/Wildfire-Easy-v1", actions="text")
    with hosted("mcp", places(make)) as url:
        async with mcp_client(url) as client:
            await client.reset(seed=3)
            order = {"unit": "helicopter", "mission": "attack", "target": "head"}
            sent = await client.stock.call_tool("dispatch", order)
            waited = await client.stock.call_tool("wait", {"minutes": 5})
    assert "helicopter 1" in sent.content[0].text and len(json.dumps(sent.structuredContent)) < 500
    assert "INCIDENT" in waited.structuredContent["observation"]
