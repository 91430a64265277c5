"""Only loopback is ever bound or contacted: other names appear in headers and settings alone."""

import pytest

pytest.importorskip("openenv")

import httpx
from starlette.datastructures import Headers
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from backburn.kit.errors import InputError
from backburn.kit.serve.access import Access
from benchmarks.serving import CLIENTS
from tests.kit.serve.hosting import each_protocol, hosted, in_a_loop, places

pytestmark = pytest.mark.slow

TOKEN = "a-token-for-these-tests"


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "192.0.2.7", "127.0.0.1.example.test", "0"])
def test_another_address_needs_a_token_or_the_flag(host):
    with pytest.raises(InputError, match=r"BACKBURN_TOKEN.*--allow-anyone"):
        Access(host)
    assert TOKEN not in repr(Access(host, TOKEN))
    assert Access(host, allow_anyone=True).objection("/ws", Headers({"host": "box:80"})) is None


@pytest.mark.parametrize("token", ["", "short", "sixteen letters but spaces", "é" * 20])
def test_a_token_that_is_weak_or_cannot_be_sent_is_an_error(token):
    with pytest.raises(InputError, match="16 or more"):
        Access("127.0.0.1", token)


@pytest.mark.parametrize(
    ("host", "origin", "allowed"),
    [
        ("127.0.0.1:8000", None, True),
        ("LocalHost", None, True),
        ("[::1]:8000", None, True),
        ("localhost:8000", "http://localhost:8000", True),
        ("localhost:8000", "http://localhost:3000", False),
        ("localhost:8000", "null", False),
        ("localhost.example.test:8000", None, False),
        ("localhost:80@example.test", None, False),
        ("example.test:8000", "http://example.test:8000", False),
        ("", None, False),
    ],
)
def test_hosts_and_origins(host, origin, allowed):
    headers = Headers({"host": host} | ({"origin": origin} if origin else {}))
    assert (Access("localhost").objection("/mcp", headers) is None) == allowed
    if origin:  # the flag does not let web pages in
        assert (Access("0.0.0.0", None, True).objection("/mcp", headers) is None) == allowed


def test_the_flag_does_not_waive_a_token():
    assert Access("0.0.0.0", TOKEN, True).objection("/ws", Headers({"host": "box"}))[0] == 401


@each_protocol
def test_a_web_page_or_a_huge_body_is_turned_away(protocol):
    with hosted(protocol, places()) as url, httpx.Client(base_url=url, trust_env=False) as http:
        assert http.get("/health").json() == {"status": "healthy"}
        for headers in ({"Origin": "https://example.test"}, {"Host": "example.test"}):
            assert http.post("/mcp", json={}, headers=headers).status_code == 403
        assert http.post("/mcp", content=b" " * (2**20 + 1)).status_code == 413
        with pytest.raises(InvalidStatus, match="403"):
            connect(f"ws{url[4:]}/ws", origin="https://example.test", proxy=None)


@each_protocol
@in_a_loop
async def test_the_stock_client_gets_in_with_the_token_alone(protocol):
    with hosted(protocol, places(), TOKEN) as url, httpx.Client(trust_env=False) as http:
        assert http.get(f"{url}/health").status_code == 200
        for wrong in (b"Bearer", f"Bearer {TOKEN}x".encode(), TOKEN.encode(), b"Bearer \xff"):
            assert http.post(f"{url}/mcp", headers={"Authorization": wrong}).status_code == 401
        with pytest.raises(InvalidStatus, match="403"):
            connect(f"ws{url[4:]}/ws", proxy=None)
        async with CLIENTS[protocol](url, {"Authorization": f"Bearer {TOKEN}"}) as client:
            assert (await client.reset(seed=3))["info"]["seed"] == 3
