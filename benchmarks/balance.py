"""What doctrine loses on each preset without each class of resource.

python -m benchmarks.balance [--seeds 200] [--presets Easy Medium Hard Large]
"""

import argparse
from collections import Counter
from typing import Any

import gymnasium as gym

import backburn  # noqa: F401
from backburn.wildfire.task.score import overall_score


def play(preset: str, seeds: int, **arguments: Any) -> str:
    """The share of successes and the score, as a table's cell."""
    name = f"backburn/Wildfire-{preset}-v0"
    env: Any = gym.make(name, observation="features", **arguments).unwrapped
    policy, scores, successes = env.make_policy("doctrine"), [], 0
    for seed in range(seeds):
        observation, info = env.reset(seed=seed)
        policy.reset(seed)
        ended = False
        while not ended:
            observation, _, terminated, truncated, info = env.step(policy(observation, info))
            ended = terminated or truncated
        successes += info["is_success"]
        scores.append(env.score())
    return f"{overall_score(scores):.2f}, {successes / seeds:.0%}"


def fleet_of(preset: str) -> Counter[str]:
    env: Any = gym.make(f"backburn/Wildfire-{preset}-v0").unwrapped
    return Counter(env.unit_names)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=200)
    parser.add_argument("--presets", nargs="+", default=["Easy", "Medium", "Hard", "Large"])
    options = parser.parse_args()
    presets, seeds = options.presets, options.seeds

    def row(*cells: str) -> None:
        print(f"| {' | '.join(cells)} |", flush=True)

    row("score, share contained", *presets)
    row(*["---"] * (1 + len(presets)))
    row("the whole fleet", *(play(preset, seeds) for preset in presets))
    for kind in fleet_of(presets[0]):
        fleets = {preset: {**fleet_of(preset), kind: 0} for preset in presets}
        cells = (play(preset, seeds, fleet=fleets[preset]) for preset in presets)
        row(f"no {kind}", *cells)


if __name__ == "__main__":
    main()
