import json
import runpy
from pathlib import Path

import pytest
from typer.testing import CliRunner

from backburn.cli.main import app
from backburn.kit.core.seeds import EVALUATION_BASE
from backburn.kit.errors import InputError
from tests.wildfire.text.crowded import preset

EASY = "backburn/Wildfire-Easy-v0"


def export(out, *options, env=EASY):
    usual = ["--policy", "doctrine", "--episodes", "2", "--workers", "1", "--out", str(out)]
    arguments = ["transcripts", env, *usual, "--arg", "minutes=40", "--json", *options]
    result = CliRunner().invoke(app, arguments, catch_exceptions=False)
    return json.loads(result.stdout), [json.loads(line) for line in out.read_text().splitlines()]


def test_a_transcript_replays_word_for_word_to_its_score(tmp_path):
    summary, games = export(tmp_path / "new" / "games.jsonl", "--seed", "5")
    assert [game["metadata"]["seed"] for game in games] == [5, 6]
    assert summary["turns"] == sum(game["metadata"]["turns"] for game in games)
    for game in games:
        env = preset("Easy", **game["metadata"]["arguments"])
        briefing, _ = env.reset(seed=game["metadata"]["seed"])
        system, *messages = game["messages"]
        assert system == {"role": "system", "content": env.instructions}
        assert [tool["function"] for tool in game["tools"]] == env.tools
        for message in messages:
            if message["role"] == "user":
                assert message["content"] == briefing
            elif message["role"] == "assistant":
                briefing, _, terminated, truncated, info = env.step(json.dumps(message))
                ids = [each["id"] for each in message["tool_calls"]]
                replies = dict(zip(ids, info["replies"], strict=True))
            else:
                assert message["content"] == replies.pop(message["tool_call_id"])
        assert messages[-1]["role"] == "assistant" and (terminated or truncated)
        assert env.score().score == game["metadata"]["score"]


def test_openais_own_types_accept_it(tmp_path):
    chat = pytest.importorskip("openai.types.chat")
    (game,) = export(tmp_path / "games.jsonl", "--episodes", "1")[1]
    for message in game["messages"]:
        if message["role"] == "assistant":
            assert chat.ChatCompletionMessage.model_validate(message).tool_calls
    assert all(chat.ChatCompletionFunctionTool.model_validate(tool) for tool in game["tools"])


@pytest.mark.slow
def test_workers_write_the_same_file(tmp_path):
    assert export(tmp_path / "a")[1] == export(tmp_path / "b", "--workers", "2")[1]


def test_words_that_are_no_call_are_kept_as_words(tmp_path):
    (tmp_path / "mute.py").write_text("def act(briefing):\n    return 'Hmm.'\n")
    game = export(tmp_path / "games.jsonl", "--policy", f"{tmp_path}/mute.py:act")[1][0]
    assert game["messages"][2] == {"role": "assistant", "content": "Hmm."}


@pytest.mark.parametrize(
    ("env", "options", "message"),
    [
        (EASY, ["--seed", str(EVALUATION_BASE - 1)], "kept for evaluation"),
        (EASY, ["--seed", "-1"], "seed: give"),
        (EASY, ["--episodes", "0"], "episodes: give"),
        (EASY, ["--policy", "doctrin"], "did you mean 'doctrine'"),
        (EASY, ["--arg", "actions=grid"], "text view"),
        (EASY, ["--out", "."], "folder"),
        ("CartPole-v1", [], "no text view"),
    ],
)
def test_bad_input_is_explained_and_leaves_no_file(tmp_path, env, options, message):
    with pytest.raises(InputError, match=message):
        export(tmp_path / "games.jsonl", *options, env=env)
    assert not list(tmp_path.iterdir())


def test_a_grpo_group_meets_one_fire_and_ranks_its_games():
    example = runpy.run_path(Path(__file__).parents[3] / "examples/grpo_groups.py")
    env = preset("Easy", minutes=60)
    games = example["group"](env, example["guesser"](0), seed=1, size=4)
    assert len({game["messages"][1]["content"] for game in games}) == 1
    advantages = [game["advantage"] for game in sorted(games, key=lambda game: game["score"])]
    assert advantages == sorted(advantages) and advantages[0] < 0 < advantages[-1]
    assert sum(advantages) == pytest.approx(0, abs=1e-6)
    alike = example["group"](env, lambda chat: "send dozer to attack left; wait 30", 1, size=2)
    assert [game["advantage"] for game in alike] == [0, 0]


def test_a_policy_that_draws_from_the_global_generator_repeats(tmp_path):
    (tmp_path / "dice.py").write_text(
        "import random\ndef act(briefing):\n    return f'wait({random.randint(20, 90)})'\n"
    )
    for name in ("a", "b"):
        export(tmp_path / name, "--policy", f"{tmp_path / 'dice.py'}:act")
    assert (tmp_path / "a").read_text() == (tmp_path / "b").read_text()
