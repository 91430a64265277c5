"""Coverage and an estimate together, for a policy that is known only by its name."""

import gymnasium as gym
import numpy as np

from backburn.kit.evaluate.seeds import policy_seed
from backburn.kit.experience import behaviour
from backburn.kit.experience.estimates import Estimate, estimate
from backburn.kit.experience.gaps import Coverage, coverage
from backburn.kit.experience.log import Log, row
from backburn.kit.experience.recording import Recorder

PROBED_EPISODES = 3


def appraise(log: Log, name: str, env: gym.Env, rate: float) -> tuple[Coverage, Estimate]:
    policy = behaviour.open_policy(name, env)
    covered = coverage(log, policy, env)
    if _goes_by_observation(Recorder(env, policy, 0.0)):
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
        recorder.policy.reset(policy_seed(seed))
        for step in range(len(episode)):
            observation = row(episode.observations, step)
            before = row(episode.probabilities, step)
            mask = np.ones(len(before)) if episode.masks is None else episode.masks[step]
            info = {"action_mask": mask.astype(np.int8)}
            try:
                again = behaviour.chances(recorder.policy, recorder.space, observation, info)
            except KeyError:  # it wants more of `info` than a log keeps
                return False
            if not np.allclose(again, before):
                return False
    return True
