"""The returns in docs/results/kit.md: every built-in policy of each shape, and PPO's.

python -m benchmarks.shapes [--only Pricing ABTest] [--seed 0]
python -m benchmarks.shapes --picture docs/images/shapes.png
"""

import argparse
import tempfile
import time
from pathlib import Path

import gymnasium as gym
from PIL import Image

import backburn  # noqa: F401
from backburn.kit.core.statistics import paired_interval
from backburn.kit.evaluate import evaluate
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


def draw(path: Path) -> None:
    """The last frame of one episode of each shape, under its good policy."""
    sheet = Image.new("RGB", (3 * 480, 2 * 320), "white")
    for index, shape in enumerate(SHAPES):
        env = gym.make(f"backburn/{shape}-v0", render_mode="rgb_array")
        policy = env.get_wrapper_attr("make_policy")("good")
        policy.reset(1)
        (observation, info), ending = env.reset(seed=1), [False]
        while not any(ending):
            observation, _, *ending, info = env.step(policy(observation, info))
        sheet.paste(Image.fromarray(env.render()), (480 * (index % 3), 320 * (index // 3)))
    sheet.quantize(64, Image.Quantize.FASTOCTREE).save(path, optimize=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=SHAPES, default=SHAPES)
    parser.add_argument("--seed", type=int, default=0, help="of the training")
    parser.add_argument("--picture", type=Path, help="draw the frames here, and measure nothing")
    options = parser.parse_args()
    if options.picture:
        draw(options.picture)
        return
    with tempfile.TemporaryDirectory() as folder:
        for shape in options.only:
            measure(shape, options.seed, Path(folder))


if __name__ == "__main__":
    main()
