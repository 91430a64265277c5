"""Backburn: a wildfire incident-command environment, and a kit for any Gymnasium environment.

Importing it registers the environment ids, and loads nothing heavy.
"""

import warnings

import gymnasium

__version__ = "0.1.0"


def _register_wildfires() -> None:
    # Gymnasium calls any id out of date that has a later version, but v0 is kept for good.
    warnings.filterwarnings("ignore", r".*backburn/Wildfire\S*-v0 is out of date")
    for preset in ("Easy", "Medium", "Hard", "Large", None):
        gymnasium.register(
            f"backburn/Wildfire-{preset}-v0" if preset else "backburn/Wildfire-v0",
            entry_point="backburn.wildfire.entry:make",
            vector_entry_point="backburn.wildfire.entry:make_vec",
            kwargs={"preset": preset} if preset else {},
        )
    for preset in ("Easy", "Medium", "Hard", "Large", "Outbreak", None):
        gymnasium.register(
            f"backburn/Wildfire-{preset}-v1" if preset else "backburn/Wildfire-v1",
            entry_point="backburn.wildfire.entry:make",
            vector_entry_point="backburn.wildfire.entry:make_vec",
            kwargs={"preset": f"{preset or 'Custom'}-v1"},
        )


def _register_shapes() -> None:
    for name, module in (
        ("EmailTiming", "email_timing"),
        ("Pricing", "pricing"),
        ("CacheEviction", "cache_eviction"),
        ("ABTest", "ab_test"),
        ("AdBidding", "ad_bidding"),
    ):
        gymnasium.register(f"backburn/{name}-v0", f"backburn.shapes.{module}:{name}Env")


def _register_lessons() -> None:
    for name in ("Robot", "Trader", "Recruiter", "Arm", "Fishery", "Maze"):
        for side in ("Flawed", "Fixed"):
            gymnasium.register(
                f"backburn/{name}-{side}-v0", f"backburn.lessons.{name.lower()}:{side}"
            )


_register_wildfires()
_register_shapes()
_register_lessons()
