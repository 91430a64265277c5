import json

import pytest

pytest.importorskip("openenv")

import httpx

from backburn.kit.errors import InputError
from backburn.kit.serve import evaluation
from backburn.kit.serve.codec import Refusal
from backburn.kit.serve.evaluation import Evaluation
from backburn.kit.serve.sessions import Session
from benchmarks.serving import CLIENTS
from tests.kit.serve.hosting import each_protocol, hosted, in_a_loop, places, until
from tests.kit.serve.worlds import RAISE, WALK, Narrow, Walk

pytestmark = pytest.mark.slow


def evaluating(out, count, seed=None, make_env=Walk):
    sessions = places(make_env)
    sessions.evaluation = Evaluation(sessions.served, {}, count, out, seed)
    return sessions


def in_process(seed, steps):
    env = Walk()
    env.reset(seed=seed)
    return sum(env.step(WALK)[1] for _ in range(steps)), env.score()


@each_protocol
@in_a_loop
async def test_hidden_episodes_are_dealt_once_and_scored_on_the_server(protocol, tmp_path):
    out = tmp_path / "scores.json"
    sessions = evaluating(out, 2)
    with hosted(protocol, sessions) as url:
        assert httpx.post(f"{url}/reset", json={}).status_code == 404
        async with CLIENTS[protocol](url) as client:
            with pytest.raises(RuntimeError, match="give no seed"):
                await client.reset(seed=1)
            seen = [await client.reset()]
            with pytest.raises(RuntimeError, match="finish the running episode"):
                await client.reset()
            seen += [await client.step(WALK) for _ in range(3)]
            assert json.loads(out.read_text())["score"] is None
            seen += [await client.reset(), await client.step(WALK)]
            seen.append(
                await (client.stock.list_tools if protocol == "mcp" else client.stock.state)()
            )
        until(lambda: len(sessions) == 0)
        async with CLIENTS[protocol](url) as client:
            with pytest.raises(RuntimeError, match="no episode left"):
                await client.reset()

    report = json.loads(out.read_text())
    seed = 2**40 + report["seed"]
    assert not any(str(number)[:-2] in str(seen) for number in (seed, report["seed"]))
    assert "'seed'" not in str(seen)
    (total, whole), (_, left) = in_process(seed, 3), in_process(seed + 1, 1)
    rows = [(row["ending"], row["steps"], row["score"]) for row in report["results"]]
    assert rows == [("terminated", 3, whole.score), ("abandoned", 1, left.score)]
    assert report["results"][0]["return"] == total
    assert report["score"] == pytest.approx((whole.numerator + left.numerator) / (4 + 2))
    assert report["return"] is None  # leaving early could raise it


def test_a_finished_evaluation_has_every_figure(tmp_path):
    session = Session(evaluating(tmp_path / "scores.json", 3, seed=10))
    for _ in range(3):
        session.reset({})
        for _ in range(3):
            session.step(WALK)
    report = json.loads((tmp_path / "scores.json").read_text())
    totals = [in_process(2**40 + seed, 3)[0] for seed in (10, 11, 12)]
    assert report["return"] == pytest.approx(sum(totals) / 3)
    assert report["score_interval"][0] < report["score"] < report["score_interval"][1]
    assert (report["format"], report["version"]) == ("backburn-served-evaluation", 1)


def test_a_failed_episode_is_spent_and_leaves_no_overall_score(tmp_path):
    session = Session(evaluating(tmp_path / "scores.json", 1, make_env=Narrow))
    session.reset({})
    with pytest.raises(Refusal, match="failed"):
        session.step(RAISE)
    with pytest.raises(Refusal, match="no episode left"):
        session.reset({})
    report = json.loads((tmp_path / "scores.json").read_text())
    assert (report["score"], report["results"][0]["ending"]) == (None, "failed")


def test_each_evaluation_has_its_own_secret_and_none_is_overwritten(tmp_path):
    files = [tmp_path / "a.json", tmp_path / "b.json"]
    for out in files:
        evaluating(out, 1)
    assert len({json.loads(out.read_text())["seed"] for out in files}) == 2
    with pytest.raises(InputError, match="never overwritten"):
        evaluating(files[0], 1)


def play(session):
    session.reset({})
    for _ in range(3):
        session.step(WALK)


def test_a_failed_write_costs_no_episode_and_is_an_error_only_if_it_lasts(tmp_path, caplog):
    sessions = evaluating(out := tmp_path / "scores.json", 3)
    out.unlink(), out.mkdir()
    for _ in range(3):
        play(Session(sessions))
    with pytest.raises(InputError, match="cannot write it"):
        sessions.evaluation.finish()
    assert '"score_interval": [' in caplog.text
    out.rmdir()
    sessions.evaluation.finish()
    assert [row["ending"] for row in json.loads(out.read_text())["results"]] == ["terminated"] * 3


def test_what_is_written_for_an_episode_does_not_grow_with_those_before(tmp_path, monkeypatch):
    written = {}
    for count in (100, 800):
        sizes = written[count] = []
        monkeypatch.setattr(evaluation, "write_text", lambda _, text, s=sizes: s.append(len(text)))
        session = Session(evaluating(tmp_path / "scores.json", count))
        for _ in range(count):
            play(session)
    assert sum(written[800]) / 800 < 1.3 * sum(written[100]) / 100
