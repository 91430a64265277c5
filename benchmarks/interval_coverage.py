"""How often the bootstrap's 95% intervals hold the truth: `python -m benchmarks.interval_coverage`.

The truth is the score of doctrine on many Hard incidents, and samples are drawn from those.
"""

import numpy as np

from backburn.kit.core.statistics import estimate, interval
from backburn.kit.evaluate import evaluate

INCIDENTS, TRIALS = 600, 400

if __name__ == "__main__":
    played = evaluate("backburn/Wildfire-Hard-v0", "doctrine", episodes=INCIDENTS)["per_episode"]
    parts = np.array([(episode["numerator"], episode["denominator"]) for episode in played]).T
    truth, generator = estimate(*parts), np.random.default_rng(0)
    for size in (10, 30, 100, 500):
        samples = (parts[:, generator.integers(INCIDENTS, size=size)] for _ in range(TRIALS))
        bounds = np.array([interval(*sample) for sample in samples])
        held = np.mean((bounds[:, 0] <= truth) & (truth <= bounds[:, 1]))
        print(f"{size:>4} episodes: {held:.0%} hold it, {np.diff(bounds).mean():.2f} wide")
