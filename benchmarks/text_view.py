"""Turns in doctrine's incidents, and tokens in briefings, for docs/results/kit.md.

python -m benchmarks.text_view [--seeds 50] [--tokenizers NAME ...]

Counting tokens needs `tokenizers` 1.0 or later.
A name is a Hugging Face model, or a tokenizer.json.
"""

import argparse
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import gymnasium as gym
import numpy as np

import backburn  # noqa: F401
from backburn.wildfire.text.commander import check_in_minutes
from backburn.wildfire.text.wording import tokens
from tests.wildfire.text.crowded import crowded_briefings


def games(preset: str, policy_name: str, seeds: int) -> tuple[list[int], int, list[str]]:
    """The turns of each, how many waits were cut short by foresight, and all the briefings."""
    env: Any = gym.make(f"backburn/Wildfire-{preset}-v0", actions="text").unwrapped
    policy, turns, foreseen, briefings = env.make_policy(policy_name), [], 0, []
    for seed in range(seeds):
        briefing, info = env.reset(seed=seed)
        policy.reset(seed)
        turns.append(0)
        ended = False
        while not ended:
            action, usual = policy(briefing, info), check_in_minutes(info["minute"])
            foreseen += json.loads(action)[-1]["arguments"].get("minutes", usual) != usual
            briefing, _, terminated, truncated, info = env.step(action)
            briefings.append(briefing)
            turns[-1] += 1
            ended = terminated or truncated
    return turns, foreseen, briefings


def counter(name: str) -> Callable[[str], int]:
    from tokenizers import Tokenizer

    load = Tokenizer.from_file if Path(name).is_file() else Tokenizer.from_pretrained
    tokenizer = load(name).compile()
    return lambda text: len(tokenizer.encode(text).ids)


def row(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=50)
    parser.add_argument("--policy", default="doctrine")
    parser.add_argument("--presets", nargs="+", default=["Easy", "Medium", "Hard", "Large"])
    parser.add_argument("--tokenizers", nargs="*", default=[])
    options = parser.parse_args()
    texts = {}
    row("preset", "median turns", "10% to 90%", "fewest, most", "15 to 40", "waits foreseen")
    row(*["---"] * 6)
    for preset in options.presets:
        turns, foreseen, texts[preset] = games(preset, options.policy, options.seeds)
        low, median, high = np.percentile(turns, [10, 50, 90], method="nearest")
        within = np.mean([15 <= count <= 40 for count in turns])
        ends, share = f"{min(turns)}, {max(turns)}", f"{foreseen} of {sum(turns):,}"
        row(preset, median, f"{low} to {high}", ends, f"{within:.0%}", share)
    texts["crowded"] = list(crowded_briefings())
    env: Any = gym.make("backburn/Wildfire-v0", actions="text").unwrapped
    texts["instructions"] = [env.instructions]
    counters = {"our estimate": tokens} | {name: counter(name) for name in options.tokenizers}
    print()
    row("tokens: median, most", *texts)
    row(*["---"] * (1 + len(texts)))
    for name, count in counters.items():
        counts = [[count(text) for text in each] for each in texts.values()]
        row(name, *(f"{np.median(each):,.0f}, {max(each):,}" for each in counts))


if __name__ == "__main__":
    main()
