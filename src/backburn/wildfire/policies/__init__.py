"""The built-in commanders. Each is called as `policy(observation, info)`."""

from backburn.kit.errors import InputError, did_you_mean
from backburn.wildfire.policies.baselines import Idle, Random
from backburn.wildfire.policies.blind import Blind
from backburn.wildfire.policies.commander import Commander
from backburn.wildfire.policies.doctrine import Doctrine
from backburn.wildfire.policies.learned import Learned
from backburn.wildfire.policies.officer import Officer
from backburn.wildfire.policies.planner import Oracle, Planner
from backburn.wildfire.policies.strategist import Clairvoyant, Strategist
from backburn.wildfire.task.incidents import Incidents
from backburn.wildfire.task.task import Task

_POLICIES: dict[str, type[Commander]] = {
    "idle": Idle,
    "random": Random,
    "doctrine": Doctrine,
    "planner": Planner,
    "oracle": Oracle,
    "learned": Learned,
    "blind": Blind,
}
_WITH_DECISIONS: dict[str, type[Commander]] = {
    "idle": Idle,
    "random": Random,
    "doctrine": Officer,
    "planner": Strategist,
    "oracle": Clairvoyant,
    "blind": Blind,
}


def policy_names(task: Task) -> tuple[str, ...]:
    return tuple(_WITH_DECISIONS if task.decisions else _POLICIES)


def make_policy(name: str, incidents: Incidents, batched: bool = False) -> Commander:
    policies = _WITH_DECISIONS if incidents.task.decisions else _POLICIES
    if name in _POLICIES.keys() - policies.keys():
        raise InputError(f"policy {name!r}: it plays only the v0 ids; try 'planner'")
    if name not in policies:
        raise InputError(f"policy {name!r}: no such policy; {did_you_mean(name, policies)}")
    return policies[name](incidents, batched)
