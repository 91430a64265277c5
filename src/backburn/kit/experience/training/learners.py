"""CQL (Kumar et al. 2020), IQL (Kostrikov et al. 2021) and Q-learning, by TorchRL's losses."""

import itertools
from typing import Any, NamedTuple

import numpy as np
import torch
from tensordict import TensorDict
from tensordict.nn import TensorDictModule
from torch import nn
from torchrl.modules import MaskedCategorical, ProbabilisticActor, QValueActor
from torchrl.objectives import DiscreteCQLLoss, DiscreteIQLLoss, SoftUpdate

from backburn.kit.errors import InputError
from backburn.kit.experience.decisions import Decisions

WIDTH, BATCH = 64, 1024
LEARNING_RATE = 2e-3  # at first; it falls to 0
WEIGHT_DECAY = 1.0  # a log is reread many times, and its noise must not be learned
TARGET_RATE = 0.05  # how far the target network moves in an update
# At a caution of 1, with rewards scaled to a root mean square of 1.
CQL_WEIGHT, IQL_TEMPERATURE = 0.1, 3.0
IQL_EXPECTILE = 0.7
MASKED = -1e9

Layers = list[tuple[np.ndarray, np.ndarray]]


class Settings(NamedTuple):
    algorithm: str
    steps: int
    caution: float
    discount: float
    seed: int
    start: Layers | None


def transitions(steps: Decisions, features: np.ndarray, unit: float) -> TensorDict:
    """An episode that was cut short goes on from its last observation, if that was logged."""
    episodes = steps.log.episodes
    terminated = steps.is_last & np.array([each.terminated for each in episodes])[steps.episode]
    known = (
        ~steps.is_last | terminated | np.array([each.closed for each in episodes])[steps.episode]
    )
    if not known.any():
        raise InputError("log: no decision has a next observation or an ending")
    observations, masks = torch.tensor(features, dtype=torch.float32), torch.tensor(steps.all_masks)
    now, then = steps.rows[known], steps.rows[known] + 1
    allowed = masks[now]
    allowed[np.arange(len(now)), steps.actions[known]] = True  # some policies ignore the mask
    after = {
        "observation": observations[then],
        "mask": masks[then],
        "reward": torch.tensor(steps.rewards[known, None] / unit, dtype=torch.float32),
        "terminated": torch.tensor(terminated[known, None]),
        "done": torch.tensor(steps.is_last[known, None]),
    }
    before = {"observation": observations[now], "mask": allowed}
    action = torch.tensor(steps.actions[known])
    return TensorDict({**before, "action": action, "next": after}, batch_size=[len(now)])


def fit(
    data: TensorDict, starts: np.ndarray, start_masks: np.ndarray, settings: Settings
) -> tuple[Layers, float]:
    """The policy's layers, and the critic's mean value of `starts`."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)  # quicker for networks this small, and the same on any machine
    try:
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(settings.seed)
            policy, critic = _train(data, settings)
        with torch.no_grad():
            values = critic(torch.tensor(starts, dtype=torch.float32)).numpy()
    finally:
        torch.set_num_threads(threads)
    if settings.algorithm != "iql":
        values = np.where(start_masks, values, -np.inf)
    layers = [(each.weight.detach().numpy(), each.bias.detach().numpy()) for each in policy[::2]]
    return layers, float(values.max(axis=1).mean())


def _train(data: TensorDict, settings: Settings) -> tuple[Any, Any]:
    inputs, choices = data["observation"].shape[1], data["mask"].shape[1]
    policy = critic = _perceptron(inputs, choices)
    for layer, (weights, biases) in zip(policy[::2], settings.start or (), strict=False):
        layer.load_state_dict({"weight": torch.tensor(weights), "bias": torch.tensor(biases)})
    if settings.algorithm == "iql":
        critic = _perceptron(inputs, 1)
        loss = _iql(policy, _perceptron(inputs, choices), critic, settings.caution)
        shares = {"loss_qvalue": 1.0, "loss_value": 1.0, "loss_actor": 1.0}
    else:
        values = TensorDictModule(_Masked(policy), ["observation", "mask"], ["action_value"])
        loss = DiscreteCQLLoss(
            QValueActor(values, action_space="categorical"), action_space="categorical"
        )
        # Plain Q-learning is CQL without its penalty.
        penalty = CQL_WEIGHT * settings.caution if settings.algorithm == "cql" else 0.0
        shares = {"loss_qvalue": 1.0, "loss_cql": penalty}
    loss.make_value_estimator(gamma=settings.discount)
    target = SoftUpdate(loss, tau=TARGET_RATE)
    optimiser = torch.optim.AdamW(loss.parameters(), weight_decay=WEIGHT_DECAY, fused=True)
    for step in range(settings.steps):
        optimiser.param_groups[0]["lr"] = LEARNING_RATE * (1 - step / settings.steps)
        losses = loss(data[torch.randint(len(data), (BATCH,))])
        optimiser.zero_grad()
        torch.stack([weight * losses[name] for name, weight in shares.items()]).sum().backward()
        optimiser.step()
        target.step()
    return policy, critic


def _iql(policy: Any, action_values: Any, state_value: Any, caution: float) -> Any:
    actor = ProbabilisticActor(
        TensorDictModule(policy, ["observation"], ["logits"]),
        in_keys=["logits", "mask"],
        distribution_class=MaskedCategorical,
    )
    return DiscreteIQLLoss(
        actor,
        TensorDictModule(action_values, ["observation"], ["state_action_value"]),
        TensorDictModule(state_value, ["observation"], ["state_value"]),
        action_space="categorical",
        loss_function="l2",  # the default would take rare, large losses for outliers
        temperature=IQL_TEMPERATURE / caution,
        expectile=IQL_EXPECTILE,
    )


def _perceptron(inputs: int, outputs: int) -> nn.Sequential:
    sizes = itertools.pairwise([inputs, WIDTH, WIDTH, outputs])
    return nn.Sequential(*[part for size in sizes for part in (nn.Linear(*size), nn.ReLU())][:-1])


class _Masked(nn.Module):
    """Keeps illegal actions out of both the target's maximum and CQL's penalty."""

    def __init__(self, values: nn.Module) -> None:
        super().__init__()
        self.values = values

    def forward(self, observation: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        return self.values(observation).masked_fill(~mask, MASKED)
