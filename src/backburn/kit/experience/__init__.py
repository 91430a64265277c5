"""From logs to a better policy, safely: datasets, coverage, estimates, training and wrappers."""

from backburn.kit.experience.analysis.coverage import coverage
from backburn.kit.experience.analysis.estimates import estimate
from backburn.kit.experience.analysis.weights import (
    weights_from_demonstrations,
    weights_from_preferences,
)
from backburn.kit.experience.approval import Approval
from backburn.kit.experience.bounded import BoundedExploration
from backburn.kit.experience.files import read_log, write_log
from backburn.kit.experience.log import Log
from backburn.kit.experience.randomisation import DomainRandomisation
from backburn.kit.experience.recording import record
from backburn.kit.experience.shadow import Shadow
from backburn.kit.experience.training.offline import train_offline

__all__ = [
    "Approval",
    "BoundedExploration",
    "DomainRandomisation",
    "Log",
    "Shadow",
    "coverage",
    "estimate",
    "read_log",
    "record",
    "train_offline",
    "weights_from_demonstrations",
    "weights_from_preferences",
    "write_log",
]
