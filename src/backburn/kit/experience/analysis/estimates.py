"""What a policy would have earned, from episodes that another one played.

The estimators are weighted importance sampling and its per-decision form (Precup, Sutton and Singh
2000), and weighted doubly robust (Thomas and Brunskill 2016) with a cross-fitted model.
"""

from dataclasses import dataclass, field
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium import spaces

from backburn.kit.core.arguments import share
from backburn.kit.core.seeds import policy_seed
from backburn.kit.core.statistics import interval
from backburn.kit.experience import behaviour
from backburn.kit.experience.analysis.coverage import Coverage, coverage
from backburn.kit.experience.analysis.fitted_q import action_values, basis
from backburn.kit.experience.decisions import Decisions
from backburn.kit.experience.log import Log
from backburn.kit.experience.recording import Recorder

LEAST_EFFECTIVE_EPISODES = 50
MOST_UNSUPPORTED = 0.01  # actions an episode that the logging policy could never have taken
SURE = 4.0  # standard errors by which the mean weight must miss 1 to count as wrong
FOLDS = 2
TITLES = {
    "importance": "weighted importance sampling",
    "per_decision": "the same, per decision",
    "doubly_robust": "doubly robust",
}


@dataclass(frozen=True)
class Figure:
    """A mean return and its `gain` over the logging policy's, each with a 95% interval."""

    value: float
    interval: tuple[float, float]
    gain: float
    gain_interval: tuple[float, float]


@dataclass(frozen=True)
class Estimate:
    """`figures` by each method; or none, and the reason in `declined`."""

    episodes: int
    logged: float  # the logging policy's mean return
    effective_episodes: float | None = None
    declined: str | None = None
    figures: dict[str, Figure] = field(default_factory=dict)

    def __str__(self) -> str:
        if self.declined:
            return f"No estimate: {self.declined}"
        lines = [
            f"{self.episodes:,} logged episodes returned {self.logged:.3g}. "
            f"For this policy they count as {self.effective_episodes:,.0f}."
        ]
        for method, figure in self.figures.items():
            value = "{:.3g} [{:.3g}, {:.3g}]".format(figure.value, *figure.interval)
            gain = "{:+.3g} [{:+.3g}, {:+.3g}]".format(figure.gain, *figure.gain_interval)
            lines.append(f"  {TITLES[method]:<30}{value:<26}gain {gain}")
        return "\n".join(lines)


def estimate(log: Log, policy: Any, *, rate: float = 1.0, discount: float = 1.0) -> Estimate:
    """The return of `policy`, if it made each decision with chance `rate`.

    The logging policy makes the rest. Use episodes that `policy` was not trained on.
    """
    rate, discount = share("rate", rate), share("discount", discount)
    returns = np.array([e.rewards @ discount ** np.arange(len(e)) for e in log.episodes])
    if log.episodes and not isinstance(log.action_space, spaces.Discrete):
        return Estimate(len(log), returns.mean(), declined="it needs Discrete actions.")
    steps, logged = Decisions(log, "an estimate"), float(returns.mean())
    if unknown := int((~(steps.probability > 0)).sum()):
        reason = f"{unknown:,} of {len(steps):,} decisions have no logged probability."
        return Estimate(len(log), logged, declined=reason)

    chances = steps.chances_of(policy)
    ratios = 1 - rate + rate * steps.taken(chances) / steps.probability
    weights = _weights(steps, ratios)
    final = weights[steps.is_last]
    effective = float(final.sum() ** 2 / (final @ final)) if final.any() else 0.0
    if thin := _too_thin(steps, rate * chances, ratios, effective):
        return Estimate(len(log), logged, effective, thin)

    # Only the probability of the action taken need be known: elsewhere, that action stands in.
    usual = _logged_chances(steps)
    usual = np.where(np.isnan(usual), np.eye(steps.choices)[steps.actions], usual)
    mixed = rate * chances + (1 - rate) * usual
    values = _cross_fitted(steps, mixed, discount)
    fade = discount**steps.time
    surprise = fade * (steps.rewards - steps.taken(values))
    expected = fade * (values * mixed).sum(axis=1)
    following = np.where(steps.is_last, 0, np.roll(expected, -1))
    parts = {
        "importance": _ratio(final, returns),
        "per_decision": _per_decision(steps, weights, fade * steps.rewards),
        "doubly_robust": expected[steps.time == 0]
        + _per_decision(steps, weights, surprise + following),
    }
    figures = {
        method: Figure(
            float(part.mean()),
            interval(part),
            float(part.mean()) - logged,
            interval(part - returns),
        )
        for method, part in parts.items()
    }
    return Estimate(len(log), logged, effective, None, figures)


