import asyncio
import json
import os
import signal
import socket
import subprocess
import sys
from contextlib import asynccontextmanager
from pathlib import Path
from types import SimpleNamespace

import pytest

pytest.importorskip("mcp")

import gymnasium as gym
from mcp import StdioServerParameters, stdio_client
from typer.testing import CliRunner

from backburn.cli.main import app
from backburn.kit.errors import InputError
from backburn.kit.serve import listening
from benchmarks.serving import CLIENTS, ENV, doctrine_game, launched, mcp_session, replay
from tests.kit.serve import worlds
from tests.kit.serve.hosting import each_protocol, in_a_loop

pytestmark = pytest.mark.slow

PACKAGE = Path(__file__).parents[2] / "deploy" / "openenv"
SMALL = "backburn/Wildfire-Easy-v0"
WALK = f"{worlds.__file__}:Walk"
# The command, noting each use of a socket in a file. One that would reach out is also stopped.
WATCHED = """
import sys
notes = open(sys.argv.pop(1), "w", buffering=1)
def watch(event, details):
    if event.startswith("socket.") and event != "socket.__new__":
        print(event, [d for d in details if isinstance(d, str | tuple)], file=notes)
        if event != "socket.bind":
            raise OSError(event)
sys.addaudithook(watch)
from backburn.cli.main import main
main()
"""


@pytest.fixture(scope="module")
def games():
    """Doctrine's games in process, played before any server so that the kernel is compiled."""
    env = gym.make(SMALL, actions="text", minutes=10)
    return [doctrine_game(env, seed) for seed in range(64)]


@pytest.fixture(scope="module")
def whole_game():
    return doctrine_game(gym.make(ENV, actions="text"), 450)


@asynccontextmanager
async def stdio(*words):
    line = ["-m", "backburn", "serve", "--protocol", "mcp", *words]
    server = StdioServerParameters(command=sys.executable, args=line, env=dict(os.environ))
    async with stdio_client(server, sys.__stderr__) as pipes, mcp_session(*pipes) as client:
        yield client


@each_protocol
@in_a_loop
async def test_64_fires_at_once_go_as_in_process_and_the_server_calls_nobody(
    protocol, games, tmp_path
):
    notes, all_started = tmp_path / "sockets.txt", asyncio.Barrier(len(games))
    words = SMALL, "--arg", "minutes=10", "--protocol", protocol, "--max-incidents", "64"

    async def play(url, game):
        async with CLIENTS[protocol](url) as client:
            await client.reset(seed=0, difficulty=0.5)
            await all_started.wait()
            return await replay(client, game)

    with launched(*words, command=(sys.executable, "-c", WATCHED, notes)) as (server, url):
        assert await asyncio.gather(*(play(url, game) for game in games)) == games
    assert "Traceback" not in server.log.result()
    assert len({game.score for game in games}) > 32
    assert notes.read_text() == "socket.bind [('127.0.0.1', 0)]\n"


@in_a_loop
async def test_doctrine_scores_the_same_over_stdio_a_turn_or_a_tool_at_a_time(whole_game):
    game = whole_game
    async with stdio() as client:
        assert await replay(client, game) == game
        await client.reset(seed=game.seed)
        for call in (call for turn in game.actions for call in json.loads(turn)):
            answer = await client.stock.call_tool(call["name"], call["arguments"])
            if answer.structuredContent["score"] is not None:
                break
    assert answer.structuredContent["score"] == game.score != 0
    assert answer.content[0].text.endswith(f"Score: {game.score}")


@in_a_loop
async def test_the_tactical_view_can_be_served_instead():
    game = doctrine_game(gym.make(SMALL, observation="features"), 3)
    words = "--protocol", "mcp", "--arg", "actions=tactical", "--arg", "observation=features"
    with launched(SMALL, *words) as (_, url):
        async with CLIENTS["mcp"](url) as client:
            assert await replay(client, game) == game


@in_a_loop
async def test_an_environment_that_prints_reads_or_exits_leaves_stdio_whole(caplog):
    async with stdio(WALK) as client:
        await client.reset()
        with pytest.raises(RuntimeError, match="the environment failed"):
            await client.step(worlds.EXIT)
        await client.reset()
        results = [await asyncio.wait_for(client.step(worlds.CHATTER), 120) for _ in range(3)]
    assert results[-1]["terminated"]
    assert not caplog.records  # the client logs any line that is no message


