"""PPO's clipped objective, over options that one network rates in turn."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import torch

from backburn.wildfire.fleet.state import ATTACK, RECALL, ROLES
from backburn.wildfire.policies.learned import Layers
from backburn.wildfire.policies.state import INPUTS, MOST_OPTIONS, SITUATION
from benchmarks.commander.games import HINTS, Decisions, Games

WIDTH = 96
BATCHES = 8  # of games in an update
EPOCHS = 2
MINIBATCH = 2048
LEARNING_RATE = 2e-3  # it falls to 0, and so does the weight of entropy
ENTROPY = 0.02
CLIP = 0.2


def learn(games: Games, updates: int, seed: int) -> Iterator[tuple[Layers, float]]:
    """After each update, the network and the mean loss in dollars of the games before it."""
    torch.set_num_threads(1)
    torch.manual_seed(seed)
    actor, critic = _new_actor(), _perceptron(SITUATION + HINTS, 64, 64, 1)
    optimiser = torch.optim.Adam([*actor.parameters(), *critic.parameters()], fused=True)
    layers = [(each.weight.detach().numpy(), each.bias.detach().numpy()) for each in actor[::2]]
    for update in range(updates):
        left = 1.0 - update / updates
        optimiser.param_groups[0]["lr"] = LEARNING_RATE * left
        played = zip(*(games.play(layers) for _ in range(BATCHES)), strict=True)
        data = Decisions(*(torch.from_numpy(np.concatenate(parts)) for parts in played))
        for loss in _losses(actor, critic, data, ENTROPY * left):
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
        yield layers, float(data.losses.mean())


def _perceptron(*widths: int) -> torch.nn.Sequential:
    pairs = [(torch.nn.Linear(*sizes), torch.nn.ReLU()) for sizes in pairwise(widths)]
    return torch.nn.Sequential(*[layer for pair in pairs for layer in pair][:-1])


@torch.no_grad()
def _new_actor() -> torch.nn.Sequential:
    """It starts out inclined to attack, and not to recall: else no unit would reach the fire."""
    actor = _perceptron(INPUTS, WIDTH, WIDTH, 1)
    first, second, last = actor[::2]
    last.weight *= 0.01
    for neuron, (mission, leaning) in enumerate(((RECALL, -4.0), (ATTACK, 2.0))):
        for layer, source in ((first, SITUATION + ROLES + mission), (second, neuron)):
            layer.weight[neuron], layer.bias[neuron] = 0.0, 0.0
            layer.weight[neuron, source] = 1.0
        last.weight[0, neuron] = leaning
    return actor


def _losses(
    actor: torch.nn.Module, critic: torch.nn.Module, data: Decisions, entropy_weight: float
) -> Iterator[torch.Tensor]:
    def expected(context: torch.Tensor) -> torch.Tensor:
        return 2.0 * context[:, SITUATION] + critic(context)[:, 0]

    with torch.no_grad():
        # An incident in which the group's results lie far apart says less about any one order.
        saved = (expected(data.context) - data.cost_to_go) / (data.context[:, -1] + 0.1).sqrt()
        advantages = (saved - saved.mean()) / saved.std()
    before = data.ratings.log_softmax(1).gather(1, data.chosen[:, None])[:, 0]
    firsts, slots = data.counts.cumsum(0) - data.counts, torch.arange(MOST_OPTIONS)
    for _ in range(EPOCHS):
        for some in torch.randperm(len(before)).chunk(max(len(before) // MINIBATCH, 1)):
            offered = slots < data.counts[some, None]
            ratings = actor(data.inputs[(firsts[some, None] + slots)[offered]])[:, 0]
            logs = torch.full(offered.shape, -1e4).masked_scatter(offered, ratings).log_softmax(1)
            ratio = (logs.gather(1, data.chosen[some, None])[:, 0] - before[some]).exp()
            gain = torch.min(
                ratio * advantages[some], ratio.clamp(1 - CLIP, 1 + CLIP) * advantages[some]
            )
            entropy = -(logs.softmax(1) * logs).sum(1)
            error = expected(data.context[some]) - data.cost_to_go[some]
            yield (error**2 - gain - entropy_weight * entropy).mean()
