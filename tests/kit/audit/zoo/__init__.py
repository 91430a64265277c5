"""Small environments with one fault each. `faulty=False` makes the clean twin."""

from tests.kit.audit.zoo import agents, breakage, design, incentives, leaks, reported
from tests.kit.audit.zoo.bases import SPECIMENS, Specimen

__all__ = [
    "SPECIMENS",
    "Specimen",
    "agents",
    "breakage",
    "design",
    "incentives",
    "leaks",
    "reported",
]
