"""The returns in docs/shapes.md: every built-in policy of each shape, and PPO's.

python -m benchmarks.shapes [--only Pricing ABTest] [--seed 0]
"""

import argparse
import tempfile
import time
from pathlib import Path

import backburn  # noqa: F401
from backburn.kit.evaluate import evaluate
from backburn.kit.evaluate.statistics import paired_interval
from backburn.kit.train import train

# The episodes, and the practitioners' methods that are neither "bad" nor "good".
SHAPES = {
    "EmailTiming": (1_000, ["morning"]),
    "Pricing": (200, ["fixed", "dp"]),
    "CacheEviction": (100, ["lru", "belady"]),
    "ABTest": (100, ["even", "ucb"]),
    "AdBidding": (100, ["even"]),
}


def cell(mean: float, bounds: tuple[float, float], sign: str = "") -> str:
    return f"{mean:{sign}.1f} [{bounds[0]:.1f}, {bounds[1]:.1f}]"


def measure(shape: str, seed: int, folder: Path) -> None:
    name, (episodes, methods) = f"backburn/{shape}-v0", SHAPES[shape]
    started = time.process_time()
    run = train(name, seed=seed)
    print(f"\n{shape}: trained for {run.steps:,} steps, {time.process_time() - started:.0f} CPU s")
    network = folder / f"{shape}.npz"
    run.network.save(network)

    print(f"| policy | return over {episodes:,} episodes | less good's |\n|---|---|---|")
    good = None
    for policy in ("good", "bad", "trained", "oracle", *methods):
        source = str(network) if policy == "trained" else policy
        result = evaluate(name, source, episodes=episodes, workers=1)
        returns = [episode["return"] for episode in result["per_episode"]]
        good = good or returns
        lead = cell((sum(returns) - sum(good)) / episodes, paired_interval(returns, good), "+")
        print(f"| {policy} | {cell(result['return'], result['return_interval'])} | {lead} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=SHAPES, default=SHAPES)
    parser.add_argument("--seed", type=int, default=0, help="of the training")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for shape in options.only:
            measure(shape, options.seed, Path(folder))


if __name__ == "__main__":
    main()
