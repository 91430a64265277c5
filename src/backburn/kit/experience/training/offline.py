"""Training a policy from a log alone."""

from typing import Any

import numpy as np

from backburn.kit.core.arguments import one_of, positive, share, whole
from backburn.kit.core.extras import require
from backburn.kit.errors import InputError
from backburn.kit.experience.decisions import Decisions, features_of, standard_scale
from backburn.kit.experience.log import Log
from backburn.kit.network import Network

ALGORITHMS = ("cql", "iql", "q")


def train_offline(
    log: Log,
    algorithm: str = "cql",
    *,
    steps: int = 2000,
    caution: float = 1.0,
    discount: float = 0.99,
    seed: int = 0,
    start: Network | None = None,
) -> Network:
    """Make `steps` updates of CQL, IQL or plain Q-learning ("q").

    More `caution` keeps CQL and IQL nearer to the logged actions. `start` is a network from this
    function to go on from. `about["predicted_return"]` is what the critic expects of an episode.
    """
    algorithm, caution = one_of("algorithm", algorithm, ALGORITHMS), positive("caution", caution)
    steps, seed = whole("steps", steps, 1), whole("seed", seed, 0)
    discount = share("discount", discount)
    decisions = Decisions(log, "offline training")
    require("data", "Offline training", "torchrl")
    from backburn.kit.experience.training import learners

    if start is None:
        mean, spread = standard_scale(decisions.all_features)
        unit = float(np.sqrt(np.mean(decisions.rewards**2))) or 1.0
        layers = None
    else:
        mean, spread, unit, layers = _taken_apart(start, algorithm, decisions)
    features = (decisions.all_features - mean) / spread
    layers, predicted = learners.fit(
        learners.transitions(decisions, features, unit),
        features[decisions.rows[decisions.time == 0]],
        decisions.masks[decisions.time == 0],
        learners.Settings(algorithm, steps, caution, discount, seed, layers),
    )

    # The network takes observations as they come, so its first layer does the scaling.
    weights, biases = layers[0]
    layers[0] = weights / spread, biases - weights @ (mean / spread)
    about = {
        "algorithm": algorithm,
        "predicted_return": predicted * unit,
        "discount": discount,
        "scale": {"mean": mean.tolist(), "spread": spread.tolist(), "reward": unit},
        **{key: log.about[key] for key in ("feature_names", "action_names") if key in log.about},
    }
    return Network(layers, features_of(log)[0], log.action_space, activation="relu", about=about)


def _taken_apart(
    start: Network, algorithm: str, decisions: Decisions
) -> tuple[Any, Any, float, Any]:
    scale = start.about.get("scale")
    if algorithm == "iql" or start.about.get("algorithm") not in ("cql", "q") or not scale:
        raise InputError("start: only CQL and Q-learning can go on, from a network of their own")
    weights, biases = start.layers[0]
    sizes = weights.shape[1], len(start.layers[-1][1])
    if sizes != (decisions.all_features.shape[1], decisions.choices):
        raise InputError("start: it was trained for other observations or actions than the log's")
    mean, spread = np.array(scale["mean"]), np.array(scale["spread"])
    first = weights * spread, biases + weights @ mean
    return mean, spread, scale["reward"], [first, *start.layers[1:]]
