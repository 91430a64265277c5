"""The built-in commanders. Each is called as `policy(observation, info)`."""

from backburn.kit.errors import InputError, did_you_mean
from backburn.wildfire.policies.baselines import Idle, Random
from backburn.wildfire.policies.blind import Blind
from backburn.wildfire.policies.commander import Commander
from backburn.wildfire.policies.doctrine import Doctrine
from backburn.wildfire.policies.graduate import Graduate
from backburn.wildfire.policies.learned import Learned
from backburn.wildfire.policies.officer import Officer
from backburn.wildfire.policies.planner import Oracle, Planner
from backburn.wildfire.policies.strategist import Clairvoyant, Strategist
from backburn.wildfire.task.incidents import Incidents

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
    "learned": Graduate,
    "blind": Blind,
}


POLICY_NAMES = tuple(_POLICIES)


def make_policy(name: str, incidents: Incidents, batched: bool = False) -> Commander:
    policies = _WITH_DECISIONS if incidents.task.decisions else _POLICIES
    if name not in policies:
        raise InputError(f"policy {name!r}: no such policy; {did_you_mean(name, policies)}")
    return policies[name](incidents, batched)
