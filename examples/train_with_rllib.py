"""RLlib's PPO on the wildfire, with action masks: python train_with_rllib.py [ITERATIONS]

RLlib pins its own Gymnasium, so give it a virtual environment of its own.
"""

import os
import sys
import tempfile
from pathlib import Path
from unittest import mock

# Ray reads these as it is imported: report no usage, and serve only this machine.
os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"

import gymnasium as gym
import numpy as np
import ray
from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.core.rl_module.rl_module import RLModuleSpec
from ray.rllib.examples.rl_modules.classes.action_masking_rlm import ActionMaskingTorchRLModule
from ray.tune import register_env


def make_env(config=None):
    """RLlib's masking module looks for the mask in the observation."""
    env = gym.make("backburn:backburn/Wildfire-Easy-v0", observation="features")
    mask = gym.spaces.Box(0, 1, (env.action_space.n,), np.float32)
    return gym.wrappers.TransformObservation(
        env,
        lambda features: {
            "observations": features,
            "action_mask": env.unwrapped.action_masks().astype(np.float32),
        },
        gym.spaces.Dict(observations=env.observation_space, action_mask=mask),
    )


def train(iterations):
    register_env("wildfire", make_env)
    algorithm = (
        PPOConfig()
        .environment("wildfire")
        .env_runners(num_env_runners=0)
        .rl_module(rl_module_spec=RLModuleSpec(module_class=ActionMaskingTorchRLModule))
        .training(gamma=make_env().unwrapped.reward_spec.discount, lr=3e-4, num_epochs=4)
        .build_algo()
    )
    for _ in range(iterations):
        runners = algorithm.train()["env_runners"]
        steps, mean = runners["num_env_steps_sampled_lifetime"], runners["episode_return_mean"]
        print(f"{steps:,.0f} steps, return {mean:.3f}")
    algorithm.stop()


with tempfile.TemporaryDirectory() as home:
    # Even with usage reports off, Ray asks cloud metadata servers unless it finds this file.
    Path(home, "ray_bootstrap_config.yaml").write_text("{}")
    with mock.patch.dict(os.environ, HOME=home, USERPROFILE=home):
        cluster = ray.init("local", num_cpus=1, resources={"TPU": 0}, include_dashboard=False)
    with cluster:
        train(int(sys.argv[1]) if len(sys.argv) > 1 else 20)
