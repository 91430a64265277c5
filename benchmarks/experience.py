"""Prints the figures of docs/results/kit.md. They depend on seeds, not on the machine's speed.

python -m benchmarks.experience [intervals] [campaigns] [caution] [weights]
"""

import sys

import gymnasium as gym
import numpy as np

import backburn  # noqa: F401
from backburn.kit import experience
from backburn.kit.core.seeds import EVALUATION_BASE
from backburn.kit.core.statistics import interval
from backburn.kit.core.workers import spread
from backburn.kit.experience.analysis.estimates import TITLES
from examples.tutorial.mailer import Mailer, quiet_hours
from tests.kit.experience import worlds
from tests.kit.experience.test_weights import judged

LOGS = 100


def returns(env, policy, episodes, discount=1.0):
    """On evaluation seeds."""
    totals = np.zeros(episodes)
    for episode in range(episodes):
        (observation, info), ended, fade = env.reset(seed=EVALUATION_BASE + episode), False, 1.0
        while not ended:
            observation, reward, *endings, info = env.step(policy(observation, info))
            totals[episode] += fade * reward
            ended, fade = any(endings), fade * discount
    return totals


def intervals():
    """How often each 95% interval holds the true value, over many separate logs."""
    truth = worlds.true_value(worlds.KEEN)
    _held("Four states", worlds.Works(), worlds.careful, worlds.keen, 1.0, truth, LOGS, 300)


def campaigns():
    """The same on EmailTiming, whose true value is the mean of many episodes."""
    env, rate, mailer = gym.make("backburn/EmailTiming-v0", days=7), 0.2, Mailer()
    good, rng = env.unwrapped.make_policy("send_time"), np.random.default_rng(0)
    mailer.reset(0)
    played = returns(env, lambda *seen: (good if rng.random() < rate else mailer)(*seen), 10_000)
    print(f"(its true value is {played.mean():.2f}, within {np.ptp(interval(played)) / 2:.2f})")
    _held("EmailTiming, 7 days", env, mailer, good, rate, played.mean(), LOGS // 2, 400)


def _held(title, env, logging, policy, rate, truth, logs, episodes):
    def answer(number):
        log = experience.record(env, logging, episodes=episodes, seed=number * episodes)
        return experience.estimate(log, policy, rate=rate).figures

    answers = [figures for figures in spread(answer, range(logs)) if figures]
    print(f"{title}: true value {truth:.3f}; {len(answers)} of {logs} logs of {episodes} answered")
    for method, name in TITLES.items():
        values = np.array([figures[method].value for figures in answers])
        low, high = np.array([figures[method].interval for figures in answers]).T
        held, error = np.sum((low <= truth) & (truth <= high)), values - truth
        print(
            f"| {name} | {held} of {len(answers)} | {error.mean():+.3f} "
            f"| {np.sqrt(np.mean(error**2)):.3f} | {np.mean(high - low):.2f} |",
            flush=True,
        )


def caution():
    """Each learner's own forecast beside what it earns, from 100 episodes that never explored."""
    env, discount = gym.make("backburn/EmailTiming-v0"), 0.99
    print(f"| the logging rule | | {returns(env, quiet_hours, 300, discount).mean():.1f} | |")
    logs = [experience.record(env, quiet_hours, episodes=100, seed=100 * i) for i in range(3)]
    for algorithm in ("q", "cql", "iql"):
        rows = []
        for seed, log in enumerate(logs):
            network = experience.train_offline(log, algorithm, steps=600, seed=seed)
            earned = returns(env, network, 300, discount).mean()
            unseen = experience.coverage(log, network, env, episodes=30).unseen
            rows.append((network.about["predicted_return"], earned, 100 * unseen))
        cells = (
            ", ".join(f"{value:.1f}" for value in column) for column in zip(*rows, strict=True)
        )
        print(f"| {algorithm} | {' | '.join(cells)} |", flush=True)


def weights():
    log = experience.record(worlds.Works(), worlds.demonstrator(), episodes=3000)
    print("true", worlds.WEIGHTS)
    print(experience.weights_from_preferences(judged(log.measures, noise=1)))
    print(experience.weights_from_demonstrations(log))

    env, rng = gym.make("backburn/EmailTiming-v0"), np.random.default_rng(0)
    log = experience.record(env, Mailer(), episodes=500)
    pairs, measures = rng.integers(len(log), size=(2000, 2)), log.measures
    ahead = log.returns[pairs] @ [1, -1] + 5 * rng.logistic(size=len(pairs)) > 0
    ranked = np.where(ahead[:, None], pairs, pairs[:, ::-1])
    fitted = experience.weights_from_preferences((measures[a], measures[b]) for a, b in ranked)
    scaled = {name: weight * 5 / fitted.weights["click"] for name, weight in fitted.weights.items()}
    print("true", log.about["weights"], "\nscaled to a click of 5", scaled)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (intervals, campaigns, caution, weights)}
    for name in sys.argv[1:] or parts:
        parts[name]()
