"""Stable-Baselines3's PPO, with its slow spots replaced."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3 import PPO
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.vec_env import VecEnv

from backburn.kit.network import layout
from backburn.kit.train.rater import ACTIVATIONS, FORBIDDEN, RARE, Rater
from backburn.kit.train.settings import Settings


class MaskedPolicy(MaskableActorCriticPolicy):
    """The same numbers as its parent, which builds each distribution three times over."""

    def forward(self, obs: Any, deterministic: bool = False, action_masks: Any = None) -> Any:
        values, axes = self._evaluate(obs, action_masks)
        actions = torch.stack([a.argmax(1) if deterministic else _draw(a) for a in axes], 1)
        return actions.reshape(-1, *self.action_space.shape), values, _log_chance(axes, actions)

    def evaluate_actions(self, obs: Any, actions: Any, action_masks: Any = None) -> Any:
        values, axes = self._evaluate(obs, action_masks)
        # `softmax` is several times quicker than `exp` where that underflows, as when masked.
        entropy = -sum((axis.softmax(1) * axis).sum(1) for axis in axes)
        return values, _log_chance(axes, actions.long().reshape(len(obs), -1)), entropy

    def _evaluate(self, obs: Any, masks: Any) -> tuple[Any, list[Any]]:
        actor, critic = self.mlp_extractor(obs)
        logits = self.action_net(actor)
        if masks is not None:
            logits = torch.where(torch.as_tensor(masks, dtype=torch.bool), logits, FORBIDDEN)
        sizes = layout.choices(self.action_space)
        axes = logits.split(sizes, 1) if len(sizes) > 1 else [logits]
        return self.value_net(critic), [axis.log_softmax(1) for axis in axes]


def _draw(log_chances: Any) -> Any:
    totals = log_chances.softmax(1).cumsum(1)
    # The target is above 0 and at most the total, so it never lands on a chance of 0.
    return (totals < (1 - torch.rand(len(totals), 1)) * totals[:, -1:]).sum(1)


def _log_chance(axes: list[Any], actions: Any) -> Any:
    return sum(axis.gather(1, actions[:, i : i + 1]).squeeze(1) for i, axis in enumerate(axes))


class _MaskedLearner(MaskablePPO):
    def _update_info_buffer(self, infos: Any, dones: Any = None) -> None:
        """The adapter's tally does this without a loop over environments."""


class _EachStep(BaseCallback):
    """Adds the value of what truncation cut off in one batch, where the parent does it singly."""

    def __init__(self, should_stop: Callable[[], bool], bootstrap: bool) -> None:
        super().__init__()
        self.should_stop, self.bootstrap, self.stopped = should_stop, bootstrap, False

    def _on_step(self) -> bool:
        infos, ended = self.locals["infos"], self.locals["dones"].nonzero()[0]
        cut = [i for i in ended if infos[i].pop("TimeLimit.truncated")]
        if cut and self.bootstrap:
            finals = torch.as_tensor(np.stack([infos[i]["terminal_observation"] for i in cut]))
            with torch.no_grad():
                values = self.model.policy.predict_values(finals).numpy()[:, 0]
            self.locals["rewards"][cut] += self.model.gamma * values
        self.stopped = self.should_stop()
        return not self.stopped


def architecture(settings: Settings) -> dict[str, Any]:
    critic = settings.widths if settings.value_widths is None else settings.value_widths
    return {
        "net_arch": {"pi": list(settings.widths), "vf": list(critic)},
        "activation_fn": ACTIVATIONS[settings.activation],
    }


def hyperparameters(settings: Settings) -> dict[str, Any]:
    return {
        "learning_rate": settings.learning_rate,
        "n_steps": settings.rollout,
        "n_epochs": settings.epochs,
        "gamma": settings.gamma,
        "gae_lambda": settings.gae_lambda,
        "clip_range": settings.clip,
        "ent_coef": settings.entropy,
        "vf_coef": settings.value_weight,
        "max_grad_norm": settings.max_gradient,
        "device": "cpu",
    }


def make_model(env: VecEnv, settings: Settings) -> Any:
    continuous = isinstance(env.action_space, spaces.Box)
    algorithm, policy = (PPO, "MlpPolicy") if continuous else (_MaskedLearner, MaskedPolicy)
    optimiser = {"eps": 1e-5, "fused": torch.__version__ >= "2.4"}
    total = settings.envs * settings.rollout
    model = algorithm(
        policy,
        env,
        batch_size=total,
        policy_kwargs={**architecture(settings), "optimizer_kwargs": optimiser},
        **hyperparameters(settings),
    )
    model.batch_size = math.ceil(total / math.ceil(total / settings.batch))
    while total % model.batch_size == 1:  # one sample's advantage has no spread to divide by
        model.batch_size += 1
    model.policy.action_net.bias.data[list(settings.rare_actions)] = RARE
    model.set_logger(Logger(None, []))
    return model


def actor_layers(policy: Any) -> list[Any]:
    if isinstance(policy, Rater):
        return list(policy.actor[::2])
    return [*policy.mlp_extractor.policy_net[::2], policy.action_net]


def critic_layers(policy: Any) -> list[Any]:
    return [*policy.mlp_extractor.value_net[::2], policy.value_net]


def improve(
    model: Any,
    rate: float,
    should_stop: Callable[[], bool],
    *,
    critic_only: bool = False,
    bootstrap: bool = True,
) -> dict[str, float] | None:
    """One rollout and its updates. Gives PPO's diagnostics, or None if it was stopped."""
    model.policy.requires_grad_(not critic_only)
    for layer in critic_layers(model.policy):
        layer.requires_grad_(True)
    model.lr_schedule = lambda _: rate
    each_step = _EachStep(should_stop, bootstrap)
    model.learn(1, each_step, log_interval=None, reset_num_timesteps=False)
    if each_step.stopped:
        return None
    return {name: float(value) for name, value in model.logger.name_to_value.items()}
