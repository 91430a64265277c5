"""Train the commander on Hard, to lose the fewest dollars by the horizon.

python -m benchmarks.commander [--updates 720] [--seed 0] [--out FILE] [--curve FILE]
"""

import argparse
import time
from pathlib import Path

import numpy as np
from gymnasium import spaces

from backburn.kit.core.files import write_text
from backburn.kit.network import Network
from backburn.wildfire.policies.learned import WEIGHTS
from backburn.wildfire.policies.state import INPUTS
from backburn.wildfire.task.incidents import REVISION
from benchmarks.commander.games import WORLDS, Games
from benchmarks.commander.learning import BATCHES, learn


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--updates", type=int, default=720)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, default=WEIGHTS)
    parser.add_argument("--curve", type=Path, default=Path("out/commander.csv"))
    options = parser.parse_args()
    games = Games("Hard", lambda loss, earned: loss, options.seed)
    rows = ["incidents,cpu_seconds,mean_loss"]
    for update, (layers, loss) in enumerate(learn(games, options.updates, options.seed), 1):
        rows.append(f"{update * BATCHES * WORLDS},{time.process_time():.0f},{loss:.0f}")
        if update % 20 == 0 or update == options.updates:
            print(rows[-1], flush=True)
            about = {"preset": "Hard", "revision": REVISION, "seed": options.seed}
            inputs, rating = spaces.Box(-3.0, 3.0, (INPUTS,)), spaces.Box(-np.inf, np.inf, (1,))
            about["updates"] = update
            Network(layers, inputs, rating, activation="relu", about=about).save(options.out)
            write_text(options.curve, "\n".join([*rows, ""]))


if __name__ == "__main__":
    main()
