"""Audit public environments, and print a table of what was found.

Install the packages of requirements-survey.txt, and Backburn, in an environment of their own. Then:

    python benchmarks/audit/survey.py --seconds 4 --out out/survey
"""

import argparse
import json
from importlib.metadata import version
from pathlib import Path

from backburn.kit.audit import audit
from backburn.kit.core.files import write_text

# Package, the module that registers its ids, and the ids.
SURVEY = [
    (
        "gymnasium",
        "",
        "CartPole-v1 Acrobot-v1 MountainCar-v0 MountainCarContinuous-v0 Pendulum-v1 Blackjack-v1 "
        "FrozenLake-v1 CliffWalking-v1 Taxi-v4 LunarLander-v3 BipedalWalker-v3",
    ),
    ("mujoco", "", "InvertedPendulum-v5 Reacher-v5 Hopper-v5 HalfCheetah-v5 Swimmer-v5 Ant-v5"),
    (
        "minigrid",
        "minigrid",
        "MiniGrid-Empty-5x5-v0 MiniGrid-DoorKey-5x5-v0 MiniGrid-LavaGapS5-v0 "
        "MiniGrid-Dynamic-Obstacles-5x5-v0 MiniGrid-MemoryS7-v0 BabyAI-GoToRedBall-v0",
    ),
    ("highway-env", "highway_env", "highway-fast-v0 merge-v0 roundabout-v0 parking-v0"),
    ("gym-anytrading", "gym_anytrading", "stocks-v0 forex-v0"),
    (
        "mo-gymnasium",
        "mo_gymnasium",
        "deep-sea-treasure-v0 resource-gathering-v0 fishwood-v0 fruit-tree-v0 four-room-v0 "
        "water-reservoir-v0 breakable-bottles-v0 minecart-v0",
    ),
    (
        "popgym",
        "popgym",
        "popgym-RepeatPreviousEasy-v0 popgym-PositionOnlyCartPoleEasy-v0 popgym-HigherLowerEasy-v0 "
        "popgym-MineSweeperEasy-v0",
    ),
    ("gymnasium-robotics", "gymnasium_robotics", "PointMaze_UMaze-v3 FetchReach-v4"),
    ("ale-py", "ale_py", "ALE/Pong-v5"),
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=30)
    parser.add_argument("--out", type=Path, required=True, help="reports found here are reused")
    options = parser.parse_args()
    print("| package | environment | steps | errors | warnings |\n|---|---|--:|---|---|")
    for package, module, ids in SURVEY:
        for env_id in ids.split():
            path = options.out / f"{env_id.replace('/', '-')}.json"
            if not path.exists():
                report = audit(f"{module}:{env_id}".lstrip(":"), seconds=options.seconds)
                write_text(path, json.dumps(report.to_dict(), indent=1))
            saved = json.loads(path.read_text(encoding="utf-8"))
            errors, warnings = (
                ", ".join(
                    dict.fromkeys(f["check"] for f in saved["findings"] if f["severity"] == s)
                )
                for s in ("error", "warning")
            )
            row = [f"{package} {version(package)}", env_id, f"{saved['steps']:,}", errors, warnings]
            print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main()