def _weights(steps: Decisions, ratios: np.ndarray) -> np.ndarray:
    """The product of an episode's ratios so far."""
    pieces = np.split(ratios, steps.lengths.cumsum()[:-1])
    with np.errstate(over="ignore", invalid="ignore"):
        return np.minimum(np.nan_to_num(np.concatenate([p.cumprod() for p in pieces])), 1e100)


def _ratio(weights: np.ndarray, values: np.ndarray) -> np.ndarray:
    """A weighted mean as one term an episode: the estimate, plus that episode's pull on it."""
    mean = weights @ values / weights.sum()
    return mean + weights / weights.mean() * (values - mean)


def _per_decision(steps: Decisions, weights: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The sum over time of `_ratio`. An episode that is over keeps its weight, and pays 0."""
    final, horizon = weights[steps.is_last], int(steps.lengths.max())
    over = np.bincount(steps.lengths, final, horizon + 1).cumsum()[:horizon]
    totals = np.bincount(steps.time, weights) + over
    means = np.bincount(steps.time, weights * values) / totals
    pulls = np.bincount(steps.episode, weights / totals[steps.time] * (values - means[steps.time]))
    afterwards = np.append((means / totals)[::-1].cumsum()[::-1], 0)[steps.lengths]
    return means.sum() + len(final) * (pulls - final * afterwards)


def _cross_fitted(steps: Decisions, chances: np.ndarray, discount: float) -> np.ndarray:
    """Each episode's action values come from a model that never saw it."""
    rows, values = basis(steps), np.empty(chances.shape)
    for fold in range(FOLDS):
        held = steps.episode % FOLDS == fold
        values[held] = action_values(steps, rows, steps.rewards, chances, discount, ~held)[held]
    return values


def _logged_chances(steps: Decisions) -> np.ndarray:
    return np.concatenate(
        [
            np.full((len(e), steps.choices), np.nan) if e.probabilities is None else e.probabilities
            for e in steps.log.episodes
        ]
    )


def _too_thin(
    steps: Decisions, chances: np.ndarray, ratios: np.ndarray, effective: float
) -> str | None:
    count = len(steps.lengths)
    unsupported = float(chances[(_logged_chances(steps) == 0) | ~steps.masks].sum())
    if unsupported / count > MOST_UNSUPPORTED:
        return (
            f"{unsupported / len(steps):.1%} of the policy's actions are ones that the logging "
            "policy could never have taken there. Log with some exploration."
        )
    # Each ratio's expectation is 1, unless some actions had no chance or the probabilities lie.
    excess = ratios - 1
    bound = SURE * np.sqrt(excess @ excess)
    if abs(excess.sum()) > max(bound, MOST_UNSUPPORTED * count):
        return (
            f"the importance ratios average {ratios.mean():.3g}, not 1. The policy takes actions "
            "that the logging policy did not, or the logged probabilities are wrong."
        )
    if effective < LEAST_EFFECTIVE_EPISODES:
        return (
            f"for this policy the {count:,} episodes count as {effective:.0f}, and "
            f"{LEAST_EFFECTIVE_EPISODES} are needed. Log more, or ask about a lower rate."
        )
    return None


PROBED_EPISODES = 3


def appraise(log: Log, name: str, env: gym.Env, rate: float) -> tuple[Coverage, Estimate]:
    policy = behaviour.open_policy(name, env)
    covered = coverage(log, policy, env)
    if _goes_by_observation(Recorder(env, policy, 0.0, ("", name))):
        return covered, estimate(log, policy, rate=rate)
    reason = (
        "the policy does not decide from the observation, the mask and its seed alone, "
        "so what it would have done in the log's states is unknown."
    )
    return covered, Estimate(len(log), float(log.returns.mean()), declined=reason)


def _goes_by_observation(recorder: Recorder) -> bool:
    """Whether it decides the same when shown an episode again, while the simulator is elsewhere."""
    for seed in range(PROBED_EPISODES):
        episode = recorder.play_once(seed)
        recorder.env.reset(seed=seed + PROBED_EPISODES)
        if not recorder.answers_alike(episode, policy_seed(seed)):
            return False
    return True
