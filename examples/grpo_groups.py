"""Rollout groups for GRPO-style training: several games on one seed, ranked against each other.

Games on one seed meet the same land, gusts and embers, so only their orders differ.
"""

import json
import random
import statistics
from collections.abc import Callable

import gymnasium as gym

import backburn  # noqa: F401

Chat = list[dict[str, str]]


def rollout(env: gym.Env, model: Callable[[Chat], str], seed: int) -> tuple[Chat, float]:
    briefing, _ = env.reset(seed=seed)
    chat = [{"role": "system", "content": env.unwrapped.instructions}]
    ended = False
    while not ended:
        chat.append({"role": "user", "content": briefing})
        chat.append({"role": "assistant", "content": model(chat)})
        briefing, _, terminated, truncated, _ = env.step(chat[-1]["content"])
        ended = terminated or truncated
    return chat, env.unwrapped.score().score


def group(env: gym.Env, model: Callable[[Chat], str], seed: int, size: int = 8) -> list[dict]:
    """Train on each game's assistant messages, weighted by its advantage."""
    games = [rollout(env, model, seed) for _ in range(size)]
    scores = [score for _, score in games]
    mean, deviation = statistics.fmean(scores), statistics.pstdev(scores)
    return [
        {"messages": chat, "score": score, "advantage": (score - mean) / (deviation + 1e-6)}
        for chat, score in games
    ]


def guesser(seed: int) -> Callable[[Chat], str]:
    """Stands where your model's sampler goes."""
    dice = random.Random(seed)

    def model(chat: Chat) -> str:
        unit = dice.choice(["crew", "engine", "helicopter", "tanker", "dozer"])
        target = dice.choice(["head", "left", "right", "heel"])
        order = {"unit": unit, "mission": "attack", "target": target}
        wait = {"name": "wait", "arguments": {"minutes": 10}}
        return json.dumps([{"name": "dispatch", "arguments": order}, wait])

    return model


if __name__ == "__main__":
    env = gym.make("backburn/Wildfire-Medium-v0", actions="text")
    for seed in range(2):  # evaluation seeds start at 2**40
        for game in group(env, guesser(seed), seed, size=4):
            print(f"seed {seed}: score {game['score']:+.2f}, advantage {game['advantage']:+.2f}")
