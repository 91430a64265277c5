"""Every check and stage. Importing a family of checks registers it, in the order it is to run."""

# isort: off
from backburn.kit.audit.checks import contract, values, masks, crashes, exercise  # noqa: F401
from backburn.kit.audit.checks import (  # noqa: F401
    repeatability,
    isolation,
    side_effects,
    rendering,
    vector,
    pickling,
    episodes,
    observations,
    actions,
    hidden_state,
    rewards,
    incentives,
    resources,
    behaviour,
)
from backburn.kit.audit.registry import CHECKS, STAGES

__all__ = ["CHECKS", "STAGES"]
