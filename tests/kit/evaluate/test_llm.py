import itertools
import json
import socket
import threading
import traceback

import pytest

from backburn.kit.errors import InputError
from backburn.kit.evaluate import LanguageModel, RunError, evaluate
from tests.kit.evaluate.endpoint import calling, endpoint
from tests.kit.evaluate.worlds import Doors, Orchard

pytest.importorskip("openai")

KEY = "sk-test/0123456789"


@pytest.fixture(autouse=True)
def key(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr("backburn.kit.evaluate.llm.endpoint._FIRST_PAUSE", 0)


def door(request):
    return {"door": int(request["messages"][-1]["content"].split()[-1])}


def able(request):
    return calling("open", door(request), content="On it.")


def play(url, out=None, *, episodes=2, workers=1, turns=3, name="m", **model):
    policy = LanguageModel(url, name, **model)
    options = {"episodes": episodes, "workers": workers, "arguments": {"turns": turns}}
    return evaluate(Doors, policy, out=out, **options)


def test_an_able_model_scores_in_full_and_is_written_down(tmp_path):
    with endpoint(able) as server:
        result = play(server.url, tmp_path, request={"temperature": 0})
    assert result["score"] == 3
    counts = {"turns": 6, "prompt_tokens": 600, "completion_tokens": 42, "refused": 0}
    assert counts.items() <= result["llm"].items()
    assert result["actions"]["counts"] == {"open": [2, 2, 2]}
    first = server.requests[0]
    assert (first["key"], first["temperature"]) == (f"Bearer {KEY}", 0)
    assert first["tools"] == [{"type": "function", "function": Doors.tools[0]}]

    saved = json.loads((tmp_path / "transcripts" / "1.json").read_text())
    roles = [message["role"] for message in saved["messages"]]
    assert roles == ["system", "user", *["assistant", "tool", "user"] * 3]
    assert saved["words"] == ["On it."] * 3
    env = Doors()
    env.reset(seed=saved["seed"])
    assert [env.step(action)[1] for action in saved["actions"]] == [1, 1, 1]


def test_whatever_a_model_writes_the_game_goes_on():
    def without_ids(request):
        message = calling("open", {"door": -1}, {})
        message["tool_calls"][1]["function"]["arguments"] = door(request)
        return {**message, "tool_calls": [{**call, "id": ""} for call in message["tool_calls"]]}

    manners = iter(
        [
            lambda r: {"content": json.dumps([{"name": "open", "arguments": door(r)}])},
            lambda r: calling("open", '{"door": '),
            lambda r: {"content": None},
            lambda r: {"content": [{"type": "text", "text": "Hm \ud83d"}]},
            without_ids,
            able,
        ]
    )
    with endpoint(lambda request: next(manners)(request)) as server:
        result = play(server.url, episodes=1, turns=6)
    assert (result["score"], result["llm"]["refused"], result["llm"]["empty_replies"]) == (3, 3, 1)


def test_episodes_are_played_at_once():
    all_three = threading.Barrier(3, timeout=60)
    with endpoint(lambda request: (all_three.wait(), able(request))[1]) as server:
        assert play(server.url, episodes=3, workers=3, retries=0)["score"] == 3


def test_the_context_stops_growing_and_shrinks_to_fit():
    def small(request):
        is_long = len(request["messages"]) > 5
        return (400, "the request exceeds the available context size") if is_long else able(request)

    with endpoint(able) as server:
        play(server.url, episodes=1, turns=6, history=2)
    assert [len(request["messages"]) for request in server.requests] == [2, 5, 8, 8, 8, 8]
    with endpoint(small) as server:
        assert play(server.url, episodes=1, turns=6)["score"] == 6


def test_passing_failures_are_tried_again():
    statuses = itertools.cycle([429, 503, None])
    with endpoint(lambda r: (status, "busy") if (status := next(statuses)) else able(r)) as server:
        assert play(server.url, episodes=1)["score"] == 3


def test_a_run_resumes_within_an_episode_and_pays_for_no_turn_twice(tmp_path):
    count = itertools.count()
    with endpoint(lambda r: able(r) if next(count) < 4 else (500, "down")) as server:
        with pytest.raises(RunError, match=r"answered 500: down.*run it again to resume"):
            play(server.url, tmp_path, episodes=3, retries=1)
        assert len(server.requests) == 4 + 2
    assert not (tmp_path / "result.json").exists()
    with endpoint(able) as server:
        resumed = play(server.url, tmp_path, episodes=3)
        assert len(server.requests) == 9 - 4
        assert resumed["per_episode"] == play(server.url, episodes=3)["per_episode"]


def test_another_models_or_worlds_transcript_is_not_resumed(tmp_path):
    with endpoint(able) as server:
        play(server.url, tmp_path)
        with pytest.raises(InputError, match=r'0\.json: cannot resume it: model: .* "m", not "n"'):
            play(server.url, tmp_path, name="n")
        file = tmp_path / "transcripts" / "0.json"
        file.write_text(file.read_text().replace("Opened", "Shut"))
        with pytest.raises(InputError, match="at turn 2, the environment now says other things"):
            play(server.url, tmp_path)


@pytest.mark.parametrize(
    "reply",
    [
        (401, f"bad key {KEY}, query-secret"),
        (400, "over the context length"),
        (200, f"<html>{KEY}"),
        (200, '{"choices": []}'),
        (200, '{"error": {"message": "overloaded"}}'),
    ],
)
def test_a_failed_endpoint_is_an_error_that_holds_no_key(reply):
    with endpoint(lambda _: reply) as server, pytest.raises(RunError, match=server.url) as raised:
        play(server.url + "?key=" + "-".join(["query", "secret"]))
    assert server.requests[0]["at"] == "/v1/chat/completions?key=query-secret"
    told = "".join(traceback.format_exception(raised.value))
    assert KEY not in told and "query-secret" not in told


def test_no_endpoint_is_an_error():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(RunError, match="did not answer"):
            play(f"http://127.0.0.1:{closed.getsockname()[1]}/v1", retries=0)


def test_a_key_that_is_echoed_is_not_saved(tmp_path):
    with endpoint(lambda _: {"content": f"Your key is {KEY}"}) as server:
        play(server.url, tmp_path)
    written = "".join(file.read_text() for file in tmp_path.rglob("*.*"))
    assert "Your key is <hidden>" in written and KEY not in written


def test_bad_settings_are_refused():
    with endpoint(able) as server:
        for attempt, message in (
            (lambda: LanguageModel("", "m"), "--base-url: give a URL"),
            (lambda: LanguageModel(server.url.replace("//", "//a:b@"), "m"), "leave the login"),
            (lambda: LanguageModel(server.url, "m", history=-1), "--history"),
            (lambda: LanguageModel(server.url, "m", request={"stream": True}), "--request stream"),
            (lambda: evaluate(Orchard, LanguageModel(server.url, "m")), "needs Text spaces"),
        ):
            with pytest.raises(InputError, match=message):
                attempt()
    assert not server.requests
