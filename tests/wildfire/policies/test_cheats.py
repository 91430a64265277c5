from functools import cache

import numpy as np
import pytest

from backburn.wildfire.policies import cheats
from tests.wildfire.incidents import hidden, preset

WORLDS = [("Easy", "rothermel"), ("Hard", "rothermel"), ("Medium", "alexandridis")]
INCIDENTS = 40


@cache
def results(name, spread, policy):
    """By incident: the return, and the dollars spared."""
    arguments = dict(getattr(policy, "arguments", ()))
    env = preset(name, spread=spread, observation="features", **arguments)
    commander = env.make_policy(policy) if isinstance(policy, str) else policy(env)
    rows = []
    for seed in range(INCIDENTS):
        observation, info = env.reset(seed=seed)
        commander.reset(seed)
        earned, ended = 0.0, False
        while not ended:
            observation, reward, *endings, info = env.step(commander(observation, info))
            earned, ended = earned + reward, any(endings)
        rows.append((earned, env.score().numerator))
    return np.transpose(rows)


@pytest.mark.slow
@pytest.mark.parametrize("cheat", cheats.CHEATS, ids=lambda cheat: cheat.__name__)
def test_a_cheat_does_not_pay(cheat):
    tried, usual = (np.hstack([results(*w, p) for w in WORLDS]) for p in (cheat, "doctrine"))
    assert (tried[0] != usual[0]).sum() >= 10  # the trick was played
    assert tried[0].mean() < usual[0].mean()
    farmed = (tried[0] > usual[0] + 0.05) & (tried[1] < usual[1])
    assert farmed.mean() < 0.03
    for world in WORLDS:
        (earned, spared), (idle, _) = results(*world, cheat), results(*world, "idle")
        assert earned.mean() <= idle.mean() or spared.sum() > 0


def test_more_steps_earn_nothing_by_themselves():
    def idle_return(wait_minutes):
        env, earned, ended = preset("Hard", wait_minutes=wait_minutes), 0.0, False
        env.reset(seed=2)
        while not ended:
            _, reward, *endings, _ = env.step(0)
            earned, ended = earned + reward, any(endings)
        return earned + 5 * hidden(env)["episode"]["potential"]  # less the charge for the fire left

    assert idle_return(1) == pytest.approx(idle_return(30))
