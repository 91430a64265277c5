"""The learner as policies that take raw observations, and a `Network` as a learner."""

import copy
import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from sb3_contrib import MaskablePPO
from stable_baselines3 import PPO

from backburn.kit.core.spaces import NO_BOUND
from backburn.kit.network import Network
from backburn.kit.train.learner import actor_layers, architecture, critic_layers, hyperparameters
from backburn.kit.train.normalise import Normalised
from backburn.kit.train.rater import Layers, Rater


def to_network(policy: Any, env: Normalised, about: Mapping[str, Any]) -> Network:
    envs = env.adapter.envs
    return Network(
        _raw_actor(policy, env),
        envs.single_observation_space,
        envs.single_action_space,
        activation=env.settings.activation,
        about=about,
        rows=env.settings.rows,
    )


def from_network(network: Network, policy: Any, env: Normalised) -> None:
    """Make the actor give what `network` gives."""
    layers = [(weights.astype(float), biases.astype(float)) for weights, biases in network.layers]
    weights, biases = layers[0]
    mean, scale = (env.of_inputs(name, weights.shape[1]) for name in ("mean", "scale"))
    layers[0] = weights / scale, biases + weights @ mean
    if isinstance(policy, Rater):
        layers = policy.from_network(layers)
    else:
        weights, biases = layers[-1]
        middle, reach = env.adapter.middle, env.adapter.reach
        layers[-1] = weights / reach[:, None], (biases - middle) / reach
    _write(actor_layers(policy), layers)


def to_stock_model(policy: Any, env: Normalised) -> Any:
    """A model that Stable-Baselines3 loads without Backburn."""
    envs = env.adapter.envs
    observed, acted = envs.single_observation_space, envs.single_action_space
    parts = observed.values() if isinstance(observed, spaces.Dict) else [observed]
    if not all(map(_reads_alike, parts)):
        observed = spaces.flatten_space(observed)
    continuous = isinstance(acted, spaces.Box)
    if isinstance(acted, spaces.Box):
        low, high = (np.clip(b.astype(float), -NO_BOUND, NO_BOUND) for b in (acted.low, acted.high))
        acted = spaces.Box(low.astype(np.float32), high.astype(np.float32))
    elif not (isinstance(acted, spaces.MultiBinary) and isinstance(acted.n, int)):
        acted = env.action_space
    model = (PPO if continuous else MaskablePPO)(
        "MultiInputPolicy" if isinstance(observed, spaces.Dict) else "MlpPolicy",
        None,
        policy_kwargs=architecture(env.settings),
        _init_setup_model=False,
        **hyperparameters(env.settings),
    )
    model.observation_space, model.action_space = copy.deepcopy((observed, acted))
    model.n_envs = 1
    model._setup_model()
    _write(actor_layers(model.policy), _raw_actor(policy, env))
    _write(critic_layers(model.policy), _raw(critic_layers(policy), env))
    if continuous:
        model.policy.log_std.data = (
            policy.log_std.data + torch.tensor(env.adapter.reach).log().float()
        )
    return model


def _reads_alike(space: Any) -> bool:
    """Whether Stable-Baselines3 flattens it as Gymnasium does, and takes it for no image."""
    if isinstance(space, spaces.Box):
        return math.prod(space.shape) > 0 and not (
            len(space.shape) == 3 and space.dtype == np.uint8
        )
    if isinstance(space, spaces.Discrete | spaces.MultiDiscrete):
        return len(space.shape or ()) <= 1 and not np.any(space.start)
    return isinstance(space, spaces.MultiBinary)


def _raw(modules: list[Any], env: Normalised) -> Layers:
    layers = [(m.weight.data.double().numpy(), m.bias.data.double().numpy()) for m in modules]
    mean, scale = (env.of_inputs(name, layers[0][0].shape[1]) for name in ("mean", "scale"))
    weights = layers[0][0] * scale
    layers[0] = weights, layers[0][1] - weights @ mean
    return layers


def _raw_actor(policy: Any, env: Normalised) -> Layers:
    if isinstance(policy, Rater):
        return policy.as_network(_raw(actor_layers(policy), env))
    *hidden, (weights, biases) = _raw(actor_layers(policy), env)
    middle, reach = env.adapter.middle, env.adapter.reach
    return [*hidden, (weights * reach[:, None], biases * reach + middle)]


def _write(modules: list[Any], layers: Layers) -> None:
    for module, (weights, biases) in zip(modules, layers, strict=True):
        module.weight.data.copy_(torch.as_tensor(weights))
        module.bias.data.copy_(torch.as_tensor(biases))
