"""A batch must give what the same policy gives one episode at a time."""

import gymnasium as gym
import pytest

from backburn.kit.evaluate import evaluate, evaluation
from backburn.wildfire import env as wildfire

pytestmark = pytest.mark.slow

EASY, HARD = "backburn/Wildfire-Easy-v0", "backburn/Wildfire-Hard-v1"


@pytest.fixture
def batches(monkeypatch):
    """The size of each batch that an evaluation plays in."""
    sizes, play = [], evaluation.in_batches

    def noted(match, envs, seeds):
        sizes.append(envs.num_envs)
        return play(match, envs, seeds)

    monkeypatch.setattr(evaluation, "in_batches", noted)
    return sizes


@pytest.mark.parametrize(
    ("name", "policy", "options"),
    [
        (EASY, "idle", {}),
        (EASY, "doctrine", {"max_steps": 40}),
        (EASY, "blind", {"arguments": {"reward": "score", "wait_minutes": 5}}),
        (EASY, "learned", {}),
        (HARD, "doctrine", {"arguments": {"task": {"wind_forecast": False}}}),
        (HARD, "blind", {}),
        (HARD, "learned", {}),
    ],
)
def test_a_batch_changes_no_result(name, policy, options, batches, monkeypatch):
    monkeypatch.setattr(wildfire, "_BATCH_BYTES", 0)  # so it has one member for each thread
    together = evaluate(name, policy, episodes=7, workers=3, **options)
    monkeypatch.setattr(wildfire, "_UNSEEDED", ())
    alone = evaluate(name, policy, episodes=7, workers=1, **options)
    assert batches == [3]
    assert together == alone


@pytest.mark.parametrize(
    ("env", "policy", "arguments"),
    [
        (EASY, "random", {}),
        (EASY, "doctrine", {"actions": "grid"}),
        (EASY, "doctrine", {"max_episode_steps": 9}),
        (EASY, "idle", {"actions": "text"}),
        (lambda: gym.make(EASY), "doctrine", {}),
    ],
)
def test_what_a_batch_might_play_otherwise_is_played_alone(env, policy, arguments, batches):
    result = evaluate(env, policy, episodes=2, workers=1, arguments=arguments)
    assert (len(result["per_episode"]), batches) == (2, [])
