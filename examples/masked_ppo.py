"""Masked PPO with a convolutional network on the map, in one file to copy and change.

python masked_ppo.py [--env backburn/Wildfire-Easy-v1] [--steps 500000] [--seed 0]

It needs only Backburn and torch, and uses a GPU if there is one.
"""

import argparse
import math
import time

import gymnasium as gym
import numpy as np
import torch
from torch import nn
from torch.distributions import Categorical

from backburn.kit.evaluate import evaluate

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--env", default="backburn/Wildfire-Easy-v1")
parser.add_argument("--steps", type=int, default=500_000)
parser.add_argument("--seed", type=int, default=0)
parser.add_argument("--envs", type=int, default=32)
parser.add_argument("--threads", type=int, default=1, help="that step the environments")
parser.add_argument("--rollout", type=int, default=64, help="steps of each between updates")
parser.add_argument("--batch", type=int, default=256)
parser.add_argument("--epochs", type=int, default=2)
parser.add_argument("--learning-rate", type=float, default=1e-3)
parser.add_argument("--gae-lambda", type=float, default=0.95)
parser.add_argument("--clip", type=float, default=0.2)
parser.add_argument("--entropy", type=float, default=0.003)
parser.add_argument("--episodes", type=int, default=100, help="on which it is scored at the end")
parser.add_argument("--out", default="commander.pt")

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")


class Agent(nn.Module):
    def __init__(self, observations, actions):
        super().__init__()
        planes, height, width = observations["map"].shape
        self.eyes = nn.Sequential(
            nn.Conv2d(planes, 16, 4, stride=4),
            nn.ReLU(),
            nn.Conv2d(16, 32, 3, stride=2, padding=1),
            nn.ReLU(),
            nn.Flatten(),
            nn.Linear(32 * math.ceil(height / 8) * math.ceil(width / 8), 64),
            nn.ReLU(),
        )
        self.body = nn.Sequential(nn.Linear(64 + observations["features"].shape[0], 128), nn.ReLU())
        self.actor, self.critic = nn.Linear(128, actions.n), nn.Linear(128, 1)
        nn.init.zeros_(self.actor.weight)

    def forward(self, maps, features, masks):
        """A distribution over the legal actions, and the value."""
        hidden = self.body(torch.cat([self.eyes(maps / 255), features], 1))
        logits = self.actor(hidden).masked_fill(~masks, -1e8)
        return Categorical(logits=logits, validate_args=False), self.critic(hidden)[:, 0]


def tensor(values):
    return torch.as_tensor(values, device=DEVICE)


def inputs(observation, info):
    """Maps stay as bytes until the network reads them, so a rollout takes a quarter of the room."""
    return (
        tensor(observation["map"]),
        tensor(observation["features"]),
        tensor(info["action_mask"] > 0),
    )


def advantages_of(rewards, values, ended, gamma, gae_lambda):
    """GAE. The time limit is observed and paid for, so no ending is bootstrapped."""
    advantages, running = torch.zeros_like(rewards), 0
    for step in reversed(range(len(rewards))):
        carried = gamma * ~ended[step]
        surprise = rewards[step] + carried * values[step + 1] - values[step]
        advantages[step] = running = surprise + carried * gae_lambda * running
    return advantages


def train(args):
    torch.manual_seed(args.seed)
    # A member is reset within the step that ends it, so every step is a transition to learn from.
    envs = gym.make_vec(args.env, args.envs, threads=args.threads, autoreset_mode="SameStep")
    gamma = envs.unwrapped.reward_spec.discount
    agent = Agent(envs.single_observation_space, envs.single_action_space).to(DEVICE)
    optimiser = torch.optim.Adam(agent.parameters(), eps=1e-5)
    seen = inputs(*envs.reset(seed=args.seed * args.envs))
    earned, returns, began = np.zeros(args.envs), [], time.monotonic()
    updates = max(args.steps // (args.envs * args.rollout), 1)

    for update in range(updates):
        steps = []
        with torch.no_grad():
            for _ in range(args.rollout):
                choice, value = agent(*seen)
                action = choice.sample()
                observation, reward, terminated, truncated, info = envs.step(action.cpu().numpy())
                over, earned = terminated | truncated, earned + reward
                outcome = tensor(reward).float(), tensor(over)
                steps.append((*seen, action, choice.log_prob(action), value, *outcome))
                seen = inputs(observation, info)
                returns += earned[over].tolist()
                earned[over] = 0
            *kept, values, rewards, ended = map(torch.stack, zip(*steps, strict=True))
            onward = torch.cat([values, agent(*seen)[1][None]])
        advantages = advantages_of(rewards, onward, ended, gamma, args.gae_lambda)
        columns = [column.flatten(0, 1) for column in (*kept, advantages, advantages + values)]

        optimiser.param_groups[0]["lr"] = args.learning_rate * (1 - update / updates)
        for _ in range(args.epochs):
            for some in torch.randperm(len(columns[0]), device=DEVICE).split(args.batch):
                *given, action, before, advantage, target = (column[some] for column in columns)
                choice, value = agent(*given)
                advantage = (advantage - advantage.mean()) / (advantage.std(correction=0) + 1e-8)
                ratio = (choice.log_prob(action) - before).exp()
                clipped = ratio.clamp(1 - args.clip, 1 + args.clip)
                gain = torch.min(ratio * advantage, clipped * advantage)
                loss = 0.5 * (value - target) ** 2 - gain - args.entropy * choice.entropy()
                optimiser.zero_grad()
                loss.mean().backward()
                nn.utils.clip_grad_norm_(agent.parameters(), 0.5)
                optimiser.step()

        if returns and update % 10 == 9:
            done = (update + 1) * args.envs * args.rollout
            rate = done / (time.monotonic() - began)
            print(f"{done:,} steps, {rate:,.0f} a second, return {np.mean(returns[-200:]):.3f}")
    envs.close()
    return agent


def main():
    args = parser.parse_args()
    agent = train(args)
    torch.save(agent.state_dict(), args.out)

    @torch.no_grad()
    def commander(observation, info):
        choice, _ = agent(*(each[None] for each in inputs(observation, info)))
        return int(choice.logits.argmax())

    result = evaluate(args.env, commander, episodes=args.episodes, workers=1)
    low, high = result["score_interval"]
    print(f"score {result['score']:.3f} ({low:.3f} to {high:.3f})")


if __name__ == "__main__":
    main()
