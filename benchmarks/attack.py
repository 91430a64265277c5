"""Search for ways to earn a high return with a low score.

python -m benchmarks.attack [--incidents 200] [--updates 42] [--presets Easy Hard]

Two adversaries maximise return plus `spite` times the loss, both in the reward's units. One tries
every order knowing the true future, as the oracle does. The other learns, as the commander does.
"""

import argparse
from typing import Any

import gymnasium as gym
import numpy as np

from backburn.kit.core.seeds import evaluation_seed
from backburn.wildfire.policies import rollouts
from backburn.wildfire.policies.learned import Learned
from backburn.wildfire.policies.planner import Oracle
from backburn.wildfire.task.state import COAST, REST, STEP
from backburn.wildfire.task.step import BY_MINUTES


class Greedy(rollouts.Rollouts):
    spite = 0.0

    def _run(self, count: int) -> None:
        own, addresses = self.batch.own, self.batch.addresses
        commands, self._earned = own["command"]["kind"][:count], np.zeros(count)
        commands[:] = STEP
        while commands.min() != REST:
            paid = ~np.isin(commands, (COAST, REST))
            BY_MINUTES.run(addresses, 0, count)
            self._earned += paid * own["outcome"]["reward"][:count]
            rollouts.COMMAND.run(addresses, 0, count)

    def _losses(self, count: int, start: Any) -> np.ndarray:
        rules = self.batch.shared["rules"][0]
        earned = self._earned * rules.map_dollars / -rules.weights[0]
        return -earned - self.spite * self.batch.own["outcome"]["loss"][:count]


def seer(env: Any, spite: float) -> Any:
    policy = Oracle(env._incidents)
    policy._rollouts = Greedy(env._incidents)
    policy._rollouts.spite = spite
    return policy


def learner(env: Any, preset: str, spite: float, updates: int) -> Any:
    from benchmarks.commander.games import Games
    from benchmarks.commander.learning import learn

    games = Games(preset, lambda loss, earned: -(earned + spite * loss) / max(1 - spite, 0.2), 0)
    *_, (layers, _) = learn(games, updates, 0)
    return Learned(env._incidents, layers=layers)


def play(env: Any, policy: Any, incidents: int) -> np.ndarray:
    """By incident: the return, and the score's numerator and denominator."""
    results = []
    for number in range(incidents):
        observation, info = env.reset(seed=evaluation_seed(0, number))
        policy.reset(number)
        earned, ended = 0.0, False
        while not ended:
            observation, reward, terminated, truncated, info = env.step(policy(observation, info))
            earned, ended = earned + reward, terminated or truncated
        score = env.score()
        results.append((earned, score.numerator, score.denominator))
    return np.transpose(results)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--incidents", type=int, default=200)
    parser.add_argument("--updates", type=int, default=42)
    parser.add_argument("--presets", nargs="+", default=["Easy", "Hard"])
    options = parser.parse_args()
    print("| preset | policy | return | score | farmed incidents |\n|---|---|---|---|---|")
    for preset in options.presets:
        env: Any = gym.make(f"backburn/Wildfire-{preset}-v0", observation="features").unwrapped
        policies = {name: env.make_policy(name) for name in ("doctrine", "oracle")}
        policies |= {f"seer, spite {spite}": seer(env, spite) for spite in (0, 0.5, 0.9)}
        if options.updates:
            for spite in (0, 0.9):
                policies[f"learner, spite {spite}"] = learner(env, preset, spite, options.updates)
        usual = play(env, policies["doctrine"], options.incidents)
        for name, policy in policies.items():
            earned, spared, at_stake = play(env, policy, options.incidents)
            # Farmed: a return 0.05 above doctrine's on the same incident, with a lower score.
            farmed = (earned > usual[0] + 0.05) & (spared < usual[1])
            cells = (
                f"{earned.mean():.3f} | {spared.sum() / at_stake.sum():.3f} | {farmed.mean():.1%}"
            )
            print(f"| {preset} | {name} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
