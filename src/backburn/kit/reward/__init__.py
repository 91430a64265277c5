"""Reward as code: named, weighted and versioned components, and wrappers that use them."""

from backburn.kit.reward.compose import ComposedReward
from backburn.kit.reward.objectives import ConstraintCost, VectorReward
from backburn.kit.reward.shaping import PotentialShaping
from backburn.kit.reward.spec import Component, RewardSpec, Transition
from backburn.kit.reward.testing import assert_pays, assert_prefers

__all__ = [
    "Component",
    "ComposedReward",
    "ConstraintCost",
    "PotentialShaping",
    "RewardSpec",
    "Transition",
    "VectorReward",
    "assert_pays",
    "assert_prefers",
]