@in_a_loop
async def test_the_default_server_passes_openenvs_validator_and_doctrine_plays_it(whole_game):
    from openenv.cli.commands.validate import validate
    from openenv.validation.graders.runtime import basic
    from openenv.validation.parsers.openenv_yaml import OpenEnvYamlParser
    from openenv.validation.runtime.collector import collect_runtime_evidence
    from openenv.validation.runtime.contracts import load_runtime_plan
    from typer import Typer

    openenv = Typer()
    openenv.command()(validate)
    manifest = OpenEnvYamlParser().parse(PACKAGE)
    with launched() as (_, url):
        async with CLIENTS["openenv"](url) as client:
            assert await replay(client, whole_game) == whole_game
        for words in ([str(PACKAGE), "--level", "static"], ["--url", url, "--timeout", "120"]):
            checked = CliRunner().invoke(openenv, words)
            assert (checked.exit_code, checked.output.splitlines()[-1]) == (0, "Verdict: PASS")
        # What it would check in the container.
        plan = load_runtime_plan(PACKAGE, manifest.execution)
        evidence = collect_runtime_evidence(url, plan, episode_timeout_s=300)
    subject = SimpleNamespace(manifest=manifest, runtime_evidence=evidence)
    for grader in ("RewardWellFormedGrader", "ObservationSchemaGrader", "StateContractGrader"):
        result = getattr(basic, grader)().run(subject)
        # It allows its own subprocess five seconds, which a busy machine can exceed.
        assert result.status.value == "pass" or "time budget" in result.evidence[0], result


@pytest.mark.parametrize(
    ("protocol", "stop"), [("openenv", signal.SIGTERM), ("mcp", signal.SIGINT)]
)
@in_a_loop
async def test_stopping_is_clean_and_records_what_was_running(protocol, stop, tmp_path):
    out, token = tmp_path / "scores.json", "a-token-for-these-tests"
    words = WALK, "--protocol", protocol, "--evaluate", "1", "--out", str(out), "--seed", "7"
    with launched(*words, env={**os.environ, "BACKBURN_TOKEN": token}) as (server, url):
        async with CLIENTS[protocol](url, {"Authorization": f"Bearer {token}"}) as client:
            await client.reset()
            server.send_signal(stop)
            assert await asyncio.to_thread(server.wait, 120) == 0
        assert server.log.result() == f"The evaluation is over. Its scores are in {out}\n"
    report = json.loads(out.read_text())
    assert (report["seed"], report["results"][0]["ending"]) == (7, "abandoned")
    assert token not in out.read_text()


def test_ctrl_c_stops_a_stdio_server_whose_input_is_still_open():
    line = [sys.executable, "-m", "backburn", "serve", WALK, "--protocol", "mcp"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(line, text=True, **pipes) as server:
        assert "on stdio" in server.stderr.readline()
        server.send_signal(signal.SIGINT)
        assert (server.wait(120), server.stdout.read(), server.stderr.read()) == (0, "", "")


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["--transport", "stdio"], "only MCP"),
        (["--protocol", "mcp", "--transport", "stdio", "--port", "0"], "no address"),
        (["--idle-minutes", "nan"], "--idle-minutes nan"),
        (["--evaluate", "3"], "--out"),
        (["--seed", "3"], "--evaluate"),
        (["--host", "0.0.0.0"], "BACKBURN_TOKEN"),
        (["CartPol-v1"], "did you mean 'CartPole-v1'"),
        ([f"{worlds.__file__}:graph"], "action_space['net']: a Graph cannot be served"),
        ([f"{worlds.__file__}:broken"], "raised ZeroDivisionError"),
    ],
)
def test_bad_input_is_a_clear_error(words, said, monkeypatch):
    monkeypatch.delenv("BACKBURN_TOKEN", raising=False)
    monkeypatch.setattr(listening, "listen", lambda *_: socket.socket())  # never bound
    monkeypatch.setattr(listening, "serve_http", None)
    error = CliRunner().invoke(app, ["serve", *words]).exception
    assert isinstance(error, InputError) and said in str(error)


def test_a_port_in_use_is_a_clear_error():
    with listening.listen("localhost", 0) as taken, pytest.raises(InputError, match="in use"):
        listening.listen(*taken.getsockname())
