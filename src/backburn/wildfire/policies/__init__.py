"""The built-in commanders. Each is called as `policy(observation, info)`."""

from backburn.kit.errors import InputError, did_you_mean
from backburn.wildfire.policies.baselines import Idle, Random
from backburn.wildfire.policies.commander import Commander
from backburn.wildfire.policies.doctrine import Doctrine
from backburn.wildfire.policies.learned import Learned
from backburn.wildfire.policies.planner import Oracle, Planner
from backburn.wildfire.task.incidents import Incidents

_POLICIES: dict[str, type[Commander]] = {
    "idle": Idle,
    "random": Random,
    "doctrine": Doctrine,
    "planner": Planner,
    "oracle": Oracle,
    "learned": Learned,
}
POLICY_NAMES = tuple(_POLICIES)


def make_policy(name: str, incidents: Incidents, batched: bool = False) -> Commander:
    if name not in _POLICIES:
        raise InputError(f"policy {name!r}: no such policy; {did_you_mean(name, POLICY_NAMES)}")
    return _POLICIES[name](incidents, batched)
