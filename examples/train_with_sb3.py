"""Stock Stable-Baselines3 on the wildfire: python train_with_sb3.py [STEPS]"""

import sys

import gymnasium as gym
from sb3_contrib import MaskablePPO
from stable_baselines3.common.env_util import make_vec_env


def make_env():
    return gym.make("backburn:backburn/Wildfire-Easy-v1", observation="features")


env = make_env()
model = MaskablePPO(
    "MlpPolicy", make_vec_env(make_env, 8), n_steps=128, gamma=env.unwrapped.reward_spec.discount
)
model.learn(int(sys.argv[1]) if len(sys.argv) > 1 else 100_000)
model.save("commander.zip")

observation, info = env.reset(seed=1)
ended = False
while not ended:
    action, _ = model.predict(observation, action_masks=info["action_mask"], deterministic=True)
    observation, reward, terminated, truncated, info = env.step(action)
    ended = terminated or truncated
print(f"score {env.unwrapped.score().score:.3f}")
