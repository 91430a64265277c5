"""The tables of docs/reference/v0.md: every policy on the same unseen incidents.

python -m benchmarks.commanders [--episodes 500] [--worlds Easy ...] [--ppo FILE] [--shared DIR]

Results are kept in --out, and one that is there is not played again.
"""

import argparse
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from scipy.stats import spearmanr

from backburn.kit.evaluate import compare, evaluate
from backburn.wildfire.policies.cheats import CHEATS

PRESETS = ("Easy", "Medium", "Hard", "Large")
BUILT_IN = ("idle", "random", "blind", "doctrine", "learned", "planner", "oracle")
ELSEWHERE = ("Alexandridis", "salmon")


class Scatter:
    """Random orders, but never a recall: where PPO starts from."""

    def __init__(self, env: Any) -> None:
        self._space = env.action_space
        self._kept = np.array([not name.endswith("recall") for name in env.unwrapped.action_names])

    def reset(self, seed: int | None = None) -> None:
        self._space.seed(seed)

    def __call__(self, observation: Any, info: dict[str, Any]) -> int:
        return int(self._space.sample(info["action_mask"] * self._kept))


def world_of(name: str, shared: Path) -> tuple[str, dict[str, Any]]:
    if name == "salmon":
        return "backburn/Wildfire-v0", {"landscape": str(shared / "landscapes" / "salmon.lcp")}
    if name == "Alexandridis":
        return "backburn/Wildfire-Hard-v0", {"spread": "alexandridis"}
    return f"backburn/Wildfire-{name}-v0", {}


def judge(world: str, options: argparse.Namespace) -> dict[str, Path]:
    policies: dict[str, Any] = {"doctrine": "doctrine", "learned": "learned"}
    if world in PRESETS:
        policies = {name: name for name in BUILT_IN} | {cheat.__name__: cheat for cheat in CHEATS}
        policies["random, never recalling"] = Scatter
    if options.ppo:
        policies["PPO"] = options.ppo
    env, given = world_of(world, options.shared)
    files = {name: options.out / world / f"{name}.json" for name in policies}
    for name, policy in policies.items():
        if not files[name].exists():
            arguments = {
                "observation": "features",
                **given,
                **dict(getattr(policy, "arguments", ())),
            }
            sizes = {"episodes": options.episodes, "workers": options.workers}
            evaluate(env, policy, arguments=arguments, out=files[name], **sizes)
    return files


def spanned(result: dict[str, Any], key: str = "score", sign: str = "") -> str:
    low, high = result[f"{key}_interval"]
    return f"{result[key]:{sign}.3f} ({low:.3f} to {high:.3f})".replace("-", "−")


def table(title: str, worlds: Iterable[str], rows: dict[str, list[str]]) -> None:
    head = [title, *worlds]
    for cells in (head, ["---"] * len(head), *([name, *row] for name, row in rows.items())):
        print(f"| {' | '.join(cells)} |")
    print()


def gain(files: dict[str, Path], policy: str, over: str) -> str:
    (pair,) = compare({name: files[name] for name in (policy, over)})["differences"]
    if pair["first"] != policy:
        pair = {
            "score": -pair["score"],
            "score_interval": [-x for x in pair["score_interval"][::-1]],
        }
    return spanned(pair, sign="+")


def report(files: dict[str, dict[str, Path]]) -> None:
    read = {w: {p: json.loads(f.read_text()) for p, f in files[w].items()} for w in files}
    presets, ppo = [w for w in read if w in PRESETS], ["PPO"] * ("PPO" in next(iter(read.values())))
    ranked = (*BUILT_IN[:2], "random, never recalling", *BUILT_IN[2:4], *ppo, *BUILT_IN[4:])
    scores = {p: [spanned(read[w][p]) for w in presets] for p in ranked}
    table("score", presets, scores)
    shares = {p: [f"{read[w][p]['success_rate']:.0%}" for w in presets] for p in scores}
    table("contained", presets, shares)
    pairs = [("planner", "doctrine"), ("oracle", "planner"), ("doctrine", "random")]
    gains = {f"{a} − {b}": [gain(files[w], a, b) for w in presets] for a, b in pairs}
    table("paired", presets, gains)
    rows = {"doctrine": [spanned(read[w]["doctrine"]) for w in read]}
    rows |= {
        f"{p} − doctrine": [gain(files[w], p, "doctrine") for w in read] for p in ("learned", *ppo)
    }
    table("score", read, rows)
    rows = {
        p: [
            f"{read[w][p]['return']:.3f}, {read[w][p]['score']:.3f}".replace("-", "−")
            for w in presets
        ]
        for p in ("doctrine", "idle", *(cheat.__name__ for cheat in CHEATS))
    }
    measures = [[(each["return"], each["score"]) for each in read[w].values()] for w in presets]
    rows["Spearman"] = [f"{spearmanr(each).statistic:.3f} of {len(each)}" for each in measures]
    table("return, score", presets, rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--episodes", type=int, default=500)
    parser.add_argument("--worlds", nargs="+", default=[*PRESETS, *ELSEWHERE])
    parser.add_argument("--ppo", help="a policy.npz from `backburn train`")
    parser.add_argument("--workers", type=int)
    parser.add_argument("--shared", type=Path, default=Path("../shared"))
    parser.add_argument("--out", type=Path, default=Path("out/commanders"))
    options = parser.parse_args()
    report({world: judge(world, options) for world in options.worlds})


if __name__ == "__main__":
    main()
