"""A method: the results of several of its training seeds, on the same episodes, taken as one."""

from collections.abc import Sequence

import numpy as np

from backburn.kit.core.statistics import estimate
from backburn.kit.evaluate.results import Episode, Result

_AVERAGED = ("score", "numerator", "denominator", "total")


def as_one(runs: Sequence[Result]) -> Result:
    """Each episode has the runs' mean. Its ending, actions and frames are the first run's."""
    if len(runs) == 1:
        return runs[0]
    return runs[0].model_copy(
        update={
            "per_episode": [
                _mean(same) for same in zip(*(run.per_episode for run in runs), strict=True)
            ],
            "run_scores": [estimate(*run.scores) for run in runs],
            "run_returns": [estimate(run.returns) for run in runs],
            "notes": list(dict.fromkeys(note for run in runs for note in run.notes)),
            "command": None,
        }
    )


def _mean(same: Sequence[Episode]) -> Episode:
    first = same[0]
    names = [name for name in _AVERAGED if getattr(first, name) is not None]
    means = {name: float(np.mean([getattr(each, name) for each in same])) for name in names}
    components = {
        name: float(np.mean([each.reward_components.get(name, 0.0) for each in same]))
        for name in first.reward_components
    }
    return first.model_copy(update={**means, "reward_components": components})
