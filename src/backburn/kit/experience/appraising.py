"""Coverage and an estimate together, for a policy that is known only by its name."""

import gymnasium as gym

from backburn.kit.evaluate.seeds import policy_seed
from backburn.kit.experience import behaviour
from backburn.kit.experience.estimates import Estimate, estimate
from backburn.kit.experience.gaps import Coverage, coverage
from backburn.kit.experience.log import Log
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
        if not recorder.answers_alike(episode, policy_seed(seed)):
            return False
    return True
