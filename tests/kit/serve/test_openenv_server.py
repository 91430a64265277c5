import json
import socket
from contextlib import suppress
from pathlib import Path

import pytest

pytest.importorskip("openenv")

import httpx
import jsonschema
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from backburn.kit.serve.offline import offline_imports
from benchmarks.serving import openenv_client
from tests.kit.serve.hosting import hosted, in_a_loop, places, until
from tests.kit.serve.worlds import WALK, Desk, Walk

pytestmark = pytest.mark.slow


def raw(url):
    return connect(f"ws{url[4:]}/ws", proxy=None, open_timeout=120)


def ask(socket, message):
    socket.send(message)
    return json.loads(socket.recv(120))


@in_a_loop
async def test_tools_are_typed_actions_and_the_state_tells_of_them():
    calls = [{"name": "say", "arguments": {"word": word}} for word in ("a", "b")]
    with hosted("openenv", places(Desk)) as url:
        async with openenv_client(url) as client:
            await client.reset(episode_id="mine")
            assert (await client.step(calls))["info"]["replies"] == ["said a", "said b"]
            assert (await client.step(json.dumps(calls[:1])))["info"]["replies"] == ["said a"]
            state = await client.stock.state()
        schema = httpx.get(f"{url}/schema").json()["action"]
        assert httpx.get(f"{url}/metadata").json()["name"] == "world.py:make"
    assert state == {
        "episode_id": "mine",
        "step_count": 2,
        "instructions": Desk.instructions,
        "tools": list(Desk.tools),
    }
    checker = jsonschema.Draft202012Validator(schema)
    assert checker.is_valid({"action": calls})
    assert not checker.is_valid({"action": [{"name": "say", "arguments": {"word": 1}}]})


def test_a_client_that_knows_only_the_schema_gets_the_rules_and_may_send_a_bare_call():
    call = {"name": "say", "arguments": {"word": "a"}}
    with hosted("openenv", places(Desk)) as url, raw(url) as client:
        assert httpx.get(f"{url}/schema").json()["action"]["title"] != "Action"
        first = ask(client, json.dumps({"type": "reset", "data": {}}))["data"]["observation"]
        second = ask(client, json.dumps({"type": "step", "data": call}))["data"]["observation"]
    assert first["instructions"] == Desk.instructions and "instructions" not in second
    assert second["info"]["replies"] == ["said a"]


def test_the_deployment_has_the_structure_that_push_demands():
    with offline_imports():
        from openenv.cli._cli_utils import validate_env_structure

    advice = validate_env_structure(Path(__file__).parents[3] / "deploy" / "openenv")
    assert advice == ["Recommended directory missing: outputs/"]  # the server writes nothing


def test_plain_http_keeps_no_episode_and_there_is_no_web_page():
    sessions = places()
    with hosted("openenv", sessions) as url, httpx.Client(base_url=url, timeout=120) as http:
        assert http.post("/reset", json={"seed": 5}).json()["observation"]["info"]["seed"] == 5
        assert len(sessions) == 0
        refused = http.post("/step", json={"action": {"action": WALK}})
        assert (refused.status_code, "call reset" in refused.text) == (400, True)
        assert http.post("/reset", json={"seed": 2**40}).status_code == 400
        assert [http.get(page).status_code for page in ("/web", "/docs", "/redoc")] == [404] * 3


@in_a_loop
async def test_garbled_messages_and_a_dropped_socket_hurt_no_other_incident():
    sessions, twin = places(), Walk()
    twin.reset(seed=1)
    garbled = ["{", "[1]", '{"type": "fly"}', '{"type": "step"}', "[" * 100_000, b"\0"]
    with hosted("openenv", sessions) as url:
        async with openenv_client(url) as steady:
            await steady.reset(seed=1)
            for message in garbled:
                with raw(url) as other:
                    assert ask(other, message)["type"] == "error"
            with raw(url) as other, pytest.raises(ConnectionClosed):
                ask(other, " " * (2**20 + 1))
            with raw(url) as other:
                assert ask(other, '{"type": "reset"}')["type"] == "observation"
                other.socket.shutdown(socket.SHUT_RDWR)
            until(lambda: len(sessions) == 1)
            assert (await steady.step(WALK))["reward"] == twin.step(WALK)[1]


def test_a_connection_that_says_nothing_is_hung_up_on():
    with hosted("openenv", places(limit=1, idle_seconds=0.2)) as url:
        for _ in range(2):  # the second would be told that the server is full
            with raw(url) as silent, suppress(ConnectionClosed):
                pytest.fail(silent.recv(120))


def test_a_message_that_is_no_object_leaves_the_episode_running():
    twin = Walk()
    twin.reset(seed=1)
    with hosted("openenv", places()) as url, raw(url) as client:
        ask(client, '{"type": "reset", "data": {"seed": 1}}')
        for message in ("[1]", "null", b"\xff", '"step"'):
            assert ask(client, message)["type"] == "error"
        stepped = ask(client, json.dumps({"type": "step", "data": {"action": WALK}}))
    assert stepped["data"]["reward"] == twin.step(WALK)[1]


@pytest.mark.parametrize("path", ["/reset", "/step", "/mcp"])
def test_no_body_gives_500(path):
    bodies = (
        b'{"seed": NaN}',
        b'{"seed": 1e999}',
        b"\xff\xfe{",
        b'{"seed": "\xe9"}',
        b"null",
        b"[1]",
    )
    with hosted("openenv", places()) as url, httpx.Client(base_url=url, timeout=120) as http:
        for kind in ("application/json", "text/plain"):
            for body in bodies:
                assert (
                    http.post(path, content=body, headers={"Content-Type": kind}).status_code < 500
                )
