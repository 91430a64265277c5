"""Training's steps a second on Medium, beside stock MaskablePPO with the same settings."""

import argparse
import time

import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.env_util import make_vec_env

from backburn.kit.loading import env_factory
from backburn.kit.train import train
from backburn.kit.train.learner import architecture, hyperparameters
from backburn.kit.train.settings import Settings


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=500_000)
    steps = parser.parse_args().steps
    make = env_factory("backburn:backburn/Wildfire-Medium-v0", {"observation": "features"})
    train(make, steps=1)  # imports and compiles
    print("| threads | `backburn train` | stock `MaskablePPO` |\n|---|---|---|")
    for threads in (1, 2):
        ours = train(make, steps=steps, settings={"threads": threads})
        settings = Settings.of(ours.settings)
        torch.set_num_threads(threads)
        stock = MaskablePPO(
            "MlpPolicy",
            make_vec_env(make, settings.envs),
            batch_size=settings.batch,
            policy_kwargs=architecture(settings),
            **hyperparameters(settings),
        )
        began = time.monotonic()
        stock.learn(steps // 4)
        rate = stock.num_timesteps / (time.monotonic() - began)
        print(f"| {threads} | {ours.steps / ours.seconds:,.0f} | {rate:,.0f} |")


if __name__ == "__main__":
    main()
