import json
import os
import subprocess
import sys

import pytest

EPISODES = """
import json, sys, gymnasium as gym, backburn
results = []
for version, arguments, name in json.loads(sys.argv[1]):
    env = gym.make(f"backburn/Wildfire-Hard-{version}", **arguments).unwrapped
    policy, (observation, info), over = env.make_policy(name), env.reset(seed=4), False
    policy.reset(0)
    called, paid = set(), 0.0
    sys.setprofile(lambda frame, *_: called.add(frame.f_code.co_name))
    while not over:
        observation, reward, *ends, info = env.step(policy(observation, info))
        if info["minute"]:  # in v1, orders take no time
            sys.setprofile(None)
        over, paid = any(ends), paid + reward
    results.append([info["minute"], paid, env.score().score, "burn_until" in called])
print(json.dumps(results))
"""
GAMES = [
    ("v0", {}, "doctrine"),
    ("v0", {"actions": "grid", "spread": "alexandridis", "minutes": 60}, "random"),
    ("v0", {"observation": "features", "minutes": 20}, "learned"),
    ("v1", {"minutes": 30, "task": {"size": 30, "outlook_minutes": 40}}, "doctrine"),
]


def played(disable_jit):
    done = subprocess.run(
        [sys.executable, "-c", EPISODES, json.dumps(GAMES)],
        env=os.environ | {"NUMBA_DISABLE_JIT": disable_jit},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr[-2000:]
    return json.loads(done.stdout)


@pytest.mark.slow
def test_a_whole_episode_runs_as_plain_python_which_a_debugger_can_see():
    for plain, compiled in zip(played("1"), played("0"), strict=True):
        assert plain[:3] == pytest.approx(compiled[:3], rel=1e-4, abs=1e-6)
        assert plain[3] and not compiled[3]
