"""Reward as code: named, weighted and versioned components."""

from backburn.kit.reward.spec import Component, RewardSpec

__all__ = ["Component", "RewardSpec"]
